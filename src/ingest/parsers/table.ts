// The record parser for CSV and TSV, with recovery from incorrect quoting.
import Papa from "papaparse";
import type { ReadOptions } from "../../core/posts/read-options.ts";
import { type Columns, findColumns } from "../fields/columns.ts";
import { readRow } from "../fields/row.ts";
import { MAX_TEXT_LENGTH } from "../limits.ts";
import { BLANK_LINE, InvalidRecord, type ParsedRecord, SkippedRecord } from "../records.ts";
import { countLines, type ParserState, type RecordParser, type RecordSink } from "./record-parser.ts";

/** The property names are serialised in ingest checkpoints. */
export interface TableLayout {
  delimiter: string;
  newline: "\n" | "\r";
  /** The number of cells in the header row. */
  width: number;
  columns: Columns;
}

const REPEATED_HEADER = new SkippedRecord("repeated header");
const COMMENT = new SkippedRecord("comment or footer");
const UNBALANCED_QUOTES = new InvalidRecord("unbalanced quotes");
const TOO_MANY_CELLS = new InvalidRecord("more cells than the header has");
const TOO_FEW_CELLS = new InvalidRecord("fewer cells than the header has");

/** A quote that is still unclosed after this many characters is treated as a quoting error. */
const MAX_QUOTED_LENGTH = 10 * MAX_TEXT_LENGTH;

const isBlank = (cell: string): boolean => cell.trim() === "";

/** Parses the rows that follow the header. A later header row updates `layout` in place. */
export function createTableParser(
  state: ParserState,
  layout: TableLayout,
  sink: RecordSink,
  columnOverrides: ReadOptions["columns"],
): RecordParser {
  const { delimiter, newline } = layout;
  const format = delimiter === "\t" ? "TSV" : "CSV";

  /** Updates `layout` if `row` is a header: concatenated exports repeat it, possibly with the columns reordered. */
  function tryApplyHeader(row: string[]): boolean {
    const columns = findColumns(row, columnOverrides);
    if (typeof columns !== "string") Object.assign(layout, { columns, width: row.length });
    return typeof columns !== "string";
  }

  function parseRow(row: string[]): ParsedRecord {
    const { columns, width } = layout;
    if (!/\d/.test(row[columns.time] ?? "")) {
      if (row.every(isBlank)) return BLANK_LINE;
      if (tryApplyHeader(row)) return REPEATED_HEADER;
      if (row[0].startsWith("#") && row.slice(1).every(isBlank)) return COMMENT;
    }
    if (row.length > width && !row.slice(width).every(isBlank)) return TOO_MANY_CELLS;
    if (row.length <= Math.max(columns.time, columns.text[0])) return TOO_FEW_CELLS;
    return readRow(row, columns);
  }

  /** Detects unquoted TSV in which literal quotes in two posts make several rows parse as one multi-line cell. */
  function isMultipleUnquotedRows(text: string): boolean {
    return delimiter === "\t" && text.split(newline).every((line) => line.split(delimiter).length === layout.width);
  }

  /** Parses a line that violates RFC 4180: its quotes are backslash-escaped (Spark, MySQL) or are literal text. */
  function parseMisquotedLine(line: string): ParsedRecord {
    const { data, errors } = Papa.parse<string[]>(line, { delimiter, newline, escapeChar: "\\" });
    if (errors.length === 0 && data[0]?.length === layout.width) return parseRow(data[0]);
    const row = line.split(delimiter);
    const isUnquoted = row.length === layout.width && (delimiter === "\t" || line.split('"').length % 2 === 1);
    return isUnquoted ? parseRow(row) : UNBALANCED_QUOTES;
  }

  /** Parses rows up to the first that has a misplaced or unclosed quote, and returns the offset of that row. */
  function parseWellQuotedRows(text: string): { end: number; hasUnclosedQuote: boolean } {
    const result = { end: 0, hasUnclosedQuote: false };
    Papa.parse<string[]>(text, {
      delimiter,
      newline,
      fastMode: false,
      step({ data, errors, meta }, parser) {
        if (errors.length > 0) {
          result.hasUnclosedQuote = errors[0].code === "MissingQuotes";
          return parser.abort();
        }
        if (meta.cursor === result.end) return;
        const lineCount = countLines(text, result.end, meta.cursor, newline);
        if (lineCount > 1 && isMultipleUnquotedRows(text.slice(result.end, meta.cursor - 1))) return parser.abort();
        sink.addRecord(parseRow(data), state.line, format);
        state.line += lineCount;
        result.end = meta.cursor;
      },
    });
    return result;
  }

  return {
    parse(pendingText, isLast) {
      const lacksFinalNewline = isLast && pendingText !== "" && !pendingText.endsWith(newline);
      const text = lacksFinalNewline
        ? pendingText + newline
        : pendingText.slice(0, pendingText.lastIndexOf(newline) + 1);
      let start = 0;
      for (let windowLength = text.length; start < text.length; windowLength *= 4) {
        // Papa Parse would drop a leading byte-order mark without counting it.
        if (text[start] === "\ufeff") start++;
        const windowEnd = text.indexOf(newline, start + windowLength) + 1 || text.length;
        const { end, hasUnclosedQuote } = parseWellQuotedRows(text.slice(start, windowEnd));
        start += end;
        if (start === windowEnd || (hasUnclosedQuote && windowEnd < text.length)) continue;
        if (hasUnclosedQuote && !isLast && windowEnd - start < MAX_QUOTED_LENGTH) break;
        const lineEnd = text.indexOf(newline, start);
        sink.addRecord(parseMisquotedLine(text.slice(start, lineEnd).replace(/\r$/, "")), state.line++, format);
        start = lineEnd + 1;
        // Papa Parse scans far past a misplaced quote. Restart with a small window, which grows by a factor of 4, so
        // that a file with many such quotes is not parsed in quadratic time.
        windowLength = 16;
      }
      return isLast ? pendingText.length : start;
    },
  };
}
