// Orders an event's posts by how well each would serve as its headline, under the default preset.

import type { PostVectors } from "../../clustering/default/post-vectors.ts";
import type { DetectionContext } from "../../clustering/detection-context.ts";
import { SparseAccumulator } from "../../collections/sparse.ts";
import { DEFAULT_PARAMETERS } from "../../parameters.ts";
import {
  HAS_ALERT,
  HAS_ATTRIBUTION,
  HAS_EMOJI,
  HAS_QUESTION,
  IS_COLLECTIVE,
  IS_PERSONAL,
  STARTS_WITH_QUOTE,
} from "../../text/post-style.ts";
import { HAS_EXCLAMATION, HAS_URL, IS_REPLY, IS_REPOST, IS_TRUNCATED } from "../../text/scanner.ts";

const PARAMETERS = DEFAULT_PARAMETERS.headline;
const FACTORS = PARAMETERS.factors;

/** The factor by which each bit of `flags | style << 8` changes a post's weight as a plain report. */
const REPORT_FACTORS: [mask: number, factor: number][] = [
  [IS_REPLY, FACTORS.reply],
  [IS_REPOST, FACTORS.repost],
  [IS_TRUNCATED, FACTORS.truncated],
  [HAS_URL, FACTORS.url],
  [HAS_EXCLAMATION, FACTORS.exclamation],
  [HAS_QUESTION << 8, FACTORS.question],
  [HAS_EMOJI << 8, FACTORS.emoji],
  [IS_PERSONAL << 8, FACTORS.personal],
  [IS_COLLECTIVE << 8, FACTORS.collective],
  [STARTS_WITH_QUOTE << 8, FACTORS.quotation],
  [HAS_ALERT << 8, FACTORS.alert],
  [HAS_ATTRIBUTION << 8, FACTORS.attribution],
];

/** How much a post reads like a plain report rather than a reaction; 1 for a post with no signal either way. */
export function computeReportWeight({ corpus }: DetectionContext, post: number): number {
  const bits = corpus.flags[post] | (corpus.style[post] << 8);
  let weight = FACTORS.extraHashtag ** Math.max(0, corpus.hashtags[post] - PARAMETERS.maxUnpenalisedHashtags);
  for (const [mask, factor] of REPORT_FACTORS) if (bits & mask) weight *= factor;
  return weight;
}

/**
 * Returns a function that sorts a sample of an event's posts, best headline first. Each post votes for its terms with
 * the square of its report weight, so the reports define what the news is even where reactions outnumber them. A post
 * scores the other posts' votes for its terms, scaled by its own report weight, its length and its focus.
 */
export function createHeadlineRanker(
  context: DetectionContext,
  vectors: PostVectors,
): (posts: Uint32Array) => number[] {
  const { starts, items, terms, weights, excessShares } = vectors;
  const { corpus } = context;
  const { maxPosts, latePenalty, voteExponent, termWeightExponent, reportExponent, maxUnpenalisedTerms } = PARAMETERS;
  const { wordCount, hashtagged, postCounts } = context.terms;
  const termWeights = weights.map((weight, dimension) => {
    const term = terms[dimension];
    const hashtagShare = term < wordCount ? hashtagged[term] / postCounts[term] : 0;
    return weight ** termWeightExponent * (1 - PARAMETERS.hashtagPenalty * hashtagShare);
  });
  const votes = new SparseAccumulator(weights.length);
  const eventPostCounts = new SparseAccumulator(weights.length);

  /** The share of a post's bursty weight that is in the event's own terms. A roundup has other events' terms too. */
  function computeFocus(post: number): number {
    let [ownWeight, totalWeight] = [0, 0];
    for (let offset = starts[post]; offset < starts[post + 1]; offset++) {
      const dimension = items[offset];
      if (dimension >= context.statistics.bursty.length) continue;
      const weight = (weights[dimension] * excessShares[dimension]) ** 2;
      const ownShare = eventPostCounts.sums[dimension] / (postCounts[terms[dimension]] * excessShares[dimension]);
      ownWeight += weight * Math.min(1, ownShare / PARAMETERS.minOwnShare);
      totalWeight += weight;
    }
    return ownWeight / totalWeight;
  }

  return (posts) => {
    const byTime = Array.from(posts.subarray(0, maxPosts)).sort((a, b) => corpus.time[a] - corpus.time[b]);
    const candidates = byTime.map((post, index) => {
      const reportWeight = computeReportWeight(context, post) * (1 - (latePenalty * index) / byTime.length);
      const vote = reportWeight ** 2;
      for (let offset = starts[post]; offset < starts[post + 1]; offset++) {
        votes.add(items[offset], vote);
        eventPostCounts.add(items[offset], posts.length / byTime.length);
      }
      return { post, reportWeight, vote, score: 0 };
    });
    for (const candidate of candidates) {
      const { post, reportWeight, vote } = candidate;
      let support = 0;
      for (let offset = starts[post]; offset < starts[post + 1]; offset++) {
        const otherVotes = votes.sums[items[offset]] - vote;
        if (otherVotes > 0) support += otherVotes ** voteExponent * termWeights[items[offset]];
      }
      const termCount = corpus.starts[post + 1] - corpus.starts[post];
      candidate.score =
        (support * computeFocus(post) * reportWeight ** reportExponent) /
        Math.sqrt(Math.max(maxUnpenalisedTerms, termCount));
    }
    votes.clear();
    eventPostCounts.clear();
    return candidates.sort((a, b) => b.score - a.score).map(({ post }) => post);
  };
}
