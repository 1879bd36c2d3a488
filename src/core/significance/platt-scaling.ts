import { sigmoid } from "../math.ts";
import type { Prediction } from "./metrics.ts";

const NEWTON_STEPS = 30;
const L2_PENALTY = 1e-3;

/**
 * Fits P(significant | score) = sigmoid(slope · score + intercept) (Platt 1999). Winnow's activations have an arbitrary
 * scale, so an unscaled sigmoid of them saturates.
 */
export function fitPlattScaling(predictions: Prediction[]): { slope: number; intercept: number } {
  const positiveCount = predictions.filter(({ significant }) => significant).length;
  const negativeCount = predictions.length - positiveCount;
  const mean = predictions.reduce((sum, { score }) => sum + score, 0) / predictions.length;
  const standardDeviation = Math.sqrt(
    predictions.reduce((sum, { score }) => sum + (score - mean) ** 2, 0) / predictions.length,
  );
  if (!(standardDeviation > 0)) return { slope: 0, intercept: Math.log((positiveCount + 1) / (negativeCount + 1)) };

  // Newton's method on the standardised score x, with p = sigmoid(a·x + b), target t and penalty λ:
  // gradient g = Σ (t − p)·(x, 1) − λ·(a, b);  Hessian H = Σ p(1 − p)·(x, 1)(x, 1)ᵀ + λI;  (a, b) += H⁻¹g
  let [a, b] = [0, 0];
  for (let step = 0; step < NEWTON_STEPS; step++) {
    let [gradientA, gradientB, hessianAA, hessianAB, hessianBB] = [
      -L2_PENALTY * a,
      -L2_PENALTY * b,
      L2_PENALTY,
      0,
      L2_PENALTY,
    ];
    for (const { score, significant } of predictions) {
      const x = (score - mean) / standardDeviation;
      const p = sigmoid(a * x + b);
      // Targets strictly between 0 and 1 keep the slope finite when the classes are separable.
      const error = (significant ? (positiveCount + 1) / (positiveCount + 2) : 1 / (negativeCount + 2)) - p;
      gradientA += error * x;
      gradientB += error;
      hessianAA += p * (1 - p) * x * x;
      hessianAB += p * (1 - p) * x;
      hessianBB += p * (1 - p);
    }
    const determinant = hessianAA * hessianBB - hessianAB * hessianAB;
    a += (hessianBB * gradientA - hessianAB * gradientB) / determinant;
    b += (hessianAA * gradientB - hessianAB * gradientA) / determinant;
  }
  return { slope: a / standardDeviation, intercept: b - (a * mean) / standardDeviation };
}
