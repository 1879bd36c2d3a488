// Builds the parts of a candidate event that both presets share: counts, timeline, first and representative posts.

import type { DetectionContext, WeightedTerm } from "../clustering/detection-context.ts";
import { getPostRef } from "../corpus/corpus.ts";
import type { DetectedCandidate } from "../event.ts";
import { SHARED_PARAMETERS } from "../parameters.ts";
import { type Cluster, computePaperFeatures } from "./paper-features.ts";
import { findFirstPost } from "./timeline/first-post.ts";

/** Selects the top-ranked post as the headline, and then samples. Posts that repeat an author or a text come last. */
function selectRepresentativePosts(context: DetectionContext, rankedPosts: number[], sampleCount: number): number[] {
  const { textHash } = context.corpus;
  const { authors } = context.terms;
  const seenAuthors = new Set<number>();
  const seenTexts = new Set<number>();
  const distinctPosts: number[] = [];
  const repeatedPosts: number[] = [];
  for (const post of rankedPosts) {
    const isDistinct = !seenAuthors.has(authors[post]) && !seenTexts.has(textHash[post]);
    (isDistinct ? distinctPosts : repeatedPosts).push(post);
    seenAuthors.add(authors[post]);
    seenTexts.add(textHash[post]);
  }
  // Sample at a stride, because the top-ranked posts are nearly identical in content.
  const stride = Math.max(1, (SHARED_PARAMETERS.sampledRankingShare * distinctPosts.length) / sampleCount);
  const samples = distinctPosts.slice(0, sampleCount).map((_, index) => distinctPosts[Math.floor(index * stride)]);
  return [...samples, ...repeatedPosts].slice(0, sampleCount);
}

/** Builds a candidate with the paper's features. `rankedTerms` and `rankedPosts` are sorted best first. */
export function buildCandidate(
  context: DetectionContext,
  cluster: Cluster,
  rankedTerms: WeightedTerm[],
  rankedPosts: number[],
  sampleCount: number,
): DetectedCandidate {
  const { posts } = cluster;
  const { authorCount } = context.countAuthors(posts);
  const timeline = new Array<number>(24).fill(0);
  for (let index = 0; index < posts.length; index++) timeline[context.corpus.hour[posts[index]]]++;
  const terms = rankedTerms.map(({ term }) => context.getTermText(term));
  const referencePosts = selectRepresentativePosts(
    context,
    rankedPosts,
    SHARED_PARAMETERS.firstPost.representativeCount,
  );
  return {
    terms,
    postCount: posts.length,
    authorCount,
    features: computePaperFeatures(context, cluster, authorCount),
    timeline,
    members: posts,
    posts: selectRepresentativePosts(context, rankedPosts, sampleCount).map((post) => getPostRef(context.corpus, post)),
    firstPost: getPostRef(context.corpus, findFirstPost(context, posts, referencePosts)),
  };
}
