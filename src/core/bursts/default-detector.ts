// The default preset's burst detector. A count is a number of distinct authors, a day's volume is the sum of all its
// words' counts, and a rate is a count per unit of volume.
import type { DayTerms } from "../corpus/day-terms.ts";
import { countDaysBetween } from "../dates.ts";
import { computePoissonLogLikelihoodRatio, sigmoid } from "../math.ts";
import { DEFAULT_PARAMETERS } from "../parameters.ts";
import { computeCoveredShare, type History } from "./history.ts";
import type { BurstDetector, TermStatistics } from "./statistics.ts";

const PARAMETERS = DEFAULT_PARAMETERS.bursts;

/** The distinct authors that a term needs to be tested: 3 up to 65,000 posts, and 7 in a million. */
export const getMinAuthorCount = (postCount: number): number =>
  Math.max(PARAMETERS.minAuthors, Math.floor(postCount ** PARAMETERS.volumeExponent / PARAMETERS.volumeDivisor));

/** Selects the terms that have enough authors to be compared with their history, sorted by hash. */
export function selectCandidateTerms({ byHash, voices: authorCounts, volume }: DayTerms): Uint32Array {
  const candidates = new Uint32Array(byHash.length);
  const minAuthorCount = getMinAuthorCount(volume.posts);
  let count = 0;
  for (let index = 0; index < byHash.length; index++) {
    if (authorCounts[byHash[index]] >= minAuthorCount) candidates[count++] = byHash[index];
  }
  return candidates.subarray(0, count);
}

/** The count against which a term's novelty is measured: μ0, or `recentRateShare` of its recent count if higher. */
export function computeBaseline({ expected, recent }: TermStatistics, term: number): number {
  return Math.max(expected[term], PARAMETERS.recentRateShare * recent[term]);
}

/** Creates the test of whether a count exceeds its baseline by both a ratio and an LLR. It writes `burstiness`. */
export function createBurstTest(postCount: number) {
  const minLlr = Math.max(PARAMETERS.minLlr, Math.log(postCount) - PARAMETERS.logPostsOffset);
  return (term: number, count: number, statistics: TermStatistics): boolean => {
    const baseline = computeBaseline(statistics, term);
    if (count < PARAMETERS.minRatio * baseline || computePoissonLogLikelihoodRatio(count, baseline) < minLlr)
      return false;
    const deviation = Math.sqrt(statistics.expected[term]);
    statistics.burstiness[term] = sigmoid(
      (count - statistics.expected[term] - deviation) / deviation / PARAMETERS.burstinessScale,
    );
    return true;
  };
}

/**
 * Creates a detector that estimates μ0 from the days before the target day, each scaled by its volume.
 * Term ids from `wordCount` up are compounds.
 */
export function createDefaultDetector(history: History, wordCount: number): BurstDetector {
  const { maxRateRatio, clipMarginAuthors, singleWeekdayFactor } = PARAMETERS;
  const { days, targetIndex } = history;
  const ages = days.slice(0, targetIndex).map(({ date }) => countDaysBetween(date, days[targetIndex].date));
  const volumes = Float64Array.from(days, ({ voices }) => voices || 1);
  const longTermWeights = computeDecayWeights(PARAMETERS.halfLifeDays);
  const recentWeights = computeDecayWeights(PARAMETERS.recentHalfLifeDays);
  const sameWeekdays = ages.flatMap((age, day) => (age % 7 === 0 ? day : []));
  // Divide the day's volume by its covered share to estimate a full day's. Otherwise terms typical of the covered
  // hours would exceed their expected counts.
  const targetVolume = volumes[targetIndex] / computeCoveredShare(history);
  // Add one author to every term's history, since a common term can be absent from a small history by chance.
  const historyVolume = volumes.subarray(0, targetIndex).reduce((sum, volume) => sum + volume);
  const smoothing = Math.max(PARAMETERS.minSmoothingAuthors, targetVolume / historyVolume);
  const testBurst = createBurstTest(days[targetIndex].posts);

  /** Exponentially decaying weights w, normalised so that Σ w(t) volume(t) = 1. Then Σ w(t) count(t) is a rate. */
  function computeDecayWeights(halfLifeDays: number): Float64Array {
    const weights = Float64Array.from(ages, (age) => 0.5 ** (age / halfLifeDays));
    const total = weights.reduce((sum, weight, day) => sum + weight * volumes[day], 0);
    return weights.map((weight) => weight / total);
  }

  function computeWeightedRate(counts: Float64Array, weights: Float64Array): number {
    let rate = 0;
    for (let day = 0; day < targetIndex; day++) rate += weights[day] * counts[day];
    return rate;
  }

  /** The long-term rate with earlier bursts clipped, so that one event does not raise the baseline of the next. */
  function computeClippedRate(counts: Float64Array): number {
    const maxRate = maxRateRatio * computeWeightedRate(counts, longTermWeights);
    let rate = 0;
    for (let day = 0; day < targetIndex; day++) {
      rate += longTermWeights[day] * Math.min(counts[day], maxRate * volumes[day] + clipMarginAuthors);
    }
    return rate;
  }

  /** The rate on the same weekday. To count only recurring use, it omits the highest day, or discounts a single one. */
  function computeWeekdayRate(counts: Float64Array): number {
    let totalCount = 0;
    let totalVolume = 0;
    let peakDay = sameWeekdays[0];
    for (const day of sameWeekdays) {
      totalCount += counts[day];
      totalVolume += volumes[day];
      if (counts[day] * volumes[peakDay] > counts[peakDay] * volumes[day]) peakDay = day;
    }
    if (sameWeekdays.length < 2) return (singleWeekdayFactor * totalCount) / (totalVolume || 1);
    return (totalCount - counts[peakDay]) / (totalVolume - volumes[peakDay]);
  }

  return (term, counts, statistics) => {
    const count = counts[targetIndex];
    const priorCount = term < wordCount ? smoothing : smoothing + PARAMETERS.compoundSmoothingAuthors;
    const weekdayCount = computeWeekdayRate(counts) * targetVolume;
    const expected = Math.max(computeClippedRate(counts) * targetVolume, weekdayCount) + priorCount;
    statistics.expected[term] = expected;
    statistics.weekly[term] = weekdayCount + priorCount;
    statistics.recent[term] = computeWeightedRate(counts, recentWeights) * targetVolume + priorCount;
    return testBurst(term, count, statistics);
  };
}
