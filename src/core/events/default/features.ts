// The default preset's features beyond the paper's. Each is a count, a share, or a contrast with the stream's history
// or the rest of the day, and none names a topic, so that one model serves any stream.

import type { CharacteristicTerm } from "../../clustering/default/characteristic-terms.ts";
import type { EventCluster } from "../../clustering/default/post-clusters.ts";
import { samplePostsCappedByAuthor } from "../../clustering/default/sampling.ts";
import type { DetectionContext } from "../../clustering/detection-context.ts";
import { computePoissonLogLikelihoodRatio, computeSum } from "../../math.ts";
import { DEFAULT_PARAMETERS } from "../../parameters.ts";
import {
  HAS_ALERT,
  HAS_ATTRIBUTION,
  HAS_EMOJI,
  HAS_QUESTION,
  IS_COLLECTIVE,
  IS_PERSONAL,
} from "../../text/post-style.ts";
import { HAS_COLON, HAS_EXCLAMATION, HAS_MENTION, HAS_URL, IS_REPLY, IS_REPOST } from "../../text/scanner.ts";
import { NUMERIC_TERM } from "./display-terms.ts";
import { computeGreetingPostRatio } from "./greetings.ts";

const PARAMETERS = DEFAULT_PARAMETERS.features;

export interface DescribedEvent extends EventCluster {
  displayTerms: CharacteristicTerm[];
  timeline: number[];
}

/** Each style feature's bit in `flags | style << 8`. */
const STYLE_MASKS = Object.entries({
  BANG: HAS_EXCLAMATION,
  COLON: HAS_COLON,
  REPX: IS_REPLY,
  URLX: HAS_URL,
  MENX: HAS_MENTION,
  QUESTION: HAS_QUESTION << 8,
  EMOJI: HAS_EMOJI << 8,
  PERSONAL: IS_PERSONAL << 8,
  COLLECTIVE: IS_COLLECTIVE << 8,
  ALERT: HAS_ALERT << 8,
  ATTRIBUTION: HAS_ATTRIBUTION << 8,
});

function computeBurstFeatures(context: DetectionContext, { posts, corePosts, displayTerms }: DescribedEvent) {
  const { expected, recent, weekly, usualPosts: medianPostCount } = context.statistics;
  const { voices: authorCounts, postCounts, capitalised, hashtagged } = context.terms;
  const leading = displayTerms.slice(0, PARAMETERS.maxLeadingTerms);
  // A daily statistic has new figures every day, so a figure is no evidence that something new happened.
  const isFigure = ({ term }: CharacteristicTerm) => NUMERIC_TERM.test(context.getTermText(term));
  const words = displayTerms.filter((term) => !isFigure(term)).slice(0, PARAMETERS.maxLeadingTerms);
  const sumLeading = (measure: (term: CharacteristicTerm) => number) => computeSum(leading, measure);
  const computeWeightedMean = (measure: (term: number) => number) =>
    sumLeading(({ term, weight }) => weight * measure(term)) / sumLeading(({ weight }) => weight);
  const computeLift = (baseline: Float32Array) =>
    computeWeightedMean((term) => Math.log2(authorCounts[term] / baseline[term]));
  const computeEvidence = (baseline: (term: number) => number) =>
    words.reduce(
      (total, { term, exclusivity }) =>
        total + computePoissonLogLikelihoodRatio(authorCounts[term], baseline(term)) * exclusivity,
      0,
    );
  const authorCount = context.countAuthors(corePosts).authorCount;
  const freshEvidence = computeEvidence((term) => Math.max(expected[term], recent[term]));
  return {
    VOICES: authorCount,
    REACH: authorCount / medianPostCount,
    AUDIENCE: context.countAuthors(posts).authorCount / Math.sqrt(medianPostCount),
    LLR: computeEvidence((term) => expected[term]),
    FRESH: freshEvidence,
    FORCE: freshEvidence / Math.sqrt(medianPostCount),
    LIFT: computeLift(expected),
    RISE: computeLift(recent),
    WEEK: computeLift(weekly),
    CAPS: computeWeightedMean((term) => capitalised[term] / postCounts[term]),
    TAGS: computeWeightedMean((term) => hashtagged[term] / postCounts[term]),
    TIGHT: sumLeading(({ postShare }) => postShare),
    OWN: sumLeading(({ exclusivity }) => exclusivity) / leading.length,
    FIGURES: sumLeading((term) => (isFigure(term) ? term.weight : 0)) / sumLeading(({ weight }) => weight),
    NAMED: displayTerms.length,
  };
}

