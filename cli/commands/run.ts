// The run, ingest and reprocess commands.

import { once } from "node:events";
import type { Backend, Target } from "../../src/backends/backend.ts";
import { findInputFiles, STANDARD_INPUT } from "../../src/backends/input-files.ts";
import { reprocessDays, runFiles } from "../../src/backends/operations.ts";
import type { DateRange } from "../../src/core/dates.ts";
import { InputError } from "../../src/core/errors.ts";
import type { ReadOptions } from "../../src/core/posts/read-options.ts";
import type { RunRequest } from "../../src/storage/runs/request.ts";
import type { Run } from "../../src/storage/runs/run-records.ts";
import { isDemoStore, markDemoStore } from "../../src/storage/settings.ts";
import { computeDayStatuses, type StoreStatus } from "../../src/storage/store-status.ts";
import { formatCommand, formatTruncatedList } from "../output/format.ts";
import { listPublishedDates, printRunSummary, throwIfRunsFailed } from "../output/run-summary.ts";
import { formatStoreNotes } from "../output/store-notes.ts";
import { printToStderr } from "../output/terminal.ts";
import { describeSettingChanges, parseSettingOptions, type SettingOptions } from "../setting-options.ts";
import { type WorkflowControls, withWorkflow } from "../workflow.ts";

const STDIN_NOTICE_DELAY_MS = 2000;
const MAX_IGNORED_PATHS_SHOWN = 3;

async function hasPipedInput(): Promise<boolean> {
  const { stdin } = process;
  if (stdin.isTTY) return false;
  const timer = setTimeout(() => printToStderr("Waiting for posts on standard input."), STDIN_NOTICE_DELAY_MS);
  await Promise.race([once(stdin, "readable"), once(stdin, "end")]).finally(() => clearTimeout(timer));
  return stdin.readableLength > 0;
}

/** Suggests the command that lists the events of the input's newest published day, unless it is warming up and has none. */
function printEventsHint(runs: Run[], { days }: StoreStatus, target: Target): void {
  const newestDate = listPublishedDates(runs).findLast((date) => date <= (runs[0].input?.to ?? date));
  const day = days.find(({ day }) => day.date === newestDate);
  const published = day?.record?.published;
  if (!day || (published?.daysLacking && published.eventCount === 0)) return;
  const args = day === days.at(-1) ? "events" : `events --date ${newestDate}`;
  printToStderr(`To see the events: ${formatCommand(target, args)}`);
}

export async function runRunCommand(
  inputs: string[],
  options: Target & SettingOptions & ReadOptions,
  { ingestOnly }: Pick<RunRequest, "ingestOnly"> = {},
): Promise<void> {
  const { encoding, dateOrder, columns } = options;
  const settings = parseSettingOptions(options);
  if (inputs.length === 0 && !(await hasPipedInput())) {
    throw new InputError("Name the files or directories that contain the posts, or pipe them to standard input.");
  }
  const { paths, ignoredPaths } = findInputFiles(inputs.length > 0 ? inputs : [STANDARD_INPUT]);

  const action = async (backend: Backend, controls: WorkflowControls) => {
    const request = { paths, read: { encoding, dateOrder, columns }, settings, ingestOnly };
    const runs = await runFiles(backend, request, {
      ...controls,
      onSettingsChanged: (before, after) =>
        printToStderr(`Changed ${describeSettingChanges(before, after).join(", and ")}, for every day in the store.`),
    });
    if (ignoredPaths.length > 0)
      printToStderr(`Passed over, as not posts: ${formatTruncatedList(ignoredPaths, MAX_IGNORED_PATHS_SHOWN)}.`);
    printRunSummary(runs, options);
    if (runs[0].input?.posts && (await isDemoStore(backend.objects))) {
      await markDemoStore(backend.objects, false);
      printToStderr(
        "This was the demo's store, so your posts are now mixed with synthetic ones. Use another to keep them apart.",
      );
    }
    const status = await computeDayStatuses(backend);
    for (const note of formatStoreNotes(status, options)) printToStderr(note);
    throwIfRunsFailed(runs, options);
    if (!runs[0].input?.posts && !runs[0].input?.deletions) throw new InputError("The input holds no posts.");

    printEventsHint(runs, status, options);
  };
  await withWorkflow(options, action, { create: true });
}

export async function runReprocessCommand(options: Target & DateRange & { resume?: boolean }): Promise<void> {
  if (!options.resume && !options.from && !options.to) {
    throw new InputError("Name the days with --from and --to, or --date, or take the unfinished ones with --resume.");
  }
  await withWorkflow(options, async (backend, controls) => {
    const runs = await reprocessDays(backend, options.resume ? undefined : options, controls);
    printRunSummary(runs, options);
    for (const note of formatStoreNotes(await computeDayStatuses(backend), options)) printToStderr(note);
    throwIfRunsFailed(runs, options);
    if (runs.every(({ days }) => !days?.published.length && !days?.superseded.length))
      printToStderr("No day was waiting.");
  });
}
