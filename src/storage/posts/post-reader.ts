// Reads a day's posts from its segments, one shard at a time. A shard is a range of hash buckets.

import { BUCKET_COUNT, hashText } from "../../core/hash.ts";
import { groupSegmentsByDay, type PlannedDay } from "../../core/planning.ts";
import { unqualifyId } from "../../core/posts/identity.ts";
import type { PostTable } from "../../core/posts/post.ts";
import type { ObjectStore } from "../objects/object-store.ts";
import { PooledBuffer } from "../objects/pooled-buffer.ts";
import { readSettings } from "../settings.ts";
import { hasSharedId, readDisplayPost, selectDistinctRecords } from "./distinct-records.ts";
import { AUTHOR_HASH, ID_HASH, PostRecords, TIME } from "./records.ts";
import { listSegments, segmentCodec } from "./segments.ts";

type StoredDay = Pick<PlannedDay, "start" | "end" | "parts" | "shardCount">;

/** Reads the shard's buckets from each of the day's segments. All copies of a post are in the same shard. */
export function readShardBytes(objects: ObjectStore, day: StoredDay, shard: number, buffer = new PooledBuffer()) {
  const getFirstBucket = (index: number) => Math.floor((index * BUCKET_COUNT) / day.shardCount);
  const allocate = (size: number) => buffer.allocate(size);
  return segmentCodec.readConcatenated(
    objects,
    day.parts,
    [getFirstBucket(shard), getFirstBucket(shard + 1)],
    allocate,
  );
}

export async function readShardRecords(objects: ObjectStore, day: StoredDay, shard: number, buffer?: PooledBuffer) {
  return new PostRecords((await readShardBytes(objects, day, shard, buffer)).bytes);
}

/**
 * The offset of one copy of each of the day's posts, in the order of their id hashes. If `idHashes` is passed, only
 * posts with those hashes are included.
 */
export function listRecordOffsets(
  records: PostRecords,
  { start, end }: StoredDay,
  idHashes?: Set<number>,
): Uint32Array {
  const isSelected = (offset: number) =>
    records.readField(offset, TIME) >= start &&
    records.readField(offset, TIME) < end &&
    (!idHashes || idHashes.has(records.readField(offset, ID_HASH)));
  return selectDistinctRecords(records, records.selectOffsets(isSelected));
}

/** Decodes the day's posts, or those in `idHashes`, into a map by offset. Shared ids are qualified. */
export function decodePosts(records: PostRecords, day: StoredDay, idHashes?: Set<number>) {
  const offsets = listRecordOffsets(records, day, idHashes);
  return new Map(
    Array.from(offsets, (offset, index) => [
      offset,
      readDisplayPost(records, offset, hasSharedId(records, offsets, index)),
    ]),
  );
}

export async function readShardTable(objects: ObjectStore, day: StoredDay, shard: number, buffer?: PooledBuffer) {
  const records = await readShardRecords(objects, day, shard, buffer);
  return buildPostTable(records, listRecordOffsets(records, day));
}

function buildPostTable(records: PostRecords, offsets: Uint32Array): PostTable {
  const count = offsets.length;
  const table: PostTable = {
    count,
    bytes: records.bytes,
    textStart: new Uint32Array(count),
    textEnd: new Uint32Array(count),
    time: new Float64Array(count),
    authorHash: new Float64Array(count),
    isRepost: new Uint8Array(count),
    recordOffset: offsets,
  };
  for (let row = 0; row < count; row++) {
    const offset = offsets[row];
    table.textStart[row] = records.getTextStart(offset);
    table.textEnd[row] = records.getEnd(offset);
    table.time[row] = records.readField(offset, TIME);
    table.authorHash[row] = records.readField(offset, AUTHOR_HASH);
    table.isRepost[row] = Number(records.isRepost(offset));
  }
  return table;
}

/** Finds the posts of `date` that have one of `ids`. It reads the whole day, so pass all ids in one call. */
export async function readPostsById(objects: ObjectStore, date: string, ids: string[]) {
  const days = groupSegmentsByDay(await listSegments(objects), await readSettings(objects));
  const day = days.find((stored) => stored.date === date);
  const hashes = new Set(ids.map((id) => hashText(unqualifyId(id))));
  const postsById = new Map<string, ReturnType<PostRecords["readPost"]>>();
  for (let shard = 0; day && shard < day.shardCount; shard++) {
    const records = await readShardRecords(objects, day, shard);
    for (const post of decodePosts(records, day, hashes).values()) postsById.set(post.id, post);
  }
  return postsById;
}
