// A day's tokenised posts in columnar form, and the builders that assemble them and their postings from shards.
import { computeOffsets, groupIndicesByKey, type JaggedArray } from "../collections/sparse.ts";
import { ensureCapacity, findUpperBound } from "../collections/typed-arrays.ts";
import type { PostRef } from "../posts/post.ts";

/**
 * The tokenised posts of a shard or a day. A muted author's post keeps its row, with no terms. The property names are
 * serialised.
 */
export interface Corpus {
  /** The distinct term ids of post i are terms[starts[i], starts[i + 1]). */
  starts: Uint32Array;
  terms: Uint32Array;
  /** 0 for a post with no author. */
  authorHash: Float64Array;
  /** A hash of the post's set of terms, and so independent of case, order, URLs, user names and punctuation. */
  textHash: Int32Array;
  /** Milliseconds since the start of the day. */
  time: Uint32Array;
  /** The hour on the local clock. */
  hour: Uint8Array;
  /** The post flags defined in text/scanner.ts. */
  flags: Uint8Array;
  /** The number of hashtags, up to 255. */
  hashtags: Uint8Array;
  /** The style bits defined in text/post-style.ts. */
  style: Uint8Array;
  /** The hashes of the post's first link and of the first user name in its sentences; 0 if it has none. */
  linkHash: Int32Array;
  mentionHash: Int32Array;
  /** The byte offset of the post's record within its shard's records. */
  place: Uint32Array;
}

export interface DayCorpus extends Corpus {
  /** The index of each shard's first post. */
  shardStarts: number[];
}

export const allocateCorpus = (postCount: number, termCount: number): Corpus => ({
  starts: new Uint32Array(postCount + 1),
  terms: new Uint32Array(termCount),
  authorHash: new Float64Array(postCount),
  textHash: new Int32Array(postCount),
  time: new Uint32Array(postCount),
  hour: new Uint8Array(postCount),
  flags: new Uint8Array(postCount),
  hashtags: new Uint8Array(postCount),
  style: new Uint8Array(postCount),
  linkHash: new Int32Array(postCount),
  mentionHash: new Int32Array(postCount),
  place: new Uint32Array(postCount),
});

export const getPostTerms = ({ starts, terms }: Corpus, post: number): Uint32Array =>
  terms.subarray(starts[post], starts[post + 1]);

export const PREFETCH_POST_COUNT = 32;
const prefetchBuffer = new Uint32Array(2 * PREFETCH_POST_COUNT);

/**
 * Prefetches `PREFETCH_POST_COUNT` of `posts` from `firstIndex`. Random access to a post causes two dependent cache
 * misses, so this reads all of the offsets and then all of the terms, which lets the misses overlap.
 */
export function prefetchPosts({ starts, terms }: Corpus, posts: ArrayLike<number>, firstIndex: number): void {
  const count = terms.length > 0 ? Math.min(PREFETCH_POST_COUNT, posts.length - firstIndex) : 0;
  for (let index = 0; index < count; index++) {
    const post = posts[firstIndex + index];
    prefetchBuffer[2 * index] = Math.min(starts[post], terms.length - 1);
    prefetchBuffer[2 * index + 1] = Math.max(starts[post + 1] - 1, 0);
  }
  for (let index = 0; index < 2 * count; index++) prefetchBuffer[index] = terms[prefetchBuffer[index]];
}

export function getPostRef({ shardStarts, place: recordOffsets }: DayCorpus, post: number): PostRef {
  return [shardStarts.findLastIndex((start) => start <= post), recordOffsets[post]];
}

const POST_COLUMNS = [
  "authorHash",
  "textHash",
  "time",
  "hour",
  "flags",
  "hashtags",
  "style",
  "linkHash",
  "mentionHash",
  "place",
] as const;

/** Concatenates a day's shards, which are added one at a time and in order. */
export class CorpusBuilder {
  private readonly corpus: Corpus;
  private readonly shardStarts: number[] = [];
  private postCount = 0;

  /** `maxPostCount` may be an overestimate: pages that are never written use no physical memory. */
  constructor(
    maxPostCount: number,
    private readonly shardCount: number,
  ) {
    this.corpus = allocateCorpus(maxPostCount, 0);
  }

