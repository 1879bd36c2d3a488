// Inference in a linear-chain CRF: marginals by forward-backward, and the best path by Viterbi.
// With s(t, y) the score of label y at position t, and T the transition weights:
//   P(y) = exp(T(start, y₀) + Σ s(t, yₜ) + Σ T(yₜ₋₁, yₜ)) / Z

const MAX_EXPONENT = 40;
const STEPS_PER_UNIT = 128;
const NEGATIVE_EXP_TABLE = Float64Array.from({ length: MAX_EXPONENT * STEPS_PER_UNIT }, (_, step) =>
  Math.exp(-step / STEPS_PER_UNIT),
);

/**
 * Computes exp(−x) for x ≥ 0 to seven digits, from a table and a second-order Taylor term, which is
 * faster than `Math.exp`. The result is never below exp(−`MAX_EXPONENT`).
 */
function approximateNegativeExp(x: number): number {
  if (x >= MAX_EXPONENT) return NEGATIVE_EXP_TABLE[NEGATIVE_EXP_TABLE.length - 1];
  const step = (x * STEPS_PER_UNIT) | 0;
  const remainder = x - step / STEPS_PER_UNIT;
  return NEGATIVE_EXP_TABLE[step] * (1 - remainder * (1 - remainder / 2));
}

/** The label scores of one sequence, and their marginal probabilities. Buffers are reused between sequences. */
export class Lattice {
  length = 0;
  /** s(t, y), at index t × labelCount + y. */
  scores = new Float64Array(0);
  /** exp s(t, y), scaled for each position. */
  private potentials = new Float64Array(0);
  private forward = new Float64Array(0);
  private backward = new Float64Array(0);
  /** exp T(x, y) */
  private readonly factors: Float64Array;

  constructor(readonly labelCount: number) {
    this.factors = new Float64Array((labelCount + 1) * labelCount).fill(1);
  }

  /** T(x, y) is at index x × labelCount + y. An extra last row holds T(start, y). */
  setTransitions(transitions: ArrayLike<number>): void {
    for (let index = 0; index < transitions.length; index++) this.factors[index] = Math.exp(transitions[index]);
  }

  /** Starts a sequence of `length` positions with all scores 0. */
  reset(length: number): void {
    const size = length * this.labelCount;
    this.length = length;
    if (size <= this.scores.length) {
      this.scores.fill(0, 0, size);
      return;
    }
    this.scores = new Float64Array(2 * size);
    this.potentials = new Float64Array(2 * size);
    this.forward = new Float64Array(2 * size);
    this.backward = new Float64Array(2 * size);
  }

  /** Must be called before the probability methods below. Each position is normalised to prevent underflow. */
  runForwardBackward(): void {
    const { labelCount, length, scores, factors, potentials, forward, backward } = this;
    if (length === 0) return;
    // α(t, y) = exp s(t, y) · Σₓ α(t−1, x) exp T(x, y)
    for (let t = 0, row = 0; t < length; t++, row += labelCount) {
      let maxScore = scores[row];
      for (let y = 1; y < labelCount; y++) if (scores[row + y] > maxScore) maxScore = scores[row + y];
      let total = 0;
      for (let y = 0; y < labelCount; y++) {
        let incoming = t === 0 ? factors[labelCount * labelCount + y] : 0;
        if (t > 0) {
          for (let x = 0; x < labelCount; x++) incoming += forward[row - labelCount + x] * factors[x * labelCount + y];
        }
        const potential = approximateNegativeExp(maxScore - scores[row + y]);
        potentials[row + y] = potential;
        forward[row + y] = incoming * potential;
        total += incoming * potential;
      }
      const scale = 1 / total;
      for (let y = 0; y < labelCount; y++) {
        forward[row + y] *= scale;
        potentials[row + y] *= scale;
      }
    }
    // β(t, x) = Σᵧ exp T(x, y) · exp s(t+1, y) · β(t+1, y)
    backward.fill(1, (length - 1) * labelCount, length * labelCount);
    for (let nextRow = (length - 1) * labelCount; nextRow > 0; nextRow -= labelCount) {
      for (let x = 0; x < labelCount; x++) {
        let sum = 0;
        for (let y = 0; y < labelCount; y++) {
          sum += factors[x * labelCount + y] * potentials[nextRow + y] * backward[nextRow + y];
        }
        backward[nextRow - labelCount + x] = sum;
      }
    }
  }

