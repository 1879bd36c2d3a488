// The mapping between term ids, hashes and texts, for a shard or a day.
import { HashIndex } from "../collections/hash-index.ts";
import { ensureCapacity } from "../collections/typed-arrays.ts";
import { HASH_SEED_HIGH, HASH_SEED_LOW, updateHashHigh, updateHashLow } from "../hash.ts";

/** A term's UTF-8 bytes and its two hash states before finalisation. */
export interface EncodedTerm {
  bytes: Uint8Array;
  low: number;
  high: number;
}

export function encodeTerm(term: string): EncodedTerm {
  const bytes = Buffer.from(term);
  let low = HASH_SEED_LOW;
  let high = HASH_SEED_HIGH;
  for (let offset = 0; offset < bytes.length; offset++) {
    low = updateHashLow(low, bytes[offset]);
    high = updateHashHigh(high, bytes[offset]);
  }
  return { bytes, low, high };
}

/** Columns indexed by term id. Ids are assigned in order of first occurrence. The property names are serialised. */
export interface Vocabulary {
  hashes: Float64Array;
  /** The UTF-8 text of term i is spellings[spellingStarts[i], spellingStarts[i + 1]). */
  spellings: Uint8Array;
  spellingStarts: Uint32Array;
  /** The number of posts in which the term is capitalised within a sentence. */
  capitalised: Uint32Array;
  /** The number of posts in which the term is a hashtag. */
  hashtagged: Uint32Array;
}

const decoder = new TextDecoder();

export const decodeTerm = ({ spellings, spellingStarts }: Vocabulary, term: number): string =>
  decoder.decode(spellings.subarray(spellingStarts[term], spellingStarts[term + 1]));

/** Merges shards' vocabularies. Shards are consecutive ranges of one order, so ids do not depend on the shard count. */
export class VocabularyMerger {
  private index: HashIndex | undefined;
  private readonly merged: Vocabulary = {
    hashes: new Float64Array(0),
    spellings: new Uint8Array(0),
    spellingStarts: new Uint32Array(1),
    capitalised: new Uint32Array(0),
    hashtagged: new Uint32Array(0),
  };

  constructor(private readonly shardCount: number) {}

  /** Returns the map from the shard's term ids to the day's. */
  addShard(shard: Vocabulary): Uint32Array {
    // By Heaps' law, a vocabulary grows with about the square root of the text's length.
    this.index ??= new HashIndex(shard.hashes.length * Math.sqrt(this.shardCount));
    const { index, merged } = this;
    const maxSize = index.size + shard.hashes.length;
    merged.hashes = ensureCapacity(merged.hashes, maxSize);
    merged.capitalised = ensureCapacity(merged.capitalised, maxSize);
    merged.hashtagged = ensureCapacity(merged.hashtagged, maxSize);
    merged.spellingStarts = ensureCapacity(merged.spellingStarts, maxSize + 1);
    let textEnd = merged.spellingStarts[index.size];
    merged.spellings = ensureCapacity(merged.spellings, textEnd + shard.spellings.length);

    const termIdMap = new Uint32Array(shard.hashes.length);
    for (let term = 0; term < termIdMap.length; term++) {
      if (term % 32 === 0) index.prefetchHashes(shard.hashes, term, 32);
      const previousSize = index.size;
      const mergedTerm = index.getOrAssignHashId(shard.hashes[term]);
      if (mergedTerm === previousSize) {
        merged.hashes[mergedTerm] = shard.hashes[term];
        const end = shard.spellingStarts[term + 1];
        for (let offset = shard.spellingStarts[term]; offset < end; offset++)
          merged.spellings[textEnd++] = shard.spellings[offset];
        merged.spellingStarts[mergedTerm + 1] = textEnd;
      }
      if (shard.capitalised[term] > 0) merged.capitalised[mergedTerm] += shard.capitalised[term];
      if (shard.hashtagged[term] > 0) merged.hashtagged[mergedTerm] += shard.hashtagged[term];
      termIdMap[term] = mergedTerm;
    }
    return termIdMap;
  }

  build(): Vocabulary {
    const { merged } = this;
    const size = this.index?.size ?? 0;
    return {
      hashes: merged.hashes.subarray(0, size),
      spellings: merged.spellings.subarray(0, merged.spellingStarts[size]),
      spellingStarts: merged.spellingStarts.subarray(0, size + 1),
      capitalised: merged.capitalised.subarray(0, size),
      hashtagged: merged.hashtagged.subarray(0, size),
    };
  }
}
