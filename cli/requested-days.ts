// Resolves a command's date options to published days, and reports missing and failed days.

import type { Target } from "../src/backends/backend.ts";
import type { DateRange } from "../src/core/dates.ts";
import { formatDateRange } from "../src/core/dates.ts";
import { listNewestDays } from "../src/queries/days.ts";
import { type DayRecord, listDayRecords } from "../src/storage/days/day-records.ts";
import type { Table } from "../src/storage/table/table.ts";
import { formatCommand } from "./output/format.ts";
import { printToStderr } from "./output/terminal.ts";

async function printAvailableRange(table: Table, target: Target): Promise<void> {
  const [[first], [last]] = await Promise.all(
    [false, true].map((descending) => listDayRecords(table, { descending, limit: 1 })),
  );
  const availability = first
    ? `There are results for ${formatDateRange(first.date, last.date)}`
    : "No day has been processed yet";
  printToStderr(
    `${first ? "Nothing has been processed for those dates. " : ""}${availability}; see ${formatCommand(target, "status")}`,
  );
}

/** Returns the published days in the range or, with no range, the newest. Prints a notice for each failed day. */
export async function resolveRequestedDays(table: Table, options: Target & DateRange): Promise<DayRecord[]> {
  const { from, to } = options;
  const records = await (from || to ? listDayRecords(table, { from, to }) : listNewestDays(table));
  if (records.length === 0) await printAvailableRange(table, options);
  for (const { date, failure, published } of records) {
    if (!failure) continue;
    const description = published
      ? `The last attempt at ${date} failed, so its result is an earlier one.`
      : `${date} failed.`;
    printToStderr(`${description} To try again: ${formatCommand(options, "reprocess --resume")}`);
  }
  return records.filter(({ published }) => published);
}
