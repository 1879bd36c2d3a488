// A random forest (Breiman, 2001) for binary classification, trained on histogram-binned features.
import { createSeededRandom, type Random } from "../random.ts";

/** The nodes of all trees in pre-order, so a node's left child is the next node. The property names are serialised. */
export interface RandomForest {
  /** The index of each tree's root node. */
  roots: Uint32Array;
  /** The index of the feature that a node tests, or `LEAF`. */
  feature: Int8Array;
  /** For a split, the largest feature value that goes left. For a leaf, the fraction of positive training rows. */
  value: Float32Array;
  /** The index of a split's right child. */
  right: Uint32Array;
}

const LEAF = -1;
const BIN_COUNT = 64;
const MAX_DEPTH = 16;

/** Returns the mean over the trees of the probability that `row` is positive, or 0 for an empty forest. */
export function predictProbability({ roots, feature, value, right }: RandomForest, row: Float32Array): number {
  let sum = 0;
  for (let tree = 0; tree < roots.length; tree++) {
    let node = roots[tree];
    while (feature[node] !== LEAF) node = row[feature[node]] <= value[node] ? node + 1 : right[node];
    sum += value[node];
  }
  return sum / Math.max(1, roots.length);
}

interface BinnedColumn {
  /** The inclusive upper bound of each bin, ascending. */
  thresholds: number[];
  /** Each row's bin. */
  bins: Uint8Array;
}

/** Bins a feature by its distinct values or, if there are more than `BIN_COUNT`, by quantiles. */
function binColumn(rows: Float32Array[], feature: number): BinnedColumn {
  const values = new Float32Array(rows.length).map((_, row) => rows[row][feature]);
  const sorted = values.toSorted();
  const distinct = sorted.filter((value, index) => value !== sorted[index + 1]);
  const source = distinct.length <= BIN_COUNT ? distinct : sorted;
  const getQuantile = (bin: number) => source[Math.ceil(((bin + 1) * source.length) / BIN_COUNT) - 1];
  const thresholds = [...new Set(Array.from({ length: BIN_COUNT }, (_, bin) => getQuantile(bin)))];
  const bins = new Uint8Array(rows.length);
  for (let row = 0; row < rows.length; row++) while (thresholds[bins[row]] < values[row]) bins[row]++;
  return { thresholds, bins };
}

/** Appends trees to node arrays in the layout of `RandomForest`. */
class TreeBuilder {
  readonly feature: number[] = [];
  readonly value: number[] = [];
  readonly right: number[] = [];
  private readonly featureOrder: number[];
  /** The number of rows in each bin with each label, at index 2 × bin + label. */
  private readonly histogram = new Uint32Array(2 * BIN_COUNT);

  constructor(
    private readonly columns: BinnedColumn[],
    private readonly labels: Uint8Array,
    private readonly minLeafSize: number,
    private readonly random: Random,
  ) {
    this.featureOrder = [...columns.keys()];
  }

  /** Builds the subtree for the row indexes in `rows`, which it partitions in place, and returns its root's index. */
  buildSubtree(rows: Uint32Array, depth = 0): number {
    let positiveCount = 0;
    for (let index = 0; index < rows.length; index++) positiveCount += this.labels[rows[index]];
    const node = this.feature.push(LEAF) - 1;
    this.value.push(positiveCount / rows.length);
    this.right.push(0);
    const isPure = positiveCount === 0 || positiveCount === rows.length;
    if (isPure || rows.length < 2 * this.minLeafSize || depth === MAX_DEPTH) return node;
    const split = this.findBestSplit(rows, positiveCount);
    if (!split) return node;

    const { bins, thresholds } = this.columns[split.feature];
    let leftCount = 0;
    for (let index = 0; index < rows.length; index++) {
      const row = rows[index];
      if (bins[row] > split.bin) continue;
      rows[index] = rows[leftCount];
      rows[leftCount++] = row;
    }
    this.feature[node] = split.feature;
    this.value[node] = thresholds[split.bin];
    this.buildSubtree(rows.subarray(0, leftCount), depth + 1);
    this.right[node] = this.buildSubtree(rows.subarray(leftCount), depth + 1);
    return node;
  }

  /**
   * Samples features until √(feature count) of them allow a split, and returns the split with the lowest Gini impurity.
   * That split maximises purity = Σ positives² / rows over the two children.
   */
  private findBestSplit(rows: Uint32Array, positiveCount: number) {
    const { featureOrder, histogram, labels, minLeafSize } = this;
    let bestSplit: { feature: number; bin: number } | undefined;
    let bestPurity = positiveCount ** 2 / rows.length + 1e-9;
    let remainingFeatureCount = Math.ceil(Math.sqrt(featureOrder.length));
    for (let drawIndex = 0; drawIndex < featureOrder.length && remainingFeatureCount > 0; drawIndex++) {
      // One step of a Fisher-Yates shuffle.
      const swapIndex = drawIndex + Math.floor(this.random() * (featureOrder.length - drawIndex));
      const feature = featureOrder[swapIndex];
      featureOrder[swapIndex] = featureOrder[drawIndex];
      featureOrder[drawIndex] = feature;
      const { bins, thresholds } = this.columns[feature];
      if (thresholds.length < 2) continue;
      histogram.fill(0);
      for (let index = 0; index < rows.length; index++) histogram[2 * bins[rows[index]] + labels[rows[index]]]++;
      let canSplit = false;
      for (let bin = 0, leftCount = 0, leftPositiveCount = 0; bin < thresholds.length; bin++) {
        leftCount += histogram[2 * bin] + histogram[2 * bin + 1];
        leftPositiveCount += histogram[2 * bin + 1];
        const rightCount = rows.length - leftCount;
        if (leftCount < minLeafSize || rightCount < minLeafSize) continue;
        canSplit = true;
        const purity = leftPositiveCount ** 2 / leftCount + (positiveCount - leftPositiveCount) ** 2 / rightCount;
        if (purity > bestPurity) [bestSplit, bestPurity] = [{ feature, bin }, purity];
      }
      if (canSplit) remainingFeatureCount--;
    }
    return bestSplit;
  }
}

/** Trains each tree on its own bootstrap sample. It is deterministic: the same rows give the same forest. */
export function trainRandomForest(rows: Float32Array[], labels: boolean[], treeCount = 64): RandomForest {
  const random = createSeededRandom(1);
  const columns = Array.from(rows[0] ?? [], (_, feature) => binColumn(rows, feature));
  const minLeafSize = Math.ceil(Math.log10(rows.length + 1));
  const builder = new TreeBuilder(columns, Uint8Array.from(labels, Number), minLeafSize, random);
  const sample = new Uint32Array(rows.length);
  const roots = Uint32Array.from({ length: rows.length > 0 ? treeCount : 0 }, () => {
    for (let index = 0; index < sample.length; index++) sample[index] = random() * sample.length;
    return builder.buildSubtree(sample);
  });
  return {
    roots,
    feature: Int8Array.from(builder.feature),
    value: Float32Array.from(builder.value),
    right: Uint32Array.from(builder.right),
  };
}
