// Growth, page allocation and sorting for typed arrays.

type NumericArray = Uint8Array | Int32Array | Uint32Array | Float32Array | Float64Array;

/** Returns `array` if it has at least `length` elements, or else a copy that does and is at least twice as long. */
export function ensureCapacity<T extends NumericArray>(array: T, length: number): T {
  if (length <= array.length) return array;
  const copy = new (array.constructor as new (length: number) => T)(Math.max(length, 2 * array.length));
  copy.set(array);
  return copy;
}

/** Returns a new array with the values of `first` and then those of `second`. */
export function concatenateArrays<T extends NumericArray>(first: T, second: T): T {
  const joined = new (first.constructor as new (length: number) => T)(first.length + second.length);
  joined.set(first);
  joined.set(second, first.length);
  return joined;
}

/**
 * Writes to every page of a new `array`. A page that is read before it is written, as in hash tables and counters,
 * would otherwise fault twice.
 */
export function prefaultPages<T extends NumericArray>(array: T): T {
  array.fill(0);
  return array;
}

/**
 * Returns the indices that sort `hashes` in ascending order, stably. Hashes are uniform, so a bucket sort leaves each
 * within a few positions of its final one, and an insertion sort finishes in linear time.
 */
export function argsortHashes(hashes: Float64Array): Uint32Array {
  const count = hashes.length;
  let minHash = Infinity;
  let maxHash = 0;
  for (let index = 0; index < count; index++) {
    minHash = Math.min(minHash, hashes[index]);
    maxHash = Math.max(maxHash, hashes[index]);
  }
  const scale = maxHash > minHash ? (count - 1) / (maxHash - minHash) : 0;
  const bucketOffsets = prefaultPages(new Uint32Array(count + 1));
  for (let index = 0; index < count; index++) bucketOffsets[Math.floor((hashes[index] - minHash) * scale) + 1]++;
  for (let bucket = 0; bucket < count; bucket++) bucketOffsets[bucket + 1] += bucketOffsets[bucket];
  const order = new Uint32Array(count);
  for (let index = 0; index < count; index++)
    order[bucketOffsets[Math.floor((hashes[index] - minHash) * scale)]++] = index;

  for (let bucket = 0, start = 0; bucket < count; start = bucketOffsets[bucket++]) {
    // Sort large buckets first: many copies of two close hashes would make the insertion sort quadratic.
    if (bucketOffsets[bucket] - start > 32)
      order.subarray(start, bucketOffsets[bucket]).sort((a, b) => hashes[a] - hashes[b] || a - b);
  }
  for (let sortedCount = 1; sortedCount < count; sortedCount++) {
    const index = order[sortedCount];
    let position = sortedCount;
    for (; position > 0 && hashes[order[position - 1]] > hashes[index]; position--)
      order[position] = order[position - 1];
    order[position] = index;
  }
  return order;
}

/** The number of elements of the ascending array `sorted` that are at most `value`. */
export function findUpperBound(sorted: ArrayLike<number>, value: number): number {
  let low = 0;
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low;
}
