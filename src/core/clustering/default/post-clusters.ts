// The default preset's clustering. Term clusters only propose groups; the posts decide what an event is.

import { getJaggedRow, groupIndicesByKey } from "../../collections/sparse.ts";
import { DEFAULT_PARAMETERS } from "../../parameters.ts";
import type { DetectionContext } from "../detection-context.ts";
import type { Edge } from "../jarvis-patrick.ts";
import { buildTruncatedIndex, ClusterVectorBuilder, type SparseVector } from "./cluster-vectors.ts";
import { findNearestClusters, mergeClusters, type PostCluster } from "./merge-clusters.ts";
import type { PostVectors } from "./post-vectors.ts";
import { listSeedPosts, removeAmbiguousSeeds } from "./seeds.ts";

const PARAMETERS = DEFAULT_PARAMETERS.assignment;

/** The posts of one happening. All lists of posts are in ascending order. */
export interface EventCluster {
  /** Every post that belongs to it, reposts and copies included. A post belongs to at most one cluster. */
  posts: Uint32Array;
  /** The original posts that are closest to it, which describe it. */
  corePosts: Uint32Array;
  /** The bursty terms of its centroid, as indices into `BurstStatistics.bursty`. */
  rows: number[];
  /** Its similarity to the nearest larger cluster: high for a side story. */
  overlap: number;
}

/** Posts in similar words. One event usually has several subclusters: the report, the reactions, a translation. */
type Subcluster = Omit<PostCluster, "inputs">;

/** Larger than any dot product of a post with a centroid, which is at most √`maxDimensions` times the largest idf. */
const MATCH_UNIT = 1024;

/**
 * Returns the index of each post's nearest centroid, or `centroids.length` for a post that is near none or that
 * `isIncluded` excludes. A post must share two terms with the centroid, or one that is both a leading term of the
 * centroid and mostly new today.
 */
function assignPosts(vectors: PostVectors, centroids: SparseVector[], minCosine: number, isIncluded?: Uint8Array) {
  const { starts, items, weights, inverseNorms, excessShares } = vectors;
  const { maxCentroidsPerTerm, minSoleTermValue, minSoleTermExcessShare } = PARAMETERS;
  const index = buildTruncatedIndex(centroids, weights.length, maxCentroidsPerTerm);
  const { starts: entryStarts, items: entryCentroids } = index;
  // Each entry's product and match count in one number, so that the inner loop has one addition and no branch.
  const amounts = new Float64Array(entryCentroids.length);
  for (let dimension = 0; dimension < weights.length; dimension++) {
    const isNew = excessShares[dimension] >= minSoleTermExcessShare;
    for (let entry = entryStarts[dimension]; entry < entryStarts[dimension + 1]; entry++) {
      const matchCount = isNew && index.weights[entry] > minSoleTermValue ? 2 : 1;
      amounts[entry] = weights[dimension] * index.weights[entry] + matchCount * MATCH_UNIT;
    }
  }
  const sums = new Float64Array(centroids.length);
  const candidates = new Uint32Array(centroids.length + 1);
  const assignments = new Uint32Array(inverseNorms.length).fill(centroids.length);
  for (let post = 0; post < inverseNorms.length; post++) {
    if (inverseNorms[post] === 0 || isIncluded?.[post] === 0) continue;
    let candidateCount = 0;
    for (let offset = starts[post], end = starts[post + 1]; offset < end; offset++) {
      for (let entry = entryStarts[items[offset]], last = entryStarts[items[offset] + 1]; entry < last; entry++) {
        const centroid = entryCentroids[entry];
        candidates[candidateCount] = centroid;
        candidateCount += Number(sums[centroid] === 0);
        sums[centroid] += amounts[entry];
      }
    }
    let bestDot = minCosine / inverseNorms[post];
    for (let candidate = 0; candidate < candidateCount; candidate++) {
      const centroid = candidates[candidate];
      const sum = sums[centroid];
      sums[centroid] = 0;
      if (sum < 2 * MATCH_UNIT) continue;
      const dot = sum - MATCH_UNIT * Math.floor(sum / MATCH_UNIT);
      if (dot > bestDot) {
        bestDot = dot;
        assignments[post] = centroid;
      }
    }
  }
  return assignments;
}

