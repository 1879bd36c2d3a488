// CRF training: AdaGrad on the L2-regularised log-likelihood, with feature dropout and weight averaging.
import { createSeededRandom, shuffleArray } from "../random.ts";
import { Lattice } from "./inference.ts";
import { type CrfModel, WEIGHT_UNIT } from "./model.ts";

export interface CrfExample {
  /** The feature keys of each position. */
  features: number[][];
  labels: number[];
}

export interface CrfTrainingOptions {
  labelCount: number;
  epochs: number;
  learningRate: number;
  /** The L2 coefficient for the whole training set, not for each example. */
  l2Penalty: number;
  /** A feature is pruned from the model if the magnitudes of all its weights are below this. */
  minAbsoluteWeight: number;
  /** With probability `rate`, an update omits the features that `appliesTo` selects, so that the others suffice alone. */
  dropout?: { rate: number; appliesTo(key: number): boolean };
}

/** An example with dense feature ids. Position t has the ids from index `offsets[t]` up to `offsets[t + 1]`. */
interface PackedExample {
  featureIds: Int32Array;
  offsets: Int32Array;
  labels: number[];
}

/** Assigns an id to each feature key, starting with `initialKeys`, and counts each feature's occurrences. */
function packExamples(examples: CrfExample[], initialKeys: Iterable<number>) {
  const idByKey = new Map(Array.from(initialKeys, (key, id) => [key, id]));
  const occurrenceCounts = new Array<number>(idByKey.size).fill(0);
  const packedExamples = examples.map(({ features, labels }): PackedExample => {
    const offsets = new Int32Array(labels.length + 1);
    const featureIds: number[] = [];
    features.forEach((keys, t) => {
      for (const key of keys) {
        let id = idByKey.get(key);
        if (id === undefined) {
          id = occurrenceCounts.push(0) - 1;
          idByKey.set(key, id);
        }
        occurrenceCounts[id]++;
        featureIds.push(id);
      }
      offsets[t + 1] = featureIds.length;
    });
    return { featureIds: Int32Array.from(featureIds), offsets, labels };
  });
  return { keys: [...idByKey.keys()], occurrenceCounts, packedExamples };
}

/** A weight vector that is updated by AdaGrad, with the running mean of its snapshots. */
class AdaGradWeights {
  readonly values: Float32Array;
  readonly mean: Float32Array;
  private readonly squaredGradientSums: Float32Array;
  private snapshotCount = 0;

  constructor(
    initialValues: Float32Array,
    private readonly learningRate: number,
  ) {
    this.values = initialValues.slice();
    this.mean = new Float32Array(initialValues.length);
    this.squaredGradientSums = new Float32Array(initialValues.length).fill(1);
  }

  /** w ← w − learningRate · g / √(1 + Σ g²) */
  applyGradient(index: number, gradient: number): void {
    this.squaredGradientSums[index] += gradient * gradient;
    this.values[index] -= (this.learningRate * gradient) / Math.sqrt(this.squaredGradientSums[index]);
  }

  addSnapshot(): void {
    const { mean, values } = this;
    const count = ++this.snapshotCount;
    for (let index = 0; index < mean.length; index++) mean[index] += (values[index] - mean[index]) / count;
  }
}

const quantiseWeight = (weight: number) => Math.max(-32767, Math.min(32767, Math.round(weight / WEIGHT_UNIT)));

function pruneAndQuantise(keys: number[], weights: Float32Array, options: CrfTrainingOptions) {
  const { labelCount, minAbsoluteWeight } = options;
  const getRow = (id: number) => weights.subarray(id * labelCount, (id + 1) * labelCount);
  const retainedIds = [...keys.keys()].filter((id) => getRow(id).some((value) => Math.abs(value) >= minAbsoluteWeight));
  const quantised = new Int16Array(retainedIds.length * labelCount);
  for (const [index, id] of retainedIds.entries()) quantised.set(getRow(id).map(quantiseWeight), index * labelCount);
  return { keys: Int32Array.from(retainedIds, (id) => keys[id]), weights: quantised };
}

