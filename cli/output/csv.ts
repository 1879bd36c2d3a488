// CSV output that spreadsheets open without altering or evaluating it.
import Papa from "papaparse";
import { sanitiseLines } from "./terminal.ts";

/** Maps each column name to the function that gets its value. */
export type CsvFields<Row> = Record<string, (row: Row) => string | number | boolean>;

/** Without it, Excel decodes the file with the system's legacy code page. */
const BYTE_ORDER_MARK = "\ufeff";
/** Text that a spreadsheet would evaluate as a formula or alter as a number. It is prefixed with an apostrophe. */
const NEEDS_ESCAPING = /^(?:\s*[=+\-@＝＋－＠]|\d{12,}$|0\d+$|[\d.]+e[+-]?\d+$)/i;

export const formatCsvHeader = <Row>(fields: CsvFields<Row>): string =>
  `${BYTE_ORDER_MARK}${Object.keys(fields).join(",")}\r\n`;

export function formatCsvRows<Row>(fields: CsvFields<Row>, rows: Row[]): string {
  const cells = rows.map((row) =>
    Object.values(fields)
      .map((getValue) => getValue(row))
      .map((value) => (typeof value === "string" ? sanitiseLines(value) : value)),
  );
  return rows.length === 0 ? "" : `${Papa.unparse(cells, { escapeFormulae: NEEDS_ESCAPING })}\r\n`;
}
