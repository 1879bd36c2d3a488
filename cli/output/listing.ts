// Prints rows in the format that --format selects, loading only that format's renderer.
import type { OutputFormat } from "../options.ts";
import type { CsvFields } from "./csv.ts";
import type { Column } from "./table.ts";
import { printJsonLines, writeToStdout } from "./terminal.ts";

/** The table columns and CSV fields of one row type. JSON Lines output is the row itself. */
export interface Listing<Row> {
  columns: Column<Row>[];
  fields: CsvFields<Row>;
}

/** Prints any header, and returns a function that prints a batch of rows. */
export async function openListing<Row>(format: OutputFormat, { columns, fields }: Listing<Row>) {
  if (format === "jsonl") return (rows: Row[]) => printJsonLines(rows);
  if (format === "table") {
    const { printTable } = await import("./table.ts");
    return (rows: Row[]) => printTable(columns, rows);
  }
  const { formatCsvHeader: csvHeader, formatCsvRows: csvRows } = await import("./csv.ts");
  await writeToStdout(csvHeader(fields));
  return (rows: Row[]) => writeToStdout(csvRows(fields, rows));
}

export async function printListing<Row>(format: OutputFormat, listing: Listing<Row>, rows: Row[]): Promise<void> {
  await (await openListing(format, listing))(rows);
}

/** Column widths are computed for this many rows at a time. */
const TABLE_BATCH_ROWS = 5000;

/** Prints each page as it is read, and returns the total number of rows. */
export async function printPages<Row>(format: OutputFormat, listing: Listing<Row>, pages: AsyncIterable<Row[]>) {
  const printRows = await openListing(format, listing);
  let bufferedRows: Row[] = [];
  let rowCount = 0;
  for await (const page of pages) {
    rowCount += page.length;
    bufferedRows = bufferedRows.concat(page);
    if (format !== "table" || bufferedRows.length >= TABLE_BATCH_ROWS) await printRows(bufferedRows.splice(0));
  }
  await printRows(bufferedRows);
  return rowCount;
}
