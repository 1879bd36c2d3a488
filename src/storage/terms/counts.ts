// Each day's term counts, grouped by hash bucket so that a range of terms can be read alone.
import { LRUCache } from "lru-cache";
import { type DayVolume, TermCounts } from "../../core/corpus/term-counts.ts";
import { BUCKET_COUNT, getHashBucket, hashText } from "../../core/hash.ts";
import { type Allocator, createBucketedCodec } from "../codecs/bucketed.ts";
import { buildCountsKey, type CountsRef } from "../keys.ts";
import type { ObjectStore } from "../objects/object-store.ts";
import type { PooledBuffer } from "../objects/pooled-buffer.ts";

/** The first bucket starts with the `DayVolume`: `posts`, `voices` and 24 hourly counts, each a float64. */
export const countsCodec = createBucketedCodec("counts", 1);
const VOLUME_BYTES = 26 * 8;

export interface CountsRange {
  /** Present when the range starts at the first bucket. */
  volume?: DayVolume;
  terms: TermCounts;
}

export function writeCounts(objects: ObjectStore, day: CountsRef, volume: DayVolume, terms: TermCounts): Promise<void> {
  const sizes = new Uint32Array(BUCKET_COUNT);
  sizes[0] = VOLUME_BYTES;
  for (let index = 0; index < terms.length; index++)
    sizes[getHashBucket(terms.getHash(index))] += TermCounts.TERM_BYTES;
  const volumeBytes = new Uint8Array(Float64Array.of(volume.posts, volume.voices, ...volume.hours).buffer);
  return objects.put(buildCountsKey(day), countsCodec.encode(sizes, [volumeBytes, terms.bytes]));
}

const MAX_CACHED_RANGE_BYTES = 2 ** 20;

// A run over many days reads each day's counts up to 61 times, and the objects are immutable.
const rangeCache = new LRUCache<string, CountsRange>({
  maxSize: 64 * 2 ** 20,
  sizeCalculation: ({ terms }) => VOLUME_BYTES + terms.bytes.length,
});

/** Reads the terms in buckets [firstBucket, endBucket). Returns undefined if the day has not been counted. */
export async function readCounts(
  objects: ObjectStore,
  day: CountsRef,
  firstBucket = 0,
  endBucket = BUCKET_COUNT,
  allocate?: Allocator,
) {
  const body = await countsCodec.read(objects, buildCountsKey(day), firstBucket, endBucket, allocate);
  if (!body) return undefined;
  if (firstBucket > 0) return { terms: new TermCounts(body) } as CountsRange;
  const [posts, voices, ...hours] = new Float64Array(body.buffer, body.byteOffset, VOLUME_BYTES / 8);
  return { volume: { posts, voices, hours }, terms: new TermCounts(body.subarray(VOLUME_BYTES)) } as CountsRange;
}

/** Like `readCounts`, but caches a small range, and reads a large one into `buffer`. */
export async function readCountsCached(
  objects: ObjectStore,
  day: CountsRef,
  [firstBucket, endBucket]: number[],
  buffer: PooledBuffer,
) {
  const cacheKey = `${buildCountsKey(day)} ${firstBucket} ${endBucket}`;
  const cached = rangeCache.get(cacheKey);
  if (cached) return cached;
  let isCacheable = true;
  const range = await readCounts(objects, day, firstBucket, endBucket, (size) => {
    isCacheable = size <= MAX_CACHED_RANGE_BYTES;
    return isCacheable ? Buffer.allocUnsafeSlow(size) : buffer.allocate(size);
  });
  if (range && isCacheable) rangeCache.set(cacheKey, range);
  return range;
}

/** The number of the day's posts that contain the normalised `term`, or undefined if the day has not been counted. */
export async function readTermCount(objects: ObjectStore, day: CountsRef, term: string): Promise<number | undefined> {
  const hash = hashText(term);
  const range = await readCounts(objects, day, getHashBucket(hash), getHashBucket(hash) + 1);
  if (!range) return undefined;
  for (let index = 0; index < range.terms.length; index++) {
    if (range.terms.getHash(index) === hash) return range.terms.getPostCount(index);
  }
  return 0;
}
