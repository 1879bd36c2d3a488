import fc from "fast-check";
import { DateTime } from "luxon";
import { describe, expect, test } from "vitest";
import { formatJsonLines, POST_TIME, readContent } from "../../support/ingest.ts";

const STREAM = { timezone: "Asia/Tokyo" };
const TOKYO_TIME = "2024-03-05 23:30:09";

const buildCsv = (header, ...rows) => `${header},text\n${rows.map((row) => `${row},hi\n`).join("")}`;
const readTimes = async (content, options?) =>
  (await readContent(content, { ...STREAM, ...options })).posts.map(({ time }) => time);

describe.each([
  ["a date-time column", (clock, zone) => buildCsv("created_at,timezone", `2024-03-05 ${clock},${zone}`)],
  ["date and time columns", (clock, zone) => buildCsv("date,time,Time Zone", `2024-03-05,${clock},${zone}`)],
  ["named fields", (clock, tz) => formatJsonLines({ timestamp: `2024-03-05 ${clock}`, tz, body: "hi" })],
  [
    "the plain format",
    (clock, timeZone) =>
      formatJsonLines({ id: 1, created_at: `2024-03-05T${clock}`, timeZone, user: "ann", text: "hi" }),
  ],
  [
    "fields that match v2",
    (clock, timezone) => formatJsonLines({ created_at: `2024-03-05 ${clock}`, timezone, author_id: "7", text: "hi" }),
  ],
])("a zone beside %s", (_, buildFile) => {
  test.each([
    ["09:30:09", "America/New_York"],
    ["09:30:09", "us/eastern"],
    ["09:30:09", "EST"],
    ["09:30:09", "ET"],
    ["09:30:09", "-05:00"],
    ["09:30:09", "GMT-5"],
    ["09:30:09", -5],
    ["09:30:09", -500],
    ["20:00:09", "+0530"],
    ["20:00:09", "UTC+05:30"],
    ["20:00:09", 5.5],
    ["20:00:09", 19800],
    ["14:30:09", "UTC"],
    ["14:30:09", 0],
    ["15:30:09+01:00", "America/New_York"],
    ["14:30:09Z", "BST"],
  ])("reads %s in %s, with no assumption", async (clock, zone) => {
    const { posts } = await readContent(buildFile(clock, zone), STREAM);
    expect(posts).toMatchObject([{ time: POST_TIME, timeAssumptions: undefined }]);
  });

  test.each([
    ["BST", /line \d: ambiguous time zone BST; .*Europe\/London or Asia\/Dhaka/],
    ["ist", /ambiguous time zone IST; .*Asia\/Kolkata/],
    ["Mars/Olympus", /unknown time zone; expected an IANA name/],
    ["+25:00", /unknown time zone/],
  ])("rejects %s", async (zone, expected) => {
    const { posts, report } = await readContent(buildFile("14:30:09", zone), STREAM);
    expect(report.error).toMatch(expected);
    expect(posts).toEqual([]);
  });
});

test("each row is read in its own zone, as Luxon reads it", async () => {
  const zone = fc.constantFrom("Europe/London", "America/Santiago", "Australia/Lord_Howe", "Asia/Kolkata");
  const time = fc.integer({ min: Date.UTC(2024, 2, 25) / 1000, max: Date.UTC(2024, 3, 10) / 1000 });
  const row = fc.tuple(
    time.map((seconds) => new Date(seconds * 1000).toISOString().slice(0, 19)),
    zone,
  );
  const property = fc.asyncProperty(fc.array(row, { minLength: 1 }), async (rows) => {
    const expected = rows.map(([time, zone]) => DateTime.fromISO(time, { zone }).toMillis());
    expect(await readTimes(buildCsv("date,tz_name", ...rows))).toEqual(expected);
  });
  await fc.assert(property, { seed: 11, numRuns: 50 });
});

test("an empty zone is the stream's, and a column that is named UTC or holds epoch seconds ignores the zone", async () => {
  const { posts } = await readContent(buildCsv("date,timezone", `${TOKYO_TIME},`, `${TOKYO_TIME},NA`), STREAM);
  expect(posts).toMatchObject(Array(2).fill({ time: POST_TIME, timeAssumptions: STREAM }));
  expect(await readTimes(buildCsv("created_at_utc,timezone", "2024-03-05 14:30:09,EST"))).toEqual([POST_TIME]);
  expect(await readTimes(buildCsv("created_at,timezone", `${POST_TIME / 1000},IST`))).toEqual([POST_TIME]);
});

test("an offset column resolves an ambiguous abbreviation, but is rejected if its unit is unclear", async () => {
  expect(await readTimes(buildCsv("date,timezone,utc_offset", "2024-03-05 20:00:09,IST,+05:30"))).toEqual([POST_TIME]);
  const { report } = await readContent(buildCsv("date,timezone_offset", "2024-03-05 09:30:09,300"));
  expect(report.error).toMatch(/unknown time zone/);
});

test("twint's created_at keeps its own offset over the timezone column", async () => {
  const rows = ["EST", "-0500"].map((zone) => `2024-03-05 09:30:09 ${zone},2024-03-05,09:30:09,-0400`);
  expect(await readTimes(buildCsv("created_at,date,time,timezone", ...rows))).toEqual([POST_TIME, POST_TIME]);
});

describe("the zone of an author's profile shifts no time", () => {
  test.each([
    buildCsv("created_at,user_time_zone", `${TOKYO_TIME},America/New_York`),
    formatJsonLines({ date: TOKYO_TIME, text: "hi", user: { time_zone: "America/New_York" } }),
    buildCsv("created_at,time_zone", `${TOKYO_TIME},Eastern Time (US & Canada)`),
    buildCsv("created_at,time_zone", `${TOKYO_TIME},Singapore`),
    buildCsv("created_at,time_zone,utc_offset", `${TOKYO_TIME},America/New_York,-18000`),
  ])("in a file of one post (%#)", async (content) => {
    expect(await readTimes(content)).toEqual([POST_TIME]);
  });

  test("in earlier and later rows whose values are valid zones, across tasks and with a proven date order", async () => {
    const zones = [...Array(900).fill("America/Chicago"), "Quito", "CST", ...Array(3000).fill("EST")];
    const rows = zones.map((zone) => `05/03/2024 23:30:09,${zone}`);
    const content = buildCsv("created_at,time_zone", ...rows, "13/03/2024 23:30:09,UTC");
    const expected = [...zones.map(() => POST_TIME), Date.UTC(2024, 2, 13, 14, 30, 9)];
    expect(await readTimes(content, { yields: true, chunkBytes: 4096 })).toEqual(expected);
  });
});
