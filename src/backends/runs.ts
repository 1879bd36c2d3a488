// Starts runs on a backend and waits for their reports.
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { Settings } from "../core/settings.ts";
import { type RunProgress, readRunProgress } from "../queries/runs.ts";
import { listDayRecords } from "../storage/days/day-records.ts";
import type { RunRequest } from "../storage/runs/request.ts";
import { findRun, type Run } from "../storage/runs/run-records.ts";
import { changeSettings, readSettings } from "../storage/settings.ts";
import { computeDayStatuses, findOutdatedRange } from "../storage/store-status.ts";
import type { Backend } from "./backend.ts";

const DEFAULT_POLL_INTERVAL_MS = 5000;

export interface RunOptions {
  /** Stops waiting. The run itself continues until its backend is closed or, on AWS, until it ends. */
  signal?: AbortSignal;
  pollIntervalMs?: number;
  onRunProgress?(progress: RunProgress): void;
  /** Called after the last progress report of each run, also if the run fails. */
  onProgressEnd?(): void;
}

async function executeRun(backend: Backend, request: RunRequest, options: RunOptions): Promise<Run> {
  const { signal, pollIntervalMs = DEFAULT_POLL_INTERVAL_MS, onRunProgress, onProgressEnd } = options;
  signal?.throwIfAborted();
  const execution = await backend.start(request);
  const outcome = execution.waitForEnd();
  try {
    while (!(await Promise.race([outcome, sleep(pollIntervalMs, undefined, { signal, ref: false })]))) {
      // A failure to read the progress must not fail the run.
      const progress = await readRunProgress(backend.objects, execution.run).catch(() => undefined);
      if (progress) onRunProgress?.(progress);
    }
  } finally {
    onProgressEnd?.();
  }
  const run = await findRun(backend.table, execution.run);
  if (run && run.state !== "running") return run;
  throw new Error(`Run ${execution.run} did not finish: ${(await outcome).failure ?? "it left no report"}`);
}

/** Runs `request`, then starts further runs for any days that exceed one execution's limit. Returns every report. */
export async function runToCompletion(backend: Backend, request: RunRequest, options: RunOptions = {}): Promise<Run[]> {
  const runs = [await executeRun(backend, request, options)];
  const { to, ingestOnly } = request;
  for (let previousFrom = ""; ; ) {
    const from = runs.at(-1)?.days?.continueFrom;
    if (!from || from <= previousFrom) return runs;
    previousFrom = from;
    runs.push(await executeRun(backend, to ? { from, to } : { ingestOnly }, options));
  }
}

/**
 * Saves `changes` to the settings and runs `request`. If the store has results under other settings, every outdated day
 * is then reprocessed; or, if the request contained no posts, the settings are restored.
 */
export async function runWithSettings(
  backend: Backend,
  request: RunRequest,
  changes: Partial<Settings>,
  options: RunOptions & { onSettingsChanged?(before: Settings, after: Settings): void } = {},
): Promise<Run[]> {
  const names = Object.keys(changes) as (keyof Settings)[];
  if (names.length === 0) return runToCompletion(backend, request, options);
  const before = await readSettings(backend.objects);
  const after = await changeSettings(backend.objects, changes);
  const outdatesResults =
    !isDeepStrictEqual(before, after) && (await listDayRecords(backend.table, { limit: 1 })).length > 0;
  if (!outdatesResults) return runToCompletion(backend, request, options);

  const runs = await runToCompletion(backend, { ...request, ingestOnly: true }, options);
  if (!runs[0].input?.posts) {
    await changeSettings(backend.objects, Object.fromEntries(names.map((name) => [name, before[name]])));
    return runs;
  }
  options.onSettingsChanged?.(before, after);
  const range = request.ingestOnly ? undefined : findOutdatedRange(await computeDayStatuses(backend));
  return range ? [...runs, ...(await runToCompletion(backend, range, options))] : runs;
}
