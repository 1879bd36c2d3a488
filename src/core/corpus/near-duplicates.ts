// Finds a day's duplicate and near-duplicate posts by MinHash. The constants determine the stored counts, so changing
// one needs a new `TOKENISER_VERSION`.
import { DisjointSets } from "../collections/disjoint-sets.ts";
import { prefaultPages } from "../collections/typed-arrays.ts";
import { IS_REPOST } from "../text/scanner.ts";
import type { Corpus } from "./corpus.ts";

/** Two posts are near-duplicates at this Jaccard similarity of their term sets. */
const MIN_JACCARD_SIMILARITY = 0.65;
/** Posts with fewer terms are often similar by chance, so they must match exactly. */
const MIN_MINHASH_TERM_COUNT = 5;
const BAND_COUNT = 3;
const MAX_HASH = 2 ** 30 - 1;

/** Computes the Jaccard similarity of two posts' term sets. */
export class JaccardScorer {
  /** By term: 1 + the last post `a` that contained it, which avoids clearing the array between calls. */
  private readonly lastPostByTerm: Uint32Array;

  constructor(
    private readonly corpus: Corpus,
    termCount: number,
  ) {
    this.lastPostByTerm = new Uint32Array(termCount);
  }

  computeSimilarity(a: number, b: number): number {
    const { starts, terms } = this.corpus;
    for (let offset = starts[a]; offset < starts[a + 1]; offset++) this.lastPostByTerm[terms[offset]] = a + 1;
    let commonCount = 0;
    for (let offset = starts[b]; offset < starts[b + 1]; offset++)
      if (this.lastPostByTerm[terms[offset]] === a + 1) commonCount++;
    return commonCount / (starts[a + 1] - starts[a] + starts[b + 1] - starts[b] - commonCount || 1);
  }
}

/**
 * Computes each post's key in each locality-sensitive hashing band. A key combines several of the post's six MinHash
 * values, so near-duplicates probably collide in some band. Terms that occur in only one post are ignored: they cannot
 * be shared, and spam campaigns use them to vary their text.
 */
function computeBandKeys(
  { starts, terms, flags }: Corpus,
  hashes: Float64Array,
  postCounts: Uint32Array,
): Int32Array[] {
  const seeds = new Int32Array(hashes.length);
  for (let term = 0; term < seeds.length; term++) if (postCounts[term] > 1) seeds[term] = hashes[term];
  const bands = Array.from({ length: BAND_COUNT }, () => new Int32Array(flags.length));
  const [first, second, third] = bands;
  for (let post = 0; post < flags.length; post++) {
    const end = starts[post + 1];
    if (end - starts[post] < MIN_MINHASH_TERM_COUNT) continue;
    let a = MAX_HASH;
    let b = MAX_HASH;
    let c = MAX_HASH;
    let d = MAX_HASH;
    let e = MAX_HASH;
    let f = MAX_HASH;
    for (let offset = starts[post]; offset < end; offset++) {
      const seed = seeds[terms[offset]];
      // A mask instead of a branch, which would serialise the cache misses of rare terms.
      const ignoreMask = -Number(seed === 0) & MAX_HASH;
      a = getMinimum(a, (seed >>> 2) | ignoreMask);
      b = getMinimum(b, (Math.imul(seed, 0x85ebca6b) >>> 2) | ignoreMask);
      c = getMinimum(c, (Math.imul(seed, 0xc2b2ae35) >>> 2) | ignoreMask);
      d = getMinimum(d, (Math.imul(seed, 0x27d4eb2f) >>> 2) | ignoreMask);
      e = getMinimum(e, (Math.imul(seed, 0x165667b1) >>> 2) | ignoreMask);
      f = getMinimum(f, (Math.imul(seed, 0x9e3779b1) >>> 2) | ignoreMask);
    }
    first[post] = combineHashes(a, b, c);
    second[post] = combineHashes(d, e, f);
    third[post] = combineHashes(a, d, c ^ f);
  }
  return bands;
}

