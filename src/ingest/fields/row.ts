// Extracts a post's fields from a table row or a flattened JSON object.
import { type Account, PROFILE_TIMEZONE, type RawPost, type RecordTimezone } from "../records.ts";
import type { Columns } from "./columns.ts";
import { parseDateTimeParts } from "./date-time-parts.ts";
import { isUrlOfPost, parsePostId, toTrimmedString } from "./identifiers.ts";
import { convertHtmlToText, expandRetweetText } from "./text.ts";
import { readTimezone } from "./timezone.ts";

const PYTHON_BYTES_LITERAL = /^b(['"])([ -~]*)\1\s*$/;
const PYTHON_ESCAPE = /\\(?:x([\da-f]{2})|(.))/g;
const CONTROL_CHARACTERS: Record<string, string> = { n: "\n", r: "\r", t: "\t" };

/** Decodes a printed Python bytes literal such as `b'caf\xc3\xa9'` as UTF-8. Returns any other text unchanged. */
function decodePythonBytes(text: string): string {
  const escaped = PYTHON_BYTES_LITERAL.exec(text)?.[2];
  if (escaped === undefined) return text;
  const bytes = escaped.replace(PYTHON_ESCAPE, (_, hex, other) =>
    hex ? String.fromCharCode(Number.parseInt(hex, 16)) : (CONTROL_CHARACTERS[other] ?? other),
  );
  return Buffer.from(bytes, "latin1").toString();
}

const PRINTED_OBJECT = /^(?:\{|User\()/;
const HANDLE_PROPERTY = /\b(?:screen_name|username|acct|handle)['"]?[:=] ?['"]([^'"]+)['"]/;

/** Returns the handle in a printed profile object such as `User(screen_name='ann')`, and any other name unchanged. */
const extractHandle = (name: string): string =>
  PRINTED_OBJECT.test(name) ? (HANDLE_PROPERTY.exec(name)?.[1] ?? name) : name;

const getCell = (row: unknown[], index: number): unknown => (index < 0 ? undefined : row[index]);

function getFirstNonEmptyCell(row: unknown[], indexes: number[]): unknown {
  for (const index of indexes) if (row[index]) return row[index];
  return undefined;
}

function readTime(row: unknown[], columns: Columns, timezone: RecordTimezone | undefined): unknown {
  const timestamp = row[columns.time];
  const timeOfDay = toTrimmedString(row[columns.clock]);
  if (!/^\d\d?:\d\d/.test(timeOfDay) || typeof timestamp !== "string" || !/\D/.test(timestamp)) return timestamp;
  if (!timestamp.includes(":")) return `${timestamp} ${timeOfDay}`;
  // twint ends created_at with the system's name for the zone, such as IST, and writes its offset in `timezone`.
  const localTime = `${toTrimmedString(getCell(row, columns.day))} ${timeOfDay}`;
  const hasTimezone = timezone !== undefined && timezone !== PROFILE_TIMEZONE;
  return hasTimezone && timestamp.startsWith(`${localTime} `) && !parseDateTimeParts(timestamp) ? localTime : timestamp;
}

function readText(row: unknown[], columns: Columns): unknown {
  const text = getFirstNonEmptyCell(row, columns.text) ?? row[columns.text[0]];
  if (typeof text !== "string") return text;
  if (text.startsWith("<p>") && text.trimEnd().endsWith("</p>")) return convertHtmlToText(text);
  return columns.hasEscapedBreaks ? text.replaceAll("\\n", "\n") : decodePythonBytes(text);
}

function readAccount(row: unknown[], { user, userId, userHandle }: Columns): Account | undefined {
  if (userId < 0 && userHandle < 0) return undefined;
  return { id: row[userId < 0 ? user : userId], handle: getCell(row, userHandle) };
}

function readOwnUrl(row: unknown[], columns: Columns): unknown {
  if (columns.url >= 0) return row[columns.url];
  const link = getCell(row, columns.link);
  return isUrlOfPost(link, getCell(row, columns.id)) ? link : undefined;
}

export function readRow(row: unknown[], columns: Columns): RawPost {
  const author = getCell(row, columns.user);
  const timezone = readTimezone(row, columns.timezones);
  const rawPost: RawPost = {
    id: getCell(row, columns.id),
    time: columns.clock < 0 ? row[columns.time] : readTime(row, columns, timezone),
    user: typeof author === "string" ? extractHandle(author) : author,
    account: readAccount(row, columns),
    text: readText(row, columns),
    url: readOwnUrl(row, columns),
    isUtc: columns.isUtc,
    timezone,
  };
  // twarc-csv writes the edit history as a JSON array.
  const editHistory = getCell(row, columns.editHistory);
  if (typeof editHistory === "string" && editHistory.includes(",")) rawPost.idAliases = editHistory.match(/\d+/g) ?? [];
  const originalId = getCell(row, columns.originalId);
  if (originalId && /[1-9]/.test(toTrimmedString(originalId))) {
    const user = parsePostId(getCell(row, columns.originalUser));
    rawPost.original = { id: originalId, user, account: { id: getCell(row, columns.originalUserId), handle: user } };
    rawPost.text = expandRetweetText(
      rawPost.text,
      getFirstNonEmptyCell(row, columns.originalText) ?? rawPost.text,
      user,
    );
  }
  return rawPost;
}
