// Record parsers for the two JSON layouts: JSON Lines and JSON documents.
import { CorruptInputError } from "../errors.ts";
import { NESTING_CHECK_MIN_LENGTH } from "../limits.ts";
import { BLANK_LINE } from "../records.ts";
import { type JsonRecordReader, NOT_JSON } from "./json-records.ts";
import { isOnlyPunctuation, measureWrapperTail, splitObjects } from "./json-scanner.ts";
import { countLines, type ParserState, type RecordParser, type RecordSink } from "./record-parser.ts";

export function createJsonLinesParser(
  state: ParserState,
  recordReader: JsonRecordReader,
  sink: RecordSink,
): RecordParser {
  /**
   * Handles a line that is very long or not one JSON value: concatenated files leave a byte-order mark or two objects
   * on a line, and some tools end lines with a comma.
   */
  function parseIrregularLine(line: string): void {
    const text = line.trim();
    const { objects, end } = /^[[{]/.test(text) ? splitObjects(text, state.line) : { objects: [], end: 0 };
    if (objects.length > 0 && isOnlyPunctuation(text.slice(0, objects[0].start) + text.slice(end))) {
      for (const { json } of objects)
        if (!recordReader.read(json, state.line)) sink.addRecord(NOT_JSON, state.line, "");
    } else sink.addRecord(isOnlyPunctuation(text) ? BLANK_LINE : NOT_JSON, state.line, "");
  }

  return {
    parse(text, isLast) {
      let start = 0;
      while (start < text.length) {
        let end = text.indexOf("\n", start);
        if (end < 0 && !isLast) return start;
        if (end < 0) end = text.length;
        const line = text.slice(start, end);
        const isParsed =
          line.length > 1 && line.length < NESTING_CHECK_MIN_LENGTH && recordReader.read(line, state.line);
        if (!isParsed) parseIrregularLine(line);
        state.line++;
        start = end + 1;
      }
      return text.length;
    },
  };
}

const FIRST_KEY = /^[\s[,]*(\{\s*"[^"]*")/;
const MAX_FAILED_SPLITS = 8;

/** Parses JSON regardless of line breaks: an array, one object, or concatenated objects. */
export function createJsonDocumentParser(
  state: ParserState,
  recordReader: JsonRecordReader,
  sink: RecordSink,
): RecordParser {
  /**
   * The fast path, three times as fast as the tokeniser. Consecutive objects nearly always start with the same key, so
   * it splits the text at the next occurrence of that key. JSON.parse rejects an incorrect split.
   */
  function parseByFirstKey(text: string, isLast: boolean): { end: number; needsTokeniser: boolean } {
    const firstKey = FIRST_KEY.exec(text)?.[1];
    if (firstKey === undefined) return { end: 0, needsTokeniser: true };
    let offset = 0;
    let start = text.indexOf(firstKey);
    for (let next = start, failedSplitCount = 0; failedSplitCount < MAX_FAILED_SPLITS && next < text.length; ) {
      next = text.indexOf(firstKey, next + 1);
      if (next < 0 && !isLast) return { end: offset, needsTokeniser: offset === 0 };
      if (next < 0) next = text.length;
      if (next - start > NESTING_CHECK_MIN_LENGTH) break;
      let end = next;
      while (" \t\r\n,[];".includes(text[end - 1])) end--;
      if (text[end - 1] !== "}") continue;
      const line = state.line + countLines(text, offset, start);
      if (recordReader.read(text.slice(start, end), line)) {
        state.line = line + countLines(text, start, end);
        [offset, start, failedSplitCount] = [end, next, 0];
      } else failedSplitCount++;
    }
    return { end: offset, needsTokeniser: true };
  }

  /** The general path. Returns the number of characters consumed. */
  function parseWithTokeniser(text: string, isLast: boolean): number {
    const { objects, end, hasSyntaxError, listEnd } = splitObjects(text, state.line, state.wrapper === "list");
    let countedOffset = 0;
    for (const { json, start } of objects) {
      state.line += countLines(text, countedOffset, start);
      countedOffset = start;
      if (!recordReader.read(json, state.line)) sink.addRecord(NOT_JSON, state.line, "");
    }
    state.line += countLines(text, countedOffset, listEnd ?? end);
    if (listEnd !== undefined) {
      state.wrapper = "tail";
      return listEnd;
    }
    if (!(hasSyntaxError || isLast) || isOnlyPunctuation(text.slice(end))) return isLast ? text.length : end;

    const start = end + text.slice(end).search(/[^\s[\],]/);
    const line = state.line + countLines(text, end, start);
    // If each object starts a line, skip an invalid one by resuming at the next brace with the same indentation.
    const indent = text.slice(Math.max(end, text.lastIndexOf("\n", start)), start);
    const isIndented = hasSyntaxError && text[start] === "{" && /^\n[ \t]*$/.test(indent);
    const next = isIndented ? text.indexOf(`${indent}{`, start) : -1;
    if (next < 0 && isIndented && !isLast) return end;
    if (next < 0) {
      const problem = hasSyntaxError
        ? "is not valid"
        : text[start] === "{"
          ? "is cut short"
          : "holds values, not objects";
      throw new CorruptInputError(`the JSON that starts on line ${line} ${problem}`);
    }
    sink.addRecord(NOT_JSON, line, "");
    state.line += countLines(text, end, next);
    return next;
  }

  function skipWrapperTail(text: string, isLast: boolean): number {
    const length = measureWrapperTail(text, state.line, isLast);
    if (length === undefined) return 0;
    state.line += countLines(text, 0, length);
    state.wrapper = undefined;
    return length;
  }

  return {
    parse(text, isLast) {
      let offset = 0;
      for (let consumedLength = 1; consumedLength > 0 && offset < text.length; offset += consumedLength) {
        if (state.wrapper === "tail") {
          consumedLength = skipWrapperTail(text.slice(offset), isLast);
          continue;
        }
        const { end, needsTokeniser } = parseByFirstKey(text.slice(offset), isLast);
        offset += end;
        consumedLength = needsTokeniser ? parseWithTokeniser(text.slice(offset), isLast) : 0;
      }
      if (isLast && state.wrapper) throw new CorruptInputError(`the JSON is cut short on line ${state.line}`);
      return offset;
    },
  };
}
