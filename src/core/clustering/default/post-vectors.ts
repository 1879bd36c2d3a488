// Represents each post as a sparse vector over words and bursty compounds, weighted by rarity and novelty.

import { computeBaseline } from "../../bursts/default-detector.ts";
import type { BurstStatistics } from "../../bursts/statistics.ts";
import { computeOffsets, type JaggedArray } from "../../collections/sparse.ts";
import { ensureCapacity } from "../../collections/typed-arrays.ts";
import { LINK_TERM, MENTION_TERM } from "../../corpus/compound-terms.ts";
import type { Corpus } from "../../corpus/corpus.ts";
import type { DayTerms } from "../../corpus/day-terms.ts";
import { DEFAULT_PARAMETERS } from "../../parameters.ts";

/**
 * The day's posts as sparse vectors. Post i has the dimensions items[starts[i], starts[i + 1]), and none if it has no
 * bursty term. The first dimensions are the bursty terms, in the order of `BurstStatistics.bursty`; other words follow.
 */
export interface PostVectors extends JaggedArray {
  /** By dimension: its term id, and its weight, which is the same in every post. */
  terms: Uint32Array;
  weights: Float32Array;
  /** By dimension: the share of its count that exceeds its baseline. */
  excessShares: Float32Array;
  /** By post: 1 / the vector's Euclidean norm. */
  inverseNorms: Float32Array;
}

const NO_DIMENSION = -1;

/** Maps a bursty compound to its dimension. Small enough for the CPU cache, since most lookups miss. */
class CompoundTable {
  /** Three values per slot: the compound's first and second values, and its dimension plus one. */
  private readonly slots: Int32Array;
  private readonly shift: number;

  constructor(capacity: number) {
    this.shift = Math.clz32(3 * capacity + 1);
    this.slots = new Int32Array(3 * 2 ** (32 - this.shift));
  }

  set(first: number, second: number, dimension: number): void {
    this.slots.set([first, second, dimension + 1], this.findSlot(first, second));
  }

  get(first: number, second: number): number {
    return this.slots[this.findSlot(first, second) + 2] - 1;
  }

  private findSlot(first: number, second: number): number {
    const { slots } = this;
    let slot = 3 * (Math.imul(Math.imul(first, 0x85ebca6b) ^ second, 0x9e3779b1) >>> this.shift);
    while (slots[slot + 2] !== 0 && (slots[slot] !== first || slots[slot + 1] !== second)) {
      slot = slot + 3 === slots.length ? 0 : slot + 3;
    }
    return slot;
  }
}

/**
 * weight = idf × (s + (1 − s) × excessShare²), with s = `minTermWeightShare`. The idf is of the geometric mean of the
 * term's count and its baseline, so that a large event does not devalue its own name. The excess of a term that is not
 * bursty may be chance, and counts for half.
 */
function computeTermWeight(
  day: DayTerms,
  statistics: BurstStatistics,
  term: number,
  excessShare: number,
  isBursty: boolean,
): number {
  const { minTermWeightShare, pairWeight } = DEFAULT_PARAMETERS.postVectors;
  const idf = Math.log(1 + day.volume.posts / Math.sqrt(day.voices[term] * computeBaseline(statistics, term)));
  const isPair = term >= day.wordCount && day.compoundFirsts[term - day.wordCount] >= 0;
  const novelty = excessShare ** 2 / (isBursty ? 1 : 2);
  return (isPair ? pairWeight : 1) * idf * (minTermWeightShare + (1 - minTermWeightShare) * novelty);
}

/**
 * Builds the vectors of a day's posts. Muted terms, and terms too rare to have an expected count, are left out. So is
 * most of a hashtag block: an account pastes the same one under unrelated posts, which would otherwise form a cluster.
 */
