import { Lattice } from "./inference.ts";
import {
  type CrfModel,
  type FeatureSink,
  type FeatureTemplate,
  type Identified,
  KeyIndex,
  WEIGHT_UNIT,
} from "./model.ts";

/**
 * Adds a model's weights for the features of a sequence to a lattice's scores. The summed weights of each value are
 * cached, so a repeated word needs no key lookups.
 */
export class CrfScorer implements FeatureSink {
  readonly lattice: Lattice;
  private readonly keyIndex: KeyIndex;
  /**
   * A direct-mapped cache for each template. A row holds a value's id, then the value's contribution to each label at
   * each position of its window, in `WEIGHT_UNIT`s.
   */
  private readonly caches = new Map<unknown, Int32Array>();

  constructor(private readonly model: CrfModel) {
    this.keyIndex = new KeyIndex(model.keys);
    this.lattice = new Lattice(model.labels);
    this.lattice.setTransitions(model.transitions);
  }

  startSequence(length: number): this {
    this.lattice.reset(length);
    return this;
  }

  add(position: number, key: number): void {
    const { labels: labelCount, weights } = this.model;
    const { scores } = this.lattice;
    const weightRow = this.keyIndex.indexOf(key) * labelCount;
    if (weightRow < 0) return;
    for (let y = 0; y < labelCount; y++) scores[position * labelCount + y] += weights[weightRow + y] * WEIGHT_UNIT;
  }

  addWindows<T extends Identified>(template: FeatureTemplate<T>, values: readonly T[]): void {
    const { labels: labelCount } = this.model;
    const { scores } = this.lattice;
    const { radius, cacheCapacity } = template;
    const windowSize = (2 * radius + 1) * labelCount;
    const scoreCount = values.length * labelCount;
    const cache = this.caches.get(template) ?? this.createCache(template, cacheCapacity * (1 + windowSize));
    for (let position = 0; position < values.length; position++) {
      const { id } = values[position];
      const row = (id & (cacheCapacity - 1)) * (1 + windowSize);
      // Store the id's complement, so that a zero-filled row does not match id 0.
      if (cache[row] !== ~id) {
        cache[row] = ~id;
        this.sumWindow(template, values[position], cache, row + 1);
      }
      const start = (position - radius) * labelCount;
      const end = Math.min(scoreCount, start + windowSize);
      const cacheOffset = row + 1 - start;
      for (let cell = Math.max(0, start); cell < end; cell++) scores[cell] += cache[cell + cacheOffset] * WEIGHT_UNIT;
    }
  }

  private createCache(template: unknown, size: number): Int32Array {
    const cache = new Int32Array(size);
    this.caches.set(template, cache);
    return cache;
  }

  private sumWindow<T extends Identified>(template: FeatureTemplate<T>, value: T, cache: Int32Array, start: number) {
    const { labels: labelCount, weights } = this.model;
    for (let offset = template.radius, row = start; offset >= -template.radius; offset--, row += labelCount) {
      for (let y = 0; y < labelCount; y++) cache[row + y] = 0;
      const keys = template.extractFeatures(value, offset);
      for (let index = 0; index < keys.length; index++) {
        const weightRow = this.keyIndex.indexOf(keys[index]) * labelCount;
        if (weightRow >= 0) for (let y = 0; y < labelCount; y++) cache[row + y] += weights[weightRow + y];
      }
    }
  }
}
