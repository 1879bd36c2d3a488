// Converts numeric features to Winnow's binary indicators by equal-frequency binning.

export type Features = Record<string, number>;

/** One feature's range, divided into bins with about equal numbers of training examples. */
export interface Bins {
  feature: string;
  /** Bin boundaries in ascending order. A value is in bin n if it is at least n of them. */
  cuts: number[];
  /** The median of the training values in each bin. */
  centres: number[];
}

const MAX_BIN_COUNT = 10;
const MIN_BIN_SIZE = 8;

const getMedian = (sorted: number[]) => sorted[sorted.length >> 1];

/** Equal values are never split: a very frequent one, often 0, gets one bin and the others share the remaining bins. */
function learnFeatureBins(feature: string, values: number[]): Bins {
  const sorted = values.toSorted((a, b) => a - b);
  const minSize = Math.min(MIN_BIN_SIZE, sorted.length >> 1);
  const bins: Bins = { feature, cuts: [], centres: [] };
  let start = 0;
  for (let end = 1; end < sorted.length && end <= sorted.length - minSize; end++) {
    const targetSize = Math.max(minSize, (sorted.length - start) / (MAX_BIN_COUNT - bins.cuts.length));
    if (end - start < targetSize || sorted[end] === sorted[end - 1]) continue;
    bins.cuts.push((sorted[end - 1] + sorted[end]) / 2);
    bins.centres.push(getMedian(sorted.slice(start, end)));
    start = end;
  }
  bins.centres.push(getMedian(sorted.slice(start)));
  return bins;
}

/** Returns the bins of each feature that is not constant, sorted by feature name. */
export function learnBins(examples: Features[]): Bins[] {
  const names = [...new Set(examples.flatMap(Object.keys))].sort();
  const listValues = (name: string) => examples.map((features) => features[name]).filter(Number.isFinite);
  return names.map((name) => learnFeatureBins(name, listValues(name))).filter(({ cuts }) => cuts.length > 0);
}

export const countIndicators = (allBins: Bins[]): number => allBins.reduce((sum, { cuts }) => sum + 2 * cuts.length, 0);

/**
 * Returns the indexes of the active indicators. Cut k has the indicators 2k ("below") and 2k + 1 ("at or above"), and a
 * missing feature takes its middle bin's centre. Adjacent bins thus share most of their weights, which gives a smooth
 * response from few examples.
 */
export function encodeIndicators(allBins: Bins[], features: Features): Uint16Array {
  const active: number[] = [];
  for (const { feature, cuts, centres } of allBins) {
    const value = Number.isFinite(features[feature]) ? features[feature] : getMedian(centres);
    for (const cut of cuts) active.push(2 * active.length + (value >= cut ? 1 : 0));
  }
  return Uint16Array.from(active);
}
