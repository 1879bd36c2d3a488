import { describe, expect, it } from "vitest";
import { adaptClassifier, blendClassifiers } from "../../../../src/core/significance/adapt.ts";
import { classifyEvent, computeLogOdds } from "../../../../src/core/significance/classifier.ts";
import { crossValidate, selectFeatureSet } from "../../../../src/core/significance/cross-validation.ts";
import { computeMetrics } from "../../../../src/core/significance/metrics.ts";
import { trainClassifier } from "../../../../src/core/significance/train.ts";
import { generateExamples, SMALL_GRID } from "../../../support/significance-examples.ts";

const classifier = trainClassifier(generateExamples(1200));

describe("a trained classifier", () => {
  it("classifies held-out events accurately", () => {
    const predictions = generateExamples(500, 2).map(({ features, significant }) => ({
      score: classifyEvent(classifier, features).score,
      significant,
    }));
    expect(computeMetrics(predictions).f1).toBeGreaterThan(0.9);
  });

  it("lists the features with the largest weights as reasons", () => {
    const { significant, reasons } = classifyEvent(classifier, { DF: 0.5, UDF: 0.05, NOISE: 0.5 });
    expect(significant).toBe(false);
    expect(reasons.map(({ feature }) => feature)).toEqual(["UDF", "DF", "NOISE"]);
    expect(reasons[0]).toMatchObject({ value: 0.05, weight: expect.toSatisfy((weight) => weight < 0) });
  });

  it("treats a missing feature as average, and ignores an unknown one", () => {
    const computeScore = (features) => classifyEvent(classifier, features).score;
    expect(computeScore({ DF: 0.5, WIKI: 1 })).toBe(computeScore({ DF: 0.5 }));
    expect(computeScore({ DF: 0.5 })).toBeGreaterThan(computeScore({ DF: 0.5, UDF: 0.05 }));
    expect(computeScore({ DF: 0.5 })).toBeLessThan(computeScore({ DF: 0.5, UDF: 0.9 }));
  });
});

describe("training", () => {
  it("is deterministic", () => {
    expect(trainClassifier(generateExamples(60))).toEqual(trainClassifier(generateExamples(60)));
  });

  it("ranks doubtful events below significant ones without letting them set the threshold", () => {
    const buildGroup = (x, label) => Array.from({ length: 30 }, () => ({ features: { x }, ...label }));
    const decidedExamples = [...buildGroup(0, { significant: false }), ...buildGroup(1, { significant: true })];
    const doubtfulExamples = [
      ...buildGroup(1, { significant: false, doubtful: true }),
      ...buildGroup(2, { significant: false, doubtful: true }),
    ];
    const trained = trainClassifier([...decidedExamples, ...doubtfulExamples], SMALL_GRID);
    expect(classifyEvent(trained, { x: 1 }).score).toBeGreaterThan(0.9);
    expect(classifyEvent(trained, { x: 2 }).significant).toBe(false);
  });

  it("falls back on the share of significant events when no feature varies", () => {
    const examples = [true, false, false, false].map((significant) => ({ features: { DF: 1 }, significant }));
    expect(classifyEvent(trainClassifier(examples), { DF: 1 }).score).toBeCloseTo(1 / 3);
  });
});

describe("cross-validation", () => {
  const computeF1 = (examples) => computeMetrics(crossValidate(examples, undefined, SMALL_GRID)).f1;

  it("gives a higher F1 with all features than with DF alone", () => {
    const examples = generateExamples(250);
    expect(computeF1(selectFeatureSet("All", examples))).toBeGreaterThan(
      computeF1(selectFeatureSet("DF", examples)) + 0.1,
    );
  });

  it("does not reward a feature that only identifies the day", () => {
    const examples = Array.from({ length: 200 }, (_, index) => {
      const day = index % 10;
      return { date: String(day), features: { day }, significant: day % 2 === 0 };
    });
    expect(computeF1(examples)).toBeLessThan(0.5);
  });
});

describe("adapting a model to a few labels", () => {
  const fewExamples = generateExamples(30, 3);

  it("blends log-odds", () => {
    const custom = trainClassifier(selectFeatureSet("DF", fewExamples), SMALL_GRID);
    for (const { features } of generateExamples(20, 4)) {
      const expected = 0.25 * computeLogOdds(custom, features) + 0.75 * computeLogOdds(classifier, features);
      expect(computeLogOdds(blendClassifiers(custom, classifier, 0.25), features)).toBeCloseTo(expected);
    }
  });

  it("weights the base model most if the labels agree with it, and the labels alone if they contradict it", () => {
    expect(adaptClassifier(classifier, fewExamples).share).toBe(0.25);
    const invertedExamples = fewExamples.map((example) => ({ ...example, significant: !example.significant }));
    expect(adaptClassifier(classifier, invertedExamples).share).toBe(1);
  });
});
