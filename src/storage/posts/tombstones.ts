// Tombstones identify erased posts and authors. They are hashes, so neither an erased post's text nor its ids are kept.
import { hashText } from "../../core/hash.ts";
import type { PostCopy } from "../../core/posts/identity.ts";
import { hashAuthor } from "../../core/posts/post.ts";
import type { SegmentIndex } from "./segment-index.ts";

const TOMBSTONE_COLUMNS = ["posts", "authors", "handles", "originals", "locators", "digests"] as const;
type Column = (typeof TOMBSTONE_COLUMNS)[number];

/** A tombstone list. Each column is a sorted array of hashes. */
export interface Tombstones {
  /** Post ids. Each matches the post under any of its ids, and its reposts. */
  posts: Float64Array;
  /** Handles and account ids. Each matches the author's posts, and their reposts. */
  authors: Float64Array;
  /** Handles of erased accounts. A handle can be reassigned, so these match only records that have no account id. */
  handles: Float64Array;
  /** Ids that other posts may share. Each matches reposts and id aliases; a post with the id must match a digest too. */
  originals: Float64Array;
  /** `PostRecords.computeLocator` of erased texts. Text digests are checked only for records with such a locator. */
  locators: Float64Array;
  /** Results of the `digest…` functions below. */
  digests: Float64Array;
  /** True for a stream's deletion notices, and false or absent for a user's request. */
  isNotice?: boolean;
}

const computeDigest = (...fields: (string | number)[]) => hashText(fields.join("\n"));

/** Identifies one copy of a post whose id other posts may share. */
export const digestContent = ({ id, user, text }: PostCopy) => computeDigest("content", id, hashAuthor(user), text);
/** Identifies such a post across edits of its text. */
export const digestOrigin = ({ id, user, time }: PostCopy) => computeDigest("origin", id, hashAuthor(user), time);
/** Identifies an erased text, so that other authors' posts with the same text can be reported. */
export const digestText = (body: string) => computeDigest("text", body);
/** Identifies the repost `RT @handle: body`. */
export const digestRepost = (handleHash: number, body: string) => computeDigest("repost", handleHash, body);
/** Identifies a truncated repost whose body starts with `prefix`. */
export const digestPrefix = (handleHash: number, prefix: string) => computeDigest("prefix", handleHash, prefix);
/**
 * States that the author of the post `idHash` is erased, and that their account id (if `byAccountId`) or their handle
 * is still unknown. Another copy or a repost of the post can supply it.
 */
export const digestAuthorship = (idHash: number, byAccountId: boolean) =>
  computeDigest("author", idHash, Number(byAccountId));

/** Binary search. The hash 0 denotes an absent value, and is never found. */
export function includesSorted(sorted: Float64Array | Uint32Array, hash: number): boolean {
  let low = 0;
  let high = hash === 0 ? 0 : sorted.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] === hash) return true;
    if (sorted[middle] < hash) low = middle + 1;
    else high = middle;
  }
  return false;
}

const mapColumns = (buildColumn: (column: Column) => Float64Array) =>
  Object.fromEntries(TOMBSTONE_COLUMNS.map((column) => [column, buildColumn(column)])) as Record<Column, Float64Array>;

/** Merges lists column by column. It accepts version 1 lists, which have only `posts` and `authors`. */
export function mergeTombstones(lists: Partial<Tombstones>[]): Tombstones {
  const merged = mapColumns((column) => {
    const sources = lists.flatMap((list) => list[column] ?? []);
    if (sources.length === 1) return sources[0];
    const hashes = new Float64Array(sources.reduce((total, source) => total + source.length, 0));
    let offset = 0;
    for (const source of sources) {
      hashes.set(source, offset);
      offset += source.length;
    }
    return hashes.sort();
  });
  return { ...merged, isNotice: lists.every(({ isNotice }) => isNotice) };
}

export class TombstoneBuilder {
  private readonly hashesByColumn = new Map(TOMBSTONE_COLUMNS.map((column) => [column, new Set<number>()]));

  constructor(
    private readonly isNotice: boolean,
    private readonly existingLists: Tombstones[] = [],
  ) {}

  /** The hash 0 is ignored. */
  add(column: Column, ...hashes: number[]): void {
    for (const hash of hashes) if (hash !== 0) this.hashesByColumn.get(column)?.add(hash);
  }

  /**
   * Adds one of several posts that may share an id.
   * @param isOriginUnique Whether no other post has the same id, author and time. If so, later edits match too.
   */
  addCopy(copy: PostCopy, isOriginUnique: boolean): void {
    this.add("originals", hashText(copy.id));
    this.add("digests", digestContent(copy));
    if (isOriginUnique && copy.user && !copy.isDateOnly) this.add("digests", digestOrigin(copy));
  }

  /** Returns undefined if `existingLists` already cover every added hash. */
  build(): Tombstones | undefined {
    const list = mapColumns((column) => Float64Array.from(this.hashesByColumn.get(column) ?? []).sort());
    const isCovered = (column: Column, hash: number) =>
      this.existingLists.some(
        (existing) =>
          includesSorted(existing[column], hash) || (column === "originals" && includesSorted(existing.posts, hash)),
      );
    const hasNewHash = TOMBSTONE_COLUMNS.some((column) => list[column].some((hash) => !isCovered(column, hash)));
    return hasNewHash ? { ...list, isNotice: this.isNotice } : undefined;
  }
}

/** The columns whose hashes a `SegmentIndex` contains. */
const INDEXED_COLUMNS = TOMBSTONE_COLUMNS.filter((column) => column !== "digests");
const BITMAP_MASK = 2 ** 20 - 1;

/** Returns a predicate on a segment's index that is false if `lists` can match none of the segment's records. */
export function createSegmentFilter(lists: Tombstones[]): (index: SegmentIndex) => boolean {
  const keys = Uint32Array.from(lists.flatMap((list) => INDEXED_COLUMNS.flatMap((column) => [...list[column]]))).sort();
  // The bitmap rejects nearly every key of a segment without a binary search.
  const bitmap = new Uint8Array(BITMAP_MASK + 1);
  for (const key of keys) bitmap[key & BITMAP_MASK] = 1;
  const containsAny = (hashes: Float64Array | Uint32Array) => {
    for (let index = 0; index < hashes.length; index++) {
      const key = hashes[index] >>> 0;
      if (bitmap[key & BITMAP_MASK] === 1 && includesSorted(keys, key)) return true;
    }
    return false;
  };
  return (index) => containsAny(index.globalIds) || containsAny(index.keys);
}
