// A segment is an immutable object of post records, grouped by the hash bucket of their ids and followed by an index.
// Its key is `posts/DATE/FIRST-TIME_LAST-TIME_COUNT_HASH`, followed by `_pCOUNT-HASH` once records have been purged and
// by `_dCOUNT-HASH` once deletion notices have removed some.

import { formatUtcDate } from "../../core/dates.ts";
import { computeFingerprint } from "../../core/fingerprint.ts";
import { BUCKET_COUNT, getHashBucket } from "../../core/hash.ts";
import type { Segment } from "../../core/planning.ts";
import { serialiseAssumptions, type TimeReading } from "../../core/posts/identity.ts";
import { createBucketedCodec } from "../codecs/bucketed.ts";
import { buildUnreconciledKey, POSTS_PREFIX } from "../keys.ts";
import type { ObjectInfo, ObjectStore } from "../objects/object-store.ts";
import { ID_HASH, PostRecords, TIME } from "./records.ts";
import { buildDeletionRow, buildLookupColumns, type SegmentIndex, segmentIndexCodec } from "./segment-index.ts";

export const segmentCodec = createBucketedCodec("posts", 2);

// Version 1 marked a purged segment with `_purged`, after the count of the records that remained.
const SEGMENT_KEY = /^((.+\/(\d+)_(\d+)_(\d+)_\w{16}(_purged)?)(?:_p(\d+)-\w+)?)(?:_d(\d+)-\w+)?$/;

function parseSegment({ key, size }: Pick<ObjectInfo, "key" | "size">): Segment | undefined {
  const [, inputKey, baseKey, first, last, count, legacyPurgedSuffix, purged = 0, deleted = 0] =
    SEGMENT_KEY.exec(key) ?? [];
  if (!inputKey) return undefined;
  const [purgedCount, deletedCount] = [Number(purged), Number(deleted)];
  return {
    key,
    size,
    baseKey,
    inputKey,
    firstTime: Number(first),
    lastTime: Number(last),
    count: Number(count) - purgedCount - deletedCount,
    purgedCount,
    deletedCount,
    isPurged: legacyPurgedSuffix !== undefined || purgedCount > 0,
  };
}

/** In key order. Objects with other keys, such as a file manager's hidden files, are ignored. */
export async function listSegments(objects: ObjectStore): Promise<Segment[]> {
  return (await objects.list(POSTS_PREFIX)).flatMap((object) => parseSegment(object) ?? []);
}

async function putSegment(
  objects: ObjectStore,
  key: string,
  sizes: Uint32Array,
  body: Uint8Array,
  index: SegmentIndex,
) {
  const chunks = segmentCodec.encode(sizes, [body, ...segmentIndexCodec.encode(index)]);
  await objects.put(key, chunks);
  return parseSegment({ key, size: chunks.reduce((total, chunk) => total + chunk.length, 0) }) as Segment;
}

function measureBuckets(records: PostRecords, offsets: number[]): Uint32Array {
  const sizes = new Uint32Array(BUCKET_COUNT);
  for (const offset of offsets)
    sizes[getHashBucket(records.readField(offset, ID_HASH))] += records.getEnd(offset) - offset;
  return sizes;
}

/**
 * Stores the records at `offsets` as a new segment. They must lie in the first half of `records.bytes`: the second half
 * is used to group them by bucket, since a copy within one buffer is the fastest.
 */
export function writeSegment(objects: ObjectStore, records: PostRecords, offsets: number[], reading: TimeReading) {
  const sizes = measureBuckets(records, offsets);
  const writeOffsets = new Uint32Array(BUCKET_COUNT + 1);
  for (let bucket = 0; bucket < BUCKET_COUNT; bucket++) writeOffsets[bucket + 1] = writeOffsets[bucket] + sizes[bucket];
  const bodyStart = records.bytes.length - writeOffsets[BUCKET_COUNT];
  let firstTime = Infinity;
  let lastTime = -Infinity;
  for (const offset of offsets) {
    const bucket = getHashBucket(records.readField(offset, ID_HASH));
    const end = records.getEnd(offset);
    records.bytes.copyWithin(bodyStart + writeOffsets[bucket], offset, end);
    writeOffsets[bucket] += end - offset;
    firstTime = Math.min(firstTime, records.readField(offset, TIME));
    lastTime = Math.max(lastTime, records.readField(offset, TIME));
  }
  const body = records.bytes.subarray(bodyStart);
  const assumptions = serialiseAssumptions(reading.assumptions);
  const hash = assumptions ? computeFingerprint([computeFingerprint(body), assumptions]) : computeFingerprint(body);
  const key = `${POSTS_PREFIX}${formatUtcDate(firstTime)}/${[firstTime, lastTime, offsets.length, hash].join("_")}`;
  const index = { ...reading, ...buildLookupColumns(records, offsets), deleted: new Float64Array(0) };
  return putSegment(objects, key, sizes, body, index);
}

