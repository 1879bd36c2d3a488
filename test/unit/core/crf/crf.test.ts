import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Lattice, ViterbiDecoder } from "../../../../src/core/crf/inference.ts";
import { KeyIndex, recordFeatures, WEIGHT_UNIT } from "../../../../src/core/crf/model.ts";
import { CrfScorer } from "../../../../src/core/crf/scorer.ts";
import { trainCrf } from "../../../../src/core/crf/training.ts";

const weightArrays = (count) => fc.array(fc.integer({ min: -600, max: 600 }), { minLength: count, maxLength: count });
const chains = fc.tuple(fc.integer({ min: 1, max: 4 }), fc.integer({ min: 1, max: 5 })).chain(([labels, length]) =>
  fc.record({
    labels: fc.constant(labels),
    length: fc.constant(length),
    scores: weightArrays(labels * length).map((values) => values.map((value) => value / 100)),
    transitions: weightArrays((labels + 1) * labels).map((values) => Float32Array.from(values, (value) => value / 100)),
  }),
);

const scorePath = ({ labels, scores, transitions }, path) =>
  path.reduce((sum, y, t) => sum + scores[t * labels + y] + transitions[(path[t - 1] ?? labels) * labels + y], 0);

const listAllPaths = ({ labels, length }) =>
  Array.from({ length: labels ** length }, (_, pathIndex) =>
    Array.from({ length }, (_, t) => Math.floor(pathIndex / labels ** t) % labels),
  );

function createLattice({ labels, length, scores, transitions }) {
  const lattice = new Lattice(labels);
  lattice.setTransitions(transitions);
  lattice.reset(length);
  lattice.scores.set(scores);
  return lattice;
}

describe("against brute force", () => {
  it("Viterbi finds the best path", () => {
    fc.assert(
      fc.property(chains, (chain) => {
        const maxScore = Math.max(...listAllPaths(chain).map((path) => scorePath(chain, path)));
        const path = new ViterbiDecoder(chain.labels, chain.transitions).decode(createLattice(chain));
        expect(scorePath(chain, path)).toBeCloseTo(maxScore, 9);
      }),
      { numRuns: 400 },
    );
  });

  it("the probabilities of labels, pairs and runs are sums over paths", () => {
    fc.assert(
      fc.property(chains, fc.nat(), fc.nat(), fc.nat(), (chain, a, b, c) => {
        const sumPathWeights = (predicate) =>
          listAllPaths(chain).reduce((sum, path) => sum + (predicate(path) ? Math.exp(scorePath(chain, path)) : 0), 0);
        const computeProbability = (predicate) => sumPathWeights(predicate) / sumPathWeights(() => true);
        const [t, x, y] = [a % chain.length, b % chain.labels, c % chain.labels];
        const lattice = createLattice(chain);
        lattice.runForwardBackward();
        const isRun = (path) => path[t] === x && path.slice(t + 1).every((label) => label === y);
        expect(lattice.getMarginal(t, y)).toBeCloseTo(
          computeProbability((path) => path[t] === y),
          5,
        );
        expect(lattice.getRunProbability(t, chain.length, x, y)).toBeCloseTo(computeProbability(isRun), 5);
        if (t > 0)
          expect(lattice.getPairMarginal(t, x, y)).toBeCloseTo(
            computeProbability((path) => path[t - 1] === x && path[t] === y),
            5,
          );
      }),
    );
  });
});

it("marginals do not underflow in a long sequence with extreme scores", () => {
  const scores = Array.from({ length: 40_000 }, (_, cell) => (cell % 2 ? 900 : -900));
  const lattice = createLattice({ labels: 2, length: 20_000, scores, transitions: [5, -5, 5, -5, 0, 0] });
  lattice.runForwardBackward();
  for (const t of [0, 10_000, 19_999]) expect(lattice.getMarginal(t, 1)).toBeCloseTo(1);
});

it("KeyIndex.indexOf agrees with Array.indexOf", () => {
  fc.assert(
    fc.property(fc.uniqueArray(fc.integer()), fc.integer(), (keys, other) => {
      const index = new KeyIndex(Int32Array.from(keys));
      for (const key of [...keys, other, 0]) expect(index.indexOf(key)).toBe(keys.indexOf(key));
    }),
  );
});

it("cached window scores equal the sums of the recorded features' weights, despite cache evictions", () => {
  const template = { radius: 2, cacheCapacity: 4, extractFeatures: ({ id }, offset) => [id * 5 + offset, 30 + offset] };
  const sequences = fc.array(fc.array(fc.record({ id: fc.nat(9) })), { maxLength: 4 });
  fc.assert(
    fc.property(weightArrays(80), sequences, (units, sequenceList) => {
      const keys = Int32Array.from({ length: 40 }, (_, key) => key);
      const scorer = new CrfScorer({
        labels: 2,
        keys,
        weights: Int16Array.from(units),
        transitions: new Float32Array(6),
      });
      for (const values of sequenceList) {
        const extractFeatures = (sink) => {
          sink.addWindows(template, values);
          if (values.length > 0) sink.add(0, 7);
        };
        extractFeatures(scorer.startSequence(values.length));
        const expected = recordFeatures(values.length, extractFeatures).flatMap((featureKeys) =>
          [0, 1].map((y) => featureKeys.reduce((sum, key) => sum + (units[2 * key + y] ?? 0) * WEIGHT_UNIT, 0)),
        );
        expect([...scorer.lattice.scores.subarray(0, expected.length)]).toEqual(expected);
      }
    }),
  );
});

describe("training", () => {
  const options = { labelCount: 2, epochs: 60, learningRate: 0.3, l2Penalty: 0.01, minAbsoluteWeight: 0 };
  const createExample = (keys, labels) => ({ features: keys.map((key) => [key]), labels });
  function runInference(model, keys) {
    const scorer = new CrfScorer(model).startSequence(keys.length);
    for (const [t, key] of keys.entries()) scorer.add(t, key);
    scorer.lattice.runForwardBackward();
    return scorer.lattice;
  }

  it("converges to the maximum-likelihood probabilities", () => {
    const examples = Array.from({ length: 100 }, (_, index) => createExample([1], [index < 30 ? 1 : 0]));
    expect(runInference(trainCrf(examples, options), [1]).getMarginal(0, 1)).toBeCloseTo(0.3, 1);
  });

  it("learns a pattern that only transitions encode, deterministically", () => {
    const examples = [createExample([1, 3, 3], [1, 0, 1]), createExample([2, 3, 3], [0, 1, 0])];
    const model = trainCrf(examples, options);
    expect(new ViterbiDecoder(2, model.transitions).decode(runInference(model, [2, 3, 3, 3, 3]))).toEqual([
      0, 1, 0, 1, 0,
    ]);
    expect(trainCrf(examples, options)).toEqual(model);
  });

  it("retains the initial model's predictions after fine-tuning", () => {
    const initialModel = trainCrf([createExample([1], [1]), createExample([2], [0])], options);
    const fineTuned = trainCrf([createExample([3], [1]), createExample([4], [0])], options, initialModel);
    const predictions = [1, 2, 3, 4].map((key) => Math.round(runInference(fineTuned, [key]).getMarginal(0, 1)));
    expect(predictions).toEqual([1, 0, 1, 0]);
  });
});
