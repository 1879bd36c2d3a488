// Starts runs, and reads their records and progress.
import { z } from "zod";
import type { DateRange } from "../core/dates.ts";
import { InputError } from "../core/errors.ts";
import { buildBatchesPrefix, buildBatchReportsPrefix, COUNTS_PREFIX } from "../storage/keys.ts";
import { listKeys, type ObjectStore } from "../storage/objects/object-store.ts";
import { Journal } from "../storage/runs/journal.ts";
import type { RunRequest } from "../storage/runs/request.ts";
import { beginRun, findRun, listRuns, type Run } from "../storage/runs/run-records.ts";
import type { Store } from "../storage/store.ts";
import { NotFoundError } from "./errors.ts";
import { decodeCursor, encodeCursor, type Page, type PageOptions } from "./pagination.ts";

export const runProgressSchema = z.object({
  phase: z.enum(["reading", "counting", "detecting", "publishing"]),
  done: z.number().int(),
  total: z.number().int().describe("The number of file batches in the reading phase, and of days in later phases"),
});

export type RunProgress = z.infer<typeof runProgressSchema>;

type RunWithProgress = Run & { progress?: RunProgress };

/** A store whose workflow can be started. */
export interface RunnableStore extends Store {
  start(request: RunRequest): Promise<{ run: string }>;
}

/** `run` is the sort key of the page's first run. */
const runCursorSchema = z.object({ run: z.string() });

const buildSortKey = ({ startedAt, id }: Run) => `${startedAt} ${id}`;

/** Starts a run that detects the days of the range again or, with no range, the days that are due. */
export async function startDetectionRun(store: RunnableStore, { from, to }: DateRange): Promise<Run> {
  if (from && to && from > to) throw new InputError("from is later than to");
  const { run: runId } = await store.start({ from, to });
  // The workflow also writes this record, but the caller may request the run before its first task has executed.
  await beginRun(store.table, runId, { from, to });
  return requireRun(store, runId);
}

export async function readRun(store: Store, runId: string): Promise<RunWithProgress> {
  return addProgress(store, await requireRun(store, runId));
}

/** Returns a page of runs, newest first. */
export async function readRunPage(store: Store, { limit, cursor }: PageOptions): Promise<Page<RunWithProgress>> {
  const startKey = cursor === undefined ? undefined : decodeCursor(cursor, runCursorSchema).run;
  const runs = (await listRuns(store.table)).filter((run) => startKey === undefined || buildSortKey(run) <= startKey);
  runs.sort((a, b) => (buildSortKey(a) < buildSortKey(b) ? 1 : -1));
  const items = await Promise.all(runs.slice(0, limit).map((run) => addProgress(store, run)));
  return { items, next: runs[limit] ? encodeCursor({ run: buildSortKey(runs[limit]) }) : null };
}

/** Derives a run's progress from its temporary objects. Valid only while it is running: they are deleted at its end. */
export async function readRunProgress(objects: ObjectStore, runId: string): Promise<RunProgress> {
  const journal = new Journal(objects, runId);
  const plan = [...(await journal.read("planned").catch(() => new Map<string, never>())).values()].at(-1);
  if (!plan) {
    const [batches, reports] = await Promise.all(
      [buildBatchesPrefix(runId), buildBatchReportsPrefix(runId)].map((prefix) => objects.list(prefix)),
    );
    return { phase: "reading", done: reports.length, total: batches.length };
  }
  const endedDates = new Set(
    (await Promise.all([journal.listNames("detected"), journal.listNames("failures")])).flat(),
  );
  const endedDayCount = plan.detect.filter((date) => endedDates.has(date)).length;
  if (endedDayCount === 0) {
    const countedDates = new Set((await listKeys(objects, COUNTS_PREFIX)).map((key) => key.split("/")[1]));
    const countedDayCount = plan.count.filter((date) => countedDates.has(date)).length;
    if (countedDayCount < plan.count.length)
      return { phase: "counting", done: countedDayCount, total: plan.count.length };
  }
  const total = plan.detect.length;
  return { phase: endedDayCount < total ? "detecting" : "publishing", done: endedDayCount, total };
}

async function requireRun({ table }: Store, runId: string): Promise<Run> {
  const run = await findRun(table, runId);
  if (!run) throw new NotFoundError(`There is no run ${runId}`);
  return run;
}

async function addProgress({ objects }: Store, run: Run): Promise<RunWithProgress> {
  return run.state === "running" ? { ...run, progress: await readRunProgress(objects, run.id) } : run;
}
