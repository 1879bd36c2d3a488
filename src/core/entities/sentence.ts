// A post's words in context: its capitalisation style and its sentence starts.
import { mapArray } from "../collections/map-array.ts";
import type { FeatureTemplate } from "../crf/model.ts";
import { defineFeature } from "./feature-key.ts";
import { CAPITALISATION_CLASS_COUNT, CapitalisationClass } from "./lexicon.ts";
import type { Tokens } from "./tokenise.ts";
import {
  extractWordFeatures,
  isCapitalised,
  LetterCase,
  TokenKind,
  type Vocabulary,
  WORD_CACHE_CAPACITY,
  type Word,
} from "./vocabulary.ts";

/** How a text is capitalised. Capitals indicate names only in `sentence` case. The values are hashed into the models. */
export const CaseStyle = { sentence: 0, lower: 1, headline: 2, upper: 3 };

/** A word with the context that determines whether its case is informative. */
export interface Casing {
  id: number;
  word: Word;
  style: number;
  startsSentence: boolean;
}

export interface Sentence {
  words: Word[];
  /** `words` with every handle replaced by "@user". The recognisers use these. */
  normalisedWords: Word[];
  casings: Casing[];
  style: number;
  /** True for a token that follows a line break. No name spans a line break. */
  startsLine: boolean[];
}

/** The half-open range [`start`, `end`). */
export interface Span {
  start: number;
  end: number;
}

function detectCaseStyle(words: Word[]): number {
  // A common word is one that the lexicon lists as usually lower case.
  let [wordCount, capitalisedCount, upperCount, commonCount, capitalisedCommonCount] = [0, 0, 0, 0, 0];
  for (const word of words) {
    if (word.kind !== TokenKind.word || word.length < 2) continue;
    wordCount++;
    if (isCapitalised(word)) capitalisedCount++;
    if (word.case === LetterCase.upper) upperCount++;
    const isCommon =
      word.capitalisationClass === CapitalisationClass.lower ||
      word.capitalisationClass === CapitalisationClass.mostlyLower;
    if (!isCommon) continue;
    commonCount++;
    if (isCapitalised(word)) capitalisedCommonCount++;
  }
  if (capitalisedCount === 0) return CaseStyle.lower;
  if (wordCount > 2 && upperCount > 0.6 * wordCount) return CaseStyle.upper;
  const isHeadline = capitalisedCommonCount > 1 && capitalisedCommonCount > 0.6 * commonCount;
  return isHeadline ? CaseStyle.headline : CaseStyle.sentence;
}

export function buildSentence({ tokens, lineStarts = [] }: Tokens, vocabulary: Vocabulary): Sentence {
  const words = mapArray(tokens, (token) => vocabulary.getWord(token));
  const style = detectCaseStyle(words);
  const startsLine = new Array<boolean>(words.length).fill(false);
  for (const index of lineStarts) if (index < words.length) startsLine[index] = true;
  let nextStartsSentence = true;
  const casings = mapArray(words, (word, index) => {
    const { kind } = word;
    const startsSentence = nextStartsSentence || startsLine[index];
    nextStartsSentence =
      kind === TokenKind.sentenceBreak || kind === TokenKind.url || (startsSentence && kind !== TokenKind.word);
    const wordClass = (kind * 5 + word.case) * CAPITALISATION_CLASS_COUNT + word.capitalisationClass;
    return { id: (wordClass * 4 + style) * 2 + Number(startsSentence), word, style, startsSentence };
  });
  const normalisedWords = mapArray(words, (word) =>
    word.kind === TokenKind.handle ? vocabulary.getWord("@user") : word,
  );
  return { words, normalisedWords, casings, style, startsLine };
}

/** The word features of the part-of-speech and named-entity CRFs. */
export const WORD_TEMPLATE: FeatureTemplate<Word> = {
  radius: 1,
  cacheCapacity: WORD_CACHE_CAPACITY,
  extractFeatures: extractWordFeatures,
};

const casingKey = defineFeature("word", "casing");
const caseInStyleKey = defineFeature("word", "case in style");

export const CASING_TEMPLATE: FeatureTemplate<Casing> = {
  radius: 1,
  cacheCapacity: 2048,
  extractFeatures: ({ id, word, style, startsSentence }, offset) => [
    casingKey(id, offset),
    caseInStyleKey(((word.kind * 5 + word.case) * 4 + style) * 2 + Number(startsSentence), offset),
  ],
};
