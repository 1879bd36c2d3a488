import { describe, expect, it } from "vitest";
import { createSeededRandom } from "../../../../src/core/random.ts";
import { computeRankValue, rankCandidates, trainRanker } from "../../../../src/core/significance/ranker.ts";
import { trainClassifier } from "../../../../src/core/significance/train.ts";
import { generateExamples, SMALL_GRID } from "../../../support/significance-examples.ts";

describe("rankCandidates", () => {
  const classifier = trainClassifier(generateExamples(1200), SMALL_GRID);
  const withRanker = { ...classifier, ranker: { VOICES: 2, RITE: 2 } };
  const buildCandidate = (term, UDF, VOICES, RITE = 0) => ({
    terms: [term],
    postCount: VOICES,
    features: { DF: 0.5, UDF, VOICES, RITE },
  });
  const candidates = [
    buildCandidate("junk", 0.1, 9e5),
    buildCandidate("b", 0.9, 5),
    buildCandidate("a", 0.9, 5),
    buildCandidate("large", 0.47, 500),
  ];
  const rankTerms = (model, events) => rankCandidates(model, events).flatMap(({ terms }) => terms);

  it("puts the significant events first, in the ranker's order", () => {
    expect(rankTerms(withRanker, candidates)).toEqual(["large", "a", "b", "junk"]);
    expect(rankTerms(withRanker, candidates.toReversed())).toEqual(["large", "a", "b", "junk"]);
  });

  it("ranks by probability without a ranker", () => {
    expect(rankTerms(classifier, candidates)).toEqual(["a", "b", "large", "junk"]);
  });

  it("gives significant events of any size distinct scores from 0.5 to 1", () => {
    const events = [buildCandidate("a", 0.9, 4e5), buildCandidate("b", 0.9, 2e5), buildCandidate("c", 0.9, 4, 1)];
    const [first, second, last] = rankCandidates(withRanker, events).map(({ score }) => score);
    expect(first).toBeLessThan(1);
    expect(first - second).toBeGreaterThan(0.0001);
    expect(last).toBeGreaterThan(0.5);
  });
});

describe("trainRanker", () => {
  /** The grade rises with VOICES and falls with RITE. Each group's VOICES have their own scale. */
  function generateGradedExamples(seed) {
    const random = createSeededRandom(seed);
    return Array.from({ length: 600 }, (_, index) => {
      const [size, RITE, scale] = [random(), random() < 0.2 ? 0.9 : 0, 10 ** (index % 4)];
      const features = {
        ...Object.fromEntries(
          "LLR FRESH AUDIENCE SURGE ALERTS ECHO OWN TIGHT TAGS OVERLAP REGISTER OUTLETS PERSONAL"
            .split(" ")
            .map((name) => [name, 0.1 + 0.5 * random()]),
        ),
        VOICES: scale * 100 ** size,
        REACH: 100 ** size / 1000,
        RITE,
      };
      return { group: `day ${index % 20}`, grade: RITE > 0 ? 0 : 1 + Math.floor(3 * size), features, logOdds: 1 };
    });
  }

  it("orders held-out pairs of one group by grade", () => {
    const ranker = trainRanker(generateGradedExamples(1));
    const examples = generateGradedExamples(2);
    const outcomes = examples.flatMap((better) =>
      examples
        .filter(({ group, grade }) => group === better.group && grade < better.grade)
        .map((worse) => computeRankValue(ranker, better) > computeRankValue(ranker, worse)),
    );
    expect(outcomes.filter(Boolean).length / outcomes.length).toBeGreaterThan(0.95);
  });

  it("rejects examples that have no ordered pair", () => {
    expect(() => trainRanker(generateGradedExamples(1).slice(0, 20))).toThrow(/None of the 20 examples/);
  });
});