/** News starts abruptly at any hour, whereas greetings follow the day's own hourly distribution. */
function computeTimeFeatures(context: DetectionContext, { timeline, posts }: DescribedEvent) {
  const { volume } = context.terms;
  let cumulativeGap = 0;
  let maxGap = 0;
  let windowCount = 0;
  let peakCount = 0;
  let surge = 0;
  for (let hour = 0; hour < 24; hour++) {
    cumulativeGap += timeline[hour] / posts.length - volume.hours[hour] / volume.posts;
    surge += computePoissonLogLikelihoodRatio(timeline[hour], (posts.length * volume.hours[hour]) / volume.posts);
    maxGap = Math.max(maxGap, Math.abs(cumulativeGap));
    windowCount += timeline[hour] - (timeline[hour - PARAMETERS.peakHours] ?? 0);
    peakCount = Math.max(peakCount, windowCount);
  }
  return { PEAK: peakCount / posts.length, SUDDEN: maxGap, SURGE: surge / Math.sqrt(context.statistics.usualPosts) };
}

/** The mean idf cosine between posts without the two leading terms: near 0 when they share nothing else. */
function computeMeanPairwiseCosine(
  context: DetectionContext,
  sample: number[],
  displayTerms: CharacteristicTerm[],
): number {
  const { termAccumulator } = context;
  const { postCounts, volume } = context.terms;
  const computeIdf = (term: number) => Math.log(1 + volume.posts / postCounts[term]);
  let count = 0;
  for (const post of sample.slice(0, PARAMETERS.maxPairwisePosts)) {
    const terms = context
      .getPostTerms(post)
      .filter((term) => term !== displayTerms[0].term && term !== displayTerms[1].term);
    const norm = Math.sqrt(terms.reduce((sum, term) => sum + computeIdf(term) ** 2, 0));
    for (const term of terms) termAccumulator.add(term, computeIdf(term) / norm);
    if (terms.length > 0) count++;
  }
  // The squared norm of a sum of n unit vectors is n plus twice the sum of their pairwise cosines.
  const squaredNorm = termAccumulator.keys().reduce((sum, term) => sum + termAccumulator.sums[term] ** 2, 0);
  termAccumulator.clear();
  return count > 1 ? Math.max(0, (squaredNorm - count) / (count * (count - 1))) : 0;
}

/** Measures how a set of posts is written. */
class StyleProfiler {
  /** By word: the smoothed share of its posts that are in a news register, which tells hard news from other topics. */
  private readonly wordReportShares: Float32Array;
  private readonly authorReportCounts: Uint32Array;
  private readonly authorPostCounts: Uint32Array;
  private readonly reportShare: number;

  constructor(
    private readonly context: DetectionContext,
    baseline: Uint32Array,
  ) {
    const { starts, terms } = context.corpus;
    const { wordCount, authorCount, authors } = context.terms;
    const reportCounts = new Float32Array(wordCount);
    const postCounts = new Uint32Array(wordCount);
    this.authorReportCounts = new Uint32Array(authorCount);
    this.authorPostCounts = new Uint32Array(authorCount);
    let reportCount = 0;
    for (const post of baseline) {
      const isReport = this.isReport(post);
      reportCount += isReport;
      this.authorReportCounts[authors[post]] += isReport;
      this.authorPostCounts[authors[post]]++;
      for (let offset = starts[post]; offset < starts[post + 1]; offset++) {
        reportCounts[terms[offset]] += isReport;
        postCounts[terms[offset]]++;
      }
    }
    this.reportShare = (reportCount + 1) / (baseline.length + 1);
    for (let word = 0; word < wordCount; word++)
      reportCounts[word] = this.smoothReportShare(reportCounts[word], postCounts[word]);
    this.wordReportShares = reportCounts;
  }

