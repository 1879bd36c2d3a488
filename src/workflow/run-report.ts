// Builds a run's final report from its journal.

import { buildBatchKey } from "../storage/keys.ts";
import type { ObjectStore } from "../storage/objects/object-store.ts";
import { type BatchReport, batchCodec, ERASED_SKIP_REASON } from "../storage/runs/input-files.ts";
import { Journal, type PublishOutcome, UNKNOWN_CAUSE } from "../storage/runs/journal.ts";
import type { Run } from "../storage/runs/run-records.ts";
import { readUsage } from "./cost.ts";

// These limits keep every report within the maximum size of a table item.
const MAX_FILES_WITH_ERRORS = 25;
const MAX_SAME_TEXT_POSTS = 50;
const MAX_CAUSE_LENGTH = 300;

function sumByName(entries: [string, number][]): Record<string, number> {
  const totals = new Map<string, number>();
  for (const [name, count] of entries) totals.set(name, (totals.get(name) ?? 0) + count);
  return Object.fromEntries(totals);
}

const sum = (numbers: Iterable<number>) => [...numbers].reduce((total, number) => total + number, 0);

function summariseInput(reports: BatchReport[]): Run["input"] {
  const files = reports.flatMap((report) => report.files);
  if (files.length === 0) return undefined;
  const dates = reports.flatMap((report) => report.dates).sort();
  const skipped = files.flatMap((file) => Object.entries(file.skipped));
  for (const { erasedCount } of reports) if (erasedCount) skipped.push([ERASED_SKIP_REASON, erasedCount]);
  const rejectedFiles = files.filter(({ error }) => error);
  const filesWithInvalidRecords = files.filter(({ error, problems }) => !error && problems.length > 0);
  return {
    files: files.length,
    posts: sum(files.map(({ posts }) => posts)),
    deletions: sum(files.map(({ deletions }) => deletions)),
    skipped: sumByName(skipped),
    formats: sumByName(
      files.flatMap(({ format, error }) => (format && !error ? [[format, 1] as [string, number]] : [])),
    ),
    refusedFiles: rejectedFiles.length,
    troubled: [...rejectedFiles, ...filesWithInvalidRecords].slice(0, MAX_FILES_WITH_ERRORS),
    from: dates[0],
    to: dates.at(-1),
  };
}

async function describeIngestFailure(objects: ObjectStore, run: string, failures: Map<string, string>) {
  const [batch, cause] = [...failures].find(([name]) => /^\d+$/.test(name)) ?? [];
  if (batch === undefined) return undefined;
  const { files } = await batchCodec.read(objects, buildBatchKey(run, Number(batch)));
  return `Could not store ${files[0].name}${files.length > 1 ? " and the files after it" : ""}: ${cause}`;
}

async function summariseDays(journal: Journal, failures: Map<string, string>) {
  const [plans, outcomesByTask] = await Promise.all([journal.read("planned"), journal.read("outcomes")]);
  const outcomes: Record<string, PublishOutcome> = Object.assign({}, ...outcomesByTask.values());
  const listDates = (outcome: PublishOutcome) =>
    Object.keys(outcomes)
      .filter((date) => outcomes[date] === outcome)
      .sort();
  const getCause = (date: string) => (failures.get(date) ?? UNKNOWN_CAUSE).slice(0, MAX_CAUSE_LENGTH);
  return {
    published: listDates("published"),
    superseded: listDates("superseded"),
    failed: listDates("failed").map((date) => ({ date, cause: getCause(date) })),
    continueFrom: [...plans.values()].at(-1)?.continueFrom,
  };
}

async function summariseErasures(
  journal: Journal,
): Promise<Pick<Run, "erasedPosts" | "sameTextPosts" | "sameTextCount">> {
  const [erasedCounts, sameTextLists] = await Promise.all([journal.read("erased"), journal.read("same-text")]);
  const erasedPosts = sum(erasedCounts.values());
  const sameTextById = new Map([...sameTextLists.values()].flat().map((post) => [post.id, post]));
  if (sameTextById.size === 0) return { erasedPosts };
  const sameTextPosts = [...sameTextById.values()].slice(0, MAX_SAME_TEXT_POSTS);
  return { erasedPosts, sameTextPosts, sameTextCount: sameTextById.size };
}

/** Returns `run` with its final state and its report. `fatalError` is an error that aborted the whole run. */
export async function buildRunReport(objects: ObjectStore, run: Run, fatalError: string | undefined): Promise<Run> {
  const journal = new Journal(objects, run.id);
  const failures = await journal.read("failures");
  const [batchReports, days, erasures, usage] = await Promise.all([
    journal.readBatchReports(),
    summariseDays(journal, failures),
    summariseErasures(journal),
    readUsage(objects, run.id),
  ]);
  const input = summariseInput(batchReports);
  const error = fatalError ?? (await describeIngestFailure(objects, run.id, failures));
  const state = error || days.failed.length > 0 || input?.refusedFiles ? "failed" : "succeeded";
  return { ...run, state, endedAt: new Date().toISOString(), error, input, ...erasures, days, usage };
}