  /** `termIdMap` maps the shard's term ids to the day's. */
  addShard(shard: Corpus, termIdMap: Uint32Array): void {
    const { corpus, postCount } = this;
    const offset = corpus.starts[postCount];
    const { terms, starts } = shard;
    // Extrapolate the capacity from the first shard, with a 20% margin for the others.
    if (offset === 0) corpus.terms = new Uint32Array(Math.ceil(terms.length * (1 + 1.2 * (this.shardCount - 1))));
    corpus.terms = ensureCapacity(corpus.terms, offset + terms.length);
    const allTerms = corpus.terms;
    for (let index = 0; index < terms.length; index++) allTerms[offset + index] = termIdMap[terms[index]];
    for (let row = 1; row < starts.length; row++) corpus.starts[postCount + row] = offset + starts[row];
    for (const column of POST_COLUMNS) corpus[column].set(shard[column], postCount);
    this.shardStarts.push(postCount);
    this.postCount += shard.flags.length;
  }

  build(): DayCorpus {
    const { corpus, postCount, shardStarts } = this;
    const columns = Object.fromEntries(POST_COLUMNS.map((column) => [column, corpus[column].subarray(0, postCount)]));
    const starts = corpus.starts.subarray(0, postCount + 1);
    return { ...corpus, ...columns, starts, terms: corpus.terms.subarray(0, starts[postCount]), shardStarts };
  }
}

/** Builds, for each of `selectedTerms`, the ascending list of the posts that contain it. Shards are added in order. */
export class PostingsBuilder {
  private readonly postings: JaggedArray;
  /** By row: the offset at which its next post is written. */
  private readonly writeOffsets: Uint32Array;
  private readonly rowByTerm: Map<number, number>;
  private readonly isSelected: Uint8Array;
  private postCount = 0;

  constructor(selectedTerms: Uint32Array, postCounts: Uint32Array) {
    const starts = computeOffsets(selectedTerms.map((term) => postCounts[term]));
    this.postings = { starts, items: new Uint32Array(starts[selectedTerms.length]) };
    this.writeOffsets = starts.slice();
    this.rowByTerm = new Map(Array.from(selectedTerms, (term, row) => [term, row]));
    this.isSelected = new Uint8Array(postCounts.length);
    for (const term of selectedTerms) this.isSelected[term] = 1;
  }

  /** `termIdMap` maps the shard's term ids to the day's. */
  addShard({ starts, terms }: Pick<Corpus, "starts" | "terms">, termIdMap: Uint32Array): void {
    const { writeOffsets, rowByTerm, postCount } = this;
    const { items } = this.postings;
    // Filter through a byte array, which fits in the cache, before the slower `rowByTerm` lookup.
    const isSelected = new Uint8Array(termIdMap.length);
    for (let term = 0; term < termIdMap.length; term++) isSelected[term] = this.isSelected[termIdMap[term]];
    for (let offset = 0, post = 0; offset < terms.length; offset++) {
      if (isSelected[terms[offset]] === 0) continue;
      while (starts[post + 1] <= offset) post++;
      items[writeOffsets[rowByTerm.get(termIdMap[terms[offset]]) as number]++] = postCount + post;
    }
    this.postCount += starts.length - 1;
  }

  build(): JaggedArray {
    return this.postings;
  }
}

/** Row `shard × postLists.length + list` has the record offsets of those posts of a list that are in one shard. */
export function groupOffsetsByShard({ shardStarts, place }: DayCorpus, postLists: Uint32Array[]): JaggedArray {
  const postCount = postLists.reduce((total, { length }) => total + length, 0);
  const [rows, offsets] = [new Uint32Array(postCount), new Uint32Array(postCount)];
  let position = 0;
  for (const [list, posts] of postLists.entries()) {
    for (let index = 0; index < posts.length; index++, position++) {
      rows[position] = (findUpperBound(shardStarts, posts[index]) - 1) * postLists.length + list;
      offsets[position] = place[posts[index]];
    }
  }
  const { starts, items } = groupIndicesByKey(rows, shardStarts.length * postLists.length);
  return { starts, items: items.map((index) => offsets[index]) };
}
