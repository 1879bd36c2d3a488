// Decides whether two records are copies of one post. An id alone does not: rows and Telegram channels are numbered
// from 1, and a file read in the wrong time zone gives a post another time and, if it has none, another derived id.
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../dates.ts";
import { hashText } from "../hash.ts";
import type { TimeAssumptions } from "./post.ts";

/** The fields of a stored record that identify its post. */
export interface PostCopy {
  id: string;
  time: number;
  user: string;
  text: string;
  revision: number;
  isDateOnly: boolean;
}

/** Snowflakes, URIs and UUIDs are at least this long. A shorter id may be unique only within its file. */
export const MIN_GLOBAL_ID_LENGTH = 15;
/** Starts an id that was derived from a post's content, and the qualifier of an id that several posts share. */
export const DERIVED_ID_MARK = "~";

const MIN_EDIT_JACCARD = 0.5;
/** Every time zone's offset is a multiple of this. */
const OFFSET_STEP_MINUTES = 15;
/** From UTC-12 to UTC+14. */
const MAX_ZONE_DIFFERENCE_MS = 26 * HOUR_MS;
const QUALIFIED_ID = /^(.+)~[0-9a-z]{11}$/s;

export const isGlobalId = (id: string): boolean => id.length >= MIN_GLOBAL_ID_LENGTH && !id.startsWith(DERIVED_ID_MARK);

/** Whether `user` is a permanent account id (a number, a DID or `name@host`) rather than a handle. */
export const isAccountId = (user: string): boolean => /^\d+$|^did:|.@/.test(user);

/** An id for a post whose own id other posts have too, such as `7~0k3j2h1g0f9`. */
export function qualifyId({ id, time, user, text }: Pick<PostCopy, "id" | "time" | "user" | "text">): string {
  return id + DERIVED_ID_MARK + hashText(`${time}\n${user}\n${text}`).toString(36).padStart(11, "0");
}

/** The id that `qualifyId` was given. Any other id is returned as it is. */
export const unqualifyId = (id: string): string => QUALIFIED_ID.exec(id)?.[1] ?? id;

/** Removes the ellipsis, and any link after it, with which a source marks a truncated text. */
export const stripEllipsis = (text: string): string => text.replace(/ ?(?:…|\.\.\.)(?: https?:\/\/\S+)?$/, "");

function isTruncatedCopy(a: string, b: string): boolean {
  const [stemA, stemB] = [stripEllipsis(a), stripEllipsis(b)];
  return a.startsWith(stemB) || b.startsWith(stemA);
}

function hasSimilarWords(a: string, b: string): boolean {
  const [wordsA, wordsB] = [a, b].map((text) => new Set(text.toLowerCase().split(/\s+/)));
  const sharedCount = [...wordsA].filter((word) => wordsB.has(word)).length;
  return sharedCount >= MIN_EDIT_JACCARD * (wordsA.size + wordsB.size - sharedCount);
}

const isSameUser = (a: string, b: string): boolean => a !== "" && a.toLowerCase() === b.toLowerCase();

/** One source may give an author's handle, another the account id, and a third neither. */
const mayBeSameUser = (a: string, b: string): boolean =>
  a === "" || b === "" || isSameUser(a, b) || isAccountId(a) !== isAccountId(b);

/** Whether two records with the same id are copies or edits of one post. */
export function isSamePost(a: PostCopy, b: PostCopy): boolean {
  const isSameTime = a.time === b.time && !a.isDateOnly && !b.isDateOnly;
  const isRevised = a.revision !== b.revision;
  if (a.id.length >= MIN_GLOBAL_ID_LENGTH) {
    return isSameTime || isRevised || isTruncatedCopy(a.text, b.text) || hasSimilarWords(a.text, b.text);
  }
  if (!mayBeSameUser(a.user, b.user)) return false;
  if (a.text === b.text) return true;
  if (a.time !== b.time) return false;
  if (isRevised || isTruncatedCopy(a.text, b.text)) return true;
  return isSameTime && isSameUser(a.user, b.user) && hasSimilarWords(a.text, b.text);
}

