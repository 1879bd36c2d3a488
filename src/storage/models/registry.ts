// The versions of each kind of model, their cards, and which version is active.
import { readFileSync } from "node:fs";
import { getBundledModelPath } from "../../bundled-models.ts";
import { InputError } from "../../core/errors.ts";
import { DamagedObjectError } from "../codecs/format.ts";
import { createJsonCodec } from "../codecs/json.ts";
import { buildActiveModelKey, buildModelCardsPrefix, buildModelKey, DEFAULT_SIGNIFICANCE_KEY } from "../keys.ts";
import { type Bytes, listKeys, type ObjectStore } from "../objects/object-store.ts";

export const MODEL_KINDS = ["significance", "salience", "wiki"] as const;
export type ModelKind = (typeof MODEL_KINDS)[number];

export interface ModelVersion {
  version: number;
  /** Null if its card is damaged. */
  createdAt: string | null;
  /** A one-line description of its training data. */
  note: string;
}

const cardCodec = createJsonCodec<ModelVersion>("model-card", 1);
const activeVersionCodec = createJsonCodec<number | null>("model-choice", 1);

/** A card only describes its model, so a damaged one does not stop the model from being listed or used. */
async function readCard(objects: ObjectStore, key: string): Promise<ModelVersion> {
  try {
    return await cardCodec.read(objects, key);
  } catch (error) {
    if (!(error instanceof DamagedObjectError)) throw error;
    return { version: Number(key.split("/").at(-1)), createdAt: null, note: `unknown: ${key} is damaged` };
  }
}

export async function listModels(objects: ObjectStore, kind: ModelKind): Promise<ModelVersion[]> {
  const keys = await listKeys(objects, buildModelCardsPrefix(kind));
  const cards = await Promise.all(keys.map((key) => readCard(objects, key)));
  return cards.sort((a, b) => a.version - b.version);
}

/** Stores a model as the next immutable version, activates it, and returns its version number. */
export async function saveModel(objects: ObjectStore, kind: ModelKind, body: Bytes, note: string): Promise<number> {
  let version = (await objects.list(buildModelCardsPrefix(kind))).length + 1;
  while (!(await objects.create(buildModelKey(kind, version), body))) version++;
  await cardCodec.write(objects, buildModelCardsPrefix(kind) + version, {
    version,
    createdAt: new Date().toISOString(),
    note,
  });
  await activeVersionCodec.write(objects, buildActiveModelKey(kind), version);
  return version;
}

/** A `version` of null selects the bundled model or, for "wiki", no index. */
export async function activateModel(objects: ObjectStore, kind: ModelKind, version: number | null): Promise<void> {
  if (version !== null && !(await objects.get(buildModelCardsPrefix(kind) + version))) {
    throw new InputError(`There is no version ${version} of the ${kind} model`);
  }
  await activeVersionCodec.write(objects, buildActiveModelKey(kind), version);
}

/** Returns null for the bundled model or, for "wiki", for no index. */
export async function readActiveModelVersion(objects: ObjectStore, kind: ModelKind): Promise<number | null> {
  return (await activeVersionCodec.find(objects, buildActiveModelKey(kind))) ?? null;
}

export const DEFAULT_MODEL_FILE = "significance.json";

/** Copies the bundled significance model to the object store, where the Score task reads it. */
export async function installDefaultModel(objects: ObjectStore): Promise<void> {
  const bundled = readFileSync(getBundledModelPath(DEFAULT_MODEL_FILE));
  const stored = await objects.get(DEFAULT_SIGNIFICANCE_KEY);
  if (!stored?.equals(bundled)) await objects.put(DEFAULT_SIGNIFICANCE_KEY, bundled);
}
