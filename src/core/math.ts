// Small numerical functions that several stages share.

export const sigmoid = (value: number): number => 1 / (1 + Math.exp(-value));

export function computeSum<T>(items: readonly T[], getValue: (item: T) => number): number {
  return items.reduce((sum, item) => sum + getValue(item), 0);
}

/** Returns 0 if `items` is empty. */
export function computeMean<T>(items: readonly T[], getValue: (item: T) => number): number {
  return items.length > 0 ? computeSum(items, getValue) / items.length : 0;
}

/** The one-sided Poisson log-likelihood ratio, f ln(f / μ) − (f − μ), of f = `count` and μ = `expected`; 0 if f ≤ μ. */
export function computePoissonLogLikelihoodRatio(count: number, expected: number): number {
  return count > expected ? count * Math.log(count / expected) - (count - expected) : 0;
}
