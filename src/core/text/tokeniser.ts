// Converts posts to term ids: scans words, normalises those that need it, and drops stop words and repeats.
import { HashIndex } from "../collections/hash-index.ts";
import { ensureCapacity } from "../collections/typed-arrays.ts";
import { isAsciiCapital } from "./markup.ts";
import { isSingleLetter, isTurkish, splitIntoTerms, type TextSettings, TOKENISER_RULES } from "./normalise.ts";
import { StyleWordTable } from "./post-style.ts";
import {
  HASHTAG,
  NEEDS_NORMALISATION,
  Scanner,
  TRUNCATED,
  WORD_END,
  WORD_HASH_HIGH,
  WORD_HASH_LOW,
  WORD_START,
  WORD_STRIDE,
  WORD_TRAITS,
} from "./scanner.ts";
import { DOTTED_ACRONYMS } from "./spelling-variants.ts";
import { listStopTerms } from "./stop-words.ts";
import { type EncodedTerm, encodeTerm } from "./vocabulary.ts";
import { VocabularyBuilder } from "./vocabulary-builder.ts";

/** Longer words are dropped as noise. */
const MAX_TERM_BYTES = 160;

const MAX_ACRONYM_BYTES = 3;
const ACRONYMS_BY_HASH = new Map([...DOTTED_ACRONYMS].map(([word, term]) => [encodeTerm(word).low, encodeTerm(term)]));

let stopWordCache = { key: "", words: [] as EncodedTerm[] };

function getEncodedStopWords({ preset, languages }: TextSettings): EncodedTerm[] {
  const key = `${preset} ${languages}`;
  if (stopWordCache.key !== key) stopWordCache = { key, words: listStopTerms({ preset, languages }).map(encodeTerm) };
  return stopWordCache.words;
}

/** Converts the posts in one buffer to the ids of their distinct terms, in order of first occurrence. */
export class Tokeniser {
  readonly vocabularyBuilder: VocabularyBuilder;
  readonly scanner: Scanner;
  /** The concatenated term ids of all posts added so far are terms[0, termCount). */
  terms: Uint32Array;
  termCount = 0;
  /** An order-independent hash of the most recent post's terms. */
  textHash = 0;
  /** The most recent post's bits of post-style.ts. */
  style = 0;

  private postCount = 0;
  private readonly bytes: Buffer;
  private readonly foldsForms: boolean;
  private readonly styleWords: StyleWordTable;
  private readonly mayBeTurkish: boolean;
  // Each word with `NEEDS_NORMALISATION` is normalised once. `wordCache` maps its hash to an id i, and its terms are
  // cachedTerms[cachedTermStarts[i], cachedTermStarts[i + 1]). A dropped term is undefined.
  private readonly wordCache = new HashIndex();
  private readonly cachedTermStarts = [0];
  private readonly cachedTerms: (EncodedTerm | undefined)[] = [];
  private readonly encodedTerms = new Map<string, EncodedTerm | undefined>();

  constructor(
    bytes: Uint8Array,
    private readonly settings: TextSettings,
  ) {
    this.bytes = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    this.foldsForms = TOKENISER_RULES[settings.preset].foldsForms;
    this.styleWords = new StyleWordTable(settings.languages);
    this.mayBeTurkish = settings.languages.includes("tr");
    this.vocabularyBuilder = new VocabularyBuilder(getEncodedStopWords(settings), Math.min(bytes.length >> 6, 600_000));
    this.scanner = new Scanner(this.bytes, this.foldsForms);
    this.terms = new Uint32Array(bytes.length >> 3);
  }

