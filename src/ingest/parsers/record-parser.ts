import type { ParsedRecord } from "../records.ts";

export interface RecordSink {
  addRecord(record: ParsedRecord, line: number, format: string): void;
}

/**
 * Splits text into records. It keeps all state between calls in a ParserState or a layout, so that a task can resume.
 */
export interface RecordParser {
  /**
   * Parses the complete records at the start of `text`, and returns the number of characters consumed. The caller
   * passes the remainder again with more text appended. `isLast` is true at the end of the file.
   */
  parse(text: string, isLast: boolean): number;
}

/** The property names are serialised in ingest checkpoints. */
export interface ParserState {
  /** The 1-based number of the line on which the unparsed text starts. */
  line: number;
  /** Inside a wrapper object such as `{"posts": [...]}`: whether the unparsed text starts in its list or after it. */
  wrapper?: "list" | "tail";
}

/** Counts the line breaks in `text` from `start` up to `end`. */
export function countLines(text: string, start: number, end: number, newline = "\n"): number {
  // Search a slice, because `indexOf` on the whole text would scan past `end` on every call if line breaks are rare.
  const slice = text.slice(start, end);
  let count = 0;
  for (let index = slice.indexOf(newline); index >= 0; index = slice.indexOf(newline, index + 1)) count++;
  return count;
}
