// An article's keywords, stored as 16-bit hashes, and their overlap with the words of a post.
import { scanWords } from "../text/word-hashes.ts";

export const MAX_KEYWORDS = 32;
export const MIN_KEYWORD_LENGTH = 3;

const truncateHash = (hash: number): number => hash & 0xffff;

/** Encodes two bytes for each keyword as base64. `hashes` must be in descending order of tf-idf. */
export function encodeKeywordHashes(hashes: number[]): string {
  const bytes = Buffer.allocUnsafe(2 * hashes.length);
  for (let index = 0; index < hashes.length; index++) bytes.writeUInt16LE(truncateHash(hashes[index]), 2 * index);
  return bytes.toString("base64");
}

/** Returns the 16-bit hashes of the words of `text` that are long enough to be keywords. */
export function hashContextWords(text: string): Set<number> {
  const hashes = new Set<number>();
  scanWords(text, { add: (hash, length) => length >= MIN_KEYWORD_LENGTH && hashes.add(truncateHash(hash)) });
  return hashes;
}

/** Sums the weights of the keywords that occur in `contextHashes`. Weights fall linearly with rank, from 1 to 0.5. */
export function computeKeywordOverlap(keywordHashes: string, contextHashes: Set<number>): number {
  const bytes = Buffer.from(keywordHashes, "base64");
  let overlap = 0;
  for (let offset = 0; offset < bytes.length; offset += 2) {
    if (contextHashes.has(bytes.readUInt16LE(offset))) overlap += 1 - offset / (4 * MAX_KEYWORDS);
  }
  return overlap;
}
