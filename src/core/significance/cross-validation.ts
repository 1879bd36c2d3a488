// Cross-validation of the classifier, with folds of whole days.
import { type Classifier, classifyEvent } from "./classifier.ts";
import type { Prediction } from "./metrics.ts";
import { type Example, HYPERPARAMETER_GRID, trainClassifier } from "./train.ts";

/**
 * Splits examples into folds of about equal size. A day is never split, since its events are often parts of one
 * story. With fewer days than folds, each day is a fold.
 */
export function splitFoldsByDay<Example extends { date: string }>(examples: Example[], foldCount: number): Example[][] {
  const examplesByDate = new Map<string, Example[]>();
  for (const example of examples) {
    const dayExamples = examplesByDate.get(example.date) ?? [];
    dayExamples.push(example);
    examplesByDate.set(example.date, dayExamples);
  }
  const largestFirst = [...examplesByDate.values()].sort(
    (a, b) => b.length - a.length || (a[0].date < b[0].date ? -1 : 1),
  );
  const folds = Array.from({ length: Math.min(foldCount, examplesByDate.size) }, (): Example[] => []);
  for (const dayExamples of largestFirst) folds.reduce((a, b) => (b.length < a.length ? b : a)).push(...dayExamples);
  return folds;
}

export const FOLD_COUNT = 10;

/** The rows of the paper's Table 1: three single features, and all of them. */
export const FEATURE_SETS = ["DF", "SIM", "BST", "All"] as const;
export type FeatureSet = (typeof FEATURE_SETS)[number];

export function selectFeatureSet<E extends Example>(featureSet: FeatureSet, examples: E[]): E[] {
  return featureSet === "All"
    ? examples
    : examples.map((example) => ({ ...example, features: { [featureSet]: example.features[featureSet] } }));
}

export const predictExamples = (classifier: Classifier, examples: Example[]): (Example & Prediction)[] =>
  examples.map((example) => ({ ...example, score: classifyEvent(classifier, example.features).score }));

/** Scores each fold with a classifier that was binned, tuned and trained on the other folds. */
export function crossValidate(examples: (Example & { date: string })[], onFold = () => {}, grid = HYPERPARAMETER_GRID) {
  const folds = splitFoldsByDay(examples, FOLD_COUNT);
  return folds.flatMap((fold) => {
    const classifier = trainClassifier(folds.filter((other) => other !== fold).flat(), grid);
    onFold();
    return predictExamples(classifier, fold);
  });
}
