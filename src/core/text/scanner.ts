// Splits UTF-8 posts into words and hashes them in one pass, without allocating strings.
import { ensureCapacity } from "../collections/typed-arrays.ts";
import { HASH_SEED_HIGH, HASH_SEED_LOW, updateHashHigh, updateHashLow } from "../hash.ts";
import {
  CAPITAL,
  getCharacterClass,
  getUtf8Width,
  isDigit,
  JOINER,
  LETTER,
  LOWER_CASE,
  matchesAsciiAt,
  PLAIN_LETTER,
} from "./characters.ts";
import {
  findAbbreviationEnd,
  findHanUserNameEnd,
  findHtmlEntityEnd,
  findShortcodeEnd,
  findUrlEnd,
  findUserNameEnd,
  isHanLeadByte,
  isTruncatedAt,
  isUrlOrDomainStart,
  isUrlStart,
} from "./markup.ts";
import { HAS_EMOJI, HAS_QUESTION, STARTS_WITH_QUOTE } from "./post-style.ts";

/** Post flags. They are stored in `Corpus.flags`. */
export const HAS_URL = 1;
export const IS_REPLY = 2;
export const HAS_MENTION = 4;
export const IS_REPOST = 8;
export const IS_TRUNCATED = 16;
export const IS_MUTED = 32;
export const HAS_EXCLAMATION = 64;
/** The post has a colon followed by whitespace, as headlines do. */
export const HAS_COLON = 128;

/** The fields of a word in `Scanner.words`: its two hash states (with ASCII lower-cased), byte range and traits. */
export const WORD_HASH_LOW = 0;
export const WORD_HASH_HIGH = 1;
export const WORD_START = 2;
export const WORD_END = 3;
export const WORD_TRAITS = 4;
export const WORD_STRIDE = 5;

/** Word traits, as bit flags. `CAPITALISED` is set only within a sentence, where it indicates a proper noun. */
export const CAPITALISED = 1;
export const HASHTAG = 2;
/** The word needs more than ASCII lower-casing to become a term, or is a single non-ASCII letter. */
export const NEEDS_NORMALISATION = 4;
export const TRUNCATED = 8;

const SPACE = 32;
const EXCLAMATION = 33;
const QUOTE = 34;
const HASH = 35;
const AMPERSAND = 38;
const HYPHEN = 45;
const COLON = 58;
const QUESTION_MARK = 63;
const AT_SIGN = 64;
/** A shorter URL is a host alone or a truncated link, which many unrelated posts share. */
const MIN_LINK_BYTES = 16;
const MAX_ABBREVIATION_PREFIX_BYTES = 3;
const buildByteSet = (characters: string) =>
  Uint8Array.from({ length: 256 }, (_, byte) => +characters.includes(String.fromCharCode(byte)));
const ENDS_SENTENCE = buildByteSet('.!?:"|\n');
const JOINS_DIGITS = buildByteSet(".,:");
/** Omits "I", whose Turkish lower case is not ASCII, so that its words get `NEEDS_NORMALISATION`. */
const TURKISH_LOWER_CASE = LOWER_CASE.with("I".charCodeAt(0), 0);

/** Scans one post at a time. The public fields describe the most recent post. */
export class Scanner {
  /** The post's words are words[0, wordsEnd), with `WORD_STRIDE` fields each. */
  words = new Int32Array(WORD_STRIDE * 256);
  wordsEnd = 0;
  flags = 0;
  hashtagCount = 0;
  /** The bits of post-style.ts that punctuation sets. */
  style = 0;
  /** The hashes of the post's first link, and of the first user name in its sentences; 0 if it has none. */
  linkHash = 0;
  mentionHash = 0;

  private postStart = 0;
  private postEnd = 0;
  private startsSentence = true;
  private lowerCase = LOWER_CASE;

  /** With `foldsForms`, a hashtag loses its "#", and a number such as 1,000.5 is one word. */
  constructor(
    private readonly bytes: Uint8Array,
    private readonly foldsForms: boolean,
  ) {}

