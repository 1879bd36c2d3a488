// A day's tokenised shards, each with its own term ids, and the vocabulary that maps those to the day's term ids.
import pMap from "p-map";
import { computeOffsets, getJaggedRow, type JaggedArray } from "../../core/collections/sparse.ts";
import { type Corpus, CorpusBuilder, PostingsBuilder } from "../../core/corpus/corpus.ts";
import type { DayTerms } from "../../core/corpus/day-terms.ts";
import type { TokenisedShard } from "../../core/corpus/tokenise-shard.ts";
import type { PlannedDay } from "../../core/planning.ts";
import { VocabularyMerger } from "../../core/text/vocabulary.ts";
import { createColumnarCodec } from "../codecs/columnar.ts";
import { isReadable } from "../codecs/format.ts";
import { buildDayTermsKey, buildShardKey } from "../keys.ts";
import type { ObjectInfo, ObjectStore } from "../objects/object-store.ts";
import { PooledBuffer } from "../objects/pooled-buffer.ts";

const shardCodec = createColumnarCodec<TokenisedShard>("tokenised-shard", 2);
/** Row `shard` of the jagged array maps that shard's term ids to the day's. */
const dayTermsCodec = createColumnarCodec<DayTerms & JaggedArray>("day-terms", 2);

export const writeShard = (objects: ObjectStore, day: PlannedDay, shard: number, tokenised: TokenisedShard) =>
  shardCodec.write(objects, buildShardKey(day, shard), tokenised);

/** Whether `stored`, the listing of the day's shards prefix, has every shard and the vocabulary, undamaged. */
export async function areShardsIntact(objects: ObjectStore, day: PlannedDay, stored: ObjectInfo[]): Promise<boolean> {
  if (stored.length <= day.shardCount) return false;
  const isIntact = (object: ObjectInfo) =>
    isReadable((object.key === buildDayTermsKey(day) ? dayTermsCodec : shardCodec).readHeader(objects, object));
  return (await pMap(stored, isIntact, { concurrency: 16 })).every(Boolean);
}

/** Calls `visit` for each shard in order. The shard's memory is reused, so `visit` must not retain it. */
async function forEachShard(
  objects: ObjectStore,
  day: PlannedDay,
  visit: (posts: TokenisedShard, shard: number) => void,
) {
  const buffer = new PooledBuffer();
  for (let shard = 0; shard < day.shardCount; shard++) {
    const key = buildShardKey(day, shard);
    visit(shardCodec.decode(await buffer.readObject(objects, key), key), shard);
  }
  buffer.release();
}

/** Merges the shards into one corpus with one vocabulary. */
export async function mergeShards(objects: ObjectStore, day: PlannedDay) {
  const vocabulary = new VocabularyMerger(day.shardCount);
  const corpus = new CorpusBuilder(day.storedPosts, day.shardCount);
  const termIdMaps: Uint32Array[] = [];
  await forEachShard(objects, day, (posts, shard) => {
    termIdMaps[shard] = vocabulary.addShard(posts);
    corpus.addShard(posts, termIdMaps[shard]);
  });
  return { corpus: corpus.build(), vocabulary: vocabulary.build(), termIdMaps };
}

export function writeDayTerms(objects: ObjectStore, day: PlannedDay, terms: DayTerms, termIdMaps: Uint32Array[]) {
  const starts = computeOffsets(termIdMaps.map(({ length }) => length));
  const items = new Uint32Array(starts[termIdMaps.length]);
  for (const [shard, termIdMap] of termIdMaps.entries()) items.set(termIdMap, starts[shard]);
  return dayTermsCodec.write(objects, buildDayTermsKey(day), { ...terms, starts, items });
}

/** Reads a counted day's terms. The returned functions load its corpus, or the postings of selected terms. */
export async function readDayTerms(objects: ObjectStore, day: PlannedDay) {
  const stored = await dayTermsCodec.read(objects, buildDayTermsKey(day));
  async function buildFromShards<T>(builder: {
    addShard(posts: Corpus, termIdMap: Uint32Array): void;
    build(): T;
  }): Promise<T> {
    await forEachShard(objects, day, (posts, shard) => builder.addShard(posts, getJaggedRow(stored, shard)));
    return builder.build();
  }
  return {
    terms: stored as DayTerms,
    readCorpus: () => buildFromShards(new CorpusBuilder(day.storedPosts, day.shardCount)),
    readPostings: (selectedTerms: Uint32Array) =>
      buildFromShards(new PostingsBuilder(selectedTerms, stored.postCounts)),
  };
}