function listAssignedPosts(assignments: Uint32Array, clusterCount: number): Uint32Array[] {
  const lists = groupIndicesByKey(assignments, clusterCount + 1);
  return Array.from({ length: clusterCount }, (_, cluster) => getJaggedRow(lists, cluster));
}

/**
 * Clusters a day's posts in four steps:
 * 1. Each component of mutually nearest bursty terms seeds a centroid.
 * 2. Spherical k-means refines the seeds into subclusters. A post of an ambiguous word moves to the subcluster that shares its
 *    other words, which separates two happenings with one name.
 * 3. Subclusters with similar signatures and times merge into events.
 * 4. Every post joins the event of the nearest subcluster or event centroid.
 */
export function clusterPosts(context: DetectionContext, vectors: PostVectors, edges: Edge[]): EventCluster[] {
  const { duplicateRule, eventRule } = DEFAULT_PARAMETERS.merging;
  const builder = new ClusterVectorBuilder(context, vectors);
  const buildCentroid = (posts: Uint32Array) => builder.buildCentroid(posts);
  const buildSignature = (posts: Uint32Array) => builder.buildSignature(posts);
  const dimensionCount = vectors.terms.length;
  const buildSubclusters = (postLists: Uint32Array[]): Subcluster[] =>
    postLists
      .filter((posts) => posts.length >= PARAMETERS.minSubclusterAuthors)
      .map((posts) => ({ posts, vector: buildCentroid(posts) }))
      .filter(({ vector }) => vector.authorCount >= PARAMETERS.minSubclusterAuthors);

  let subclusters = removeAmbiguousSeeds(buildSubclusters(listSeedPosts(context, edges)), dimensionCount);
  for (let round = 0; round < PARAMETERS.refinementRounds; round++) {
    const distinct = mergeClusters(subclusters, dimensionCount, duplicateRule, buildCentroid);
    const centroids = distinct.map(({ vector }) => vector);
    const assignments = assignPosts(vectors, centroids, PARAMETERS.minCoreCosine, context.terms.isOriginal);
    subclusters = buildSubclusters(listAssignedPosts(assignments, centroids.length));
  }

  const signedSubclusters = subclusters.map(({ posts }) => ({ posts, vector: buildSignature(posts) }));
  const events = mergeClusters(signedSubclusters, dimensionCount, eventRule, buildSignature);

  const centroidsByEvent = events.map(({ posts, inputs }) => {
    const subclusterCentroids = inputs.map((subcluster) => subclusters[subcluster].vector);
    return inputs.length > 1 ? [buildCentroid(posts), ...subclusterCentroids] : subclusterCentroids;
  });
  const eventByCentroid = [
    ...centroidsByEvent.flatMap((centroids, event) => centroids.map(() => event)),
    events.length,
  ];
  const assignments = assignPosts(vectors, centroidsByEvent.flat(), PARAMETERS.minMemberCosine);
  for (let post = 0; post < assignments.length; post++) assignments[post] = eventByCentroid[assignments[post]];
  const members = listAssignedPosts(assignments, events.length);

  const overlaps = new Float64Array(events.length);
  const overlapEdges = findNearestClusters(
    events.map(({ vector }) => vector),
    dimensionCount,
    { ...eventRule, minSimilarity: 0 },
    (from, to) => members[to].length > members[from].length,
  );
  for (const { from, similarity } of overlapEdges) overlaps[from] = similarity;

  return events.map(({ posts }, event) => ({
    posts: members[event],
    corePosts: posts.filter((post) => assignments[post] === event),
    rows: centroidsByEvent[event][0].dimensions.filter((dimension) => dimension < context.statistics.bursty.length),
    overlap: overlaps[event],
  }));
}
