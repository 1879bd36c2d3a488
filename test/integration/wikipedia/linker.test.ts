import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { evaluateOnLinks, evaluateOnPosts } from "../../../src/core/linking/evaluation.ts";
import { buildExampleFromCandidateTitles } from "../../../src/core/linking/query.ts";
import { predictProbability, trainRandomForest } from "../../../src/core/linking/random-forest.ts";
import { trainLinker } from "../../../src/core/linking/training.ts";
import { createSeededRandom } from "../../../src/core/random.ts";
import { buildExamplesFromIndex, readDumpLinks, saveLinker } from "../../../src/wikipedia/training.ts";
import { buildIndexFromPages, buildMercuryPages, linkMention } from "../../support/wiki-dumps.ts";

const ARTICLE_BASE = "https://nl.wikipedia.org/wiki/";
let built: Awaited<ReturnType<typeof buildIndexFromPages>>;
beforeAll(async () => {
  built = await buildIndexFromPages(buildMercuryPages());
});

test("the forest learns the XOR of two features", () => {
  fc.assert(
    fc.property(fc.nat(), (seed) => {
      const random = createSeededRandom(seed);
      const rows = Array.from({ length: 1200 }, () => Float32Array.from({ length: 4 }, random));
      const isPositive = (row) => row[0] > 0.5 !== row[1] > 0.5;
      const [testSet, examples] = [rows.slice(0, 200), rows.slice(200)];
      const forest = trainRandomForest(examples, examples.map(isPositive), 32);
      expect(testSet.filter((row) => predictProbability(forest, row) > 0.5 === isPositive(row)).length).toBeGreaterThan(
        180,
      );
    }),
    { numRuns: 5 },
  );
  expect(predictProbability(trainRandomForest([], []), new Float32Array(1))).toBe(0);
});

test("a post's context disambiguates a name", async () => {
  expect(await linkMention(built, "Mercury", "Saw Mercury by telescope, what an orbit")).toBe(
    `${ARTICLE_BASE}Mercury_(planet)`,
  );
  expect(await linkMention(built, "Mercury", "Toxic liquid Mercury in the river")).toBe(
    `${ARTICLE_BASE}Mercury_(element)`,
  );
  expect(await linkMention(built, "#BeyonceKnowles")).toBe(`${ARTICLE_BASE}Beyonc%C3%A9_Knowles`);
});

test("ambiguous, unknown and non-salient names are not linked", async () => {
  expect(await linkMention(built, "Smith")).toBeNull();
  expect(await linkMention(built, "Pluto")).toBeNull();
  expect(await linkMention(built, "Venus", "Venus", false)).toBeNull();
});

test("labels change the links of a new version, and may name a redirect", async () => {
  const { objects, index } = built;
  const createLabels = (mention, gold) => Array(4).fill({ mention, text: `${mention} wins`, start: 0, gold });
  const posts = await buildExamplesFromIndex(index, [
    ...createLabels("Smith", "Smith 12"),
    ...createLabels("Venus", "Morning Star"),
  ]);
  expect(posts.at(-1).gold).toBe("Venus");
  const linker = trainLinker(await readDumpLinks(objects, index), posts);
  const version = await saveLinker(objects, index.manifest, linker, posts.length);
  expect(await linkMention({ objects, version }, "Smith")).toBe(`${ARTICLE_BASE}Smith_12`);
  expect(await linkMention(built, "Smith")).toBeNull();
});

test("on held-out links the linker beats the baseline, and candidates that only those links supply are removed", async () => {
  const evaluation = evaluateOnLinks(await readDumpLinks(built.objects, built.index), 3);
  expect(evaluation).toMatchObject({ mentions: 150, reachable: 120, linker: { right: 120, precision: 1 } });
  expect(evaluation.baseline.right).toBeLessThanOrEqual(90);
});

test("splitting by mention prevents label leakage", () => {
  const random = createSeededRandom(3);
  const posts = Array.from({ length: 60 }, (_, name) => {
    const candidateTitles = ["a", "b", "c", "d"].map((letter) => `T${letter}${name}`);
    const gold = candidateTitles[Math.floor(random() * 4)];
    const post = { mention: `n${name}`, text: "", start: 0, gold, candidateTitles };
    return Array(6).fill(buildExampleFromCandidateTitles(post));
  }).flat();
  expect(evaluateOnPosts(posts, [], 5).linker.recall).toBeLessThan(0.4);
});
