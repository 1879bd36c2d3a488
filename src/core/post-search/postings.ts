// An inverted index with no dictionary. A word's key is the leading bits of its hash, with about as many keys as rows,
// so a key's postings include a few rows of other words and each candidate must be checked against its text.
import { computeOffsets } from "../collections/sparse.ts";
import { ensureCapacity, prefaultPages } from "../collections/typed-arrays.ts";
import { BUCKET_COUNT, HASH_RANGE } from "../hash.ts";

const MIN_KEY_COUNT = 2 ** 13;
const VARINT_BASE = 128;
const MAX_VARINT_BYTES = 8;

const getKeyCount = (rowCount: number): number => Math.max(MIN_KEY_COUNT, 2 ** Math.ceil(Math.log2(rowCount)));

/** Collects the hashes of `rowCount` rows, in row order. */
export class PostingsBuilder {
  private readonly keyCount: number;
  private readonly keyScale: number;
  private readonly rowEnds: Uint32Array;
  private keys: Uint32Array;
  private postingCount = 0;

  constructor(private readonly rowCount: number) {
    this.keyCount = getKeyCount(rowCount);
    this.keyScale = this.keyCount / HASH_RANGE;
    this.rowEnds = new Uint32Array(rowCount);
    this.keys = new Uint32Array(32 * rowCount);
  }

  /** Adds the first `count` of `hashes` to `row`, which must be at least the row of the previous call. */
  add(row: number, hashes: ArrayLike<number>, count = hashes.length): void {
    this.keys = ensureCapacity(this.keys, this.postingCount + count);
    for (let index = 0; index < count; index++) this.keys[this.postingCount + index] = hashes[index] * this.keyScale;
    this.postingCount += count;
    this.rowEnds[row] = this.postingCount;
  }

  /**
   * Returns the concatenated hash buckets and their sizes. A bucket is the ascending set of key × rowCount + row, with
   * keys counted from the bucket's first, as the varints of successive differences.
   */
  encode(): { sizes: number[]; body: Uint8Array } {
    const { rows, starts } = this.sortByKey();
    const keysPerBucket = this.keyCount / BUCKET_COUNT;
    const sizes: number[] = [];
    let body = new Uint8Array(2 * rows.length);
    let size = 0;
    for (let firstKey = 0; firstKey < this.keyCount; firstKey += keysPerBucket) {
      const bucketStart = size;
      body = ensureCapacity(body, size + MAX_VARINT_BYTES * (starts[firstKey + keysPerBucket] - starts[firstKey]));
      let previous = -1;
      for (let key = 0; key < keysPerBucket; key++) {
        for (let index = starts[firstKey + key], end = starts[firstKey + key + 1]; index < end; index++) {
          const value = key * this.rowCount + rows[index];
          let delta = value - previous;
          if (delta === 0) continue;
          previous = value;
          for (; delta >= VARINT_BASE; delta = Math.floor(delta / VARINT_BASE)) body[size++] = delta | VARINT_BASE;
          body[size++] = delta;
        }
      }
      sizes.push(size - bucketStart);
    }
    return { sizes, body: body.subarray(0, size) };
  }

  /** A counting sort: rows[starts[key], starts[key + 1]) are the key's rows in ascending order, with repeats. */
  private sortByKey() {
    const { keys, postingCount, rowEnds } = this;
    const lengths = prefaultPages(new Uint32Array(this.keyCount));
    for (let index = 0; index < postingCount; index++) lengths[keys[index]]++;
    const starts = computeOffsets(lengths);
    const writeOffsets = starts.slice();
    const rows = new Uint32Array(postingCount);
    for (let row = 0, index = 0; row < rowEnds.length; row++) {
      for (; index < rowEnds[row]; index++) rows[writeOffsets[keys[index]]++] = row;
    }
    return { rows, starts };
  }
}

/** The rows, in ascending order, that may have `hash`. `bucket` is that hash's bucket from `PostingsBuilder.encode`. */
export function decodePostings(bucket: Uint8Array, hash: number, rowCount: number): number[] {
  const keyCount = getKeyCount(rowCount);
  const firstValue = (Math.floor(hash * (keyCount / HASH_RANGE)) % (keyCount / BUCKET_COUNT)) * rowCount;
  const rows: number[] = [];
  for (let index = 0, value = -1, multiplier = 1; index < bucket.length; index++) {
    value += (bucket[index] % VARINT_BASE) * multiplier;
    multiplier = bucket[index] < VARINT_BASE ? 1 : multiplier * VARINT_BASE;
    if (value >= firstValue + rowCount) break;
    if (multiplier === 1 && value >= firstValue) rows.push(value - firstValue);
  }
  return rows;
}
