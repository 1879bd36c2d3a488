// The two vectors that summarise a set of posts, and the inverted index through which they are compared.

import { computeBaseline } from "../../bursts/default-detector.ts";
import { computeOffsets, SparseAccumulator } from "../../collections/sparse.ts";
import { DEFAULT_PARAMETERS } from "../../parameters.ts";
import type { DetectionContext } from "../detection-context.ts";
import type { SparseMatrix } from "../term-vectors.ts";
import type { PostVectors } from "./post-vectors.ts";
import { samplePostsCappedByAuthor } from "./sampling.ts";

const PARAMETERS = DEFAULT_PARAMETERS.clusterVectors;

/** A unit vector over the dimensions of `PostVectors`, with its largest values first. */
export interface SparseVector {
  dimensions: number[];
  values: number[];
}

export interface ClusterVector extends SparseVector {
  /** Distinct authors among the sampled posts. */
  authorCount: number;
  /** For each local hour, the share of the sampled posts written up to its end. */
  cumulativeHourShares: number[];
}

const HOURS_PER_DAY = 24;

/** Maps each word's dimension to the first dimension with the same prefix: a stemmer that needs no language. */
function mapStemDimensions(context: DetectionContext, { terms }: PostVectors): Uint32Array {
  const dimensionByStem = new Map<string, number>();
  return terms.map((term, dimension) => {
    const word = term < context.terms.wordCount ? context.getTermText(term) : "";
    if (word.length < PARAMETERS.stemLength || /\d/.test(word)) return dimension;
    const stem = word.slice(0, PARAMETERS.stemLength);
    if (!dimensionByStem.has(stem)) dimensionByStem.set(stem, dimension);
    return dimensionByStem.get(stem) as number;
  });
}

export class ClusterVectorBuilder {
  private readonly counts: SparseAccumulator;
  private readonly values: SparseAccumulator;
  private readonly normSums: Float64Array;
  private readonly stemDimensions: Uint32Array;
  private readonly squaredSignatureWeights: Float32Array;

  constructor(
    private readonly context: DetectionContext,
    private readonly vectors: PostVectors,
  ) {
    const { terms, weights } = vectors;
    const { wordCount, capitalised, postCounts } = context.terms;
    this.counts = new SparseAccumulator(terms.length);
    this.values = new SparseAccumulator(terms.length);
    this.normSums = new Float64Array(terms.length);
    this.stemDimensions = mapStemDimensions(context, vectors);
    this.squaredSignatureWeights = weights.map((weight, dimension) => {
      const term = terms[dimension];
      const nameShare = term < wordCount ? capitalised[term] / postCounts[term] : 0;
      return (weight * (1 + PARAMETERS.nameWeightBonus * nameShare)) ** 2;
    });
  }

  /**
   * The mean of the posts' unit vectors, to which posts are compared. A dimension in n posts is scaled by (n - 1) / n,
   * so that no post attracts itself through a term that it alone has.
   */
  buildCentroid(posts: Uint32Array): ClusterVector {
    const { counts, normSums } = this;
    const { weights } = this.vectors;
    return this.buildVector(posts, 1, (dimension) => {
      const count = counts.sums[dimension];
      if (count > 1) this.values.add(dimension, (normSums[dimension] * weights[dimension] * (count - 1)) / count);
    });
  }

  /**
   * The vector by which clusters are compared: weight × √count for each stem. A centroid is dominated by the phrase
   * that selected its posts, which is what two pieces of one event do not share. The square root raises the context
   * that they do share. Counts are net of chance, since all large clusters have the day's common words.
   */
  buildSignature(posts: Uint32Array): ClusterVector {
    const { counts, stemDimensions, squaredSignatureWeights } = this;
    const { terms } = this.vectors;
    const { statistics } = this.context;
    const postCount = this.context.terms.volume.posts;
    const { signatureCountDiscount, signatureChanceFactor, maxSingletonPostCount } = PARAMETERS;
    const minCount = posts.length <= maxSingletonPostCount ? 1 : 2;
    return this.buildVector(posts, 0.5, (dimension, sampleCount) => {
      const count = counts.sums[dimension];
      if (count < minCount) return;
      const chanceCount =
        (signatureChanceFactor * sampleCount * computeBaseline(statistics, terms[dimension])) / postCount;
      const excess = count - signatureCountDiscount - chanceCount;
      if (excess > 0) this.values.add(stemDimensions[dimension], excess * squaredSignatureWeights[dimension]);
    });
  }