  /** P(yₜ = label) */
  getMarginal(t: number, label: number): number {
    return this.forward[t * this.labelCount + label] * this.backward[t * this.labelCount + label];
  }

  /** P(yₜ₋₁ = from, yₜ = to) */
  getPairMarginal(t: number, from: number, to: number): number {
    const { labelCount, forward, factors, potentials, backward } = this;
    const cell = t * labelCount + to;
    return forward[(t - 1) * labelCount + from] * factors[from * labelCount + to] * potentials[cell] * backward[cell];
  }

  /** P(yₜ = firstLabel for t = start, and yₜ = restLabel for start < t < end) */
  getRunProbability(start: number, end: number, firstLabel: number, restLabel: number): number {
    const { labelCount, forward, factors, potentials, backward } = this;
    let probability = forward[start * labelCount + firstLabel];
    let label = firstLabel;
    for (let t = start + 1; t < end; t++) {
      probability *= factors[label * labelCount + restLabel] * potentials[t * labelCount + restLabel];
      label = restLabel;
    }
    return probability * backward[(end - 1) * labelCount + label];
  }
}

/** Finds the most probable label sequence for a lattice's scores. */
export class ViterbiDecoder {
  /** maxᵧ T(x, y) − T(b, y), at index b × labelCount + x: an upper bound on what label x gains on b in one step. */
  private readonly maxGains: Float64Array;
  private readonly pathScores: Float64Array;
  private readonly incomingScores: Float64Array;
  private backPointers = new Uint8Array(0);

  constructor(
    private readonly labelCount: number,
    private readonly transitions: Float32Array,
  ) {
    const labels = Array.from({ length: labelCount }, (_, label) => label);
    const computeMaxGain = (b: number, x: number) =>
      Math.max(...labels.map((y) => transitions[x * labelCount + y] - transitions[b * labelCount + y]));
    this.maxGains = Float64Array.from(labels.flatMap((b) => labels.map((x) => computeMaxGain(b, x))));
    this.pathScores = new Float64Array(labelCount);
    this.incomingScores = new Float64Array(labelCount);
  }

  decode({ scores, length }: Pick<Lattice, "scores" | "length">): number[] {
    const { labelCount, transitions, maxGains, pathScores, incomingScores } = this;
    if (this.backPointers.length < length * labelCount) this.backPointers = new Uint8Array(2 * length * labelCount);
    const { backPointers } = this;
    // Before the first position, the index of the start row of `transitions` serves as the best label.
    let bestLabel = labelCount;
    // δ(t, y) = s(t, y) + maxₓ δ(t−1, x) + T(x, y), relative to δ(t−1, bestLabel)
    for (let row = 0; row < length * labelCount; row += labelCount) {
      for (let y = 0; y < labelCount; y++) {
        incomingScores[y] = transitions[bestLabel * labelCount + y];
        backPointers[row + y] = bestLabel;
      }
      for (let x = 0; x < labelCount && row > 0; x++) {
        // Exact pruning: x is on no best path if its deficit is at least its maximum gain, which holds for most labels.
        const deficit = pathScores[bestLabel] - pathScores[x];
        if (maxGains[bestLabel * labelCount + x] <= deficit) continue;
        for (let y = 0; y < labelCount; y++) {
          const score = transitions[x * labelCount + y] - deficit;
          if (score <= incomingScores[y]) continue;
          incomingScores[y] = score;
          backPointers[row + y] = x;
        }
      }
      bestLabel = 0;
      for (let y = 0; y < labelCount; y++) {
        pathScores[y] = incomingScores[y] + scores[row + y];
        if (pathScores[y] > pathScores[bestLabel]) bestLabel = y;
      }
    }
    const path = new Array<number>(length);
    for (let t = length - 1; t >= 0; t--) {
      path[t] = bestLabel;
      bestLabel = backPointers[t * labelCount + bestLabel];
    }
    return path;
  }
}
