import { expect, test } from "vitest";
import { getLocalDay } from "../../../src/core/local-time.ts";
import { parseTimezone, timezoneSchema } from "../../../src/core/timezones.ts";
import { changeSettings, readSettings, settingsCodec } from "../../../src/storage/settings.ts";
import { createTemporaryObjectStore } from "../../support/posts.ts";

test.each([
  ["BST", /"BST" is an abbreviation.*Europe\/London or Asia\/Dhaka/],
  ["est", /"est" is an abbreviation.*America\/New_York/],
  ["CET", /abbreviation.*Europe\/Berlin/],
  ["AEST", /abbreviation.*Australia\/Sydney/],
  ["VST", /"VST" is not a time zone/],
  ["+01:00", /not a time zone/],
  ["SystemV/EST5", /not a time zone/],
  ["Mars/Olympus", /not a time zone/],
  ["", /not a time zone/],
])("the zone %j is rejected", (name, expected) => {
  expect(() => parseTimezone(name)).toThrow(expected);
  expect(timezoneSchema.safeParse(name).error.issues[0].message).toMatch(expected);
});

test("a zone's name is normalised from any case", () => {
  const aliases = [
    "UTC",
    "GMT",
    "Etc/UTC",
    "Etc/GMT+5",
    "Asia/Kolkata",
    "Asia/Ho_Chi_Minh",
    "US/Eastern",
    "NZ",
    "Japan",
  ];
  for (const name of [...Intl.supportedValuesOf("timeZone"), ...aliases]) {
    expect([parseTimezone(name.toLowerCase()), timezoneSchema.parse(name.toUpperCase())]).toEqual([name, name]);
  }
});

test.each([
  ["BST", "2024-06-30T18:00:00Z"],
  ["europe/london", "2024-06-30T23:00:00Z"],
])("a store that saved the zone %s opens, with days that start at the same time", async (timezone, dayStart) => {
  const objects = createTemporaryObjectStore();
  await settingsCodec.write(objects, "settings/chosen", { timezone });
  await changeSettings(objects, { retentionDays: 30 });
  const settings = await readSettings(objects);
  expect(settings.timezone).toBe(timezone);
  expect(getLocalDay(Date.UTC(2024, 6, 1, 12), settings.timezone).start).toBe(Date.parse(dayStart));
});
