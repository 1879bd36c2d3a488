// Notes on the state of a store's days, each with the action that resolves it.
import type { Target } from "../../src/backends/backend.ts";
import { formatWarmUpNote } from "../../src/core/bursts/warm-up-note.ts";
import { findOutdatedRange, type StoreStatus } from "../../src/storage/store-status.ts";
import { formatCommand, formatCount, formatTruncatedList } from "./format.ts";

/** Describes the days that are not current, with the command that reprocesses them. */
export function formatOutdatedNote(status: StoreStatus, target: Target): string | undefined {
  const range = findOutdatedRange(status);
  if (!range) return undefined;
  const days = status.days.filter(({ freshness }) => freshness !== "current");
  const state = days.some(({ record }) => record?.published) ? "out of date" : "not yet processed";
  const command = formatCommand(target, `reprocess --from ${range.from} --to ${range.to}`);
  return `${formatCount(days.length, "day")} ${days.length === 1 ? "is" : "are"} ${state}. Run: ${command}`;
}

/** Returns the notes on outlier days, missing history and outdated days. */
export function formatStoreNotes(status: StoreStatus, target: Target): string[] {
  const outliers = status.outlierDays.map(({ date, storedPosts }) => `${date} (${formatCount(storedPosts, "post")})`);
  const newest = status.days.at(-1)?.record?.published;
  return [
    outliers.length > 0 &&
      `Set aside, since their dates are far from all other posts: ${formatTruncatedList(outliers)}.`,
    newest?.daysLacking && formatWarmUpNote(newest),
    formatOutdatedNote(status, target),
  ].filter((note) => typeof note === "string");
}
