// The index of a day's posts, for reading them in time order and for search. It has two objects for each shard: the
// location of each post, and the postings of its words and author. Neither holds text. Detection stores them with the
// day's generation. For a day whose posts have changed since, the locations are built from the segments when they are
// read, and a search checks every post.
import { LRUCache } from "lru-cache";
import pMap from "p-map";
import { computeOffsets } from "../../core/collections/sparse.ts";
import { findUpperBound } from "../../core/collections/typed-arrays.ts";
import type { PublicPost } from "../../core/event.ts";
import { computeFingerprint } from "../../core/fingerprint.ts";
import { getHashBucket } from "../../core/hash.ts";
import type { PlannedDay } from "../../core/planning.ts";
import { decodePostings, PostingsBuilder } from "../../core/post-search/postings.ts";
import { listQueryHashes, matchesQuery, type Query, selectCandidates } from "../../core/post-search/query.ts";
import { SEARCH_WORDS_VERSION, WordScanner } from "../../core/post-search/words.ts";
import { toPublicPost } from "../../core/posts/links.ts";
import { TOKENISER_VERSION } from "../../core/text/tokeniser-settings.ts";
import { createBucketedCodec } from "../codecs/bucketed.ts";
import { createColumnarCodec } from "../codecs/columnar.ts";
import { ignoreDamage } from "../codecs/format.ts";
import { buildPostIndexPrefix, type Generation } from "../keys.ts";
import { type ObjectStore, requireObject } from "../objects/object-store.ts";
import { PooledBuffer } from "../objects/pooled-buffer.ts";
import { hasSharedId, readDisplayPost } from "./distinct-records.ts";
import { listRecordOffsets, readShardBytes } from "./post-reader.ts";
import { PostRecords, TIME } from "./records.ts";

/** One row for each distinct post, in the order of the id hashes. */
interface PostLocations {
  /** Milliseconds since the start of the day. */
  times: Uint32Array;
  /** `PostRecords.computePostKey`. */
  keys: Float64Array;
  /** The record is `sizes[row]` bytes at `offsets[row]` of the object `day.parts[segments[row]]`. */
  segments: Uint32Array;
  offsets: Uint32Array;
  sizes: Uint32Array;
  isIdShared: Uint8Array;
}

export interface PostIndex extends PostLocations {
  day: PlannedDay;
  /** The first row of each shard, followed by the row count. */
  shardStarts: Uint32Array;
}

type ShardBytes = Awaited<ReturnType<typeof readShardBytes>>;

const locationsCodec = createColumnarCodec<PostLocations>("post-locations", 1);
const postingsCodec = createBucketedCodec("post-postings", 1);

const MAX_CACHED_POSTS = 4_000_000;
/** Records this close together are read in one request. */
const MAX_GAP_BYTES = 2 ** 16;
const MAX_RANGE_BYTES = 2 ** 23;
const READ_CONCURRENCY = 16;

const computeIndexVersion = ({ start, end, parts, shardCount }: PlannedDay): string =>
  computeFingerprint([start, end, parts, shardCount, SEARCH_WORDS_VERSION, TOKENISER_VERSION]);

const buildIndexKey = (generation: Generation, day: PlannedDay, shard: number, kind: "locations" | "postings") =>
  `${buildPostIndexPrefix(generation)}${computeIndexVersion(day)}-${shard}-${kind}`;

const allocateLocations = (rowCount: number): PostLocations => ({
  times: new Uint32Array(rowCount),
  keys: new Float64Array(rowCount),
  segments: new Uint32Array(rowCount),
  offsets: new Uint32Array(rowCount),
  sizes: new Uint32Array(rowCount),
  isIdShared: new Uint8Array(rowCount),
});

function locatePosts(day: PlannedDay, { bytes, ranges, offsets: segmentStarts }: ShardBytes) {
  const records = new PostRecords(bytes);
  const distinct = listRecordOffsets(records, day);
  const locations = allocateLocations(distinct.length);
  for (let row = 0; row < distinct.length; row++) {
    const offset = distinct[row];
    const segment = findUpperBound(segmentStarts, offset) - 1;
    locations.times[row] = records.readField(offset, TIME) - day.start;
    locations.keys[row] = records.computePostKey(offset);
    locations.segments[row] = segment;
    locations.offsets[row] = ranges[segment][0] + offset - segmentStarts[segment];
    locations.sizes[row] = records.getEnd(offset) - offset;
    locations.isIdShared[row] = Number(hasSharedId(records, distinct, row));
  }
  return { records, distinct, locations };
}

/** Indexes one shard of `day`, whose records are `shardBytes`. */
export async function writeShardIndex(
  objects: ObjectStore,
  generation: Generation,
  day: PlannedDay,
  shard: number,
  shardBytes: ShardBytes,
): Promise<void> {
  const { records, distinct, locations } = locatePosts(day, shardBytes);
  const [scanner, postings] = [new WordScanner(), new PostingsBuilder(distinct.length)];
  for (let row = 0; row < distinct.length; row++) {
    scanner.scan(records.bytes, records.getTextStart(distinct[row]), records.getEnd(distinct[row]));
    postings.add(row, scanner.hashes, scanner.count);
    postings.add(row, records.listAuthorHashes(distinct[row]));
  }
  const { sizes, body } = postings.encode();
  await Promise.all([
    locationsCodec.write(objects, buildIndexKey(generation, day, shard, "locations"), locations),
    objects.put(buildIndexKey(generation, day, shard, "postings"), postingsCodec.encode(sizes, [body])),
  ]);
}