  measureStyle(posts: ArrayLike<number>) {
    const { flags, style, hashtags, starts, terms } = this.context.corpus;
    const { authors } = this.context.terms;
    const maskCounts = STYLE_MASKS.map(() => 0);
    const sums = { hashtags: 0, logLength: 0, wordRegister: 0, authorRegister: 0 };
    for (let index = 0; index < posts.length; index++) {
      const post = posts[index];
      const bits = flags[post] | (style[post] << 8);
      for (let mask = 0; mask < STYLE_MASKS.length; mask++) if (bits & STYLE_MASKS[mask][1]) maskCounts[mask]++;
      const length = starts[post + 1] - starts[post];
      sums.hashtags += hashtags[post];
      sums.logLength += Math.log(1 + length);
      for (let offset = starts[post]; offset < starts[post + 1]; offset++) {
        sums.wordRegister += this.wordReportShares[terms[offset]] / length;
      }
      sums.authorRegister += this.smoothReportShare(
        this.authorReportCounts[authors[post]],
        this.authorPostCounts[authors[post]],
      );
    }
    return { count: posts.length, maskCounts, ...sums };
  }

  private isReport(post: number): number {
    return Number((this.context.corpus.style[post] & (HAS_ALERT | HAS_ATTRIBUTION)) !== 0);
  }

  private smoothReportShare(reportCount: number, postCount: number): number {
    return (reportCount + PARAMETERS.reportPriorPosts * this.reportShare) / (postCount + PARAMETERS.reportPriorPosts);
  }
}

/** Returns a function that computes an event's features. The day's baseline is measured once, here. */
export function createFeatureExtractor(context: DetectionContext) {
  const baselineLength = Math.min(PARAMETERS.maxDayStylePosts, context.corpus.flags.length);
  const baselinePosts = context.filterOriginalPosts(new Uint32Array(baselineLength).map((_, post) => post));
  const profiler = new StyleProfiler(context, baselinePosts);
  const baseline = profiler.measureStyle(baselinePosts);

  return (event: DescribedEvent): Record<string, number> => {
    const { posts, corePosts, displayTerms, overlap } = event;
    const { sample, populationSize } = samplePostsCappedByAuthor(context, corePosts);
    const style = profiler.measureStyle(sample);
    const computeLogRatio = (sum: number, baselineSum: number, floor: number) =>
      Math.log((sum / style.count + floor) / (baselineSum / baseline.count + floor));
    const styleFeatures = STYLE_MASKS.map(([name], mask) => {
      const excessCount = style.maskCounts[mask] - (style.count * baseline.maskCounts[mask]) / baseline.count;
      return [name, excessCount / (style.count + PARAMETERS.stylePriorPosts)];
    });
    let repostCount = 0;
    for (let index = 0; index < posts.length; index++)
      if (context.corpus.flags[posts[index]] & IS_REPOST) repostCount++;
    const alertCount = sample.filter((post) => context.corpus.style[post] & HAS_ALERT).length;
    return {
      ...computeBurstFeatures(context, event),
      ...computeTimeFeatures(context, event),
      ...Object.fromEntries(styleFeatures),
      ALERTS: (alertCount * populationSize) / sample.length / Math.sqrt(context.statistics.usualPosts),
      REGISTER: computeLogRatio(style.wordRegister, baseline.wordRegister, PARAMETERS.reportShareSmoothing),
      OUTLETS: computeLogRatio(style.authorRegister, baseline.authorRegister, PARAMETERS.reportShareSmoothing),
      HTX: computeLogRatio(style.hashtags, baseline.hashtags, PARAMETERS.hashtagRateSmoothing),
      LEN: style.logLength / style.count - baseline.logLength / baseline.count,
      COPY: 1 - context.filterOriginalPosts(posts).length / posts.length,
      RT: repostCount / posts.length,
      BUSY: context.countAuthors(posts).maxPostsPerAuthor / posts.length,
      ECHO: computeMeanPairwiseCosine(context, sample, displayTerms),
      RITE: computeGreetingPostRatio(context, corePosts),
      OVERLAP: overlap,
    };
  };
}
