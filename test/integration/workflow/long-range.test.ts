import { expect, it } from "vitest";
import { runToCompletion } from "../../../src/backends/runs.ts";
import { addDays } from "../../../src/core/dates.ts";
import { listDayRecords } from "../../../src/storage/days/day-records.ts";
import { computeDayStatuses, findOutdatedRange } from "../../../src/storage/store-status.ts";
import { MAX_DAYS_PER_RUN } from "../../../src/workflow/planner.ts";
import { createTestStore, runRange, uploadFiles } from "../../support/harness.ts";

/** Sparse days have short histories, which keeps the test quick. */
const DAYS_APART = 20;

it("continues a range that is longer than one execution holds, and processes each day once", {
  timeout: 600_000,
}, async () => {
  const dates = Array.from({ length: MAX_DAYS_PER_RUN + 5 }, (_, index) => addDays("1984-01-01", DAYS_APART * index));
  const lines = dates.map(
    (date) => `${JSON.stringify({ id: date, user: "ann", text: "a post", created_at: `${date}T12:00:00Z` })}\n`,
  );
  const store = await createTestStore();
  await runRange(store, { ...(await uploadFiles(store, lines)), ingestOnly: true });
  const start = async (request) => ({ run: (await runRange(store, request)).id, waitForEnd: async () => ({}) });

  const runs = await runToCompletion({ ...store, start }, { from: dates[0], to: dates.at(-1) });
  expect(runs.map(({ days }) => days.published)).toEqual([
    dates.slice(0, MAX_DAYS_PER_RUN),
    dates.slice(MAX_DAYS_PER_RUN),
  ]);
  expect((await listDayRecords(store.table)).map(({ date }) => date)).toEqual(dates);
  expect(findOutdatedRange(await computeDayStatuses(store))).toBeUndefined();
});
