// Detects from the start of a file whether it is JSON Lines, a JSON document or a table, and where its records start.
import Papa from "papaparse";
import { InputError } from "../../core/errors.ts";
import type { ReadOptions } from "../../core/posts/read-options.ts";
import { EXPECTED_FORMATS } from "../containers/file-type.ts";
import { findColumns } from "../fields/columns.ts";
import type { TableLayout } from "./table.ts";

/** JSON Lines, any other JSON, or a delimited table. */
export type FileLayout = "lines" | "document" | TableLayout;

/** The number of leading characters from which the layout is detected. */
export const HEAD_LENGTH = 2 ** 16;

const MAX_HEADER_SEARCH_LINES = 30;
const DELIMITERS = [",", "\t", ";", "|"];

const ARCHIVE_PART = /^\s*window\.YTD\.(\w+)\.part\d+\s*=/;
const ARRAY_START = /^\s*\[\s*(?:[[{\]]|$)/;
/** An object that continues past its first line, or is followed by another on that line. */
const DOCUMENT_OBJECT_START =
  /^\s*\{(?:(?:.*[[{])?[ \t]*(?:\r\n|\n|\r(?!\n))(?!\{".*\}\r?\n\{)|.*,[ \t]*[\r\n]\s*"|.*?\}\{"\w)/;
const OBJECT_LINE = /^[ \t]*\{\s?"/m;

interface DetectedLayout {
  layout: FileLayout;
  /** The offset of the first record, in characters. */
  start: number;
}

/**
 * Returns the layout given by the first valid header row. Otherwise returns the error of the widest row, or "" if no
 * line has a delimiter.
 */
function findHeader(head: string, columnOverrides: ReadOptions["columns"]): DetectedLayout | string {
  let widestCandidate = { width: 1, error: "" };
  let remainingLineCount = MAX_HEADER_SEARCH_LINES;
  for (const { 0: terminatedLine, 1: line, index } of head.matchAll(/([^\r\n]+)(?:\r*\n|\r|$)/g)) {
    for (const delimiter of DELIMITERS) {
      const header = Papa.parse<string[]>(line, { delimiter }).data[0] ?? [];
      if (header.length < 2) continue;
      const columns = findColumns(header, columnOverrides);
      if (typeof columns !== "string") {
        const newline = terminatedLine.endsWith("\r") ? "\r" : "\n";
        return { layout: { delimiter, newline, width: header.length, columns }, start: index + terminatedLine.length };
      }
      if (header.length > widestCandidate.width) widestCandidate = { width: header.length, error: columns };
    }
    if (--remainingLineCount === 0) break;
  }
  return widestCandidate.error;
}

/** Returns the layout of the file that starts with `head`, or throws an InputError that says why it is unsupported. */
export function detectLayout(head: string, columnOverrides: ReadOptions["columns"]): DetectedLayout {
  if (head.slice(0, 200).split("\0").length > 20) {
    throw new InputError(
      `it is binary, or UTF-16 with no byte-order mark (add --encoding utf-16le); ${EXPECTED_FORMATS}`,
    );
  }
  const archivePart = ARCHIVE_PART.exec(head);
  if (archivePart && !/^(?:tweets?|community_tweet)$/.test(archivePart[1])) {
    throw new InputError("it is a part of an X archive that holds no posts; expected tweets.js");
  }
  if (archivePart) return { layout: "document", start: archivePart[0].length };
  if (ARRAY_START.test(head) || DOCUMENT_OBJECT_START.test(head)) return { layout: "document", start: 0 };
  if (/^\s*(?:\{"|$)/.test(head)) return { layout: "lines", start: 0 };

  const headerOrError = findHeader(head, columnOverrides);
  if (typeof headerOrError !== "string") return headerOrError;
  if (OBJECT_LINE.test(head)) return { layout: "lines", start: 0 };
  if (/^(?:\[\s*\{|\{\s*")/m.test(head)) throw new InputError("it has other text above its JSON; remove that");
  if (/^\s*</.test(head)) throw new InputError(`it is HTML or XML; ${EXPECTED_FORMATS}`);
  if (/^\s*\{'/.test(head)) throw new InputError("it holds Python's printed dicts, not JSON; write it with json.dumps");
  if (headerOrError === "") throw new InputError(`it is not a file of posts; ${EXPECTED_FORMATS}`);
  throw new InputError(
    `it has ${headerOrError}; ${EXPECTED_FORMATS}. A table needs a header row, such as id,created_at,user,text; ` +
      "name other columns with --columns, as in --columns time=posted_on,text=words",
  );
}
