import { expect, test } from "vitest";
import { FeatureType, getFeatureType } from "../../../../src/core/entities/feature-key.ts";
import { SALIENCE_FEATURE_VERSIONS, upgradeSalienceModel } from "../../../../src/core/entities/feature-versions.ts";
import { parseLabelledPost } from "../../../../src/core/entities/labelled-post.ts";
import { Tagger } from "../../../../src/core/entities/tagger.ts";
import { buildSalienceExample, trainSalience } from "../../../../src/core/entities/training.ts";
import { computeFingerprint } from "../../../../src/core/fingerprint.ts";
import {
  encodeTrainedSalience,
  loadRecognisers,
  loadTagger,
  readBundledSalienceModel,
  salienceModelCodec,
} from "../../../../src/storage/models/entity-tagger.ts";
import { saveModel } from "../../../../src/storage/models/registry.ts";
import { createTemporaryObjectStore } from "../../../support/posts.ts";

const recognisers = await loadRecognisers();
const bundled = await readBundledSalienceModel();
const createExample = (text, name) => buildSalienceExample(parseLabelledPost({ text, salient: [name] }), recognisers);

// This labeller marks the city, where the bundled model prefers the person.
const PEOPLE = ["Ada Okoye", "Tom Baker", "Maria Lopez", "John Smith", "Anna Berg", "Paul Meyer"];
const CITIES = ["Lagos", "Paris", "Madrid", "Berlin", "Oslo", "Dublin", "Rome"];
const examples = PEOPLE.flatMap((person) => CITIES.map((city) => createExample(`${person} wins in ${city}`, city)));
const trained = trainSalience(examples, bundled);

/** The model as an earlier release would have stored it, if the features of these types had other hashes. */
const rehashFeatureTypes = (model, types) => ({
  ...model,
  keys: model.keys.map((key) => (types.some((type) => FeatureType[type] === getFeatureType(key)) ? key ^ 0x5550 : key)),
});

const TEXT = "Nina Brown wins in Vienna";
const readSalience = (model) => new Tagger(recognisers, model).tag(TEXT).map(({ salience }) => salience);

test("each type's feature keys are those of its version", () => {
  const keys = createExample(
    "RT @ann: Ada Okoye's 2 goals beat the USA in Lagos! #WorldCup https://a.example",
    "Lagos",
  ).features.flat();
  const actual = Object.entries(SALIENCE_FEATURE_VERSIONS).map(([type, version]) => {
    const keysOfType = keys.filter((key) => getFeatureType(key) === FeatureType[type]);
    return `${type} ${version} ${computeFingerprint(keysOfType)}`;
  });
  // If a hash changes because features did, raise that type's version in SALIENCE_FEATURE_VERSIONS.
  expect(actual).toMatchInlineSnapshot(`
    [
      "word 1 175fe26bb1a76e92",
      "spelling 1 b102f88c8b5367bc",
      "pos 1 95d0f40c1e0815cd",
      "chunk 1 eca4430484191899",
      "entity 1 8dc0e2bfcf0b3231",
      "place 1 3af292f15f7fbac4",
    ]
  `);
});

test.each([[["place"]], [["pos", "chunk", "entity"]]])(
  "a model keeps its user's preference when %j change",
  (types) => {
    const versions = { ...SALIENCE_FEATURE_VERSIONS, ...Object.fromEntries(types.map((type) => [type, 100])) };
    const obsolete = { ...rehashFeatureTypes(trained, types), featureSetVersion: 99 };
    const [person, city] = readSalience(upgradeSalienceModel(obsolete, bundled, versions));
    const [bundledPerson, bundledCity] = readSalience(bundled);
    expect(city - person).toBeGreaterThan(Math.max(0, bundledCity - bundledPerson));

    // A model with no adjustments must equal, after the upgrade, the bundled one exactly.
    const unadjusted = { ...rehashFeatureTypes(bundled, types), featureSetVersion: 99 };
    expect(readSalience(unadjusted)).not.toEqual(readSalience(bundled));
    expect(readSalience(upgradeSalienceModel(unadjusted, bundled, versions))).toEqual(readSalience(bundled));
  },
);

test("a stored model is used as trained, or replaced by the bundled one if every type has changed", async () => {
  const objects = createTemporaryObjectStore();
  const obsolete = { ...rehashFeatureTypes(trained, Object.keys(FeatureType)), featureSetVersion: 0 };
  for (const [body, expected] of [
    [encodeTrainedSalience(trained), trained],
    [salienceModelCodec.encode(obsolete), bundled],
  ]) {
    const tagger = await loadTagger(objects, await saveModel(objects, "salience", body, ""));
    expect(tagger.tag(TEXT).map(({ salience }) => salience)).toEqual(readSalience(expected));
  }
});
