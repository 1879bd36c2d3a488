import Papa from "papaparse";
import stringWidth from "string-width";
import { beforeAll, expect, test } from "vitest";
import { eventSchema } from "../../src/core/event.ts";
import { runCli, runCliForJsonLines, runCliOrThrow, spawnCli } from "../support/executable.ts";
import { useWeekStore } from "../support/week-store.ts";

const UNSAFE_CHARACTER = /[^\P{Cc}\n]|\p{Bidi_Control}/u;
const storeArgs = ["--store", useWeekStore()];
let allEvents = [];
const listLastDayEvents = () => allEvents.filter(({ date }) => date === "2024-05-06");
const findEventsWithTerm = (term) => allEvents.filter(({ terms }) => terms.includes(term));

beforeAll(async () => {
  allEvents = await runCliForJsonLines(["events", "--all", "--from", "2024-05-01", ...storeArgs]);
});

test("events lists the newest day's significant events, which match the event schema", async () => {
  const events = await runCliForJsonLines(["events", ...storeArgs]);
  expect(events.length).toBeGreaterThan(1);
  expect(events).toEqual(listLastDayEvents().filter(({ significant }) => significant));
  expect(events).toEqual(events.map((event) => eventSchema.parse(event)));
});

test("--top limits each day separately", async () => {
  const events = await runCliForJsonLines(["events", "--all", "--top", "1", "--to", "2024-05-06", ...storeArgs]);
  expect(events).toEqual(allEvents.filter(({ rank }) => rank === 1));
  expect(events.length).toBeGreaterThan(1);
});

test.each(["table", "jsonl", "markdown"])(
  "as %s, output contains none of a post's control characters",
  async (format) => {
    expect(findEventsWithTerm("pottery")[0].headline.text).toMatch(UNSAFE_CHARACTER);
    const { stdout } = await runCliOrThrow(["events", "--all", "--format", format, ...storeArgs], {
      env: { COLUMNS: "64" },
    });
    expect(stdout).toContain("Zoë");
    expect(stdout).not.toMatch(UNSAFE_CHARACTER);
    if (format === "table") expect(Math.max(...stdout.split("\n").map((line) => stringWidth(line)))).toBeLessThan(65);
    if (format === "markdown") expect(stdout).toMatch(/^## What happened on 2024-05-06/);
  },
);

test("CSV has one header, and escapes formulas and long ids", async () => {
  const { stdout } = await runCliOrThrow(["events", "--all", "--from", "2024-05-01", "--format", "csv", ...storeArgs]);
  const rows = Papa.parse(stdout, { header: true, skipEmptyLines: true }).data;
  expect(rows.map(({ id, headlineId }) => [id, headlineId])).toEqual(
    allEvents.map(({ id, headline }) => [id, `'${headline.id}`]),
  );
  expect(rows.find(({ terms }) => terms.includes("pottery")).headline).toMatch(/^'=A1 Zoë/);
});

test("a day with no events prints the reason", async () => {
  const warmingUp = await runCliOrThrow(["events", "--date", "2024-05-02", "--format", "jsonl", ...storeArgs]);
  expect(warmingUp).toMatchObject({ stdout: "", stderr: expect.stringMatching(/provisional.*2 more earlier days/) });
  const outOfRange = await runCliOrThrow(["events", "--date", "2023-05-02", ...storeArgs]);
  expect(outOfRange).toMatchObject({ stdout: "", stderr: expect.stringContaining("2024-05-01 to 2024-05-06") });
});

test("bursts and term agree on a day's count", async () => {
  const bursts = await runCliForJsonLines(["bursts", "--date", "2024-05-05", ...storeArgs]);
  expect(bursts).toContainEqual(expect.objectContaining({ term: "solheim", count: 40 }));
  const days = await runCliForJsonLines(["term", "#Solheim", ...storeArgs]);
  expect(days.map(({ count }) => count)).toEqual([0, 0, 0, 0, 40, 120]);
  expect(days[4]).toMatchObject({ bursty: true, events: [{ id: findEventsWithTerm("solheim")[0].id }] });
});

test("entity lists only the events and posts in which it is salient, within the range", async () => {
  expect(await runCliForJsonLines(["entity", "ingrid", "solheim", ...storeArgs])).toEqual(
    findEventsWithTerm("solheim"),
  );
  const posts = await runCliForJsonLines(["entity", "Ingrid Solheim", "--posts", "--date", "2024-05-05", ...storeArgs]);
  expect(posts.length).toBeGreaterThan(0);
  for (const { date, entities } of posts) {
    expect(date).toBe("2024-05-05");
    expect(entities).toContainEqual(
      expect.objectContaining({ name: expect.stringContaining("Solheim"), salient: true }),
    );
  }
  expect((await runCliOrThrow(["entity", "solh", ...storeArgs])).stderr).toMatch(/Names like it: .*Solheim/);
});

test("story follows an event across days", async () => {
  const ferryEvents = findEventsWithTerm("solheim");
  expect(ferryEvents.map(({ date }) => date)).toEqual(["2024-05-05", "2024-05-06"]);
  expect(await runCliForJsonLines(["story", ferryEvents[1].id, ...storeArgs])).toEqual(ferryEvents);
  expect((await runCli(["story", "s20240505-00000000000", ...storeArgs])).code).toBe(2);
});

test("status shows days, volumes and runs", async () => {
  const { stdout } = await runCliOrThrow(["status", ...storeArgs]);
  expect(stdout).toContain("2,670 posts in 6 days, 2024-05-01 to 2024-05-06.");
  expect(stdout).toMatch(/2024-05-03 +400 .* warming-up\n/);
  expect(stdout).toMatch(/succeeded +2,670 posts read, 6 days processed/);
});

test("a closed output pipe is not an error", async () => {
  const { child, ended } = spawnCli(["events", "--all", "--format", "jsonl", ...storeArgs]);
  child.stdout.destroy();
  expect(await ended).toMatchObject({ code: 0, stderr: "" });
});
