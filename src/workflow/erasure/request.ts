// Converts the arguments of the `erase` command into tombstones.
import pMap from "p-map";
import { InputError } from "../../core/errors.ts";
import { BUCKET_COUNT, getHashBucket, hashText } from "../../core/hash.ts";
import type { Segment } from "../../core/planning.ts";
import { parseAuthorAddress, parsePostAddress } from "../../core/posts/addresses.ts";
import { MIN_GLOBAL_ID_LENGTH, type PostCopy, qualifyId, unqualifyId } from "../../core/posts/identity.ts";
import { hashAuthor } from "../../core/posts/post.ts";
import type { ObjectStore } from "../../storage/objects/object-store.ts";
import { groupCopies } from "../../storage/posts/distinct-records.ts";
import { writeTombstones } from "../../storage/posts/erasures.ts";
import { AliasKind, AUTHOR_HASH, ID_HASH, PostRecords } from "../../storage/posts/records.ts";
import { listSegments, loadSegment, readSegmentIndex, segmentCodec } from "../../storage/posts/segments.ts";
import { createSegmentFilter, TombstoneBuilder } from "../../storage/posts/tombstones.ts";

const READ_CONCURRENCY = 32;
const MAX_LISTED_POSTS = 20;
const ROW_NUMBER = /^\d{1,9}$/;

export interface ErasureRequest {
  /** Ids or addresses. */
  posts: string[];
  /** Handles, account ids or addresses. */
  authors: string[];
}

/**
 * Maps each id to the stored posts that have it, each as a list of its copies. Reads only the ids' range of buckets.
 */
async function findPostsById(
  objects: ObjectStore,
  segments: Segment[],
  ids: string[],
): Promise<Map<string, PostCopy[][]>> {
  const hashes = new Set(ids.map(hashText));
  const buckets = [...hashes].map(getHashBucket);
  const readMatches = async ({ key }: Segment) => {
    const body = await segmentCodec.read(objects, key, Math.min(...buckets), Math.max(...buckets) + 1);
    const records = new PostRecords(body ?? new Uint8Array(0));
    const offsets = records.selectOffsets((offset) => hashes.has(records.readField(offset, ID_HASH)));
    return Buffer.concat(offsets.map((offset) => records.bytes.subarray(offset, records.getEnd(offset))));
  };
  const concurrency = new Set(buckets).size > 1 ? 2 : READ_CONCURRENCY;
  const matches = new PostRecords(
    Buffer.concat(await pMap(ids.length > 0 ? segments : [], readMatches, { concurrency })),
  );
  const offsetsById = new Map(ids.map((id) => [id, [] as number[]]));
  for (const offset of matches.listOffsets()) offsetsById.get(matches.readId(offset))?.push(offset);
  const readPosts = (offsets: number[]) =>
    groupCopies(matches, offsets).map((copies) => copies.map((offset) => matches.readCopy(offset)));
  return new Map([...offsetsById].map(([id, offsets]) => [id, readPosts(offsets)]));
}

/** The DID in the newest stored post that has the Bluesky handle. */
async function findDid(objects: ObjectStore, segments: Segment[], handle: string): Promise<string | undefined> {
  const hash = hashAuthor(handle);
  const builder = new TombstoneBuilder(false);
  builder.add("authors", hash);
  const mayHoldAuthor = createSegmentFilter([builder.build() ?? []].flat());
  for (const segment of segments.toReversed()) {
    const index = await readSegmentIndex(objects, segment);
    const records = index && mayHoldAuthor(index) ? (await loadSegment(objects, segment))?.records : undefined;
    const hasHandle = (offset: number) =>
      records?.readField(offset, AUTHOR_HASH) === hash ||
      records?.listAliases(offset, AliasKind.handle).includes(hash) === true;
    for (const offset of records?.selectOffsets(hasHandle) ?? []) {
      const did = /^at:\/\/(did:[^/]+)/.exec(records?.readId(offset) ?? "")?.[1];
      if (did) return did;
    }
  }
  return undefined;
}

