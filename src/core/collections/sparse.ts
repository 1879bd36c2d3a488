// Containers for sparse data, backed by typed arrays.
import { prefaultPages } from "./typed-arrays.ts";

/** Rows of integers in compressed sparse row layout: row i is items[starts[i], starts[i + 1]). */
export interface JaggedArray {
  starts: Uint32Array;
  items: Uint32Array;
}

export const getJaggedRow = ({ starts, items }: JaggedArray, index: number): Uint32Array =>
  items.subarray(starts[index], starts[index + 1]);

/** Returns the prefix sums of `lengths`: each row's start offset, followed by the total. */
export function computeOffsets(lengths: ArrayLike<number>): Uint32Array {
  const starts = new Uint32Array(lengths.length + 1);
  for (let index = 0; index < lengths.length; index++) starts[index + 1] = starts[index] + lengths[index];
  return starts;
}

/** A counting sort: row k of the result has the ascending indices at which `keys` equals k. */
export function groupIndicesByKey(keys: Uint32Array, keyCount: number): JaggedArray {
  const lengths = prefaultPages(new Uint32Array(keyCount));
  for (let index = 0; index < keys.length; index++) lengths[keys[index]]++;
  const starts = computeOffsets(lengths);
  const writeOffsets = starts.slice();
  const items = new Uint32Array(keys.length);
  for (let index = 0; index < keys.length; index++) items[writeOffsets[keys[index]]++] = index;
  return { starts, items };
}

/** Sums by integer key. Clearing takes time proportional to the keys in use. Amounts must be positive. */
export class SparseAccumulator {
  readonly sums: Float64Array;
  private readonly touchedKeys: Uint32Array;
  private size = 0;

  constructor(keyCount: number) {
    this.sums = prefaultPages(new Float64Array(keyCount));
    this.touchedKeys = new Uint32Array(keyCount + 1);
  }

  add(key: number, amount: number): void {
    // Branch-free, so that the processor can overlap the cache misses of successive calls.
    const sum = this.sums[key];
    this.touchedKeys[this.size] = key;
    this.size += Number(sum === 0);
    this.sums[key] = sum + amount;
  }

  /** Returns the keys in insertion order, as a view that is valid until `clear`. */
  keys(): Uint32Array {
    return this.touchedKeys.subarray(0, this.size);
  }

  clear(): void {
    for (let index = 0; index < this.size; index++) this.sums[this.touchedKeys[index]] = 0;
    this.size = 0;
  }
}
