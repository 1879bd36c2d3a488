// The order in which a day's bursty terms are listed.

interface TermBurst {
  term: string;
  /** The number of posts with the term. */
  count: number;
  /** The count in the unit of `expected`. Null for days stored by release 0.1.0, which are ranked by `count`. */
  observed: number | null;
  expected: number;
}

/** z = (observed − expected) / √(expected + 1): a Poisson z-score, smoothed so that `expected` may be 0. */
const computeZScore = ({ count, observed, expected }: TermBurst): number =>
  ((observed ?? count) - expected) / Math.sqrt(expected + 1);

/** Returns `bursts` ordered by descending z-score, then by term. */
export function rankBursts<Burst extends TermBurst>(bursts: Burst[]): Burst[] {
  return bursts.toSorted((a, b) => computeZScore(b) - computeZScore(a) || (a.term < b.term ? -1 : 1));
}
