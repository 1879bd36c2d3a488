// The context-free attributes of a token, and the word features that all three CRFs derive from them.
import { splitName } from "./entity-key.ts";
import { combineHashes, defineFeature, hashWord } from "./feature-key.ts";
import { getCapitalisationClass, type Lexicon } from "./lexicon.ts";
import { isGenericWord } from "./word-lists.ts";

// The values of both enums are hashed into the trained models.
export const TokenKind = { word: 0, hashtag: 1, handle: 2, number: 3, url: 4, sentenceBreak: 5, punctuation: 6 };
export const LetterCase = { none: 0, lower: 1, title: 2, upper: 3, mixed: 4 };

/** The attributes of a distinct token. Its body is the token without a leading # or @. */
export interface Word {
  id: number;
  text: string;
  kind: number;
  /** The `LetterCase` of the body. */
  case: number;
  capitalisationClass: number;
  lexiconEntry: number;
  /** True for an honorific, month or weekday. */
  isGeneric: boolean;
  /** The length of the body. */
  length: number;
  exactHash: number;
  lowerHash: number;
  /** The hash of the lower-cased body. */
  bodyHash: number;
  shapeHash: number;
  /** The hash of the body's first three characters. */
  prefixHash: number;
  /** The hashes of the body's last two, three and four characters. */
  suffixHashes: [number, number, number];
  /** The hashes of the words in a compound such as #WorldCup. Empty for other tokens. */
  subwordHashes: number[];
  /** The capitalisation classes of the first and last subword, packed into one value; 0 with fewer than two. */
  subwordClasses: number;
}

export const isCapitalised = (word: Word): boolean => word.case >= LetterCase.title;

export const hashBigram = (first: Word, second: Word): number => combineHashes(first.lowerHash, second.lowerHash);

const MAX_WORD_LENGTH = 64;
const MAX_VOCABULARY_SIZE = 100_000;
const MAX_SHAPE_RUNS = 6;
const URL_PREFIX = /^(?:https?:|www\.|pic\.twitter)/;

