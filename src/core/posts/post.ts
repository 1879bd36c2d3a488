// The representations of a post: a parsed object, a row of a shard's columns, and a reference into a stored shard.
import { hashText } from "../hash.ts";

/** The assumptions under which a written time was converted to a moment. Copies read under others may have other times. */
export interface TimeAssumptions {
  /** The zone in which a time with no offset was read. */
  timezone?: string;
  /** The `--date-order` in which an ambiguous date such as 01/02/24 was read. */
  dateOrder?: string;
  /** Set when the source gave a date and no time of day. */
  isDateOnly?: boolean;
}

/** A parsed post, in the form common to all sources. */
export interface Post {
  /** Copies and edits of one post share an id, and count once. Different posts may share one too: see identity.ts. */
  id: string;
  /** Milliseconds since 1970. */
  time: number;
  /** Empty when unknown. */
  user: string;
  text: string;
  /** Among copies of one id the highest revision is kept, then the longest text. 0 when absent. */
  revision?: number;
  /** Set on a repost: the post that it repeats. Either field is empty if the source omits it. */
  original?: { id: string; user: string; userAlias?: string };
  /** Other ids of the same post: those of its edits, or its address where that does not contain `id`. */
  idAliases?: string[];
  /** The author's other name, if the source gives two: the account id beside a handle, or the reverse. */
  userAlias?: string;
  /** The post's own address, if the source gives one that cannot be built from `id`. */
  url?: string;
  /** The full addresses of the links that `text` shortens or omits, if the source lists them. */
  links?: string[];
  /** Absent when the source stated the exact moment. Posts read under equal assumptions share one object. */
  timeAssumptions?: TimeAssumptions;
}

/** A request, from a user or from a stream's deletion notice, that a post or all of an author's posts be removed. */
export type Erasure = { post: string } | { author: string };

const assumptionsByKey = new Map<string, TimeAssumptions>();

/** Returns the one frozen object that this process has for these values, or undefined if none of them is set. */
export function internTimeAssumptions(values: TimeAssumptions): TimeAssumptions | undefined {
  const { timezone, dateOrder } = values;
  const isDateOnly = values.isDateOnly || undefined;
  if (!timezone && !dateOrder && !isDateOnly) return undefined;
  const key = JSON.stringify([timezone, dateOrder, isDateOnly]);
  if (!assumptionsByKey.has(key)) assumptionsByKey.set(key, Object.freeze({ timezone, dateOrder, isDateOnly }));
  return assumptionsByKey.get(key);
}

/** Ignores case and a leading "@". Returns 0 for an empty `user`. */
export function hashAuthor(user: string): number {
  return user === "" ? 0 : hashText((user.charCodeAt(0) === 64 ? user.slice(1) : user).toLowerCase());
}

/**
 * One shard of a day's posts, as columns, deduplicated and sorted by id hash. Shards are consecutive hash ranges, so
 * the day's order does not depend on the shard count, and any range of rows is a uniform sample of the day.
 */
export interface PostTable {
  count: number;
  /** Row i's text is the UTF-8 in bytes[textStart[i], textEnd[i]). */
  bytes: Uint8Array;
  textStart: Uint32Array;
  textEnd: Uint32Array;
  time: Float64Array;
  /** `authorHash(user)`, or 0 for a post with no author. */
  authorHash: Float64Array;
  /** 1 where the source marked the post as a repost. */
  isRepost: Uint8Array;
  /** The byte offset of the post's record within the shard's records. */
  recordOffset: Uint32Array;
}

/** The location of a post within its day. */
export type PostRef = [shard: number, recordOffset: number];
