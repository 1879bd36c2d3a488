// The data of a day that burst detection on other days reads.

/** A day's totals. The property names are serialised. */
export interface DayVolume {
  /** The post count N(t), excluding duplicate records and muted authors. */
  posts: number;
  /** The sum of all words' distinct author counts, by which the default preset scales its baselines. */
  voices: number;
  /** The post count in each hour of the local clock. */
  hours: number[];
}

/** A view of the serialised counts of some or all of a day's terms, sorted by hash. */
export class TermCounts {
  /** Each entry has a 64-bit hash and two 32-bit counts. */
  static readonly TERM_BYTES = 16;

  readonly length: number;
  private readonly hashes: Float64Array;
  private readonly counts: Uint32Array;

  constructor(readonly bytes: Uint8Array) {
    this.length = bytes.length / TermCounts.TERM_BYTES;
    this.hashes = new Float64Array(bytes.buffer, bytes.byteOffset, 2 * this.length);
    this.counts = new Uint32Array(bytes.buffer, bytes.byteOffset, 4 * this.length);
  }

  getHash(index: number): number {
    return this.hashes[2 * index];
  }

  /** The number of posts that contain the term, f(u,t). */
  getPostCount(index: number): number {
    return this.counts[4 * index + 2];
  }

  /** The number of distinct authors of original posts that contain the term. */
  getAuthorCount(index: number): number {
    return this.counts[4 * index + 3];
  }

  set(index: number, hash: number, postCount: number, authorCount: number): void {
    this.hashes[2 * index] = hash;
    this.counts[4 * index + 2] = postCount;
    this.counts[4 * index + 3] = authorCount;
  }
}