/** A branch-free minimum. A branch would be mispredicted half of the time. */
const getMinimum = (a: number, b: number) => (b + ((a - b) & ((a - b) >> 31))) | 0;
const combineHashes = (a: number, b: number, c: number) => Math.imul(Math.imul(a, 0x2c1b3c6d) ^ b, 0x297a2d39) ^ c;
const scrambleKey = (key: number) => Math.imul(key, 0x9e3779b1);

/**
 * Selects the posts whose key may be shared. Most keys are unique, and a filter of 2-bit saturating counters eliminates
 * them within the cache, whereas a table of all keys would miss it on every post.
 */
function selectCollidingPosts(keys: Int32Array): Uint32Array {
  const shift = Math.max(4, Math.min(24, Math.clz32(4 * keys.length)));
  const counters = prefaultPages(new Uint8Array(2 ** (30 - shift)));
  for (let post = 0; post < keys.length; post++) {
    if (keys[post] === 0) continue;
    const cell = scrambleKey(keys[post]) >>> shift;
    const seenBit = 1 << (2 * (cell & 3));
    counters[cell >> 2] |= seenBit | ((counters[cell >> 2] & seenBit) << 1);
  }
  const posts = new Uint32Array(keys.length + 1);
  let count = 0;
  for (let post = 0; post < keys.length; post++) {
    if (keys[post] === 0) continue;
    const cell = scrambleKey(keys[post]) >>> shift;
    posts[count] = post;
    count += (counters[cell >> 2] >> (2 * (cell & 3) + 1)) & 1;
  }
  return posts.subarray(0, count);
}

/**
 * Unions each post with the previous one that has its key, if they reach `MIN_JACCARD_SIMILARITY`. The table uses
 * linear probing, and a slot has a key and a post.
 */
function unionByKey(keys: Int32Array, posts: Uint32Array, scorer: JaccardScorer, duplicateSets: DisjointSets): void {
  const shift = Math.clz32(1.3 * posts.length + 1);
  const slots = prefaultPages(new Int32Array(2 << (32 - shift)));
  for (let index = 0; index < posts.length; index++) {
    const post = posts[index];
    const key = keys[post];
    let slot = (scrambleKey(key) >>> shift) << 1;
    while (slots[slot] !== 0 && slots[slot] !== key) slot = (slot + 2) & (slots.length - 1);
    if (slots[slot] === key && scorer.computeSimilarity(post, slots[slot + 1]) >= MIN_JACCARD_SIMILARITY)
      duplicateSets.union(post, slots[slot + 1]);
    slots[slot] = key;
    slots[slot + 1] = post;
  }
}

/**
 * Returns 1 for each post that has terms and is the earliest of its near-duplicates; otherwise 0. A repost qualifies
 * only if the day has nothing but reposts of its text, as when the text's author is outside the stream.
 */
export function flagOriginalPosts(corpus: Corpus, hashes: Float64Array, postCounts: Uint32Array): Uint8Array {
  const { flags, time, textHash, authorHash } = corpus;
  const postCount = flags.length;
  const scorer = new JaccardScorer(corpus, hashes.length);
  const duplicateSets = new DisjointSets(postCount);
  for (const keys of [textHash, ...computeBandKeys(corpus, hashes, postCounts)])
    unionByKey(keys, selectCollidingPosts(keys), scorer, duplicateSets);

  const isOriginal = new Uint8Array(postCount);
  const earliestByRoot = new Uint32Array(postCount);
  for (let post = 0; post < postCount; post++) {
    if (textHash[post] === 0) continue;
    const root = duplicateSets.find(post);
    if (root !== post) {
      const earliestPost = earliestByRoot[root];
      const repostOrder = (flags[post] & IS_REPOST) - (flags[earliestPost] & IS_REPOST);
      if ((repostOrder || time[post] - time[earliestPost] || authorHash[post] - authorHash[earliestPost]) >= 0)
        continue;
      isOriginal[earliestPost] = 0;
    }
    earliestByRoot[root] = post;
    isOriginal[post] = 1;
  }
  return isOriginal;
}
