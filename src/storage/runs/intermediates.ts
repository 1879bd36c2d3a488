// The objects that the stages of a day's detection pass to each other, in the order in which they are written.

import pMap from "p-map";
import type { BurstStatistics } from "../../core/bursts/statistics.ts";
import type { Neighbours } from "../../core/clustering/nearest-neighbours.ts";
import type { SparseMatrix, TermVectors } from "../../core/clustering/term-vectors.ts";
import type { JaggedArray } from "../../core/collections/sparse.ts";
import type { DetectionResult, ScoredCandidate, TaggedPost } from "../../core/event.ts";
import type { LinkShare } from "../../core/posts/links.ts";
import { createColumnarCodec } from "../codecs/columnar.ts";
import { createJsonCodec } from "../codecs/json.ts";
import { buildDayWorkKey, type DayTaskRef } from "../keys.ts";
import type { ObjectStore } from "../objects/object-store.ts";

const READ_CONCURRENCY = 16;

/** Row i of the jagged array is the postings list of the i-th bursty term. */
const burstStatisticsCodec = createColumnarCodec<BurstStatistics & JaggedArray>("marks", 1);

export function writeBurstStatistics(
  objects: ObjectStore,
  task: DayTaskRef,
  statistics: BurstStatistics,
  postings: JaggedArray,
): Promise<void> {
  return burstStatisticsCodec.write(objects, buildDayWorkKey(task, "marks"), { ...statistics, ...postings });
}

export async function readBurstStatistics(objects: ObjectStore, task: DayTaskRef) {
  const { starts, items, ...statistics } = await burstStatisticsCodec.read(objects, buildDayWorkKey(task, "marks"));
  return { statistics, postings: { starts, items } };
}

const vectorsCodec = createColumnarCodec<SparseMatrix>("term-vectors", 1);

export async function writeVectors(objects: ObjectStore, task: DayTaskRef, vectors: TermVectors): Promise<void> {
  await vectorsCodec.write(objects, buildDayWorkKey(task, "vectors"), vectors.rows);
  await vectorsCodec.write(objects, buildDayWorkKey(task, "inverted"), vectors.columns);
}

export async function readVectors(objects: ObjectStore, task: DayTaskRef): Promise<TermVectors> {
  const readMatrix = (name: string) => vectorsCodec.read(objects, buildDayWorkKey(task, name));
  const [rows, columns] = await Promise.all([readMatrix("vectors"), readMatrix("inverted")]);
  return { rows, columns };
}

const neighboursCodec = createColumnarCodec<Neighbours>("neighbours", 1);

export const writeNeighbours = (objects: ObjectStore, task: DayTaskRef, shard: number, neighbours: Neighbours) =>
  neighboursCodec.write(objects, buildDayWorkKey(task, `neighbours-${shard}`), neighbours);

/** Concatenates the neighbours of all term shards. */
export async function readNeighbours(objects: ObjectStore, task: DayTaskRef, shardCount: number): Promise<Neighbours> {
  const readShard = (_: unknown, shard: number) =>
    neighboursCodec.read(objects, buildDayWorkKey(task, `neighbours-${shard}`));
  const shards = await pMap(Array.from({ length: shardCount }), readShard, { concurrency: READ_CONCURRENCY });
  const length = shards.reduce((total, { nearest }) => total + nearest.length, 0);
  const neighbours = { nearest: new Int32Array(length), similarities: new Float32Array(length) };
  let offset = 0;
  for (const { nearest, similarities } of shards) {
    neighbours.nearest.set(nearest, offset);
    neighbours.similarities.set(similarities, offset);
    offset += nearest.length;
  }
  return neighbours;
}

/** Written by the Cluster task, under `buildDayWorkKey(task, "candidates")`. */
export const candidatesCodec = createJsonCodec<DetectionResult>("candidates", 1);

/** Written by the Score task, under `buildDayWorkKey(task, "scored")`. */
export const scoredCandidatesCodec = createJsonCodec<DetectionResult<ScoredCandidate>>("scored", 1);

/** Row `shard × candidateCount + memberRow` has the record offsets of a candidate's posts within one shard. */
const memberOffsetsCodec = createColumnarCodec<JaggedArray>("member-offsets", 1);

export const writeMemberOffsets = (objects: ObjectStore, task: DayTaskRef, offsets: JaggedArray) =>
  memberOffsetsCodec.write(objects, buildDayWorkKey(task, "member-offsets"), offsets);

export const readMemberOffsets = (objects: ObjectStore, task: DayTaskRef) =>
  memberOffsetsCodec.read(objects, buildDayWorkKey(task, "member-offsets"));

/** What TagPosts reads from one shard for the day's events. `linkShares` and `memberKeys` are by `memberRow`. */
export interface ShardEventPosts {
  citedPosts: [offset: number, post: TaggedPost][];
  linkShares: LinkShare[][];
  /** Row i is memberKeys[memberStarts[i], memberStarts[i + 1]). */
  memberStarts: Uint32Array;
  memberKeys: Float64Array;
}

const eventPostsCodec = createColumnarCodec<ShardEventPosts>("event-posts", 1);

export const writeShardEventPosts = (objects: ObjectStore, task: DayTaskRef, shard: number, posts: ShardEventPosts) =>
  eventPostsCodec.write(objects, buildDayWorkKey(task, `event-posts-${shard}`), posts);

export function readShardEventPosts(objects: ObjectStore, task: DayTaskRef, shardCount: number) {
  const readShard = (_: unknown, shard: number) =>
    eventPostsCodec.read(objects, buildDayWorkKey(task, `event-posts-${shard}`));
  return pMap(Array.from({ length: shardCount }), readShard, { concurrency: READ_CONCURRENCY });
}
