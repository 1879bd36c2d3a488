// Adapts the bundled classifier to a user's labels by blending it with one trained on those labels.
import { type Classifier, classifyEvent, type FeatureResponse, interpolateWeight } from "./classifier.ts";
import { FOLD_COUNT, splitFoldsByDay } from "./cross-validation.ts";
import { type Example, excludeDoubtfulExamples, trainClassifier } from "./train.ts";

/** The weights that the user's classifier can have in the blend. Zero is excluded, so that the labels always matter. */
const CANDIDATE_SHARES = [0.25, 0.5, 0.75, 1];
/** Used when all labels are from one day, so that cross-validation is impossible. */
const DEFAULT_SHARE = 0.5;

/** Returns a classifier with log-odds = customWeight × custom + baseWeight × base. */
export function addClassifiers(
  custom: Classifier,
  customWeight: number,
  base: Classifier,
  baseWeight: number,
): Classifier {
  const weightedResponses = [
    ...custom.responses.map((response) => ({ response, factor: customWeight })),
    ...base.responses.map((response) => ({ response, factor: baseWeight })),
  ].filter(({ factor }) => factor > 0);
  const combineResponses = (feature: string): FeatureResponse => {
    const matchingResponses = weightedResponses.filter(({ response }) => response.feature === feature);
    const centres = [...new Set(matchingResponses.flatMap(({ response }) => response.centres))].sort((a, b) => a - b);
    const sumWeights = (value: number) =>
      matchingResponses.reduce((sum, { response, factor }) => sum + factor * interpolateWeight(response, value), 0);
    return { feature, centres, weights: centres.map(sumWeights) };
  };
  return {
    setting: custom.setting,
    bias: customWeight * custom.bias + baseWeight * base.bias,
    responses: [...new Set(weightedResponses.map(({ response }) => response.feature))].map(combineResponses),
  };
}

/** Returns a classifier with log-odds = share × custom + (1 − share) × base. */
export const blendClassifiers = (custom: Classifier, base: Classifier, share: number): Classifier =>
  addClassifiers(custom, share, base, 1 - share);

const computeSquaredError = (classifier: Classifier, examples: Example[]) =>
  excludeDoubtfulExamples(examples).reduce(
    (sum, example) => sum + (classifyEvent(classifier, example.features).score - Number(example.significant)) ** 2,
    0,
  );

/**
 * Trains a classifier on `examples` and blends it with `base`, because one trained on a few dozen labels is far less
 * accurate than the bundled one. The share is the one with the lowest squared error in cross-validation by day.
 */
export function adaptClassifier(base: Classifier, examples: (Example & { date: string })[]) {
  const custom = trainClassifier(examples);
  const folds = splitFoldsByDay(examples, FOLD_COUNT);
  const errors = CANDIDATE_SHARES.map(() => 0);
  for (const fold of folds.length > 1 ? folds : []) {
    const foldClassifier = trainClassifier(folds.filter((other) => other !== fold).flat(), [custom.setting]);
    for (const [index, share] of CANDIDATE_SHARES.entries())
      errors[index] += computeSquaredError(blendClassifiers(foldClassifier, base, share), fold);
  }
  const share = folds.length > 1 ? CANDIDATE_SHARES[errors.indexOf(Math.min(...errors))] : DEFAULT_SHARE;
  return { classifier: blendClassifiers(custom, base, share), share };
}
