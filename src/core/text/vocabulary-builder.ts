// Builds a shard's vocabulary while the tokeniser reads its posts.
import { HashIndex } from "../collections/hash-index.ts";
import { ensureCapacity } from "../collections/typed-arrays.ts";
import { finaliseHash } from "../hash.ts";
import { LOWER_CASE } from "./characters.ts";
import { CAPITALISED, HASHTAG } from "./scanner.ts";
import type { EncodedTerm, Vocabulary } from "./vocabulary.ts";

/** Assigns term ids in order of first occurrence, and records each term's hash, text and trait counts. */
export class VocabularyBuilder {
  /** Stop words have the first ids here, so a term's id is its id here minus `stopWordCount`. */
  readonly index: HashIndex;
  private readonly stopWordCount: number;
  private size = 0;
  private hashes: Float64Array;
  private spellings: Uint8Array;
  private spellingStarts: Uint32Array;
  private capitalised: Uint32Array;
  private hashtagged: Uint32Array;

  constructor(stopWords: EncodedTerm[], expectedSize: number) {
    const capacity = stopWords.length + expectedSize + 1;
    this.index = new HashIndex(capacity);
    for (const { low, high } of stopWords) this.index.getOrAssignId(low, high);
    this.stopWordCount = this.index.size;
    this.hashes = new Float64Array(capacity);
    this.spellings = new Uint8Array(8 * capacity);
    this.spellingStarts = new Uint32Array(capacity + 1);
    this.capitalised = new Uint32Array(capacity);
    this.hashtagged = new Uint32Array(capacity);
  }

  /**
   * Returns the id of the term with these hash states, or a negative number for a stop word or a repeat within the
   * post. `postNumber` starts at 1.
   */
  getTermIdOnce(low: number, high: number, postNumber: number): number {
    return this.index.getOrAssignIdOnce(low, high, postNumber) - this.stopWordCount;
  }

  isNew(term: number): boolean {
    return term === this.size;
  }

  /** Records the hash and the text, bytes[start, end) with ASCII lower-cased, of the term for which `isNew` is true. */
  addTerm(low: number, high: number, bytes: Uint8Array, start: number, end: number): void {
    let writeOffset = this.spellingStarts[this.size];
    if (writeOffset + end - start > this.spellings.length)
      this.spellings = ensureCapacity(this.spellings, writeOffset + end - start);
    const { spellings } = this;
    for (let offset = start; offset < end; offset++)
      spellings[writeOffset++] = LOWER_CASE[bytes[offset]] || bytes[offset];
    this.hashes[this.size++] = finaliseHash(low, high);
    this.spellingStarts[this.size] = writeOffset;
    if (this.size === this.hashes.length) this.grow();
  }

  countTraits(term: number, traits: number): void {
    if (traits & CAPITALISED) this.capitalised[term]++;
    else if (traits & HASHTAG) this.hashtagged[term]++;
  }

  build(): Vocabulary {
    const { size } = this;
    return {
      hashes: this.hashes.subarray(0, size),
      spellings: this.spellings.subarray(0, this.spellingStarts[size]),
      spellingStarts: this.spellingStarts.subarray(0, size + 1),
      capitalised: this.capitalised.subarray(0, size),
      hashtagged: this.hashtagged.subarray(0, size),
    };
  }

  /** Keeps capacity for one more term, because `countTraits` is called for a new term before `addTerm`. */
  private grow(): void {
    this.hashes = ensureCapacity(this.hashes, this.size + 1);
    this.capitalised = ensureCapacity(this.capitalised, this.size + 1);
    this.hashtagged = ensureCapacity(this.hashtagged, this.size + 1);
    this.spellingStarts = ensureCapacity(this.spellingStarts, this.hashes.length + 1);
  }
}
