// Loads the entity tagger from the bundled models and, optionally, a store's trained salience model.
import { readFile } from "node:fs/promises";
import { getBundledModelPath } from "../../bundled-models.ts";
import type { CrfModel } from "../../core/crf/model.ts";
import {
  listChangedFeatureTypes,
  SALIENCE_FEATURE_VERSIONS,
  type TrainedSalienceModel,
  upgradeSalienceModel,
} from "../../core/entities/feature-versions.ts";
import type { LexiconModel } from "../../core/entities/lexicon.ts";
import { Recognisers } from "../../core/entities/recognisers.ts";
import type { SalienceModel } from "../../core/entities/salience.ts";
import { Tagger } from "../../core/entities/tagger.ts";
import { createColumnarCodec } from "../codecs/columnar.ts";
import { buildModelKey } from "../keys.ts";
import type { ObjectStore } from "../objects/object-store.ts";

export const crfCodec = createColumnarCodec<CrfModel>("entity-crf", 1);
export const salienceModelCodec = createColumnarCodec<TrainedSalienceModel>("salience-model", 1);
export const lexiconCodec = createColumnarCodec<LexiconModel>("entity-lexicon", 1);

/** Encodes a salience model that was trained on this release's features. */
export const encodeTrainedSalience = (model: SalienceModel): Uint8Array[] =>
  salienceModelCodec.encode({ ...model, featureSetVersion: Math.max(...Object.values(SALIENCE_FEATURE_VERSIONS)) });

/** File names in the package's `models/` directory. */
export const MODEL_FILES = {
  lexicon: "capitals.bin",
  pos: "parts-of-speech.bin",
  entities: "tweet-entities.bin",
  salience: "salience.bin",
};

const readBundledModel = (model: keyof typeof MODEL_FILES) => readFile(getBundledModelPath(MODEL_FILES[model]));

export const readBundledSalienceModel = async () => salienceModelCodec.decode(await readBundledModel("salience"));

let recognisers: Recognisers | undefined;
let bundledTagger: Tagger | undefined;
/** Keyed by store, since version numbers are unique only within one. */
const trainedTaggers = new WeakMap<ObjectStore, { version: number; tagger: Tagger }>();

export async function loadRecognisers(): Promise<Recognisers> {
  if (recognisers) return recognisers;
  const [lexicon, pos, entities] = await Promise.all((["lexicon", "pos", "entities"] as const).map(readBundledModel));
  recognisers ??= new Recognisers({
    lexicon: lexiconCodec.decode(lexicon),
    pos: crfCodec.decode(pos),
    entities: crfCodec.decode(entities),
  });
  return recognisers;
}

/** Loads the tagger with salience model `version` from `objects`, or with the bundled one if null. Cached. */
export async function loadTagger(objects?: ObjectStore, version: number | null = null): Promise<Tagger> {
  if (version === null) {
    bundledTagger ??= new Tagger(await loadRecognisers(), await readBundledSalienceModel());
    return bundledTagger;
  }
  if (!objects) throw new TypeError(`objects is required to load version ${version} of the salience model`);
  const cached = trainedTaggers.get(objects);
  if (cached?.version === version) return cached.tagger;
  const model = await salienceModelCodec.read(objects, buildModelKey("salience", version));
  const tagger = new Tagger(await loadRecognisers(), upgradeSalienceModel(model, await readBundledSalienceModel()));
  trainedTaggers.set(objects, { version, tagger });
  return tagger;
}

/** Describes how feature changes since its training affect `version`. Returns undefined if they do not. */
export async function describeSalienceUpgrade(objects: ObjectStore, version: number): Promise<string | undefined> {
  const types = listChangedFeatureTypes(await salienceModelCodec.read(objects, buildModelKey("salience", version)));
  return types.length > 0 ? `the shipped model replaces its ${types.join(", ")} features` : undefined;
}
