// Converts one JSON value into records: repairs its syntax, unwraps lists, and applies the matching post format.
import type { ReadOptions } from "../../core/posts/read-options.ts";
import { findTimezoneProperties } from "../fields/columns.ts";
import { isInexact } from "../fields/identifiers.ts";
import { readTimezone } from "../fields/timezone.ts";
import { isObject, type Json, type JsonFormat } from "../formats/format.ts";
import { createNamedFieldsFormat } from "../formats/generic.ts";
import { JSON_FORMATS } from "../formats/index.ts";
import { MAX_NESTING_DEPTH } from "../limits.ts";
import { Deletion, InvalidRecord, type ParsedRecord, SkippedRecord } from "../records.ts";
import type { RecordSink } from "./record-parser.ts";

const hasOnlyNumericKeys = (value: Json): boolean =>
  isObject(value) && Object.keys(value).length > 0 && Object.keys(value).every((key) => /^\d+$/.test(key));

/** Returns the rows of pandas' `to_json` output: an object keyed by row number, or by column and then row number. */
function extractDataFrameRows(frame: Json): Json[] | undefined {
  for (const name in frame) if (!isObject(frame[name])) return undefined;
  if (hasOnlyNumericKeys(frame)) return Object.values(frame);
  const columns = Object.entries<Json>(frame);
  if (columns.length < 2 || !columns.every(([, cells]) => hasOnlyNumericKeys(cells))) return undefined;
  const rows = new Map<string, [string, Json][]>();
  for (const [name, cells] of columns) {
    for (const [row, cell] of Object.entries<Json>(cells)) {
      if (!rows.get(row)?.push([name, cell])) rows.set(row, [[name, cell]]);
    }
  }
  return [...rows.values()].map((cells) => Object.fromEntries(cells));
}

export const NOT_JSON = new InvalidRecord("not valid JSON");
const NOT_AN_OBJECT = new InvalidRecord("JSON that is not an object");
const TOO_DEEP = new InvalidRecord(`nested more than ${MAX_NESTING_DEPTH} deep`);
const MALFORMED = new InvalidRecord("fields of the wrong type");

/** The properties under which APIs and exports put a list of posts. */
export const LIST_PROPERTIES = ["statuses", "posts", "feed", "tweets", "data", "results", "items", "records"];

/**
 * Matches a property value of 16 or more digits. The character before the quote ensures that the quote closes a key, so
 * digits inside a string never match.
 */
const LONG_NUMBER = /([^\\\s:,[{]"\s*:\s*)(\d{16,})(?:\.0)?(?=\s*[,}])/g;
const STRING_OR_SYNTAX_ERROR = /"[^"\\]*(?:\\.[^"\\]*)*"?|NaN|-?Infinity|,(?=\s*[\]}])/g;

/** Replaces Python's NaN and Infinity by null and removes trailing commas, except within strings. */
const repairJson = (json: string): string =>
  json.replace(STRING_OR_SYNTAX_ERROR, (match) => (match[0] === '"' ? match : match === "," ? "" : "null"));

function parseLenientJson(json: string, allowRepair = true): Json {
  try {
    return JSON.parse(json);
  } catch {
    const repaired = allowRepair ? repairJson(json) : json;
    return repaired === json ? undefined : parseLenientJson(repaired, false);
  }
}

function hasInexactId(record: ParsedRecord): boolean {
  if (record instanceof SkippedRecord) return false;
  if (record instanceof Deletion) return isInexact(record.id);
  const { id, user, account, original } = record;
  if (isInexact(id) || isInexact(user) || isInexact(account?.id)) return true;
  return original !== undefined && (isInexact(original.id) || isInexact(original.account?.id));
}

/** The offsets that APIs write. Other times take the slower path, where an offset also overrides a zone field. */
const hasUtcOffset = (time: string): boolean =>
  time.endsWith("Z") || time.endsWith("+00:00") || time.includes(" +0000 ");

/** Applies a top-level zone field, which scripts add to records of any format. */
function applyTimezoneProperty(record: ParsedRecord, source: Json): void {
  if (record instanceof SkippedRecord || record instanceof Deletion) return;
  if (typeof record.time === "string" && hasUtcOffset(record.time)) return;
  const timezone = readTimezone(source, findTimezoneProperties(source));
  if (timezone !== undefined) record.timezone = timezone;
}

/** Reads JSON values into `sink`, detecting the post format of each value separately. */
export class JsonRecordReader {
  private readonly formats: JsonFormat[];
  private readonly fallbackFormat: JsonFormat;
  private quotesLongNumbers = false;

  constructor(
    private readonly sink: RecordSink,
    columns?: ReadOptions["columns"],
  ) {
    this.formats = columns && Object.keys(columns).length > 0 ? [] : JSON_FORMATS;
    this.fallbackFormat = createNamedFieldsFormat(columns);
  }

  /** Adds the records in `json` to the sink. Returns false, and adds none, if `json` is not valid JSON. */
  read(json: string, line: number): boolean {
    const quotedJson = this.quotesLongNumbers ? json.replace(LONG_NUMBER, '$1"$2"') : json;
    const value = parseLenientJson(quotedJson);
    if (value === undefined) return false;
    const records: ParsedRecord[] = [];
    const format = this.collectRecords(value, records, 1);
    if (!this.quotesLongNumbers && records.some(hasInexactId)) {
      // JSON.parse rounds such ids. From here on, this file's long numbers are read as strings.
      this.quotesLongNumbers = true;
      return this.read(json, line);
    }
    for (const record of records) this.sink.addRecord(record, line, format);
    return true;
  }

  /** Appends the records in `value` to `records`, and returns the name of their format. */
  private collectRecords(value: Json, records: ParsedRecord[], depth: number): string {
    if (!isObject(value) || depth > MAX_NESTING_DEPTH) {
      records.push(isObject(value) ? TOO_DEEP : NOT_AN_OBJECT);
      return "";
    }
    let format = Array.isArray(value) ? undefined : this.formats.find((format) => format.matches(value));
    const list = format ? undefined : this.unwrapList(value);
    if (list) return list.reduce((name: string, member) => this.collectRecords(member, records, depth + 1) || name, "");
    format ??= this.fallbackFormat;
    try {
      const result = format.read(value);
      if (Array.isArray(result)) for (const record of result) records.push(record);
      else {
        if (format !== this.fallbackFormat) applyTimezoneProperty(result, value);
        records.push(result);
      }
    } catch {
      records.push(MALFORMED);
    }
    return format.name;
  }

  private unwrapList(value: Json): Json[] | undefined {
    if (Array.isArray(value)) return value;
    const name = LIST_PROPERTIES.find((name) => isObject(value[name]));
    if (name === undefined) return extractDataFrameRows(value);
    // A post may have a field called `data` or `items` too.
    if (!(this.fallbackFormat.read(value) instanceof InvalidRecord)) return undefined;
    return Array.isArray(value[name]) ? value[name] : [value[name]];
  }
}
