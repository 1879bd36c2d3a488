// The paper preset's Cluster stage.
import type { DetectionContext } from "../clustering/detection-context.ts";
import { type Edge, findConnectedComponents, groupEdgesByCluster } from "../clustering/jarvis-patrick.ts";
import type { DetectedCandidate } from "../event.ts";
import { PAPER_PARAMETERS } from "../parameters.ts";
import { HAS_URL, IS_REPLY, IS_REPOST, IS_TRUNCATED } from "../text/scanner.ts";
import { buildCandidate } from "./build-candidate.ts";

const PARAMETERS = PAPER_PARAMETERS.representativePosts;

/** A multiplier that favours short, complete and original statements. */
function computeReadability({ corpus }: DetectionContext, post: number): number {
  const { factors, maxUnpenalisedHashtags, maxUnpenalisedTerms, lengthExponent } = PARAMETERS;
  const flags = corpus.flags[post];
  const termCount = corpus.starts[post + 1] - corpus.starts[post];
  return (
    (flags & IS_REPLY ? factors.reply : 1) *
    (flags & IS_TRUNCATED ? factors.truncated : 1) *
    (flags & IS_REPOST ? factors.repost : 1) *
    (flags & HAS_URL ? factors.url : 1) *
    factors.extraHashtag ** Math.max(0, corpus.hashtags[post] - maxUnpenalisedHashtags) *
    Math.max(termCount, maxUnpenalisedTerms) ** lengthExponent
  );
}

/** Sorts `pool` in descending order of (1 + typicality) × readability, and then by time. */
function rankPosts(context: DetectionContext, pool: number[]): number[] {
  const { starts, terms, time } = context.corpus;
  const { postCounts, volume } = context.terms;
  const scoredPosts = context.withTermCounts(pool, ({ sums }) =>
    pool.map((post) => {
      // typicality = Σ over the post's terms of (other posts of the pool with the term) × idf.
      let typicality = 0;
      for (let offset = starts[post]; offset < starts[post + 1]; offset++) {
        const term = terms[offset];
        if (sums[term] > 1) typicality += (sums[term] - 1) * Math.log(1 + volume.posts / postCounts[term]);
      }
      return { post, score: (1 + typicality) * computeReadability(context, post) };
    }),
  );
  return scoredPosts.sort((a, b) => b.score - a.score || time[a.post] - time[b.post]).map(({ post }) => post);
}

/** A candidate is a connected component of two or more terms. Its posts are those that contain any of them. */
export function findPaperCandidates(
  context: DetectionContext,
  edges: Edge[],
  sampleCount: number,
): DetectedCandidate[] {
  const { bursty } = context.statistics;
  const clusters = findConnectedComponents(bursty.length, edges).filter((rows) => rows.length > 1);
  return groupEdgesByCluster(clusters, edges).map((clusterEdges, index) => {
    const rows = clusters[index];
    const rankedTerms = rows
      .map((row) => ({ term: bursty[row], weight: context.terms.postCounts[bursty[row]] }))
      .sort((a, b) => b.weight - a.weight);
    const posts = context.selectPostsByTermWeight(rows, () => 1);
    const pool = Array.from(posts.subarray(0, Math.max(PARAMETERS.minPoolPosts, 2 * sampleCount)));
    return buildCandidate(
      context,
      { rows, edges: clusterEdges, posts },
      rankedTerms,
      rankPosts(context, pool),
      sampleCount,
    );
  });
}
