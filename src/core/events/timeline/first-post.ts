// Finds the post that first reports an event: the change point at which posts that resemble its reports begin.
import type { DetectionContext } from "../../clustering/detection-context.ts";
import { MINUTE_MS } from "../../dates.ts";
import { SHARED_PARAMETERS } from "../../parameters.ts";

const PARAMETERS = SHARED_PARAMETERS.firstPost;

/** Scores each of `members` by the tf-idf weights of the leading terms of the reference posts that it contains. */
function scoreMembers(context: DetectionContext, members: Uint32Array, representativePosts: number[]): Float64Array {
  const { termAccumulator, corpus } = context;
  const { postCounts, volume } = context.terms;
  const weights = new Map<number, number>();
  for (const [rank, post] of representativePosts.slice(0, PARAMETERS.referenceCount).entries()) {
    for (const term of context.getPostTerms(post)) {
      const weight = Math.log(1 + volume.posts / postCounts[term]) / (1 + rank / PARAMETERS.halfWeightRank);
      weights.set(term, weight + (weights.get(term) ?? 0));
    }
  }
  const profile = [...weights].sort((a, b) => b[1] - a[1]).slice(0, PARAMETERS.maxProfileTerms);
  for (const [term, weight] of profile) termAccumulator.add(term, weight);
  const scores = new Float64Array(members.length);
  for (let index = 0; index < members.length; index++) {
    const end = corpus.starts[members[index] + 1];
    for (let offset = corpus.starts[members[index]]; offset < end; offset++) {
      scores[index] += termAccumulator.sums[corpus.terms[offset]];
    }
  }
  termAccumulator.clear();
  return scores;
}

interface Report {
  post: number;
  time: number;
  weight: number;
}

/**
 * Returns the one of `reports`, which are sorted by time, at which they become frequent. From the start of the busiest
 * window, it is the earlier report that maximises the cumulative weight less the weight that `minPeakRateShare` predicts.
 */
function findOnsetReport(reports: Report[]): Report {
  const { minPeakRateShare } = PARAMETERS;
  const peakWindowMs = PARAMETERS.peakWindowMinutes * MINUTE_MS;
  let [peakIndex, peakWeight] = [0, 0];
  for (let start = 0, end = 0, weight = 0; start < reports.length; weight -= reports[start++].weight) {
    while (end < reports.length && reports[end].time < reports[start].time + peakWindowMs)
      weight += reports[end++].weight;
    if (weight > peakWeight) [peakIndex, peakWeight] = [start, weight];
  }
  const minRate = (minPeakRateShare * peakWeight) / peakWindowMs;
  let [onsetIndex, maxExcess] = [peakIndex, 0];
  for (let index = peakIndex - 1, weight = 0; index >= 0; index--) {
    weight += reports[index].weight;
    const excess = weight - minRate * (reports[peakIndex].time - reports[index].time);
    if (excess >= maxExcess) [onsetIndex, maxExcess] = [index, excess];
  }
  return reports[onsetIndex];
}

/** Returns the first of the non-empty `members` that reports the event. `representativePosts` start with the headline. */
export function findFirstPost(context: DetectionContext, members: Uint32Array, representativePosts: number[]): number {
  const scores = scoreMembers(context, members, representativePosts);
  const referenceScore = scores.toSorted()[Math.floor(PARAMETERS.scoreQuantile * scores.length)];
  const reports: Report[] = [];
  for (const [index, post] of members.entries()) {
    if (scores[index] < PARAMETERS.minRelativeScore * referenceScore) continue;
    // If `referenceScore` is 0, every post is a report, and only those with a profile term have weight.
    const relativeScore = scores[index] > 0 ? Math.min(scores[index] / referenceScore, PARAMETERS.maxRelativeScore) : 0;
    reports.push({ post, time: context.corpus.time[post], weight: relativeScore ** 2 });
  }
  return findOnsetReport(reports.sort((a, b) => a.time - b.time)).post;
}
