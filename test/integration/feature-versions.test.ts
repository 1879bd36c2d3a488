import { describe, expect, test } from "vitest";
import { withBackend } from "../../src/backends/open-backend.ts";
import { computeLogOdds } from "../../src/core/significance/classifier.ts";
import { predictExamples } from "../../src/core/significance/cross-validation.ts";
import { compareFeatures, FEATURE_VERSIONS, upgradeClassifier } from "../../src/core/significance/feature-versions.ts";
import { computeAuc } from "../../src/core/significance/metrics.ts";
import { trainClassifier } from "../../src/core/significance/train.ts";
import { saveModel } from "../../src/storage/models/registry.ts";
import { readClassifier, significanceModelCodec } from "../../src/storage/models/significance.ts";
import { detectAllDays } from "../support/detection.ts";
import { runCliOrThrow } from "../support/executable.ts";
import { createTemporaryObjectStore, storePosts } from "../support/posts.ts";
import { extractReleaseStore, RELEASE_ANSWERS } from "../support/release-fixture.ts";
import { generateExamples, SMALL_GRID } from "../support/significance-examples.ts";

test.each(["default", "paper"])("FEATURE_VERSIONS names exactly the features that %s computes", async (preset) => {
  const objects = createTemporaryObjectStore();
  const posts = RELEASE_ANSWERS.storedPosts.map((post) => ({ ...post, time: Date.parse(post.created_at) }));
  await storePosts(objects, posts);
  const candidates = (await detectAllDays(objects, { preset })).flatMap(({ candidates }) => candidates);
  // WIKI needs a Wikipedia index.
  const computed = new Set(["WIKI", ...candidates.flatMap(({ features }) => Object.keys(features))]);
  expect(Object.keys(FEATURE_VERSIONS[preset]).sort()).toEqual([...computed].sort());
});

describe("a classifier trained on DF, UDF and NOISE", () => {
  const trained = trainClassifier(generateExamples(400), SMALL_GRID);
  const mapFeatures = (examples, transformFeatures) =>
    examples.map((example) => ({ ...example, features: transformFeatures(example.features) }));

  test.each([
    ["one is renamed", { SIZE: 2, UDF: 1, NOISE: 1 }, ({ DF, ...others }) => ({ ...others, SIZE: DF })],
    ["one is redefined", { DF: 2, UDF: 1, NOISE: 1 }, ({ DF, ...others }) => ({ ...others, DF: -Math.log(DF) })],
    ["all are replaced", { SIZE: 2, AUTHORS: 2 }, ({ DF, UDF }) => ({ SIZE: DF, AUTHORS: UDF })],
  ])("still ranks well when %s", (_, versions, transformFeatures) => {
    const bundled = trainClassifier(mapFeatures(generateExamples(400, 2), transformFeatures), SMALL_GRID);
    const measureRanking = (classifier) =>
      computeAuc(predictExamples(classifier, mapFeatures(generateExamples(400, 3), transformFeatures)));
    expect(measureRanking(trained)).toBeLessThan(0.85);
    expect(measureRanking(upgradeClassifier(trained, bundled, versions))).toBeGreaterThan(0.95);
  });

  test("only gains the bundled ranker, and is reported as outdated, when features are only added", () => {
    const versions = { DF: 1, UDF: 1, NOISE: 1, NEW: 2 };
    const bundled = { bias: 9, responses: [], ranker: { VOICES: 1 } };
    expect(upgradeClassifier(trained, bundled, versions)).toEqual({ ...trained, ranker: bundled.ranker });
    expect(compareFeatures(trained, versions).isOutdated).toBe(true);
    expect(compareFeatures({ ...trained, featureSetVersion: 2 }, versions).isOutdated).toBe(false);
  });

  test("keeps the user's preference on the features that remain", () => {
    const inverted = trainClassifier(
      generateExamples(400, 2).map((example) => ({ ...example, significant: !example.significant })),
      SMALL_GRID,
    );
    const upgraded = upgradeClassifier(trained, inverted, { DF: 1, UDF: 1 });
    expect(computeLogOdds(upgraded, { DF: 0.5, UDF: 0.9 })).toBeGreaterThan(0);
    expect(computeLogOdds(upgraded, { DF: 0.001, UDF: 0.1 })).toBeLessThan(0);
  });
});

test("a stored model whose features were all removed scores as the bundled one, and `models` reports it", async () => {
  const store = extractReleaseStore();
  await withBackend({ store }, async ({ objects }) => {
    const obsolete = { bias: -3, responses: [{ feature: "GONE", centres: [0, 1], weights: [-2, 2] }] };
    const version = await saveModel(objects, "significance", significanceModelCodec.encode({ default: obsolete }), "");
    const [upgraded, bundled] = await Promise.all([version, null].map((id) => readClassifier(objects, id, "default")));
    expect(Object.keys(bundled.ranker)).toContain("VOICES");
    expect(upgraded.ranker).toEqual(bundled.ranker);
    for (const { features } of RELEASE_ANSWERS.events) {
      expect(computeLogOdds(upgraded, features)).toBeCloseTo(computeLogOdds(bundled, features));
    }
  });
  expect((await runCliOrThrow(["models", "--store", store])).stderr).toMatch(/replaces 100% of it.*train significance/);
});
