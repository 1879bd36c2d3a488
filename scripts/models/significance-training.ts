// Trains the bundled significance models. The default preset's has a ranker, which takes the log-odds as an input.
import type { Features } from "../../src/core/significance/bins.ts";
import { type Classifier, computeLogOdds } from "../../src/core/significance/classifier.ts";
import { trainRanker } from "../../src/core/significance/ranker.ts";
import {
  type Example,
  HYPERPARAMETER_GRID,
  roundWeight,
  SHUFFLE_SEED,
  trainClassifier,
} from "../../src/core/significance/train.ts";
import type { WinnowSetting } from "../../src/core/significance/winnow.ts";
import type { BundledLabel } from "./match-members.ts";

export interface LabelledEvent {
  stream: string;
  date: string;
  features: Features;
  labels: BundledLabel[];
}

const ENSEMBLE_SIZE = 4;

/**
 * Averages the log-odds of several classifiers trained with different shuffles, because the selected setting depends on
 * the order of the examples, and some settings generalise worse. All have the same bins, so the mean is one classifier.
 */
export function trainEnsemble(examples: Example[], grid = HYPERPARAMETER_GRID): Classifier {
  const members = Array.from({ length: ENSEMBLE_SIZE }, (_, index) =>
    trainClassifier(examples, grid, SHUFFLE_SEED + index),
  );
  const computeMean = (getValue: (member: Classifier) => number) =>
    roundWeight(members.reduce((sum, member) => sum + getValue(member), 0) / ENSEMBLE_SIZE);
  const [first] = members;
  return {
    setting: first.setting,
    bias: computeMean(({ bias }) => bias),
    responses: first.responses.map((response, featureIndex) => ({
      ...response,
      weights: response.weights.map((_, bin) => computeMean(({ responses }) => responses[featureIndex].weights[bin])),
    })),
  };
}

/**
 * These depend more on a stream's conventions or collection method than on the event, and do not transfer to others.
 */
const STREAM_SPECIFIC_FEATURES = ["HT", "URL", "REP", "MEN", "RT", "COPY", "UDF", "BUSY"];

/** These grow with a stream's volume, and would make any cluster of a dense stream significant. The ranker uses them. */
const ABSOLUTE_FEATURES = ["VOICES", "LLR", "FRESH"];
const EXCLUDED_FEATURES = new Set([...STREAM_SPECIFIC_FEATURES, ...ABSOLUTE_FEATURES]);

/** The slowest promotion and widest separator of the authors' grid, which vary least with the examples' order. */
const WINNOW_SETTING: WinnowSetting = { alpha: 1.05, beta: 0.95, threshold: 4, separator: 4, rounds: 10 };

/** Added to the log-odds. A missed event is lost to the reader, whereas the ranker puts a doubtful one last. */
const MISS_COST_LOG_RATIO = 0.5;

/** The highest grade of an event that has absorbed several labelled ones; undefined if no label has a grade. */
function getGrade({ labels }: LabelledEvent): number | undefined {
  const grades = labels.flatMap(({ grade }) => grade ?? []);
  return grades.length > 0 ? Math.max(...grades) : undefined;
}

/** A graded label takes precedence over verdicts without a grade, which were given to smaller clusters. */
export function buildExample(event: LabelledEvent): Example {
  const features = Object.fromEntries(Object.entries(event.features).filter(([name]) => !EXCLUDED_FEATURES.has(name)));
  const grade = getGrade(event);
  if (grade !== undefined) return { features, significant: grade > 0 };
  return {
    features,
    significant: event.labels.some(({ verdict }) => verdict === "significant"),
    doubtful: event.labels.every(({ verdict }) => verdict === "doubtful"),
  };
}

export function trainDefaultModel(events: LabelledEvent[]): Classifier {
  const labelled = events.filter(({ labels }) => labels.length > 0);
  const ensemble = trainEnsemble(labelled.map(buildExample), [WINNOW_SETTING]);
  const classifier = { ...ensemble, bias: roundWeight(ensemble.bias + MISS_COST_LOG_RATIO) };
  const graded = labelled.flatMap((event) => {
    const { stream, date, features } = event;
    const grade = getGrade(event);
    return grade === undefined
      ? []
      : { group: `${stream} ${date}`, grade, features, logOdds: computeLogOdds(classifier, features) };
  });
  return { ...classifier, ranker: trainRanker(graded) };
}
