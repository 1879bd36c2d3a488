// Summarises finished runs: the input read, the days published, the cost and the failures.

import type { Target } from "../../src/backends/backend.ts";
import { formatDateRange } from "../../src/core/dates.ts";
import { InputError } from "../../src/core/errors.ts";
import { ERASED_SKIP_REASON, type FileReport } from "../../src/storage/runs/input-files.ts";
import type { Run } from "../../src/storage/runs/run-records.ts";
import { formatCommand, formatCount, formatDollars, formatInteger, formatTruncatedList } from "./format.ts";
import { printToStderr, sanitiseText } from "./terminal.ts";

const MAX_PROBLEMS_SHOWN = 12;
const MAX_FAILURES_SHOWN = 10;

const sortByCount = (counts: Record<string, number>) => Object.entries(counts).sort(([, a], [, b]) => b - a);
const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0);
const formatListItem = (text: string) => `  ${sanitiseText(text)}`;

function formatInputSummary(input: NonNullable<Run["input"]>): string[] {
  const { posts, files, refusedFiles, from, to, deletions } = input;
  const formats = sortByCount(input.formats).map(([name]) => name);
  const { [ERASED_SKIP_REASON]: erasedCount = 0, ...countsByReason } = input.skipped;
  const skipped = sortByCount(countsByReason);
  const problems = input.troubled.flatMap(({ name, problems }) =>
    problems.map(({ line, reason }) => `${name}:${line}: ${reason}`),
  );
  if (posts === 0 && refusedFiles === files) return [];
  return [
    `Read ${formatCount(posts, "post")} from ${formatCount(files, "file")}` +
      `${formats.length > 0 ? ` (${formats.join(", ")})` : ""}${from && to ? `, dated ${formatDateRange(from, to)}` : ""}.`,
    erasedCount > 0 && `Left out ${formatCount(erasedCount, "post")} that an erasure or a deletion notice covers.`,
    deletions > 0 && `Honoured ${formatCount(deletions, "deletion notice")}.`,
    skipped.length > 0 && `Skipped ${formatCount(sum(skipped.map(([, count]) => count)), "record")}:`,
    ...skipped.map(([reason, count]) => formatListItem(`${formatInteger(count)} × ${reason}`)),
    problems.length > 0 && "The first that could not be read:",
    ...problems.slice(0, MAX_PROBLEMS_SHOWN).map(formatListItem),
  ].filter((line) => line !== false);
}

function formatCost(runs: Run[], { stack }: Target): string {
  const usages = runs.flatMap(({ usage }) => usage ?? []);
  const requests = sum(usages.flatMap(({ requests: { lambda, s3Reads, s3Writes } }) => [lambda, s3Reads, s3Writes]));
  const quantities = [
    formatCount(requests, "request"),
    formatCount(sum(usages.map(({ transitions }) => transitions)), "transition"),
    `${sum(usages.map(({ gbSeconds }) => gbSeconds)).toFixed(1)} GB-seconds`,
  ];
  const cost = formatDollars(sum(usages.map(({ costUsd }) => costUsd)));
  return `${stack ? "At list prices this cost" : "On AWS this would cost"} ${cost} (${quantities.join(", ")}).`;
}

export const listPublishedDates = (runs: Run[]): string[] =>
  [...new Set(runs.flatMap(({ days }) => days?.published ?? []))].sort();

export function printRunSummary(runs: Run[], target: Target): void {
  const published = listPublishedDates(runs);
  const superseded = runs.flatMap(({ days }) => days?.superseded ?? []);
  for (const line of runs.flatMap(({ input }) => (input ? formatInputSummary(input) : []))) printToStderr(line);
  if (superseded.length > 0) printToStderr(`A later run had already published ${formatTruncatedList(superseded)}.`);
  if (published.length === 0) return;
  printToStderr(
    `Processed ${formatCount(published.length, "day")}: ${formatDateRange(published[0], published[published.length - 1])}.`,
  );
  printToStderr(formatCost(runs, target));
}

const describeRejectedFile = ({ name, error, posts }: FileReport) =>
  `${name}: ${error}${posts > 0 ? ` (its ${formatCount(posts, "readable post")} ${posts === 1 ? "was" : "were"} kept)` : ""}`;

export function describeRejectedFiles({ input }: Run): string[] {
  const descriptions = input?.troubled.filter(({ error }) => error).map(describeRejectedFile) ?? [];
  const unlistedCount = (input?.refusedFiles ?? 0) - descriptions.length;
  return unlistedCount > 0 ? [...descriptions, `and ${formatCount(unlistedCount, "more file")}`] : descriptions;
}

/** Throws if any run, day or file failed. The error is an InputError if the only failures are rejected files. */
export function throwIfRunsFailed(runs: Run[], target: Target): void {
  const rejections = runs.flatMap(describeRejectedFiles);
  const rejectedFileCount = sum(runs.map(({ input }) => input?.refusedFiles ?? 0));
  const failedDays = runs.flatMap(({ days }) => days?.failed ?? []);
  const runErrors = runs.flatMap(
    ({ id, state, error }) => error ?? (state === "interrupted" ? `Run ${id} stopped.` : []),
  );
  const lines = [
    ...runErrors,
    ...(rejectedFileCount > 0
      ? [`${formatCount(rejectedFileCount, "file")} could not be read:`, ...rejections.map(formatListItem)]
      : []),
  ];
  if (failedDays.length > 0) {
    lines.push(
      `${formatCount(failedDays.length, "day")} failed:`,
      ...failedDays.slice(0, MAX_FAILURES_SHOWN).map(({ date, cause }) => formatListItem(`${date}: ${cause}`)),
      `To try them again: ${formatCommand(target, "reprocess --resume")}`,
    );
  }
  if (lines.length > 0) throw new (runErrors.length + failedDays.length > 0 ? Error : InputError)(lines.join("\n"));
}