  /** Counts the dimensions of a sample of `posts`, lets `addValue` fill `values`, and raises those to `exponent`. */
  private buildVector(
    posts: Uint32Array,
    exponent: number,
    addValue: (dimension: number, sampleCount: number) => void,
  ): ClusterVector {
    const { counts, values, normSums, context } = this;
    const { starts, items, inverseNorms } = this.vectors;
    const { sample, authorCount } = samplePostsCappedByAuthor(context, posts);
    const cumulativeHourShares = new Array<number>(HOURS_PER_DAY).fill(0);
    for (const post of sample) {
      cumulativeHourShares[context.corpus.hour[post]] += 1 / sample.length;
      for (let offset = starts[post], end = starts[post + 1]; offset < end; offset++) {
        counts.add(items[offset], 1);
        normSums[items[offset]] += inverseNorms[post];
      }
    }
    for (let hour = 1; hour < HOURS_PER_DAY; hour++) cumulativeHourShares[hour] += cumulativeHourShares[hour - 1];
    const counted = counts.keys();
    for (let index = 0; index < counted.length; index++) {
      addValue(counted[index], sample.length);
      normSums[counted[index]] = 0;
    }
    const dimensions = selectLargestKeys(values, PARAMETERS.maxDimensions);
    const largest = dimensions.map((dimension) => values.sums[dimension] ** exponent);
    const norm = Math.sqrt(largest.reduce((sum, value) => sum + value * value, 0));
    counts.clear();
    values.clear();
    return { dimensions, values: largest.map((value) => value / norm), authorCount, cumulativeHourShares };
  }
}

/** Returns up to `maxCount` keys by descending sum; of equal sums, the one that was added to first. */
function selectLargestKeys(accumulator: SparseAccumulator, maxCount: number): number[] {
  const { sums } = accumulator;
  const keys = accumulator.keys();
  const largest: number[] = [];
  for (let index = 0; index < keys.length; index++) {
    const sum = sums[keys[index]];
    if (largest.length === maxCount && sum <= sums[largest[maxCount - 1]]) continue;
    let slot = Math.min(largest.length, maxCount - 1);
    for (; slot > 0 && sums[largest[slot - 1]] < sum; slot--) largest[slot] = largest[slot - 1];
    largest[slot] = keys[index];
  }
  return largest;
}

/**
 * For each dimension, the vectors with the largest values in it. Keeping at most `maxListLength` of them bounds the
 * cost of a lookup, however many clusters share a common word.
 */
export function buildTruncatedIndex(
  vectors: SparseVector[],
  dimensionCount: number,
  maxListLength: number,
): SparseMatrix {
  const lengths = new Uint32Array(dimensionCount);
  for (const { dimensions } of vectors) {
    for (const dimension of dimensions) if (lengths[dimension] < maxListLength) lengths[dimension]++;
  }
  const starts = computeOffsets(lengths);
  const items = new Uint32Array(starts[dimensionCount]);
  const weights = new Float32Array(items.length);
  lengths.fill(0);
  for (const [index, { dimensions, values }] of vectors.entries()) {
    for (let rank = 0; rank < dimensions.length; rank++) {
      const start = starts[dimensions[rank]];
      const isFull = lengths[dimensions[rank]] === maxListLength;
      let slot = start + (isFull ? maxListLength - 1 : lengths[dimensions[rank]]++);
      if (isFull && weights[slot] >= values[rank]) continue;
      for (; slot > start && weights[slot - 1] < values[rank]; slot--) {
        items[slot] = items[slot - 1];
        weights[slot] = weights[slot - 1];
      }
      items[slot] = index;
      weights[slot] = values[rank];
    }
  }
  return { starts, items, weights };
}