function classifyToken(token: string): number {
  if (URL_PREFIX.test(token)) return TokenKind.url;
  if (token === "RT") return TokenKind.sentenceBreak;
  if (/^[#＃].*\p{L}/u.test(token)) return TokenKind.hashtag;
  if (/^@\w/.test(token)) return TokenKind.handle;
  if (/\p{L}['’]$/u.test(token)) return TokenKind.punctuation;
  if (/^[\p{L}\p{N}]/u.test(token)) return /\p{L}/u.test(token) ? TokenKind.word : TokenKind.number;
  const isSentenceBreak = /^[.!?:|…"“«•]+$|^[-–—]$|^\p{Extended_Pictographic}/u.test(token);
  return isSentenceBreak ? TokenKind.sentenceBreak : TokenKind.punctuation;
}

function classifyCase(body: string): number {
  const lowerBody = body.toLowerCase();
  if (body === lowerBody) return /\p{Ll}/u.test(body) ? LetterCase.lower : LetterCase.none;
  if (!/\p{Ll}/u.test(body)) return LetterCase.upper;
  const isTitleCase = body.slice(1) === lowerBody.slice(1) || /^\p{Lu}\p{Ll}*[-'’]/u.test(body);
  return isTitleCase ? LetterCase.title : LetterCase.mixed;
}

/** Hashes the token's runs of character classes: "#WorldCup15" has the shape "#AaAa0". */
function hashShape(token: string, lowerToken: string): number {
  let hash = 0;
  for (let index = 0, runCount = 0, previousClass = -1; index < token.length && runCount < MAX_SHAPE_RUNS; index++) {
    const code = token.charCodeAt(index);
    // The classes are "A" (65), "0" (48), "a" (97) and symbols from U+2000. Other punctuation is its own class.
    let characterClass = code;
    if (code !== lowerToken.charCodeAt(index)) characterClass = 65;
    else if (code >= 48 && code <= 57) characterClass = 48;
    else if (code >= 0x2000) characterClass = 0x2000;
    else if ((code >= 97 && code <= 122) || code >= 0xc0) characterClass = 97;
    if (characterClass === previousClass) continue;
    hash = combineHashes(hash, characterClass);
    previousClass = characterClass;
    runCount++;
  }
  return hash;
}

/** Ids are never reused, so a scorer's cached weights for an evicted word cannot match another word. */
let nextWordId = 0;

function createWord(text: string, lexicon: Lexicon): Word {
  const kind = classifyToken(text);
  const lowerText = text.toLowerCase().replace("’", "'");
  const hasSigil = kind === TokenKind.hashtag || kind === TokenKind.handle;
  const body = hasSigil ? text.slice(1) : text;
  const lowerBody = hasSigil ? lowerText.slice(1) : lowerText;
  const bodyHash = hashWord(lowerBody);
  const letterCase = hasSigil || kind === TokenKind.word ? classifyCase(body) : LetterCase.none;
  const isCompound =
    letterCase === LetterCase.mixed || (hasSigil && /\d/.test(body)) || (kind === TokenKind.word && body.includes("-"));
  const subwordHashes = isCompound ? splitName(body).map((subword) => hashWord(subword.toLowerCase())) : [];
  const lexiconEntry = letterCase === LetterCase.none ? 0 : lexicon(bodyHash);
  const getSubwordClass = (index: number) => getCapitalisationClass(lexicon(subwordHashes[index]));
  return {
    id: nextWordId++,
    text,
    kind,
    case: letterCase,
    capitalisationClass: getCapitalisationClass(lexiconEntry),
    lexiconEntry,
    isGeneric: isGenericWord(lowerText),
    length: body.length,
    exactHash: hashWord(text),
    lowerHash: hasSigil ? hashWord(lowerText) : bodyHash,
    bodyHash,
    shapeHash: hashShape(text, lowerText),
    prefixHash: hashWord(lowerBody.slice(0, 3)),
    suffixHashes: [hashWord(lowerBody.slice(-2)), hashWord(lowerBody.slice(-3)), hashWord(lowerBody.slice(-4))],
    subwordHashes,
    subwordClasses:
      subwordHashes.length > 1 ? 64 + 8 * getSubwordClass(0) + getSubwordClass(subwordHashes.length - 1) : 0,
  };
}

/** Caches the `Word` of each distinct token. The cache is cleared at `MAX_VOCABULARY_SIZE` entries. */
export class Vocabulary {
  private readonly words = new Map<string, Word>();

  constructor(private readonly lexicon: Lexicon) {}

  getWord(token: string): Word {
    return this.words.get(token) ?? this.addWord(token);
  }

  private addWord(token: string): Word {
    // All URLs share one placeholder word, and so do all overlong tokens.
    if (token !== "http:" && URL_PREFIX.test(token)) return this.getWord("http:");
    if (token.length > MAX_WORD_LENGTH) return this.getWord("…");
    if (this.words.size >= MAX_VOCABULARY_SIZE) this.words.clear();
    // Copy the string: a V8 sliced string would retain the whole post.
    const word = createWord(` ${token}`.slice(1), this.lexicon);
    this.words.set(word.text, word);
    return word;
  }
}

/** The number of words whose summed weights each scorer caches. */
export const WORD_CACHE_CAPACITY = 1 << 16;

const lowerKey = defineFeature("spelling", "lower");
const bodyKey = defineFeature("spelling", "body");
const prefixKey = defineFeature("spelling", "prefix");
const suffixKey = defineFeature("spelling", "suffix");
const subwordKey = defineFeature("spelling", "part");
const shapeKey = defineFeature("word", "shape");
const capitalisationKey = defineFeature("word", "habit");
const lexiconEntryKey = defineFeature("word", "entry");
const subwordClassesKey = defineFeature("word", "part habits");
const lengthKey = defineFeature("word", "length");
const biasKey = defineFeature("word", "bias");

/** Returns all of a word's features at `offset` 0, and a subset at other offsets. */
export function extractWordFeatures(word: Word, offset: number): number[] {
  const keys = [
    lowerKey(word.lowerHash, offset),
    shapeKey(word.shapeHash, offset),
    capitalisationKey(word.capitalisationClass * 8 + word.kind, offset),
  ];
  if (Math.abs(offset) <= 1) keys.push(lexiconEntryKey(word.lexiconEntry, offset));
  if (offset !== 0) return keys;
  // Below, the second argument distinguishes variants of a feature, and is not a window offset.
  keys.push(lexiconEntryKey((word.lexiconEntry * 8 + word.kind) * 5 + word.case, 3));
  keys.push(biasKey(0), bodyKey(word.bodyHash), prefixKey(word.prefixHash));
  const [suffix2, suffix3, suffix4] = word.suffixHashes;
  keys.push(suffixKey(suffix2, 2), suffixKey(suffix3, 3), suffixKey(suffix4, 4));
  keys.push(lengthKey((Math.min(word.length, 12) * 8 + word.kind) * 5 + word.case));
  if (word.subwordClasses) keys.push(subwordClassesKey(word.subwordClasses * 8 + word.kind));
  for (const hash of word.subwordHashes) keys.push(subwordKey(hash));
  return keys;
}
