// The stored form of a linear-chain conditional random field (CRF), and the interfaces that supply its features.

/** Weights are quantised to integer multiples of this value. */
export const WEIGHT_UNIT = 1 / 1024;

/** A trained CRF. The property names are serialised. A feature is identified only by its key, a 32-bit hash. */
export interface CrfModel {
  /** The number of labels. */
  labels: number;
  keys: Int32Array;
  /** The weight of `keys[f]` for label y is at index f × labels + y, in `WEIGHT_UNIT`s. */
  weights: Int16Array;
  /** In the layout of `Lattice.setTransitions`. */
  transitions: Float32Array;
}

/** A value with immutable features, such as a word. Values with equal ids must have equal features. */
export interface Identified {
  id: number;
}

/** Defines the features that a value contributes to its own position and to positions up to `radius` away. */
export interface FeatureTemplate<T extends Identified> {
  radius: number;
  /** The number of values whose summed weights a scorer caches. Must be a power of two. */
  cacheCapacity: number;
  /** `offset` is the value's position minus the position that receives the features. */
  extractFeatures(value: T, offset: number): number[];
}

/** Receives the features of one sequence, so that training and inference share the feature extraction code. */
export interface FeatureSink {
  addWindows<T extends Identified>(template: FeatureTemplate<T>, values: readonly T[]): void;
  add(position: number, key: number): void;
}

/** Runs `extract` on a sequence of `length` positions, and returns the feature keys of each position. */
export function recordFeatures(length: number, extract: (sink: FeatureSink) => void): number[][] {
  const keys = Array.from({ length }, (): number[] => []);
  extract({
    add: (position, key) => keys[position].push(key),
    addWindows({ radius, extractFeatures }, values) {
      for (let position = 0; position < length; position++) {
        const last = Math.min(length - 1, position + radius);
        for (let neighbour = Math.max(0, position - radius); neighbour <= last; neighbour++) {
          keys[position].push(...extractFeatures(values[neighbour], neighbour - position));
        }
      }
    },
  });
  return keys;
}

/** An open-addressing hash table from each key of an array of distinct keys to its index in that array. */
export class KeyIndex {
  /** Interleaved pairs of key and index + 1, so that a lookup reads one cache line. 0 marks an empty slot. */
  private readonly slots: Int32Array;
  private readonly shift: number;

  constructor(keys: Int32Array) {
    this.shift = Math.clz32(2 * keys.length + 2);
    this.slots = new Int32Array(2 << (32 - this.shift));
    for (let index = 0; index < keys.length; index++) {
      const slot = this.findSlot(keys[index]);
      this.slots[slot] = keys[index];
      this.slots[slot + 1] = index + 1;
    }
  }

  /** Returns −1 for an unknown key. */
  indexOf(key: number): number {
    return this.slots[this.findSlot(key) + 1] - 1;
  }

  private findSlot(key: number): number {
    const { slots } = this;
    let slot = (Math.imul(key, 0x9e3779b1) >>> this.shift) << 1;
    while (slots[slot + 1] !== 0 && slots[slot] !== key) slot = (slot + 2) & (slots.length - 1);
    return slot;
  }
}
