import fc from "fast-check";
import { DateTime } from "luxon";
import { describe, expect, test } from "vitest";
import { TimeReader } from "../../../src/ingest/fields/time.ts";
import { POST_TIME, readContent } from "../../support/ingest.ts";

const readInAmsterdam = (value, order?) => new TimeReader("Europe/Amsterdam", order).read(value);

test.each([
  "2024-03-05T14:30:09Z",
  "2024-03-05T14:30:09.78349200Z",
  "2024-03-05 14:30:09+00:00",
  "2024-03-05T20:00:09+05:30",
  "2024-03-05T09:30:09-0500",
  "2024-03-05 16:30:09+02",
  "2024-03-05 14:30:09 UTC",
  "2024-03-05 09:30:09 EST",
  "2024-03-05T15:30:09",
  " 2024/3/5 15:30:09 ",
  "20240305T143009Z",
  "20240305153009",
  "Tue Mar 05 14:30:09 +0000 2024",
  "Tue, 5 Mar 2024 14:30:09 GMT",
  "Tue Mar 05 2024 15:30:09 GMT+0100 (Central European Standard Time)",
  "March 5th, 2024 at 3:30:09 PM",
  "2024-03-05 3:30:09 p. m.",
  "2024年3月5日火曜日 15:30:09",
  "2024/03/05 午後 3:30:09",
  "2024/3/5 下午3:30:09",
  "2024. 3. 5. 오후 3:30:09",
  "2024/03/05 3:30:09 م",
  "05-Mar-24 15:30:09",
  "45356.64593750",
  "1709649009.0",
  "1.709649009E+09",
  1709649009,
  1709649009123,
  "1709649009123456",
  "1709649009123456789",
])("%s is read", (value) => {
  expect(readInAmsterdam(value)).toBe(POST_TIME);
});

test.each(["2024-03-05", "20240305", "5 March 2024", "45356"])("%s, with no time, is local noon", (value) => {
  expect(readInAmsterdam(value)).toBe(Date.UTC(2024, 2, 5, 11));
});

test.each([
  ["2023-02-29T10:00:00Z", "impossible date"],
  ["2024-03-05 25:00", "impossible date"],
  ["31/31/2024", "impossible date"],
  ["0001-01-01T00:00:00Z", "impossible date"],
  [0, "impossible date"],
  ["2999-01-01T00:00:00Z", "date in the future"],
  ["1.71E+12", "time rounded by a spreadsheet"],
  ["2024-03-05 14:30:09 IST", "unreadable date"],
  ["2024-03-05 14:30:09 МСК", "unreadable date"],
  ["yesterday", "unreadable date"],
  [{}, "unreadable date"],
  [null, "no date"],
])("%s is skipped: %s", (value, reason) => {
  expect(readInAmsterdam(value)).toEqual({ reason });
});

test("a local time is read as Luxon reads it, including on daylight saving transitions", () => {
  const zones = fc.constantFrom("Europe/Amsterdam", "America/Santiago", "Australia/Lord_Howe", "Asia/Kathmandu");
  const days = fc.constantFrom("2024-03-31", "2024-10-27", "2024-04-06", "2024-04-07", "2024-09-08", "2024-10-06");
  const property = fc.property(zones, days, fc.nat(86_399), (zone, day, second) => {
    const localTime = new Date(Date.parse(day) + second * 1000).toISOString().slice(0, 19);
    expect(new TimeReader(zone).read(localTime)).toBe(DateTime.fromISO(localTime, { zone }).toMillis());
  });
  fc.assert(property, { numRuns: 300 });
});