export interface LoadedSegment {
  segment: Segment;
  records: PostRecords;
  index: SegmentIndex;
}

/** Undefined when the segment is gone, or was written by version 1 and has not been migrated. */
export async function readStoredIndex(objects: ObjectStore, segment: Segment): Promise<SegmentIndex | undefined> {
  const start = await segmentCodec.readBodyEnd(objects, segment);
  if (start === undefined || start === segment.size) return undefined;
  const bytes = await objects.getStream(segment.key, start);
  return bytes && segmentIndexCodec.decode(Buffer.concat(await bytes.toArray()), segment.key);
}

/** Undefined when another run has replaced the segment. */
export async function loadSegment(objects: ObjectStore, segment: Segment): Promise<LoadedSegment | undefined> {
  const stored = await segmentCodec.readWithTrailer(objects, segment.key);
  if (!stored) return undefined;
  const records = new PostRecords(stored.body);
  if (stored.trailer.length > 0) {
    return { segment, records, index: segmentIndexCodec.decode(stored.trailer, segment.key) };
  }
  const columns = buildLookupColumns(records, records.listOffsets());
  return { segment, records, index: { readAt: 0, ...columns, deleted: new Float64Array(0) } };
}

/** Like `readStoredIndex`, but computes the index of an unmigrated segment from its records. */
export async function readSegmentIndex(objects: ObjectStore, segment: Segment): Promise<SegmentIndex | undefined> {
  return (await readStoredIndex(objects, segment)) ?? (await loadSegment(objects, segment))?.index;
}

/** Stores a loaded segment again under its key, with its current `index`. */
export function overwriteSegment(objects: ObjectStore, { segment, records, index }: LoadedSegment): Promise<Segment> {
  const offsets = records.listOffsets();
  return putSegment(objects, segment.key, measureBuckets(records, offsets), records.bytes, index);
}

/** The offsets of the records to remove. A day is detected again for `purged` ones, and only redacted for `deleted`. */
export interface Removal {
  purged: number[];
  deleted: number[];
}

/** Replaces a segment by one without some of its records. It overwrites `loaded.records`. */
export async function replaceSegment(objects: ObjectStore, loaded: LoadedSegment, { purged, deleted }: Removal) {
  const { segment, records, index } = loaded;
  const removed = [...purged, ...deleted].sort((a, b) => a - b);
  const hash = computeFingerprint([segment.key, removed]);
  const deletedRows = Float64Array.from([
    ...index.deleted,
    ...deleted.flatMap((offset) => buildDeletionRow(records, offset)),
  ]);

  // Compact in place: move each run of remaining records over the removed ones before it.
  const { bytes } = records;
  let size = removed[0];
  for (const [gap, offset] of removed.entries()) {
    const [runStart, runEnd] = [records.getEnd(offset), removed[gap + 1] ?? bytes.length];
    bytes.copyWithin(size, runStart, runEnd);
    size += runEnd - runStart;
  }
  const remaining = new PostRecords(bytes.subarray(0, size));
  const offsets = remaining.listOffsets();

  const inputKey =
    purged.length > 0 ? `${segment.baseKey}_p${segment.purgedCount + purged.length}-${hash}` : segment.inputKey;
  const deletedCount = segment.deletedCount + deleted.length;
  const key = deletedCount > 0 ? `${inputKey}_d${deletedCount}-${hash}` : inputKey;
  // Stale index keys cost only an unnecessary read, which is cheaper than reindexing for a few deletions.
  const columns = purged.length > 0 ? buildLookupColumns(remaining, offsets) : undefined;
  const nextIndex = { ...index, ...columns, deleted: deletedRows };
  const replacement = await putSegment(objects, key, measureBuckets(remaining, offsets), remaining.bytes, nextIndex);
  await objects.delete([segment.key]);
  return replacement;
}

/** Queues a segment that has just been stored for `reconcileSegments`. */
export const markUnreconciled = (objects: ObjectStore, segment: Segment) =>
  objects.put(buildUnreconciledKey(segment), "");
