// Classifies events with a trained significance classifier.
import type { Classification } from "../event.ts";
import { sigmoid } from "../math.ts";
import type { Features } from "./bins.ts";
import { MIN_SIGNIFICANT_SCORE } from "./metrics.ts";
import type { WinnowSetting } from "./winnow.ts";

/** One feature's contribution to the log-odds at the centre of each bin, relative to the mean over training events. */
export interface FeatureResponse {
  feature: string;
  centres: number[];
  weights: number[];
}

/** The exponent of each input of ranker.ts, by its name. */
export type Ranker = Record<string, number>;

/** A trained Winnow, with its two units and its Platt scaling combined into one response for each feature. */
export interface Classifier {
  setting: WinnowSetting;
  bias: number;
  responses: FeatureResponse[];
  /** Orders the significant events. Without it, as under the paper preset, their log-odds do. */
  ranker?: Ranker;
}

const MAX_REASONS = 5;

/** Interpolates linearly between bin centres, so that events in the same bins do not tie. */
export function interpolateWeight({ centres, weights }: FeatureResponse, value: number): number {
  const upperIndex = centres.findIndex((centre) => centre > value);
  if (upperIndex <= 0) return weights[upperIndex === 0 ? 0 : weights.length - 1];
  const fraction = (value - centres[upperIndex - 1]) / (centres[upperIndex] - centres[upperIndex - 1]);
  return weights[upperIndex - 1] + fraction * (weights[upperIndex] - weights[upperIndex - 1]);
}

export function computeLogOdds({ bias, responses }: Omit<Classifier, "setting">, features: Features): number {
  const presentResponses = responses.filter(({ feature }) => Number.isFinite(features[feature]));
  return presentResponses.reduce(
    (sum, response) => sum + interpolateWeight(response, features[response.feature]),
    bias,
  );
}

/** The score is the estimated probability that the event is significant. A missing feature contributes 0. */
export function classifyEvent(classifier: Classifier, features: Features): Classification {
  const reasons = classifier.responses
    .filter(({ feature }) => Number.isFinite(features[feature]))
    .map((response) => {
      const value = features[response.feature];
      return { feature: response.feature, value, weight: interpolateWeight(response, value) };
    });
  const score = sigmoid(computeLogOdds(classifier, features));
  return {
    score,
    significant: score >= MIN_SIGNIFICANT_SCORE,
    reasons: reasons
      .sort((a, b) => Math.abs(b.weight) - Math.abs(a.weight))
      .slice(0, MAX_REASONS)
      .map((reason) => ({ ...reason, weight: Number(reason.weight.toFixed(3)) })),
  };
}
