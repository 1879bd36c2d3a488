// Classification metrics: precision, recall, F1 and the area under the ROC curve.

export interface Prediction {
  score: number;
  /** The true class, from the labels. */
  significant: boolean;
}

export interface Metrics {
  precision: number;
  recall: number;
  f1: number;
  /** The probability that a significant event scores above an insignificant one. */
  auc: number;
}

export const MIN_SIGNIFICANT_SCORE = 0.5;

/** AUC = (concordant pairs + tied pairs / 2) / (positives × negatives), or 0.5 if either class is empty. */
export function computeAuc(predictions: Prediction[]): number {
  const sorted = predictions.toSorted((a, b) => a.score - b.score);
  let [concordantPairCount, positiveCount, negativeCount] = [0, 0, 0];
  for (let start = 0, end = 0; start < sorted.length; start = end) {
    let tiedPositives = 0;
    do if (sorted[end++].significant) tiedPositives++;
    while (end < sorted.length && sorted[end].score === sorted[start].score);
    const tiedNegatives = end - start - tiedPositives;
    concordantPairCount += tiedPositives * (negativeCount + tiedNegatives / 2);
    positiveCount += tiedPositives;
    negativeCount += tiedNegatives;
  }
  return positiveCount && negativeCount ? concordantPairCount / (positiveCount * negativeCount) : 0.5;
}

export function computeMetrics(predictions: Prediction[]): Metrics {
  const predictedPositives = predictions.filter(({ score }) => score >= MIN_SIGNIFICANT_SCORE);
  const actualPositiveCount = predictions.filter(({ significant }) => significant).length;
  const truePositiveCount = predictedPositives.filter(({ significant }) => significant).length;
  return {
    precision: truePositiveCount && truePositiveCount / predictedPositives.length,
    recall: truePositiveCount && truePositiveCount / actualPositiveCount,
    f1: truePositiveCount && (2 * truePositiveCount) / (predictedPositives.length + actualPositiveCount),
    auc: computeAuc(predictions),
  };
}
