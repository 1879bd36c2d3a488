// Upgrades a user's trained salience model when a release changes the features that it was trained on.
import { FeatureType, type FeatureTypeName, getFeatureType } from "./feature-key.ts";
import type { SalienceModel } from "./salience.ts";

type SalienceFeatureVersions = Record<FeatureTypeName, number>;

/**
 * For each type of feature, the version of the feature set in which it last changed. A model stores only a feature's
 * hash and type, so a type is the unit of change: when one of its features is added, removed or redefined, give the
 * type a version above all that were released. A test pins each type's keys.
 */
export const SALIENCE_FEATURE_VERSIONS: SalienceFeatureVersions = {
  word: 1,
  spelling: 1,
  pos: 1,
  chunk: 1,
  entity: 1,
  place: 1,
};

export interface TrainedSalienceModel extends SalienceModel {
  /** The version of the feature set that it was trained on. Absent in release 0.1.0, whose version is 1. */
  featureSetVersion?: number;
}

export function listChangedFeatureTypes(
  { featureSetVersion = 1 }: TrainedSalienceModel,
  versions = SALIENCE_FEATURE_VERSIONS,
): FeatureTypeName[] {
  return (Object.keys(versions) as FeatureTypeName[]).filter((type) => versions[type] > featureSetVersion);
}

function selectFeatures({ keys, weights, labels }: SalienceModel, isSelected: (key: number) => boolean) {
  return [...keys].flatMap((key, index) =>
    isSelected(key) ? { key, weights: [...weights.subarray(index * labels, (index + 1) * labels)] } : [],
  );
}

/** Takes the weights of the changed feature types from the bundled model, and keeps the trained ones of the others. */
export function upgradeSalienceModel(
  trained: TrainedSalienceModel,
  bundled: SalienceModel,
  versions = SALIENCE_FEATURE_VERSIONS,
): SalienceModel {
  const changedTypes = listChangedFeatureTypes(trained, versions);
  if (changedTypes.length === 0) return trained;
  if (changedTypes.length === Object.keys(versions).length) return bundled;
  const changedBits = new Set<number>(changedTypes.map((type) => FeatureType[type]));
  const isChanged = (key: number) => changedBits.has(getFeatureType(key));
  const features = [...selectFeatures(trained, (key) => !isChanged(key)), ...selectFeatures(bundled, isChanged)];
  return {
    labels: trained.labels,
    transitions: trained.transitions,
    keys: Int32Array.from(features, ({ key }) => key),
    weights: Int16Array.from(features.flatMap(({ weights }) => weights)),
    // `names` holds word hashes, which change together with the "spelling" features.
    names: changedTypes.includes("spelling") ? bundled.names : trained.names,
  };
}
