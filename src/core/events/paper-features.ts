// The paper's section 3.3.1: the features that both presets compute. docs/method.md defines each.

import type { DetectionContext } from "../clustering/detection-context.ts";
import type { Edge } from "../clustering/jarvis-patrick.ts";
import type { Candidate } from "../event.ts";
import { computeMean, computeSum } from "../math.ts";
import { HAS_MENTION, HAS_URL, IS_REPLY } from "../text/scanner.ts";

export interface Cluster {
  /** The rows of its bursty terms. */
  rows: number[];
  edges: Edge[];
  posts: Uint32Array;
}

export function computePaperFeatures(context: DetectionContext, { rows, edges, posts }: Cluster, authorCount: number) {
  const { bursty, burstiness } = context.statistics;
  const { flags, hashtags, starts } = context.corpus;
  const totals = { hashtags: 0, urls: 0, replies: 0, mentions: 0, terms: 0 };
  for (let index = 0; index < posts.length; index++) {
    const post = posts[index];
    totals.hashtags += hashtags[post];
    totals.terms += starts[post + 1] - starts[post];
    if (flags[post] & HAS_URL) totals.urls++;
    if (flags[post] & IS_REPLY) totals.replies++;
    if (flags[post] & HAS_MENTION) totals.mentions++;
  }
  const { clusterTermCount, distinctTermCount } = context.withTermCounts(posts, (counts) => ({
    // `counts` has no entries for compounds.
    clusterTermCount: computeSum(rows, (row) => counts.sums[bursty[row]] ?? 0),
    distinctTermCount: counts.keys().length,
  }));
  return {
    UNI: rows.length,
    EDGE: (2 * edges.length) / rows.length,
    SIM: computeMean(edges, ({ similarity }) => similarity),
    BST: computeMean(rows, (row) => burstiness[bursty[row]]),
    DF: posts.length / context.terms.volume.posts,
    UDF: authorCount / posts.length,
    HT: totals.hashtags / posts.length,
    URL: totals.urls / posts.length,
    REP: totals.replies / posts.length,
    MEN: totals.mentions / posts.length,
    CHS: clusterTermCount / posts.length,
    INF: distinctTermCount / totals.terms,
  };
}

/** Adds WIKI, the mean link probability of the terms. It is separate because `probabilities` need a Wikipedia index. */
export function addLinkProbabilityFeature<C extends Candidate>(candidate: C, probabilities: Map<string, number>): C {
  const WIKI = computeMean(candidate.terms, (term) => probabilities.get(term) ?? 0);
  return { ...candidate, features: { ...candidate.features, WIKI } };
}
