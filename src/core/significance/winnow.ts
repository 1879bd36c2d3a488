// The Winnow learning algorithm over binary indicators.

export interface WinnowSetting {
  /** α: the promotion factor. */
  alpha: number;
  /** β: the demotion factor. */
  beta: number;
  /** θ: the activation threshold. */
  threshold: number;
  /** S: the margin beyond the threshold within which an example still updates the weights. */
  separator: number;
  rounds: number;
}

export interface WinnowExample {
  /** The indexes of its active indicators. */
  active: Uint16Array;
  significant: boolean;
}

/** The number of examples between two of the weight snapshots that are averaged. */
const SNAPSHOT_INTERVAL = 16;

export function computeActivation(weights: Float64Array, active: Uint16Array): number {
  let sum = 0;
  for (let index = 0; index < active.length; index++) sum += weights[active[index]];
  return sum;
}

/**
 * Winnow with the thick separator, as in SNoW, for the unit of one class:
 *   wᵢ ← α·wᵢ on a positive example with Ω < θ + S
 *   wᵢ ← β·wᵢ on a negative example with Ω ≥ θ − S
 * Ω is the activation. With noisy labels the weights never converge, so the result is their mean over the second half
 * of training.
 */
export function trainUnit(
  examples: WinnowExample[],
  targetClass: boolean,
  indicatorCount: number,
  setting: WinnowSetting,
) {
  const { alpha, beta, threshold, separator, rounds } = setting;
  const weights = new Float64Array(indicatorCount).fill(1);
  const weightSums = new Float64Array(indicatorCount);
  const stepCount = rounds * examples.length;
  let snapshotCount = 0;
  for (let step = 1; step <= stepCount; step++) {
    const { active, significant } = examples[(step - 1) % examples.length];
    const omega = computeActivation(weights, active);
    const isPositive = significant === targetClass;
    if (isPositive ? omega < threshold + separator : omega >= threshold - separator) {
      const factor = isPositive ? alpha : beta;
      for (let index = 0; index < active.length; index++) weights[active[index]] *= factor;
    }
    if (2 * step > stepCount && (stepCount - step) % SNAPSHOT_INTERVAL === 0) {
      for (let index = 0; index < indicatorCount; index++) weightSums[index] += weights[index];
      snapshotCount++;
    }
  }
  return weightSums.map((sum) => sum / snapshotCount);
}

/** Returns the significant unit's weights minus the insignificant unit's, so one activation gives their difference. */
export function trainWinnow(examples: WinnowExample[], indicatorCount: number, setting: WinnowSetting): Float64Array {
  const insignificantWeights = trainUnit(examples, false, indicatorCount, setting);
  return trainUnit(examples, true, indicatorCount, setting).map(
    (weight, index) => weight - insignificantWeights[index],
  );
}
