// Reads and encodes significance models.
import type { Settings } from "../../core/settings.ts";
import type { Classifier } from "../../core/significance/classifier.ts";
import {
  compareFeatures,
  FEATURE_VERSIONS,
  getFeatureSetVersion,
  type TrainedClassifier,
  upgradeClassifier,
} from "../../core/significance/feature-versions.ts";
import { createJsonCodec } from "../codecs/json.ts";
import { buildModelKey, DEFAULT_SIGNIFICANCE_KEY } from "../keys.ts";
import { type ObjectStore, requireObject } from "../objects/object-store.ts";

type Preset = Settings["preset"];

/** The presets' clusters and features differ, so each has its own classifier. */
export type SignificanceModel = Partial<Record<Preset, TrainedClassifier>>;

export const significanceModelCodec = createJsonCodec<SignificanceModel>("significance-model", 1);

/** Encodes a classifier that was trained on this release's features. */
export function encodeTrainedClassifier(classifier: Classifier, preset: Preset): string {
  const featureSetVersion = getFeatureSetVersion(FEATURE_VERSIONS[preset]);
  return significanceModelCodec.encode({ [preset]: { ...classifier, featureSetVersion } });
}

/** Describes how feature changes since its training affect `version`. Returns undefined if they do not. */
export async function describeClassifierUpgrade(objects: ObjectStore, version: number): Promise<string | undefined> {
  const model = await significanceModelCodec.read(objects, buildModelKey("significance", version));
  const [[preset, classifier]] = Object.entries(model);
  const { isOutdated, lostShare } = compareFeatures(classifier, FEATURE_VERSIONS[preset as Preset]);
  if (!isOutdated) return undefined;
  return lostShare > 0 ? `the shipped model replaces ${Math.round(100 * lostShare)}% of it` : "it ignores the new ones";
}

/**
 * Reads the classifier of `version`, upgraded to this release's features. Returns the bundled classifier if `version`
 * is null or was trained under another preset.
 */
export async function readClassifier(
  objects: ObjectStore,
  version: number | null,
  preset: Preset,
): Promise<Classifier> {
  const readPresetClassifier = async (key: string) => (await significanceModelCodec.read(objects, key))[preset];
  const trained = version === null ? undefined : await readPresetClassifier(buildModelKey("significance", version));
  const bundled = requireObject(
    await readPresetClassifier(DEFAULT_SIGNIFICANCE_KEY),
    `${DEFAULT_SIGNIFICANCE_KEY} for ${preset}`,
  );
  return trained ? upgradeClassifier(trained, bundled, FEATURE_VERSIONS[preset]) : bundled;
}