  /** Appends the terms of the post bytes[start, end). Afterwards `scanner` has the post's flags and hashtag count. */
  addPost(start: number, end: number): void {
    const { scanner, bytes } = this;
    const { index } = this.vocabularyBuilder;
    const isTurkishPost = this.mayBeTurkish && isTurkish(bytes.toString("utf8", start, end), this.settings);
    const minTermBytes = this.foldsForms ? 2 : 1;
    scanner.scan(start, end, isTurkishPost);
    const { words, wordsEnd } = scanner;
    index.prefetchPairs(words, wordsEnd, WORD_STRIDE);
    this.postCount++;
    this.textHash = 0;
    this.style = scanner.style;
    for (let wordOffset = 0; wordOffset < wordsEnd; wordOffset += WORD_STRIDE) {
      const traits = words[wordOffset + WORD_TRAITS];
      const wordStart = words[wordOffset + WORD_START];
      const wordEnd = words[wordOffset + WORD_END];
      const mayBeAcronym = wordEnd - wordStart <= MAX_ACRONYM_BYTES && isAsciiCapital(bytes[wordEnd - 1]);
      if (mayBeAcronym && this.foldsForms && this.appendDottedAcronym(wordOffset)) continue;
      this.style |= this.styleWords.getStyleBits(words[wordOffset + WORD_HASH_LOW]);
      if (traits & NEEDS_NORMALISATION) this.appendNormalisedTerms(wordOffset, isTurkishPost);
      else if (!(traits & TRUNCATED) && wordEnd - wordStart >= minTermBytes && wordEnd - wordStart <= MAX_TERM_BYTES) {
        const low = words[wordOffset + WORD_HASH_LOW];
        const high = words[wordOffset + WORD_HASH_HIGH];
        if (this.appendTerm(low, high, traits)) this.vocabularyBuilder.addTerm(low, high, bytes, wordStart, wordEnd);
      }
    }
  }

  /**
   * Appends a term unless it is a stop word or a repeat. Returns true if it is new to the vocabulary, in which case the
   * caller must call `vocabularyBuilder.addTerm` before the next append.
   */
  private appendTerm(low: number, high: number, traits: number): boolean {
    const { vocabularyBuilder } = this;
    const term = vocabularyBuilder.getTermIdOnce(low, high, this.postCount);
    if (term < 0) return false;
    if (traits !== 0) vocabularyBuilder.countTraits(term, traits);
    this.textHash = (this.textHash + Math.imul(low, high | 1)) | 0;
    if (this.termCount === this.terms.length) this.terms = ensureCapacity(this.terms, this.termCount + 1);
    this.terms[this.termCount++] = term;
    return vocabularyBuilder.isNew(term);
  }

  /** Appends "US" as "U.S.", unless the preceding word is in capitals too, as in "JOIN US". Returns whether it did. */
  private appendDottedAcronym(wordOffset: number): boolean {
    const { words } = this.scanner;
    const term = ACRONYMS_BY_HASH.get(words[wordOffset + WORD_HASH_LOW]);
    if (!term) return false;
    const previousEnd = wordOffset > 0 ? words[wordOffset - WORD_STRIDE + WORD_END] : -1;
    if (previousEnd === words[wordOffset + WORD_START] - 1 && isAsciiCapital(this.bytes[previousEnd - 1])) return false;
    this.appendEncodedTerm(term, words[wordOffset + WORD_TRAITS]);
    return true;
  }

  private appendEncodedTerm({ low, high, bytes }: EncodedTerm, traits: number): void {
    if (this.appendTerm(low, high, traits)) this.vocabularyBuilder.addTerm(low, high, bytes, 0, bytes.length);
  }

  private appendNormalisedTerms(wordOffset: number, isTurkishPost: boolean): void {
    const { cachedTermStarts, cachedTerms } = this;
    const { words } = this.scanner;
    const traits = words[wordOffset + WORD_TRAITS];
    const cacheId = this.wordCache.getOrAssignId(
      words[wordOffset + WORD_HASH_LOW],
      words[wordOffset + WORD_HASH_HIGH] ^ (isTurkishPost ? 1 : 0) ^ (traits & HASHTAG),
    );
    if (cacheId === cachedTermStarts.length - 1) {
      const text = this.bytes.toString("utf8", words[wordOffset + WORD_START], words[wordOffset + WORD_END]);
      const isHashtag = (traits & HASHTAG) !== 0;
      for (const term of splitIntoTerms(text, isHashtag, isTurkishPost, this.settings))
        cachedTerms.push(this.encodeTermCached(term));
      cachedTermStarts.push(cachedTerms.length);
    }
    // Of a truncated word, only the last term is incomplete.
    const end = cachedTermStarts[cacheId + 1] - (traits & TRUNCATED ? 1 : 0);
    for (let termIndex = cachedTermStarts[cacheId]; termIndex < end; termIndex++) {
      const term = cachedTerms[termIndex];
      if (term) this.appendEncodedTerm(term, traits);
    }
  }

  private encodeTermCached(term: string): EncodedTerm | undefined {
    if (!this.encodedTerms.has(term)) {
      const isNoise = (this.foldsForms && isSingleLetter(term)) || Buffer.byteLength(term) > MAX_TERM_BYTES;
      this.encodedTerms.set(term, isNoise ? undefined : encodeTerm(term));
    }
    return this.encodedTerms.get(term);
  }
}
