import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { addDays, countDaysBetween, listDatesInRange } from "../../../src/core/dates.ts";
import { findOutlierDates } from "../../../src/core/day-selection.ts";
import { createLocalHourLookup, getLocalDay } from "../../../src/core/local-time.ts";
import { PRESETS } from "../../../src/core/presets.ts";

const HOUR_MS = 3_600_000;

describe("local days", () => {
  it.each([
    ["2024-03-31", "Europe/Amsterdam", 23],
    ["2024-10-27", "Europe/Amsterdam", 25],
    ["2018-11-04", "America/Sao_Paulo", 23],
    ["2024-04-07", "Australia/Lord_Howe", 24.5],
    ["2024-06-01", "Asia/Kathmandu", 24],
  ])("%s in %s has %d hours, and its hour lookup agrees with Intl", (date, timeZone, hours) => {
    const day = getLocalDay(Date.parse(`${date}T12:00:00Z`), timeZone);
    expect((day.end - day.start) / HOUR_MS).toBe(hours);
    expect(getLocalDay(day.end - 1, timeZone)).toEqual(day);
    expect(getLocalDay(day.end, timeZone)).toMatchObject({ date: addDays(date, 1), start: day.end });
    const getHour = createLocalHourLookup(day, timeZone);
    const clock = new Intl.DateTimeFormat("en", { timeZone, hour: "numeric", hourCycle: "h23" });
    for (let time = day.start; time < day.end; time += HOUR_MS / 6)
      expect(getHour(time)).toBe(Number(clock.format(time)));
  });
});

describe("windows", () => {
  const sortedDays = fc
    .uniqueArray(fc.nat(200), { minLength: 1, maxLength: 120, size: "max" })
    .map((offsets) => offsets.sort((a, b) => a - b).map((offset) => ({ date: addDays("2024-01-01", offset) })));

  it("are the 61 nearest days for the paper, and the trailing 61 dates by default", () => {
    fc.assert(
      fc.property(sortedDays, fc.nat(), (days, index) => {
        const { date } = days[index % days.length];
        const getAge = (day) => countDaysBetween(day.date, date);
        const nearest = days.toSorted((a, b) => Math.abs(getAge(a)) - Math.abs(getAge(b))).slice(0, 61);
        expect(PRESETS.paper.selectWindow(date, days)).toEqual(days.filter((day) => nearest.includes(day)));
        expect(PRESETS.default.selectWindow(date, days)).toEqual(
          days.filter((day) => getAge(day) >= 0 && getAge(day) < 61),
        );
      }),
    );
  });
});

describe("outlier dates", () => {
  const buildDays = (from, to, storedPosts) => listDatesInRange(from, to).map((date) => ({ date, storedPosts }));

  it("are small groups of days far before or after all others", () => {
    const days = [
      ...buildDays("2009-01-01", "2009-01-01", 1),
      ...buildDays("2024-03-01", "2024-03-10", 500),
      ...buildDays("2024-03-13", "2024-03-13", 2),
      ...buildDays("2025-08-01", "2025-08-02", 3),
    ];
    expect([...findOutlierDates(days)]).toEqual(["2009-01-01", "2025-08-01", "2025-08-02"]);
  });

  it("are not found in a stream that is sparse throughout, nor after a long break", () => {
    const sparse = [0, 30, 90, 200].map((offset) => ({ date: addDays("2020-01-01", offset), storedPosts: 2 }));
    expect(findOutlierDates(sparse).size).toBe(0);
    expect(
      findOutlierDates([...buildDays("2024-01-01", "2024-01-20", 500), ...buildDays("2024-06-01", "2024-06-01", 300)])
        .size,
    ).toBe(0);
  });
});
