// The seeds of the default preset's clusters: the posts of each connected component of bursty terms.
import { DEFAULT_PARAMETERS } from "../../parameters.ts";
import type { DetectionContext } from "../detection-context.ts";
import { type Edge, findConnectedComponents } from "../jarvis-patrick.ts";
import type { ClusterVector, SparseVector } from "./cluster-vectors.ts";
import { findNearestClusters } from "./merge-clusters.ts";
import { samplePostsCappedByAuthor } from "./sampling.ts";

const HASHTAGS = DEFAULT_PARAMETERS.hashtags;
const SEEDING = DEFAULT_PARAMETERS.seeding;

/**
 * Whether the term at `row` is a hashtag whose posts have no other term in common. Users append a trending hashtag to
 * unrelated posts, all of which it would bring into a cluster.
 */
export function isIncoherentHashtag(context: DetectionContext, row: number): boolean {
  const { hashtagged, postCounts, volume } = context.terms;
  const isHashtag = (term: number) => hashtagged[term] >= HASHTAGS.minHashtagShare * postCounts[term];
  const hashtag = context.statistics.bursty[row];
  if (!isHashtag(hashtag)) return false;
  const { sample } = samplePostsCappedByAuthor(context, context.filterOriginalPosts(context.getPostings(row)));
  // Some accounts append the same block of hashtags to every post, so that their co-occurrence is no evidence.
  const blockPostCount = sample.filter((post) => context.corpus.hashtags[post] >= HASHTAGS.minBlockHashtags).length;
  const [minWordShare, minHashtagShare] =
    2 * blockPostCount > sample.length
      ? [HASHTAGS.minBlockCommonWordShare, Infinity]
      : [HASHTAGS.minCommonWordShare, HASHTAGS.minCommonHashtagShare];
  return context.withTermCounts(sample, (counts) => {
    const getShareAboveChance = (term: number) =>
      (counts.sums[term] - 1) / sample.length - (HASHTAGS.chanceFactor * postCounts[term]) / volume.posts;
    const isCommonTerm = (term: number) =>
      counts.sums[term] > 1 &&
      term !== hashtag &&
      getShareAboveChance(term) >= (isHashtag(term) ? minHashtagShare : minWordShare);
    return !counts.keys().some(isCommonTerm);
  });
}

/** For each connected component of bursty terms, a sample of the original posts that have two of them, or its only one. */
export function listSeedPosts(context: DetectionContext, edges: Edge[]): Uint32Array[] {
  const { bursty } = context.statistics;
  const { wordCount, compoundFirsts, compoundSeconds } = context.terms;
  const incoherentHashtags = new Set(
    bursty.filter((term, row) => term < wordCount && isIncoherentHashtag(context, row)),
  );
  // A frequent hashtag is adjacent to common words by chance, and those pairs would seed a cluster instead of it.
  const isExcluded = (term: number) => {
    if (term < wordCount) return incoherentHashtags.has(term);
    const [first, second] = [compoundFirsts[term - wordCount], compoundSeconds[term - wordCount]];
    return first >= 0 && (incoherentHashtags.has(first) || incoherentHashtags.has(second));
  };
  return findConnectedComponents(bursty.length, edges).map((component) => {
    const rows = component.filter((row) => !isExcluded(bursty[row]));
    const posts = context.selectPostsByTermWeight(rows, () => (rows.length > 1 ? 0.5 : 1));
    return context.filterOriginalPosts(posts).slice(0, SEEDING.maxPosts);
  });
}

function computeCosine(a: SparseVector, b: SparseVector): number {
  return a.dimensions.reduce(
    (sum, dimension, rank) => sum + a.values[rank] * (b.values[b.dimensions.indexOf(dimension)] ?? 0),
    0,
  );
}

/** Drops each seed that duplicates two dissimilar seeds, as that of a shared name does. Merging would join the two. */
export function removeAmbiguousSeeds<Seed extends { vector: ClusterVector }>(
  seeds: Seed[],
  dimensionCount: number,
): Seed[] {
  const rule = DEFAULT_PARAMETERS.merging.duplicateRule;
  const centroids = seeds.map(({ vector }) => vector);
  const nearest = new Map(
    findNearestClusters(centroids, dimensionCount, rule, () => true).map(({ from, to }) => [from, centroids[to]]),
  );
  const differsFromNearest = (from: number, to: number) =>
    computeCosine(nearest.get(from) ?? centroids[to], centroids[to]) < SEEDING.maxDistinctCosine;
  const ambiguous = new Set(
    findNearestClusters(centroids, dimensionCount, rule, differsFromNearest).map(({ from }) => from),
  );
  return seeds.filter((_, index) => !ambiguous.has(index));
}