/** The ids that `text`, an id or a URL, can denote. */
async function listCandidateIds(objects: ObjectStore, segments: Segment[], text: string): Promise<string[]> {
  const { ids, blueskyPost } = parsePostAddress(text);
  const did = blueskyPost && (await findDid(objects, segments, blueskyPost.handle));
  return did ? [...ids, ...parsePostAddress(`https://bsky.app/profile/${did}/post/${blueskyPost.recordKey}`).ids] : ids;
}

function rejectAmbiguousId(id: string, posts: PostCopy[][]): never {
  const lines = posts
    .slice(0, MAX_LISTED_POSTS)
    .map(([post]) => `  ${qualifyId(post)}  ${new Date(post.time).toISOString()}  ${post.user}`.trimEnd());
  const heading = `${posts.length} different posts have the id ${id}. Nothing was erased. Give --post one or more of:`;
  throw new InputError([heading, ...lines, ...(posts.length > lines.length ? ["  …"] : [])].join("\n"));
}

/** Adds the copies of one post that may share its id with others. `otherCopies` are the copies of those others. */
function addPostCopies(builder: TombstoneBuilder, copies: PostCopy[], otherCopies: PostCopy[]): void {
  for (const copy of copies) {
    const hasSameOrigin = ({ user, time }: PostCopy) =>
      hashAuthor(user) === hashAuthor(copy.user) && time === copy.time;
    builder.addCopy(copy, !otherCopies.some(hasSameOrigin));
  }
}

/**
 * Stores the tombstones for a user's request; the next run applies them. An id that may be unique only within its file
 * is resolved to the one post that has it now, so that other files' posts with that id are not dropped later.
 * @returns The ids that were not recorded, because they match no stored post and could be any file's row number.
 * @throws InputError if an id matches several different posts.
 */
export async function recordErasureRequest(objects: ObjectStore, request: ErasureRequest): Promise<string[]> {
  const builder = new TombstoneBuilder(false);
  for (const { names, localHandle } of request.authors.map(parseAuthorAddress)) {
    builder.add("authors", ...names.map(hashAuthor));
    builder.add("handles", hashAuthor(localHandle ?? ""));
  }

  const segments = (await listSegments(objects)).filter(({ count }) => count > 0);
  const ids: string[] = [];
  for (const text of request.posts) ids.push(...(await listCandidateIds(objects, segments, text)));
  // A URI cannot be ambiguous, so the store is not searched for it.
  const searchedIds = ids.filter((id) => !id.includes("://")).map(unqualifyId);
  const postsById = await findPostsById(objects, segments, searchedIds);

  const unrecordedIds: string[] = [];
  for (const id of ids) {
    const sameIdPosts = postsById.get(unqualifyId(id)) ?? [];
    const isQualified = id !== unqualifyId(id);
    const posts = sameIdPosts.filter((copies) => !isQualified || copies.some((copy) => qualifyId(copy) === id));
    if (posts.length > 1) rejectAmbiguousId(id, posts);
    if (posts.length === 0 && ROW_NUMBER.test(id)) {
      unrecordedIds.push(id);
      // A short number can still be an edited tweet's other id, or the id of an original that is not stored.
      builder.add("originals", hashText(id));
    } else if (posts.length === 0 || (!isQualified && id.length >= MIN_GLOBAL_ID_LENGTH)) {
      builder.add("posts", hashText(id));
    } else {
      addPostCopies(builder, posts[0], sameIdPosts.filter((copies) => copies !== posts[0]).flat());
    }
  }
  const list = builder.build();
  if (list) await writeTombstones(objects, list);
  return unrecordedIds;
}

/** Any stored post's id and author, to show users their format. Undefined if the store has no posts. */
export async function readSamplePost(objects: ObjectStore): Promise<{ id: string; user: string } | undefined> {
  const newest = (await listSegments(objects)).findLast(({ count }) => count > 0);
  for (let bucketCount = 1; newest && bucketCount <= BUCKET_COUNT; bucketCount *= 16) {
    const body = await segmentCodec.read(objects, newest.key, 0, bucketCount);
    if (body?.length) return new PostRecords(body).readPost(0);
  }
  return undefined;
}