/** The assumptions under which a batch of posts' times were parsed, and when. */
export interface TimeReading {
  /** Absent when the source stated exact times. */
  assumptions?: TimeAssumptions;
  /** When the batch was last ingested, in milliseconds since 1970. */
  readAt: number;
}

/** Equal for equal assumptions, and empty for none. */
export const serialiseAssumptions = (assumptions: TimeAssumptions | undefined): string =>
  assumptions ? [assumptions.timezone, assumptions.dateOrder, assumptions.isDateOnly || ""].join() : "";

/** The valid dates that the numbers of `date` give in the other orders of day, month and year. */
export function listReorderedDates(date: string): string[] {
  const [year, month, day] = date.slice(2).split("-");
  const orders = [
    [year, day, month],
    [day, month, year],
    [month, day, year],
    [day, year, month],
  ];
  return orders
    .map((numbers) => `20${numbers.join("-")}`)
    .filter((other) => !Number.isNaN(Date.parse(other)) && new Date(other).toISOString().startsWith(other));
}

/**
 * The minutes from `a` to `b`, if the difference between their readings can account for them; otherwise undefined.
 * The caller has checked that the dates are adjacent or reorderings of each other.
 */
export function findReadingShift(a: number, b: number, readingA: TimeReading, readingB: TimeReading) {
  const [first, second] = [readingA.assumptions ?? {}, readingB.assumptions ?? {}];
  const isNear = Math.abs(b - a) <= MAX_ZONE_DIFFERENCE_MS;
  if (!isNear && first.dateOrder === second.dateOrder) return undefined;
  if (first.isDateOnly !== second.isDateOnly) return !isNear || Math.abs(b - a) < DAY_MS ? 0 : undefined;
  // A spreadsheet may have dropped the seconds.
  const [secondsA, secondsB] = [a % MINUTE_MS, b % MINUTE_MS];
  if (secondsA !== secondsB && secondsA !== 0 && secondsB !== 0) return undefined;
  const shiftMs = b - secondsB - (a - secondsA);
  if (isNear && shiftMs !== 0 && (first.timezone === second.timezone || Math.abs(shiftMs) === DAY_MS)) return undefined;
  return (shiftMs / MINUTE_MS) % OFFSET_STEP_MINUTES === 0 ? shiftMs / MINUTE_MS : undefined;
}

/** Whether two records whose times differ only by `findReadingShift` have the content of one post. */
export function hasSameContent(a: PostCopy, b: PostCopy): boolean {
  if (!mayBeSameUser(a.user, b.user)) return false;
  if (a.id === b.id) return isTruncatedCopy(a.text, b.text);
  return a.text === b.text && !(isGlobalId(a.id) && isGlobalId(b.id));
}

/**
 * Positive if time `a` is more reliable than time `b` of the same post, and negative for the reverse. A stated time
 * takes precedence over an assumed one, and a later reading over an earlier one. 0 if the assumptions are equal.
 */
export function compareReadings(a: number, b: number, readingA: TimeReading, readingB: TimeReading): number {
  const [nameA, nameB] = [serialiseAssumptions(readingA.assumptions), serialiseAssumptions(readingB.assumptions)];
  if (nameA === nameB) return 0;
  const isNear = Math.abs(b - a) <= MAX_ZONE_DIFFERENCE_MS;
  const getUncertainty = ({ assumptions = {} }: TimeReading) =>
    (assumptions.dateOrder && !isNear ? 4 : 0) + (assumptions.isDateOnly ? 2 : 0) + (assumptions.timezone ? 1 : 0);
  const [uncertaintyA, uncertaintyB] = [getUncertainty(readingA), getUncertainty(readingB)];
  const isOrderAssumedInBoth = uncertaintyA >= 4 && uncertaintyB >= 4;
  return (
    (isOrderAssumedInBoth ? 0 : uncertaintyB - uncertaintyA) ||
    readingA.readAt - readingB.readAt ||
    (nameA < nameB ? 1 : -1)
  );
}