  scan(start: number, end: number, isTurkish: boolean): void {
    const { bytes } = this;
    const lowerCase = isTurkish ? TURKISH_LOWER_CASE : LOWER_CASE;
    let offset = start;
    while (offset < end && bytes[offset] <= SPACE) offset++;
    this.postStart = offset;
    this.postEnd = end;
    this.lowerCase = lowerCase;
    this.flags = matchesAsciiAt(bytes, offset, end, "rt @") ? IS_REPOST : 0;
    this.hashtagCount = 0;
    const startsWithCurlyQuote = bytes[offset] === 0xe2 && bytes[offset + 1] === 0x80 && bytes[offset + 2] === 0x9c;
    this.style = offset < end && (bytes[offset] === QUOTE || startsWithCurlyQuote) ? STARTS_WITH_QUOTE : 0;
    this.linkHash = 0;
    this.mentionHash = 0;
    this.startsSentence = true;
    this.wordsEnd = 0;
    // A word has at least one byte, so the post's length bounds its word count.
    if (WORD_STRIDE * (end - offset) > this.words.length)
      this.words = ensureCapacity(this.words, WORD_STRIDE * (end - offset));

    while (offset < end) {
      const wordStart = offset;
      let low = HASH_SEED_LOW;
      let high = HASH_SEED_HIGH;
      for (; offset < end; offset++) {
        const lowerByte = lowerCase[bytes[offset]];
        if (lowerByte === 0) break;
        low = updateHashLow(low, lowerByte);
        high = updateHashHigh(high, lowerByte);
      }
      if (offset === wordStart) {
        offset = bytes[offset] === SPACE ? offset + 1 : this.readSpecialToken(offset);
      } else if (offset < end && bytes[offset] !== SPACE) {
        offset = this.finishWord(wordStart, offset, low, high);
      } else {
        // Fast path: an ASCII word that ends at a space or at the end of the post.
        const traits = bytes[wordStart] !== lowerCase[bytes[wordStart]] ? CAPITALISED : 0;
        this.pushWord(low, high, wordStart, offset++, traits);
      }
    }
  }

  private pushWord(low: number, high: number, start: number, end: number, traits: number): void {
    const { words, wordsEnd } = this;
    words[wordsEnd + WORD_HASH_LOW] = low;
    words[wordsEnd + WORD_HASH_HIGH] = high;
    words[wordsEnd + WORD_START] = start;
    words[wordsEnd + WORD_END] = end;
    words[wordsEnd + WORD_TRAITS] = this.startsSentence ? traits & ~CAPITALISED : traits;
    this.wordsEnd = wordsEnd + WORD_STRIDE;
    this.startsSentence = false;
  }

  /** Reads a hashtag, a word that starts with a non-ASCII letter, or a symbol. Returns the offset after it. */
  private readSpecialToken(offset: number): number {
    const byte = this.bytes[offset];
    if (byte === HASH && !this.foldsForms) {
      const low = updateHashLow(HASH_SEED_LOW, HASH);
      return this.finishWord(offset, offset + 1, low, updateHashHigh(HASH_SEED_HIGH, HASH));
    }
    if (byte !== HASH && getCharacterClass(this.bytes, offset, this.foldsForms) < LETTER)
      return this.skipSymbol(offset);
    return this.finishWord(offset, byte === HASH ? offset + 1 : offset, HASH_SEED_LOW, HASH_SEED_HIGH);
  }

  /** Reads the rest of the word at `wordStart`, which has been hashed up to `hashedEnd`. Returns the offset after it. */
  private finishWord(wordStart: number, hashedEnd: number, initialLow: number, initialHigh: number): number {
    const { bytes, postEnd, lowerCase, foldsForms } = this;
    const isHashtag = bytes[wordStart] === HASH;
    const firstLetter = isHashtag ? wordStart + 1 : wordStart;
    let low = initialLow;
    let high = initialHigh;
    let traits = isHashtag ? HASHTAG : getCharacterClass(bytes, wordStart, foldsForms) === CAPITAL ? CAPITALISED : 0;
    let offset = hashedEnd;
    while (offset < postEnd && bytes[offset] !== SPACE) {
      if (lowerCase[bytes[offset]] === 0) {
        const characterClass = getCharacterClass(bytes, offset, foldsForms);
        if (characterClass < LETTER && !this.joinsWord(characterClass, firstLetter, offset)) break;
        if (characterClass !== PLAIN_LETTER && bytes[offset] !== HYPHEN) traits |= NEEDS_NORMALISATION;
      }
      for (const characterEnd = offset + getUtf8Width(bytes[offset]); offset < characterEnd; offset++) {
        const lowerByte = lowerCase[bytes[offset]] || bytes[offset];
        low = updateHashLow(low, lowerByte);
        high = updateHashHigh(high, lowerByte);
      }
    }
    if (offset === firstLetter) return offset;
    if (offset < postEnd && bytes[offset] !== SPACE) {
      const isUrl = (foldsForms ? isUrlOrDomainStart : isUrlStart)(bytes, firstLetter, offset, postEnd);
      if (isUrl) return this.skipUrl(firstLetter, offset);
      if (foldsForms && offset - firstLetter <= MAX_ABBREVIATION_PREFIX_BYTES) {
        for (const end = findAbbreviationEnd(bytes, firstLetter, offset, postEnd); offset < end; offset++) {
          low = updateHashLow(low, LOWER_CASE[bytes[offset]] || bytes[offset]);
          high = updateHashHigh(high, LOWER_CASE[bytes[offset]] || bytes[offset]);
          traits |= NEEDS_NORMALISATION;
        }
      }
      if (isTruncatedAt(bytes, this.postStart, offset, postEnd)) traits |= TRUNCATED;
    }
    if (traits & TRUNCATED) this.flags |= IS_TRUNCATED;
    if (bytes[firstLetter] > 127 && offset - firstLetter === getUtf8Width(bytes[firstLetter]))
      traits |= NEEDS_NORMALISATION;
    if (isHashtag) this.hashtagCount++;
    this.pushWord(low, high, foldsForms ? firstLetter : wordStart, offset, traits);
    // A Weibo topic has a closing "#", which starts no second hashtag.
    const closesTopic = isHashtag && offset < postEnd && bytes[offset] === HASH && isHanLeadByte(bytes[offset - 3]);
    return foldsForms && closesTopic ? offset + 1 : offset;
  }

