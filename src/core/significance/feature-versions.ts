// Keeps a user's trained classifier usable in a release whose features differ from those that it was trained on.
import type { Settings } from "../settings.ts";
import { addClassifiers } from "./adapt.ts";
import type { Classifier, FeatureResponse } from "./classifier.ts";

/** For each feature, the version of the feature set in which it got its current definition. */
export type FeatureVersions = Record<string, number>;

const assignVersion = (version: number, names: string): FeatureVersions =>
  Object.fromEntries(names.split(" ").map((name) => [name, version]));

const PAPER_FEATURES = assignVersion(1, "BST CHS DF EDGE HT INF MEN REP SIM UDF UNI URL WIKI");

/**
 * The features that each preset computes; a test compares the names with detection's output. Give a new feature, or
 * one whose meaning or scale changes, a version above all that were released. Delete the entry of a removed one.
 */
export const FEATURE_VERSIONS: Record<Settings["preset"], FeatureVersions> = {
  paper: PAPER_FEATURES,
  default: {
    ...PAPER_FEATURES,
    ...assignVersion(1, "BANG BUSY CAPS COLON ECHO FORCE FRESH HTX LEN LIFT LLR NAMED"),
    ...assignVersion(1, "PEAK REACH REPX RISE RT SUDDEN TAGS TIGHT VOICES WEEK"),
    // A cluster's terms are the bursty dimensions of its centroid, compounds included, and COPY includes reposts.
    ...assignVersion(2, "BST CHS COPY EDGE SIM UNI"),
    ...assignVersion(2, "ALERT ALERTS ATTRIBUTION AUDIENCE COLLECTIVE EMOJI FIGURES MENX OUTLETS OVERLAP OWN"),
    ...assignVersion(2, "PERSONAL QUESTION REGISTER RITE SURGE URLX"),
  },
};

export const getFeatureSetVersion = (versions: FeatureVersions): number => Math.max(...Object.values(versions));

export interface TrainedClassifier extends Classifier {
  /** The version of the feature set that it was trained on. Absent in release 0.1.0, whose version is 1. */
  featureSetVersion?: number;
}

/** The standard deviation of a response's weights. Its bins are about equally full, so this is its effect on log-odds. */
function computeSpread({ weights }: FeatureResponse): number {
  const mean = weights.reduce((sum, weight) => sum + weight, 0) / weights.length;
  return Math.sqrt(weights.reduce((sum, weight) => sum + (weight - mean) ** 2, 0) / weights.length);
}

/** Compares a trained classifier with the current features. `lostShare` is the obsolete responses' share of spread. */
export function compareFeatures({ responses, featureSetVersion = 1 }: TrainedClassifier, versions: FeatureVersions) {
  const isValid = ({ feature }: FeatureResponse) => versions[feature] <= featureSetVersion;
  const sumSpread = (selected: FeatureResponse[]) =>
    selected.reduce((sum, response) => sum + computeSpread(response), 0);
  const validResponses = responses.filter(isValid);
  const totalSpread = sumSpread(responses);
  return {
    validResponses,
    lostShare: totalSpread > 0 ? 1 - sumSpread(validResponses) / totalSpread : 0,
    isOutdated: validResponses.length < responses.length || featureSetVersion < getFeatureSetVersion(versions),
  };
}

/**
 * Replaces the part of a classifier that depends on removed or redefined features by the same share of the bundled one:
 *
 *   log-odds = Σ valid responses + (1 − lostShare) × trained bias + lostShare × bundled log-odds
 *
 * With no feature lost the result is `trained`, and with all lost it is `bundled`. A user's labels have no grades
 * to train a ranker on, so the result always has the bundled one.
 */
export function upgradeClassifier(
  trained: TrainedClassifier,
  bundled: Classifier,
  versions: FeatureVersions,
): Classifier {
  const { validResponses, lostShare } = compareFeatures(trained, versions);
  const valid = { setting: trained.setting, bias: (1 - lostShare) * trained.bias, responses: validResponses };
  return { ...(lostShare === 0 ? valid : addClassifiers(valid, 1, bundled, lostShare)), ranker: bundled.ranker };
}
