// Orders a day's significant events. The ranker is a product of powers, Π input^weight, whose exponents a balanced
// Winnow learns from pairs of graded events. Unlike the classifier's bins it does not saturate, and a factor common to
// a day's events cancels, so the same weights order a day of 300 posts and a day of a million.
import { findUpperBound } from "../collections/typed-arrays.ts";
import type { Candidate, Classification } from "../event.ts";
import { sigmoid } from "../math.ts";
import { createSeededRandom } from "../random.ts";
import type { Features } from "./bins.ts";
import { type Classifier, classifyEvent, computeLogOdds, type Ranker } from "./classifier.ts";
import { MIN_SIGNIFICANT_SCORE } from "./metrics.ts";
import { roundWeight, SHUFFLE_SEED } from "./train.ts";

export interface RankerInput {
  features: Features;
  /** The classifier's log-odds that the event is significant. */
  logOdds: number;
}

export interface GradedExample extends RankerInput {
  /** Identifies one day of one stream. Only examples of one group are compared. */
  group: string;
  /** 0: not news. 1: minor news, or a side story. 2: news of wide interest. 3: front-page news. */
  grade: number;
}

/** Added to an event's count of alerts, so that one alert weighs little in a stream of any size. */
const ALERT_SMOOTHING_POSTS = 2;
/** The style of few authors is mostly noise, so it is shrunk towards the day's by this many. */
const STYLE_PRIOR_AUTHORS = 5;

const shrinkStyle = (value: number, authorCount: number) => (value * authorCount) / (authorCount + STYLE_PRIOR_AUTHORS);

/** The logarithm of each input. An added constant keeps a feature that may be 0 from dominating the product. */
const RANKER_INPUTS: Record<string, (features: Features, logOdds: number) => number> = {
  MARGIN: (_, logOdds) => Math.log(Math.log1p(Math.exp(logOdds))),
  CONFIDENCE: (_, logOdds) => Math.log(sigmoid(logOdds)),
  LLR: ({ LLR }) => Math.log1p(LLR),
  FRESH: ({ FRESH }) => Math.log1p(FRESH),
  VOICES: ({ VOICES }) => Math.log(VOICES),
  AUDIENCE: ({ AUDIENCE }) => Math.log(AUDIENCE),
  SURGE: ({ SURGE }) => Math.log(0.01 + SURGE),
  // ALERTS is the count divided by the square root of the usual day's posts, which are VOICES / REACH.
  ALERTS: ({ ALERTS, VOICES, REACH }) => Math.log(ALERT_SMOOTHING_POSTS + ALERTS * Math.sqrt(VOICES / REACH)),
  RITE: ({ RITE }) => Math.log(1.05 - RITE),
  ECHO: ({ ECHO }) => Math.log(0.01 + ECHO),
  OWN: ({ OWN }) => Math.log(0.05 + OWN),
  TIGHT: ({ TIGHT }) => Math.log(0.1 + TIGHT),
  TAGS: ({ TAGS }) => Math.log(1.1 - TAGS),
  OVERLAP: ({ OVERLAP }) => OVERLAP,
  REGISTER: ({ REGISTER, VOICES }) => shrinkStyle(REGISTER, VOICES),
  OUTLETS: ({ OUTLETS, VOICES }) => shrinkStyle(OUTLETS, VOICES),
  PERSONAL: ({ PERSONAL }) => PERSONAL,
};

const RANKER_TRAINING = {
  /** relevance = gradeWeight × grade + evidenceWeight × log₂(1 + LLR), less notNewsPenalty for grade 0. */
  gradeWeight: 2,
  evidenceWeight: 0.8,
  notNewsPenalty: 2,
  /** Pairs that differ by less relevance are ties. A larger gap than the maximum counts as the maximum. */
  minRelevanceGap: 0.5,
  maxRelevanceGap: 4,
  /** A pair is sampled in proportion to its better event's rank to the power of minus this. */
  rankExponent: 1.5,
  /** α: the promotion factor for a difference of one standard deviation. */
  alpha: 1.001,
  /** S: the margin required for each unit of relevance. */
  separator: 0.5,
  stepCount: 40_000,
};

interface RankedPair {
  /** For each input, the better event's value less the worse event's. */
  differences: number[];
  relevanceGap: number;
  /** The sum of the sampling weights of this pair and all earlier ones. */
  cumulativeWeight: number;
}

/** The logarithm of the ranker's product. An input whose feature is absent is left out. */
export function computeRankValue(ranker: Ranker, { features, logOdds }: RankerInput): number {
  const terms = Object.entries(ranker).map(([name, exponent]) => exponent * RANKER_INPUTS[name](features, logOdds));
  return terms.filter(Number.isFinite).reduce((sum, term) => sum + term, 0);
}

type Rankable = Pick<Candidate, "terms" | "postCount" | "features">;

/** Rank values span tens of units on a large day. Dividing by this keeps their scores apart. */
const RANK_VALUE_SCALE = 5;