  /** Whether the non-letter at `offset` is inside a word: a joiner between letters, or a separator between digits. */
  private joinsWord(characterClass: number, firstLetter: number, offset: number): boolean {
    const { bytes } = this;
    const nextOffset = offset + getUtf8Width(bytes[offset]);
    if (offset === firstLetter || nextOffset >= this.postEnd) return false;
    if (characterClass === JOINER)
      return getCharacterClass(bytes, nextOffset, this.foldsForms) >= LETTER && !this.startsUrl(nextOffset);
    return (
      this.foldsForms && JOINS_DIGITS[bytes[offset]] === 1 && isDigit(bytes[offset - 1]) && isDigit(bytes[nextOffset])
    );
  }

  private startsUrl(offset: number): boolean {
    return (
      matchesAsciiAt(this.bytes, offset, this.postEnd, "https://") ||
      matchesAsciiAt(this.bytes, offset, this.postEnd, "http://")
    );
  }

  private skipUrl(start: number, offset: number): number {
    const { bytes, postEnd } = this;
    this.flags |= HAS_URL;
    const end = findUrlEnd(bytes, offset, postEnd);
    const isComplete = end - start >= MIN_LINK_BYTES && (end === postEnd || bytes[end] <= SPACE);
    if (this.foldsForms && this.linkHash === 0 && isComplete) this.linkHash = this.hashRange(start, end);
    return end;
  }

  private hashRange(start: number, end: number): number {
    const { bytes } = this;
    let hash = HASH_SEED_LOW;
    for (let offset = start; offset < end; offset++)
      hash = updateHashLow(hash, LOWER_CASE[bytes[offset]] || bytes[offset]);
    return hash;
  }

  private skipSymbol(offset: number): number {
    const { bytes, postEnd } = this;
    if (bytes[offset] === AMPERSAND) return findHtmlEntityEnd(bytes, offset + 1, postEnd);
    if (ENDS_SENTENCE[bytes[offset]] === 1) this.startsSentence = true;
    if (bytes[offset] === EXCLAMATION) this.flags |= HAS_EXCLAMATION;
    if (bytes[offset] === COLON && offset + 1 < postEnd && bytes[offset + 1] <= SPACE) this.flags |= HAS_COLON;
    if (bytes[offset] === QUESTION_MARK) this.style |= HAS_QUESTION;
    // Emoji are in U+1F000 to U+1FFFF and U+2600 to U+27BF.
    if (bytes[offset] === 0xf0 || (bytes[offset] === 0xe2 && bytes[offset + 1] >= 0x98 && bytes[offset + 1] <= 0x9e)) {
      this.style |= HAS_EMOJI;
    }
    if (bytes[offset] === COLON && this.foldsForms) {
      return Math.max(offset + 1, findShortcodeEnd(bytes, this.postStart, offset, postEnd));
    }
    return bytes[offset] === AT_SIGN ? this.skipUserName(offset) : offset + getUtf8Width(bytes[offset]);
  }

  /** Reads the name after the "@" at `offset`. Returns the offset after it. */
  private skipUserName(offset: number): number {
    const { bytes, postEnd } = this;
    let nameEnd = findUserNameEnd(bytes, offset + 1, postEnd);
    if (this.foldsForms && nameEnd === offset + 1) nameEnd = findHanUserNameEnd(bytes, nameEnd, postEnd);
    const isEmail = offset > this.postStart && LOWER_CASE[bytes[offset - 1]] !== 0;
    if (nameEnd > offset + 1 && !isEmail) {
      this.flags |= offset === this.postStart ? IS_REPLY : HAS_MENTION;
      // Leading names are the addressees of a reply or the author of a repost, not the post's subject.
      const isInSentence = this.wordsEnd > (this.flags & IS_REPOST ? WORD_STRIDE : 0);
      if (this.mentionHash === 0 && isInSentence) this.mentionHash = this.hashRange(offset, nameEnd);
    }
    // Skip the possessive suffix of a user name too.
    return matchesAsciiAt(bytes, nameEnd, postEnd, "'s ") ? nameEnd + 2 : nameEnd;
  }
}