export function buildPostVectors(corpus: Corpus, day: DayTerms, statistics: BurstStatistics): PostVectors {
  const { bursty, expected } = statistics;
  const { wordCount, compoundFirsts, compoundSeconds } = day;
  const dimensionTerms = Array.from(bursty);
  const wordDimensions = new Int32Array(wordCount).fill(NO_DIMENSION);
  const compounds = new CompoundTable(bursty.length);
  const startsPair = new Uint8Array(wordCount);
  for (const [dimension, term] of bursty.entries()) {
    if (term < wordCount) wordDimensions[term] = dimension;
    else {
      const first = compoundFirsts[term - wordCount];
      compounds.set(first, compoundSeconds[term - wordCount], dimension);
      if (first >= 0) startsPair[first] = 1;
    }
  }
  for (let index = 0; index < day.byHash.length; index++) {
    const term = day.byHash[index];
    if (term < wordCount && expected[term] > 0 && wordDimensions[term] === NO_DIMENSION) {
      wordDimensions[term] = dimensionTerms.push(term) - 1;
    }
  }
  const excessShares = Float32Array.from(dimensionTerms, (term) =>
    Math.max(0, 1 - computeBaseline(statistics, term) / day.voices[term]),
  );
  const weights = excessShares.map((excessShare, dimension) =>
    computeTermWeight(day, statistics, dimensionTerms[dimension], excessShare, dimension < bursty.length),
  );

  const { minHashtagShare, minBlockHashtags } = DEFAULT_PARAMETERS.hashtags;
  const { maxBlockHashtags } = DEFAULT_PARAMETERS.postVectors;
  const isHashtag = (word: number) => day.hashtagged[word] >= minHashtagShare * day.postCounts[word];
  const postCount = corpus.flags.length;
  const { starts: termStarts, terms, linkHash, mentionHash } = corpus;
  const starts = new Uint32Array(postCount + 1);
  const inverseNorms = new Float32Array(postCount);
  let items = new Uint32Array(terms.length);
  let size = 0;
  for (let post = 0; post < postCount; post++) {
    const end = termStarts[post + 1];
    items = ensureCapacity(items, size + 2 * (end - termStarts[post]) + 2);
    const hasBlock = corpus.hashtags[post] >= minBlockHashtags;
    let hashtagCount = 0;
    for (let offset = termStarts[post]; offset < end; offset++) {
      const term = terms[offset];
      if (hasBlock && isHashtag(term) && ++hashtagCount > maxBlockHashtags) continue;
      if (wordDimensions[term] !== NO_DIMENSION) items[size++] = wordDimensions[term];
      const pair = startsPair[term] === 1 && offset + 1 < end ? compounds.get(term, terms[offset + 1]) : NO_DIMENSION;
      if (pair !== NO_DIMENSION) items[size++] = pair;
    }
    const link = linkHash[post] === 0 ? NO_DIMENSION : compounds.get(LINK_TERM, linkHash[post]);
    if (link !== NO_DIMENSION) items[size++] = link;
    const mention = mentionHash[post] === 0 ? NO_DIMENSION : compounds.get(MENTION_TERM, mentionHash[post]);
    if (mention !== NO_DIMENSION) items[size++] = mention;

    let squareSum = 0;
    let hasBurstyTerm = false;
    for (let offset = starts[post]; offset < size; offset++) {
      squareSum += weights[items[offset]] ** 2;
      if (items[offset] < bursty.length) hasBurstyTerm = true;
    }
    if (hasBurstyTerm) inverseNorms[post] = 1 / Math.sqrt(squareSum);
    else size = starts[post];
    starts[post + 1] = size;
  }
  return {
    starts,
    items: items.subarray(0, size),
    terms: Uint32Array.from(dimensionTerms),
    weights,
    excessShares,
    inverseNorms,
  };
}

/** For each of the first `burstyCount` dimensions, the posts that have it, in ascending order. */
export function buildPostings({ starts, items }: PostVectors, burstyCount: number): JaggedArray {
  const lengths = new Uint32Array(burstyCount);
  for (let offset = 0; offset < items.length; offset++) if (items[offset] < burstyCount) lengths[items[offset]]++;
  const postingStarts = computeOffsets(lengths);
  const nextOffsets = postingStarts.slice();
  const posts = new Uint32Array(postingStarts[burstyCount]);
  for (let post = 0; post + 1 < starts.length; post++) {
    for (let offset = starts[post], end = starts[post + 1]; offset < end; offset++) {
      if (items[offset] < burstyCount) posts[nextOffsets[items[offset]]++] = post;
    }
  }
  return { starts: postingStarts, items: posts };
}
