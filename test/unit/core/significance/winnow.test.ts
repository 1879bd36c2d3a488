import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { sigmoid } from "../../../../src/core/math.ts";
import { countIndicators, encodeIndicators, learnBins } from "../../../../src/core/significance/bins.ts";
import { computeAuc, computeMetrics } from "../../../../src/core/significance/metrics.ts";
import { fitPlattScaling } from "../../../../src/core/significance/platt-scaling.ts";
import { selectBestSetting, selectTopBins } from "../../../../src/core/significance/progressive-sampling.ts";
import { trainUnit } from "../../../../src/core/significance/winnow.ts";

describe("a Winnow unit", () => {
  const trainOneExample = (significant, threshold, separator) => [
    ...trainUnit([{ active: Uint16Array.of(0, 2), significant }], true, 3, {
      alpha: 1.5,
      beta: 0.75,
      threshold,
      separator,
      rounds: 1,
    }),
  ];

  it("promotes the active weights on a positive example below θ + S", () => {
    expect(trainOneExample(true, 4, 0)).toEqual([1.5, 1, 1.5]);
    expect(trainOneExample(true, 1, 2)).toEqual([1.5, 1, 1.5]);
    expect(trainOneExample(true, 1, 1)).toEqual([1, 1, 1]);
  });

  it("demotes them on a negative example that reaches θ − S", () => {
    expect(trainOneExample(false, 1, 0)).toEqual([0.75, 1, 0.75]);
    expect(trainOneExample(false, 4, 2)).toEqual([0.75, 1, 0.75]);
    expect(trainOneExample(false, 4, 1)).toEqual([1, 1, 1]);
  });
});

describe("bins", () => {
  it("make one indicator active for each cut, whatever the value", () => {
    const value = fc.oneof(fc.integer({ min: 0, max: 3 }), fc.double({ min: -1e6, max: 1e6, noNaN: true }));
    fc.assert(
      fc.property(fc.array(value, { minLength: 1, maxLength: 200 }), fc.option(value), (values, probe) => {
        const bins = learnBins(values.map((x) => ({ x })));
        const active = encodeIndicators(bins, probe === null ? {} : { x: probe });
        expect([...active].map((indicator) => indicator >> 1)).toEqual([...Array(countIndicators(bins) / 2).keys()]);
        for (const { cuts, centres } of bins) {
          expect(centres).toHaveLength(cuts.length + 1);
          expect(new Set(centres).size).toBe(centres.length);
        }
      }),
    );
  });

  it("divide the rest of a feature that is mostly 0", () => {
    const [{ cuts }] = learnBins(Array.from({ length: 1000 }, (_, index) => ({ x: Math.max(0, index - 900) })));
    expect(cuts).toHaveLength(9);
  });

  it("omit a constant feature", () => {
    const examples = Array.from({ length: 40 }, (_, index) => ({ flat: 1, rising: index }));
    expect(learnBins(examples).map(({ feature }) => feature)).toEqual(["rising"]);
  });
});

describe("wrapped progressive sampling", () => {
  const selectScores = (scores) =>
    selectTopBins(scores.map((score) => ({ setting: score, score }))).map(({ score }) => score);

  it("keeps bins from the top down while the next is at least as full", () => {
    expect(selectScores([0, 100, 85, 84, 75, 65, 64, 63])).toEqual([100, 85, 84]);
    expect(selectScores([0, 100, 99, 85])).toEqual([100, 99]);
    expect(selectScores([7, 7])).toEqual([7, 7]);
  });

  it("tries every setting on 500 examples, and only the better ones on more, up to 80%", () => {
    const settingCountsBySampleSize = new Map();
    const settings = [...Array(100).keys()];
    const best = selectBestSetting(settings, [...Array(2000).keys()], (setting, train, test) => {
      expect(test[0]).toBeGreaterThan(train.at(-1));
      settingCountsBySampleSize.set(train.length, (settingCountsBySampleSize.get(train.length) ?? 0) + 1);
      return setting < 50 ? 0 : 1 + (train.length === 1600 && setting === 70 ? 1 : 0);
    });
    expect(best).toBe(70);
    expect([...settingCountsBySampleSize].at(0)).toEqual([500, 100]);
    expect([...settingCountsBySampleSize].at(-1)).toEqual([1600, 50]);
  });

  it("cross-validates under 1,000 examples", () => {
    const tested = [];
    const best = selectBestSetting([1, 3, 2], [...Array(30).keys()], (setting, train, test) => {
      expect(train.filter((example) => test.includes(example))).toEqual([]);
      if (setting === 1) tested.push(...test);
      return setting;
    });
    expect(best).toBe(3);
    expect(new Set(tested).size).toBe(30);
  });
});

describe("metrics", () => {
  const buildPredictions = (...rows) => rows.map(([score, significant]) => ({ score, significant }));

  it("count precision, recall and F1 of the significant events", () => {
    const rows = buildPredictions([0.9, true], [0.6, false], [0.4, true], [0.3, true], [0.1, false]);
    expect(computeMetrics(rows)).toMatchObject({ precision: 1 / 2, recall: 1 / 3, f1: 0.4 });
    expect(computeMetrics(buildPredictions([0.1, false]))).toEqual({ precision: 0, recall: 0, f1: 0, auc: 0.5 });
  });

  it("give the area under the curve that comparing every pair gives", () => {
    const row = fc.record({ score: fc.nat(5), significant: fc.boolean() });
    fc.assert(
      fc.property(fc.array(row), (rows) => {
        const outcomes = rows
          .filter((a) => a.significant)
          .flatMap((a) => rows.filter((b) => !b.significant).map((b) => (Math.sign(a.score - b.score) + 1) / 2));
        const expected = outcomes.length > 0 ? outcomes.reduce((a, b) => a + b) / outcomes.length : 0.5;
        expect(computeAuc(rows)).toBeCloseTo(expected);
      }),
    );
  });

  it("calibrate activations to the observed rate of significant events", () => {
    const buildGroup = (score, significant) =>
      Array.from({ length: 1000 }, (_, index) => ({ score, significant: index < significant }));
    const { slope, intercept } = fitPlattScaling([...buildGroup(10, 200), ...buildGroup(50, 900)]);
    expect(sigmoid(10 * slope + intercept)).toBeCloseTo(0.2, 2);
    expect(sigmoid(50 * slope + intercept)).toBeCloseTo(0.9, 2);
  });
});