describe("dates with an ambiguous order", () => {
  const buildCsv = (...dates) => `id,date,text\n${dates.map((date, id) => `${id},${date},hello\n`).join("")}`;
  const listDates = ({ posts }) => posts.map(({ time }) => new Date(time).toISOString().slice(0, 10));

  test("cause an error, and nothing is stored", async () => {
    const result = await readContent(buildCsv("03/03/2024", "01/02/2024 10:00"));
    expect(result.report.error).toMatch(/^line 3: 01\/02\/2024 10:00 could start with .* --date-order dmy/);
    expect(result.posts).toEqual([]);
  });

  test("are read in the order given by dateOrder", async () => {
    expect(listDates(await readContent(buildCsv("1/2/24"), { dateOrder: "dmy" }))).toEqual(["2024-02-01"]);
    expect(listDates(await readContent(buildCsv("1/2/24"), { dateOrder: "mdy" }))).toEqual(["2024-01-02"]);
  });

  test("require dateOrder when the year may come first", async () => {
    const file = buildCsv("24-03-04 10:00", "24-03-05 10:00", "24-03-31 10:00");
    const result = await readContent(file);
    expect(result.report.error).toMatch(/^line 2: 24-03-04 10:00 could start with the year.*--date-order ymd/);
    expect(result.posts).toEqual([]);
    expect(listDates(await readContent(file, { dateOrder: "ymd" }))).toEqual([
      "2024-03-04",
      "2024-03-05",
      "2024-03-31",
    ]);
    expect(listDates(await readContent(buildCsv("31-12-23", "01-01-24")))).toEqual(["2023-12-31", "2024-01-01"]);
  });

  test.each(["24-03-05", "24/03/25", "15.03.24"])("%s alone could have its year at either end", async (date) => {
    const result = await readContent(buildCsv(`${date} 09:00`, `${date} 10:00`));
    expect(result.report.error).toMatch(/could start with the year or end with it.*--date-order ymd/);
    expect(result.posts).toEqual([]);
  });

  test("are read with the year last if a second day or an unambiguous date proves it", async () => {
    expect(listDates(await readContent(buildCsv("15/03/24", "16/03/24")))).toEqual(["2024-03-15", "2024-03-16"]);
    expect(listDates(await readContent(buildCsv("03/15/24")))).toEqual(["2024-03-15"]);
  });

  test("are resolved by a date late in the file, across tasks", async () => {
    const result = await readContent(buildCsv(...Array(6000).fill("01.02.2024"), "13.02.2024"), { yields: true });
    expect(listDates(result)).toEqual([...Array(6000).fill("2024-02-01"), "2024-02-13"]);
    expect(result.report.posts).toBe(6001);
  });

  test("are rejected when the file has both orders, however late the second comes", async () => {
    const result = await readContent(buildCsv("13/02/2024", ...Array(6000).fill("01/02/2024"), "02/14/2024"));
    expect(result.report.error).toMatch(/^line 2 puts the day first .* line 6003 the month/);
    expect(result.posts).toEqual([]);
  });
});

describe("timeAssumptions", () => {
  const timezone = "Asia/Tokyo";
  const readAssumptions = async (dates, options, column = "date") => {
    const { posts } = await readContent(`${column},text\n${dates.map((date) => `${date},hi\n`).join("")}`, options);
    expect(posts).toHaveLength(dates.length);
    return posts.map(({ timeAssumptions }) => timeAssumptions);
  };

  test.each([
    ["2024-03-05T14:30:09Z", undefined],
    ["2024-03-05 09:30 EST", undefined],
    ["1709649009", undefined],
    ["2024-03-05 14:30", { timezone }],
    ["45356.6459", { timezone }],
    ["2024-03-05", { timezone, isDateOnly: true }],
    ["45356", { timezone, isDateOnly: true }],
    ["01/02/2024 10:00", { timezone, dateOrder: "dmy" }],
    ["01/02/2024 10:00 +0100", { dateOrder: "dmy" }],
    ["03/03/24 10:00", { timezone, dateOrder: "dmy" }],
    ["03/03/2024 10:00", { timezone }],
    ["13/02/2024 10:00", { timezone }],
  ])("of %s are %j, and do not carry over to the next post", async (date, expected) => {
    const actual = await readAssumptions([date, "2024-03-05T14:30:09Z"], { timezone, dateOrder: "dmy" });
    expect(actual).toEqual([expected, undefined]);
  });

  test("name UTC as the stream's zone, but not as the column's", async () => {
    expect(await readAssumptions(["2024-03-05 14:30"], {})).toEqual([{ timezone: "UTC" }]);
    expect(await readAssumptions(["2024-03-05 14:30", "2024-03-05"], {}, "date_utc")).toEqual([
      undefined,
      { isDateOnly: true },
    ]);
  });

  test("omit a date order that the file proved, and are one object across files", async () => {
    const [proven] = await readAssumptions(["01/02/2024 10:00", "13/02/2024 10:00"], { timezone });
    const [other] = await readAssumptions(["2024-03-05 14:30"], { timezone, dateOrder: "mdy" });
    expect(proven).toEqual({ timezone });
    expect(other).toBe(proven);
  });
});