async function loadPostIndex(objects: ObjectStore, day: PlannedDay, generation?: Generation): Promise<PostIndex> {
  const readStoredLocations = async (_: unknown, shard: number) => {
    const bytes = generation && (await objects.get(buildIndexKey(generation, day, shard, "locations")));
    return bytes && ignoreDamage(() => locationsCodec.decode(bytes));
  };
  const stored = await pMap(new Array(day.shardCount), readStoredLocations, { concurrency: READ_CONCURRENCY });
  const buffer = new PooledBuffer();
  const shards: PostLocations[] = [];
  for (const [shard, locations] of stored.entries()) {
    shards.push(locations ?? locatePosts(day, await readShardBytes(objects, day, shard, buffer)).locations);
  }
  buffer.release();

  const shardStarts = computeOffsets(shards.map(({ times }) => times.length));
  const locations = allocateLocations(shardStarts[shards.length]);
  for (const column of Object.keys(locations) as (keyof PostLocations)[]) {
    for (const [shard, source] of shards.entries()) locations[column].set(source[column], shardStarts[shard]);
  }
  return { ...locations, day, shardStarts };
}

const indexCache = new LRUCache<string, PostIndex>({
  maxSize: MAX_CACHED_POSTS,
  // A larger day displaces all others.
  sizeCalculation: ({ times }) => Math.min(times.length + 1, MAX_CACHED_POSTS),
});

/** `generation` is the day's published one, if it has any. The result is cached for the next page. */
export async function readPostIndex(objects: ObjectStore, day: PlannedDay, generation?: Generation) {
  const cacheKey = computeIndexVersion(day);
  const index = indexCache.get(cacheKey) ?? (await loadPostIndex(objects, day, generation));
  indexCache.set(cacheKey, index);
  return index;
}

/** A superset of the rows that match `query`, in ascending order: all rows of a shard that has no stored postings. */
export async function findCandidateRows(
  objects: ObjectStore,
  index: PostIndex,
  query?: Query,
  generation?: Generation,
) {
  const { day, shardStarts } = index;
  const hashes = query ? [...new Set(listQueryHashes(query))] : [];
  const findInShard = async (_: unknown, shard: number) => {
    const [firstRow, rowCount] = [shardStarts[shard], shardStarts[shard + 1] - shardStarts[shard]];
    const readPostings = async (hash: number) => {
      const [key, bucket] = [generation && buildIndexKey(generation, day, shard, "postings"), getHashBucket(hash)];
      const bytes = key && (await ignoreDamage(() => postingsCodec.read(objects, key, bucket, bucket + 1)));
      return bytes ? decodePostings(bytes, hash, rowCount) : undefined;
    };
    const postings = await pMap(hashes, readPostings, { concurrency: READ_CONCURRENCY });
    const rows = query && selectCandidates(query, (hash) => postings[hashes.indexOf(hash)]);
    const candidates = new Uint32Array(rows?.length ?? rowCount);
    for (let position = 0; position < candidates.length; position++) {
      candidates[position] = firstRow + (rows ? rows[position] : position);
    }
    return candidates;
  };
  const shards = await pMap(new Array(day.shardCount), findInShard, { concurrency: 4 });
  const starts = computeOffsets(shards.map(({ length }) => length));
  const rows = new Uint32Array(starts[shards.length]);
  for (const [shard, candidates] of shards.entries()) rows.set(candidates, starts[shard]);
  return rows;
}

/** Calls `visit` on the record of each of `rows`, in any order. Throws MissingObjectError if a segment was replaced. */
async function visitRecords(
  objects: ObjectStore,
  { day, segments, offsets, sizes }: PostIndex,
  rows: Uint32Array,
  visit: (row: number, records: PostRecords, offset: number) => void,
): Promise<void> {
  const batches: { segment: number; start: number; end: number; rows: number[] }[] = [];
  const openBatches = new Map<number, (typeof batches)[number]>();
  // Segments are in hash buckets, so a segment's rows are in the order of their offsets except within one bucket.
  for (const row of rows.toSorted()) {
    const [segment, start, end] = [segments[row], offsets[row], offsets[row] + sizes[row]];
    const batch = openBatches.get(segment);
    if (batch && start - batch.end <= MAX_GAP_BYTES && end - batch.start <= MAX_RANGE_BYTES) {
      batch.start = Math.min(batch.start, start);
      batch.end = Math.max(batch.end, end);
      batch.rows.push(row);
    } else openBatches.set(segment, batches[batches.push({ segment, start, end, rows: [row] }) - 1]);
  }
  const readBatch = async ({ segment, start, end, rows }: (typeof batches)[number]) => {
    const key = day.parts[segment];
    const records = new PostRecords(requireObject(await objects.getRange(key, start, end), key));
    for (const row of rows) visit(row, records, offsets[row] - start);
  };
  await pMap(batches, readBatch, { concurrency: READ_CONCURRENCY });
}

/** Those of `rows` whose posts match `query`, in the same order. */
export async function filterMatchingRows(objects: ObjectStore, index: PostIndex, rows: Uint32Array, query: Query) {
  const scanner = new WordScanner();
  const isMatch = new Uint8Array(index.times.length);
  await visitRecords(objects, index, rows, (row, records, offset) => {
    scanner.scan(records.bytes, records.getTextStart(offset), records.getEnd(offset));
    isMatch[row] = Number(matchesQuery(query, scanner, records.listAuthorHashes(offset)));
  });
  return rows.filter((row) => isMatch[row] === 1);
}

/** Reads the posts of `rows`, in that order. */
export async function readIndexedPosts(objects: ObjectStore, index: PostIndex, rows: Uint32Array) {
  const postsByRow = new Map<number, PublicPost>();
  await visitRecords(objects, index, rows, (row, records, offset) => {
    postsByRow.set(row, toPublicPost(readDisplayPost(records, offset, index.isIdShared[row] === 1)));
  });
  return Array.from(rows, (row) => postsByRow.get(row) as PublicPost);
}