/**
 * Trains a CRF by stochastic gradient descent. It is deterministic: the same examples give the same model.
 * With `initialModel`, the weights start at that model's, and the L2 penalty is centred on them instead of on 0.
 */
export function trainCrf(examples: CrfExample[], options: CrfTrainingOptions, initialModel?: CrfModel): CrfModel {
  const { labelCount, epochs, learningRate, l2Penalty, dropout } = options;
  const { keys, occurrenceCounts, packedExamples } = packExamples(examples, initialModel?.keys ?? []);
  const prior = new Float32Array(keys.length * labelCount);
  if (initialModel) prior.set(Float32Array.from(initialModel.weights, (units) => units * WEIGHT_UNIT));
  const isDroppable = Uint8Array.from(keys, (key) => (dropout?.appliesTo(key) ? 1 : 0));
  // A feature's penalty is divided evenly among its occurrences.
  const weightDecay = Float32Array.from(occurrenceCounts, (count) => l2Penalty / count);
  const transitionCount = (labelCount + 1) * labelCount;
  const weights = new AdaGradWeights(prior, learningRate);
  const transitions = new AdaGradWeights(initialModel?.transitions ?? new Float32Array(transitionCount), learningRate);
  const lattice = new Lattice(labelCount);
  const labelGradients = new Float64Array(labelCount);
  const transitionGradients = new Float64Array(transitionCount);
  const random = createSeededRandom(1);

  /** `dropoutMask` is 1 to omit the droppable features, and 0 to include them. */
  function runForwardPass({ featureIds, offsets, labels }: PackedExample, dropoutMask: number): void {
    const { values } = weights;
    lattice.reset(labels.length);
    lattice.setTransitions(transitions.values);
    for (let t = 0; t < labels.length; t++) {
      for (let index = offsets[t]; index < offsets[t + 1]; index++) {
        const id = featureIds[index];
        if (isDroppable[id] & dropoutMask) continue;
        for (let y = 0; y < labelCount; y++) lattice.scores[t * labelCount + y] += values[id * labelCount + y];
      }
    }
    lattice.runForwardBackward();
  }

  function updateWeights({ featureIds, offsets, labels }: PackedExample, dropoutMask: number): void {
    const { values } = weights;
    transitionGradients.fill(0);
    // ∂(−log P)/∂w = the feature's expected count − its count under the true labels
    for (let t = 0; t < labels.length; t++) {
      for (let y = 0; y < labelCount; y++) {
        labelGradients[y] = lattice.getMarginal(t, y) - (y === labels[t] ? 1 : 0);
        if (t === 0) transitionGradients[labelCount * labelCount + y] = labelGradients[y];
        else {
          for (let x = 0; x < labelCount; x++) {
            transitionGradients[x * labelCount + y] += lattice.getPairMarginal(t, x, y);
          }
        }
      }
      if (t > 0) transitionGradients[labels[t - 1] * labelCount + labels[t]]--;
      for (let index = offsets[t]; index < offsets[t + 1]; index++) {
        const id = featureIds[index];
        if (isDroppable[id] & dropoutMask) continue;
        for (let y = 0, cell = id * labelCount; y < labelCount; y++, cell++) {
          weights.applyGradient(cell, labelGradients[y] + weightDecay[id] * (values[cell] - prior[cell]));
        }
      }
    }
    for (let cell = 0; cell < transitionCount; cell++) transitions.applyGradient(cell, transitionGradients[cell]);
  }

  for (let epoch = 0; epoch < epochs; epoch++) {
    for (const example of shuffleArray(packedExamples, random)) {
      const dropoutMask = random() < (dropout?.rate ?? 0) ? 1 : 0;
      runForwardPass(example, dropoutMask);
      updateWeights(example, dropoutMask);
    }
    // The model is the mean of the weights after each epoch in the second half of training.
    if (2 * (epoch + 1) <= epochs) continue;
    weights.addSnapshot();
    transitions.addSnapshot();
  }
  return { labels: labelCount, transitions: transitions.mean, ...pruneAndQuantise(keys, weights.mean, options) };
}