/** A significant event scores by its rank value, between `MIN_SIGNIFICANT_SCORE` and 1. Others keep their probability. */
function scoreCandidate(classifier: Classifier, { features }: Rankable): Classification {
  const classification = classifyEvent(classifier, features);
  if (!classification.significant || !classifier.ranker) return classification;
  const value = computeRankValue(classifier.ranker, { features, logOdds: computeLogOdds(classifier, features) });
  return {
    ...classification,
    score: MIN_SIGNIFICANT_SCORE + (1 - MIN_SIGNIFICANT_SCORE) * sigmoid(value / RANK_VALUE_SCALE),
  };
}

/** Sorts by descending score, so significant events come first; then by post count, then by terms. */
export function rankCandidates<C extends Rankable>(classifier: Classifier, candidates: C[]): (C & Classification)[] {
  return candidates
    .map((candidate) => ({ ...candidate, ...scoreCandidate(classifier, candidate) }))
    .sort((a, b) => b.score - a.score || b.postCount - a.postCount || (a.terms.join() < b.terms.join() ? -1 : 1));
}

/** Four grades leave many ties, which the strength of the burst breaks. */
function computeRelevance({ grade, features }: GradedExample): number {
  const { gradeWeight, evidenceWeight, notNewsPenalty } = RANKER_TRAINING;
  return gradeWeight * grade + evidenceWeight * Math.log2(1 + features.LLR) - (grade === 0 ? notNewsPenalty : 0);
}

/**
 * A pair's sampling weight falls with the better event's rank, since errors at the top of a list matter most, and with
 * its group's size, so that a day with many labels does not outweigh the others.
 */
function listRankedPairs(examples: GradedExample[]): RankedPair[] {
  const groups = new Map<string, { grade: number; relevance: number; inputs: number[] }[]>();
  for (const example of examples) {
    const inputs = Object.values(RANKER_INPUTS).map((getInput) => getInput(example.features, example.logOdds));
    if (!groups.has(example.group)) groups.set(example.group, []);
    groups.get(example.group)?.push({ grade: example.grade, relevance: computeRelevance(example), inputs });
  }
  const pairs: RankedPair[] = [];
  let cumulativeWeight = 0;
  for (const group of groups.values()) {
    group.sort((a, b) => b.relevance - a.relevance);
    for (const [index, better] of group.entries()) {
      for (const worse of better.grade > 0 ? group.slice(index + 1) : []) {
        const relevanceGap = Math.min(better.relevance - worse.relevance, RANKER_TRAINING.maxRelevanceGap);
        if (relevanceGap < RANKER_TRAINING.minRelevanceGap) continue;
        cumulativeWeight += relevanceGap / (index + 1) ** RANKER_TRAINING.rankExponent / group.length;
        const differences = better.inputs.map((value, input) => value - worse.inputs[input]);
        pairs.push({ differences, relevanceGap, cumulativeWeight });
      }
    }
  }
  return pairs;
}

/**
 * Balanced Winnow on the standardised difference x of two events' inputs. Input i weighs wᵢ − 1/wᵢ, and
 *   wᵢ ← α^xᵢ · wᵢ  when  Σ (wᵢ − 1/wᵢ) xᵢ < S × relevance gap.
 * The result is the mean of the weights over the second half of training.
 */
export function trainRanker(examples: GradedExample[], seed = SHUFFLE_SEED): Ranker {
  const { alpha, separator, stepCount } = RANKER_TRAINING;
  const names = Object.keys(RANKER_INPUTS);
  const pairs = listRankedPairs(examples);
  if (pairs.length === 0) throw new RangeError(`None of the ${examples.length} examples outranks another of its group`);
  const scales = names.map(
    (_, input) => Math.sqrt(pairs.reduce((sum, pair) => sum + pair.differences[input] ** 2, 0) / pairs.length) || 1,
  );
  const cumulativeWeights = pairs.map(({ cumulativeWeight }) => cumulativeWeight);
  const totalWeight = cumulativeWeights[pairs.length - 1];
  const random = createSeededRandom(seed);
  const weights = new Float64Array(names.length).fill(1);
  const means = new Float64Array(names.length);
  const getExponent = (input: number) => (weights[input] - 1 / weights[input]) / scales[input];
  for (let step = 0; step < stepCount; step++) {
    const { differences, relevanceGap } = pairs[findUpperBound(cumulativeWeights, random() * totalWeight)];
    const margin = differences.reduce((sum, difference, input) => sum + getExponent(input) * difference, 0);
    for (let input = 0; input < names.length; input++) {
      if (margin < separator * relevanceGap) weights[input] *= alpha ** (differences[input] / scales[input]);
      if (2 * step >= stepCount) means[input] += (2 * getExponent(input)) / stepCount;
    }
  }
  return Object.fromEntries(names.map((name, input) => [name, roundWeight(means[input])]));
}
