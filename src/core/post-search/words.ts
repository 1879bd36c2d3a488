// Splits text into the words that search matches. One scanner serves queries, the index and the check of each candidate.
// Unlike the detection tokeniser it keeps stop words, numbers and mentions, and does not depend on the settings.
import { ensureCapacity } from "../collections/typed-arrays.ts";
import { finaliseHash, HASH_SEED_HIGH, HASH_SEED_LOW, hashText, updateHashHigh, updateHashLow } from "../hash.ts";
import { foldCase, stripAccents, UNSPACED_SCRIPT } from "../text/normalise.ts";
import { foldArabicScript, removeStyling } from "../text/spelling-variants.ts";

/** Raise it when the words of any text change, so that stored indexes are not used. */
export const SEARCH_WORDS_VERSION = 1;

const [SPACE, HASH_SIGN, AT_SIGN, COLON, SLASH] = new TextEncoder().encode(" #@:/");
const NON_ASCII = 128;
const [HTTP_HASH, HTTPS_HASH] = [hashText("http"), hashText("https")];

/** The lower case of each byte that can be part of a word, and 0 for ASCII separators. */
const FOLDED_BYTES = Uint8Array.from({ length: 256 }, (_, byte) => {
  const character = String.fromCharCode(byte);
  return byte >= NON_ASCII ? byte : /\w/.test(character) ? character.toLowerCase().charCodeAt(0) : 0;
});

/** Each of these characters is a word, so that a query finds any part of a text without spaces or with suffixes. */
const SINGLE_CHARACTER = `(?:${UNSPACED_SCRIPT.source}|\\p{sc=Hangul}|\\p{Extended_Pictographic})`;
const WORD = new RegExp(`${SINGLE_CHARACTER}|\\p{RI}{2}|(?:(?!${SINGLE_CHARACTER})[\\p{L}\\p{N}\\p{M}_])+`, "gu");
/** Variation selectors, and "™", which normalisation would join to its word. */
const IGNORED_CHARACTERS = /\p{Variation_Selector}|™/gu;
const LETTER_FOLDS: Record<string, string> = { ı: "i", ς: "σ", ß: "ss" };
const MAX_CACHED_CHUNKS = 100_000;

const decoder = new TextDecoder();

function hashUnicodeWords(chunk: Uint8Array): number[] {
  const lowerCaseText = foldCase(decoder.decode(chunk).replace(IGNORED_CHARACTERS, ""), false);
  // Persian rules unify the letters that keyboards encode differently, and remove no prefix.
  const text = stripAccents(foldArabicScript(removeStyling(lowerCaseText), ["fa"])).replace(
    /[ıςß]/g,
    (letter) => LETTER_FOLDS[letter],
  );
  return (text.normalize("NFC").match(WORD) ?? []).map(hashText);
}

/** The "#" or "@" before the word at `wordStart`, or 0. The "@" of a mail address is no prefix. */
function findPrefix(bytes: Uint8Array, textStart: number, wordStart: number): number {
  const sign = wordStart > textStart ? bytes[wordStart - 1] : 0;
  if (sign !== AT_SIGN) return sign === HASH_SIGN ? sign : 0;
  const previous = wordStart - 1 > textStart ? FOLDED_BYTES[bytes[wordStart - 2]] : 0;
  return previous > 0 && previous < NON_ASCII ? 0 : sign;
}

/** The words of the text that was last scanned, without case or accents. Links have no words. */
export class WordScanner {
  count = 0;
  hashes = new Float64Array(256);
  /** The byte "#" or "@" before each word, or 0. */
  prefixes = new Uint8Array(256);
  private readonly hashesByChunk = new Map<number, number[]>();

  /** Scans the UTF-8 in bytes[start, end). */
  scan(bytes: Uint8Array, start = 0, end = bytes.length): void {
    this.count = 0;
    for (let index = start; index < end; index++) {
      if (FOLDED_BYTES[bytes[index]] === 0) continue;
      const chunkStart = index;
      let low = HASH_SEED_LOW;
      let high = HASH_SEED_HIGH;
      let byteUnion = 0;
      for (; index < end; index++) {
        const byte = FOLDED_BYTES[bytes[index]];
        if (byte === 0) break;
        byteUnion |= byte;
        low = updateHashLow(low, byte);
        high = updateHashHigh(high, byte);
      }
      const hash = finaliseHash(low, high);
      const isScheme = hash === HTTPS_HASH || hash === HTTP_HASH;
      if (isScheme && index + 1 < end && bytes[index] === COLON && bytes[index + 1] === SLASH) {
        while (index < end && bytes[index] > SPACE) index++;
      } else if (byteUnion < NON_ASCII) this.addWord(hash, findPrefix(bytes, start, chunkStart));
      else this.addChunk(hash, bytes.subarray(chunkStart, index), findPrefix(bytes, start, chunkStart));
    }
  }

  private addWord(hash: number, prefix: number): void {
    if (this.count === this.hashes.length) {
      this.hashes = ensureCapacity(this.hashes, this.count + 1);
      this.prefixes = ensureCapacity(this.prefixes, this.count + 1);
    }
    this.hashes[this.count] = hash;
    this.prefixes[this.count++] = prefix;
  }

  /** Adds the words of a run of bytes that has non-ASCII characters, which may be letters or punctuation. */
  private addChunk(chunkHash: number, chunk: Uint8Array, prefix: number): void {
    let hashes = this.hashesByChunk.get(chunkHash);
    if (!hashes) {
      if (this.hashesByChunk.size === MAX_CACHED_CHUNKS) this.hashesByChunk.clear();
      hashes = hashUnicodeWords(chunk);
      this.hashesByChunk.set(chunkHash, hashes);
    }
    for (let index = 0; index < hashes.length; index++) this.addWord(hashes[index], index === 0 ? prefix : 0);
  }
}
