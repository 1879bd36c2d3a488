// Agglomerative merging of post clusters, in rounds, through an inverted index.

import { SparseAccumulator } from "../../collections/sparse.ts";
import { DEFAULT_PARAMETERS } from "../../parameters.ts";
import { buildTruncatedIndex, type ClusterVector } from "./cluster-vectors.ts";

/**
 * similarity(a, b) = (a·b − topTermDiscount × max_d a_d b_d) × (1 − timeGapPenalty × gap(a, b)),
 * where gap is the Kolmogorov-Smirnov distance between the two clusters' hourly distributions.
 */
export interface MergeRule {
  minSimilarity: number;
  /** Discounts the largest shared term, so that one shared name or verb does not join two happenings. */
  topTermDiscount: number;
  timeGapPenalty: number;
}

export interface PostCluster {
  /** Original posts, in ascending order. */
  posts: Uint32Array;
  vector: ClusterVector;
  /** The indices of the input clusters that it consists of. */
  inputs: number[];
}

interface ClusterEdge {
  from: number;
  to: number;
  similarity: number;
}

function computeTimeGap(a: ClusterVector, b: ClusterVector): number {
  let gap = 0;
  for (let hour = 0; hour < a.cumulativeHourShares.length; hour++) {
    gap = Math.max(gap, Math.abs(a.cumulativeHourShares[hour] - b.cumulativeHourShares[hour]));
  }
  return gap;
}

/** For each vector, an edge to the most similar one that `isEligible` accepts, if it reaches `rule.minSimilarity`. */
export function findNearestClusters(
  vectors: ClusterVector[],
  dimensionCount: number,
  rule: MergeRule,
  isEligible: (from: number, to: number) => boolean,
): ClusterEdge[] {
  const { starts, items, weights } = buildTruncatedIndex(
    vectors,
    dimensionCount,
    DEFAULT_PARAMETERS.merging.maxCandidatesPerTerm,
  );
  const dots = new SparseAccumulator(vectors.length);
  const topProducts = new Float64Array(vectors.length);
  const edges: ClusterEdge[] = [];
  for (const [from, vector] of vectors.entries()) {
    for (let rank = 0; rank < vector.dimensions.length; rank++) {
      const dimension = vector.dimensions[rank];
      const value = vector.values[rank];
      for (let offset = starts[dimension], end = starts[dimension + 1]; offset < end; offset++) {
        const product = value * weights[offset];
        dots.add(items[offset], product);
        if (rule.topTermDiscount > 0 && product > topProducts[items[offset]]) topProducts[items[offset]] = product;
      }
    }
    const nearest = { from, to: from, similarity: rule.minSimilarity };
    const candidates = dots.keys();
    for (let index = 0; index < candidates.length; index++) {
      const to = candidates[index];
      const textSimilarity = dots.sums[to] - rule.topTermDiscount * topProducts[to];
      topProducts[to] = 0;
      if (textSimilarity <= nearest.similarity || to === from || !isEligible(from, to)) continue;
      const similarity = textSimilarity * (1 - rule.timeGapPenalty * computeTimeGap(vector, vectors[to]));
      if (similarity > nearest.similarity) Object.assign(nearest, { to, similarity });
    }
    dots.clear();
    if (nearest.to !== from) edges.push(nearest);
  }
  return edges;
}

/**
 * Groups clusters along their edges, most similar first. A group is a star: its largest cluster may absorb many
 * smaller ones in one round, but none joins through an absorbed one, so that no chain forms.
 */
function groupIntoStars(clusters: PostCluster[], edges: ClusterEdge[]): PostCluster[][] {
  const groups = clusters.map((cluster) => [cluster]);
  for (const { from, to } of edges.sort((a, b) => b.similarity - a.similarity)) {
    if (groups[from].length !== 1 || groups[to].length === 0) continue;
    const isLarger = clusters[from].posts.length > clusters[to].posts.length;
    if (isLarger && groups[to].length > 1) continue;
    const [centre, leaf] = isLarger ? [from, to] : [to, from];
    groups[centre].push(clusters[leaf]);
    groups[leaf] = [];
  }
  return groups.filter((group) => group.length > 0);
}

function unitePosts(group: PostCluster[]): Uint32Array {
  const posts = new Uint32Array(group.reduce((count, cluster) => count + cluster.posts.length, 0));
  let count = 0;
  for (const cluster of group) {
    posts.set(cluster.posts, count);
    count += cluster.posts.length;
  }
  posts.sort();
  count = 0;
  for (let index = 0; index < posts.length; index++) {
    if (index === 0 || posts[index] !== posts[count - 1]) posts[count++] = posts[index];
  }
  return posts.subarray(0, count);
}

/** Merges clusters until no two satisfy `rule`. `buildVector` recomputes a merged cluster's vector after each round. */
export function mergeClusters(
  input: Omit<PostCluster, "inputs">[],
  dimensionCount: number,
  rule: MergeRule,
  buildVector: (posts: Uint32Array) => ClusterVector,
): PostCluster[] {
  let clusters = input.map(({ posts, vector }, index) => ({ posts, vector, inputs: [index] }));
  for (let round = 0; round < DEFAULT_PARAMETERS.merging.maxRounds; round++) {
    const vectors = clusters.map(({ vector }) => vector);
    const edges = findNearestClusters(vectors, dimensionCount, rule, () => true);
    if (edges.length === 0) break;
    clusters = groupIntoStars(clusters, edges).map((group) => {
      if (group.length === 1) return group[0];
      const posts = unitePosts(group);
      return { posts, vector: buildVector(posts), inputs: group.flatMap(({ inputs }) => inputs) };
    });
  }
  return clusters;
}
