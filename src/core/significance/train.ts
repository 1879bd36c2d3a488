// Trains a significance classifier: binning, hyperparameter search, Winnow, and Platt scaling.
import { createSeededRandom, shuffleArray } from "../random.ts";
import { type Bins, countIndicators, encodeIndicators, type Features, learnBins } from "./bins.ts";
import { type Classifier, computeLogOdds, type FeatureResponse, interpolateWeight } from "./classifier.ts";
import { computeAuc } from "./metrics.ts";
import { fitPlattScaling } from "./platt-scaling.ts";
import { selectBestSetting } from "./progressive-sampling.ts";
import { computeActivation, trainWinnow, type WinnowExample, type WinnowSetting } from "./winnow.ts";

export interface Example {
  features: Features;
  significant: boolean;
  /** A doubtful example is a negative for Winnow, but is excluded from Platt scaling, which sets the threshold. */
  doubtful?: boolean;
}

export const excludeDoubtfulExamples = <E extends Example>(examples: E[]): E[] =>
  examples.filter(({ doubtful }) => !doubtful);

export const SHUFFLE_SEED = 2014;
const WEIGHT_PRECISION_DIGITS = 6;

/** The 756 settings that the paper's authors searched. */
export const HYPERPARAMETER_GRID: WinnowSetting[] = [1.05, 1.1, 1.25, 1.5].flatMap((alpha) =>
  [0.95, 0.9, 0.75].flatMap((beta) =>
    [4, 2, 1].flatMap((threshold) =>
      [10, 5, 2].flatMap((rounds) =>
        [2, 1, 0.5, 0.2, 0.1, 0, 4].map((separator) => ({ alpha, beta, threshold, separator, rounds })),
      ),
    ),
  ),
);

export const roundWeight = (value: number) => Number(value.toPrecision(WEIGHT_PRECISION_DIGITS));

/** Sums, for each bin, the weights of the indicators that are active in it. */
function buildResponses(allBins: Bins[], weights: Float64Array): FeatureResponse[] {
  let offset = 0;
  return allBins.map(({ feature, cuts, centres }) => {
    const featureWeights = weights.subarray(offset, offset + 2 * cuts.length);
    offset += featureWeights.length;
    const sumBinWeights = (bin: number) =>
      cuts.reduce((sum, _, cut) => sum + featureWeights[2 * cut + (cut < bin ? 1 : 0)], 0);
    return { feature, centres, weights: centres.map((_, bin) => sumBinWeights(bin)) };
  });
}

/** Shifts the weights so that their mean over `examples` is 0. */
function centreResponse(response: FeatureResponse, examples: Example[]): FeatureResponse {
  const values = examples.map(({ features }) => features[response.feature]).filter(Number.isFinite);
  const mean = values.reduce((sum, value) => sum + interpolateWeight(response, value), 0) / values.length;
  return { ...response, weights: response.weights.map((weight) => weight - mean) };
}

function calibrateResponses(responses: FeatureResponse[], examples: Example[]): Omit<Classifier, "setting"> {
  const computeRawScore = (features: Features) => computeLogOdds({ bias: 0, responses }, features);
  const { slope, intercept } = fitPlattScaling(
    excludeDoubtfulExamples(examples).map(({ features, significant }) => ({
      score: computeRawScore(features),
      significant,
    })),
  );
  const scaleWeights = (response: FeatureResponse) => response.weights.map((weight) => roundWeight(slope * weight));
  return {
    bias: roundWeight(intercept),
    responses: responses.map((response) => ({ ...response, weights: scaleWeights(response) })),
  };
}

/** Bins the features, tunes Winnow over the grid and trains it. The same examples give the same classifier. */
export function trainClassifier(examples: Example[], grid = HYPERPARAMETER_GRID, seed = SHUFFLE_SEED): Classifier {
  const bins = learnBins(examples.map(({ features }) => features));
  const indicatorCount = countIndicators(bins);
  const encodedExamples = shuffleArray(examples, createSeededRandom(seed)).map(({ features, significant }) => ({
    active: encodeIndicators(bins, features),
    significant,
  }));
  const evaluateSetting = (setting: WinnowSetting, train: WinnowExample[], test: WinnowExample[]) => {
    const weights = trainWinnow(train, indicatorCount, setting);
    return computeAuc(
      test.map(({ active, significant }) => ({ score: computeActivation(weights, active), significant })),
    );
  };
  const setting = selectBestSetting(grid, encodedExamples, evaluateSetting);
  const responses = buildResponses(bins, trainWinnow(encodedExamples, indicatorCount, setting));
  return {
    setting,
    ...calibrateResponses(
      responses.map((response) => centreResponse(response, examples)),
      examples,
    ),
  };
}
