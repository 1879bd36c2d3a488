// The capitalisation lexicon: how often each word is capitalised mid-sentence, and which words are adjacent to it.
import { KeyIndex } from "../crf/model.ts";
import { hashWord } from "./feature-key.ts";
import { tokenise } from "./tokenise.ts";

/** Ordered from never capitalised mid-sentence to always. The values are stored in the models. */
export const CapitalisationClass = {
  unknown: 0,
  functionWord: 1,
  lower: 2,
  mostlyLower: 3,
  mixed: 4,
  mostlyCapital: 5,
  capital: 6,
};
export const CAPITALISATION_CLASS_COUNT = 7;

/** A word's typical neighbours; for example, a surname has `capitalBefore`. The values are stored in the models. */
const ContextFlags = { capitalBefore: 1, capitalAfter: 2, locativeBefore: 4, articleBefore: 8, rare: 16 };

export interface LexiconModel {
  /** The hashes of the lower-cased words. */
  keys: Int32Array;
  /** For each key, `CapitalisationClass` + 8 × `ContextFlags`. */
  entries: Uint8Array;
}

/** Returns a word's entry, or 0 for an unknown word. */
export type Lexicon = (lowerCaseHash: number) => number;

export const getCapitalisationClass = (entry: number): number => entry & 7;

export function openLexicon({ keys, entries }: LexiconModel): Lexicon {
  const keyIndex = new KeyIndex(keys);
  return (lowerCaseHash) => {
    const index = keyIndex.indexOf(lowerCaseHash);
    return index < 0 ? 0 : entries[index];
  };
}

const MIN_MID_SENTENCE_COUNT = 2;
const MIN_POST_INITIAL_COUNT = 4;
/** A word with fewer mid-sentence occurrences than this gets `ContextFlags.rare`. */
const RARE_WORD_THRESHOLD = 10;
/** A function word is short, rarely capitalised, and exceeds this relative frequency in at least one corpus. */
const MIN_FUNCTION_WORD_FREQUENCY = 0.002;
const MAX_FUNCTION_WORD_LENGTH = 5;
const LOCATIVE_PREPOSITIONS = new Set(["in", "near", "à", "en", "em"]);
const ARTICLES = new Set(["the", "a", "an", "my", "le", "la", "les", "het", "een", "el", "un"]);

/** Occurrence counts of one word. All but `postInitial` count mid-sentence occurrences only. */
class WordCounts {
  midSentence = 0;
  /** As the first word of a post, followed by a lower-case word, "," or "!". */
  postInitial = 0;
  capitalised = 0;
  capitalBefore = 0;
  capitalAfter = 0;
  locativeBefore = 0;
  articleBefore = 0;
  isShortAndFrequent = false;
}

const isCasedWord = (token: string) => /^\p{LC}[^/]*$/u.test(token);
const startsWithCapital = (token: string) => /^\p{Lu}/u.test(token);

function classifyCapitalisation({ midSentence, capitalised, postInitial, isShortAndFrequent }: WordCounts): number {
  // Words such as greetings are nearly always capitalised, but only because they start the post.
  if (postInitial >= MIN_POST_INITIAL_COUNT && capitalised < 0.25 * postInitial && midSentence < postInitial) {
    return CapitalisationClass.mostlyLower;
  }
  const capitalisedRatio = capitalised / midSentence;
  if (isShortAndFrequent && capitalisedRatio < 0.1) return CapitalisationClass.functionWord;
  if (capitalisedRatio < 0.05) return CapitalisationClass.lower;
  if (capitalisedRatio < 0.25) return CapitalisationClass.mostlyLower;
  if (capitalisedRatio < 0.6) return CapitalisationClass.mixed;
  return capitalisedRatio < 0.9 ? CapitalisationClass.mostlyCapital : CapitalisationClass.capital;
}

function encodeEntry(counts: WordCounts): number {
  const getFlag = (name: Exclude<keyof typeof ContextFlags, "rare">, minRatio: number) =>
    counts[name] > minRatio * counts.midSentence ? ContextFlags[name] : 0;
  const flags =
    getFlag("capitalBefore", 0.4) |
    getFlag("capitalAfter", 0.5) |
    getFlag("locativeBefore", 0.1) |
    getFlag("articleBefore", 0.15) |
    (counts.midSentence < RARE_WORD_THRESHOLD ? ContextFlags.rare : 0);
  return classifyCapitalisation(counts) + 8 * flags;
}

/**
 * Returns the indexes of the words that follow a word or a comma on the same line. Returns none if at least half of
 * them are capitalised, because case is uninformative in such a text.
 */
function findMidSentenceWords(tokens: string[], lineStarts: number[]): number[] {
  const indexes = [...tokens.keys()].filter(
    (index) =>
      index > 0 && isCasedWord(tokens[index]) && /^[\p{L},]/u.test(tokens[index - 1]) && !lineStarts.includes(index),
  );
  return 2 * indexes.filter((index) => startsWithCapital(tokens[index])).length < indexes.length ? indexes : [];
}

/** Adds the words of `text` to `countsByWord`, and returns the number of mid-sentence words. */
function countWords(text: string, countsByWord: Map<string, WordCounts>): number {
  const getCounts = (token: string) => {
    const word = token.toLowerCase();
    const counts = countsByWord.get(word) ?? new WordCounts();
    countsByWord.set(word, counts);
    return counts;
  };
  const { tokens, lineStarts } = tokenise(text);
  const first = tokens.findIndex((token) => token !== "RT" && !/^[@:]/.test(token));
  if (first >= 0 && isCasedWord(tokens[first]) && /^[\p{Ll},!]/u.test(tokens[first + 1] ?? "!")) {
    getCounts(tokens[first]).postInitial++;
  }
  const indexes = findMidSentenceWords(tokens, lineStarts);
  for (const index of indexes) {
    const counts = getCounts(tokens[index]);
    counts.midSentence++;
    if (startsWithCapital(tokens[index])) counts.capitalised++;
    if (startsWithCapital(tokens[index - 1])) counts.capitalBefore++;
    if (startsWithCapital(tokens[index + 1] ?? "")) counts.capitalAfter++;
    if (LOCATIVE_PREPOSITIONS.has(tokens[index - 1])) counts.locativeBefore++;
    if (ARTICLES.has(tokens[index - 1])) counts.articleBefore++;
  }
  return indexes.length;
}

/** Builds the lexicon from corpora of unlabelled texts, in any language with letter case. */
export function trainLexicon(corpora: Iterable<string[]>): LexiconModel {
  const countsByWord = new Map<string, WordCounts>();
  for (const texts of corpora) {
    const previousCounts = new Map([...countsByWord].map(([word, { midSentence }]) => [word, midSentence]));
    let corpusWordCount = 0;
    for (const text of new Set(texts)) corpusWordCount += countWords(text, countsByWord);
    for (const [word, counts] of countsByWord) {
      const countInCorpus = counts.midSentence - (previousCounts.get(word) ?? 0);
      counts.isShortAndFrequent ||=
        word.length <= MAX_FUNCTION_WORD_LENGTH && countInCorpus > MIN_FUNCTION_WORD_FREQUENCY * corpusWordCount;
    }
  }
  const retainedWords = [...countsByWord].filter(
    ([, counts]) => counts.midSentence >= MIN_MID_SENTENCE_COUNT || counts.postInitial >= MIN_POST_INITIAL_COUNT,
  );
  const entries = [...new Map(retainedWords.map(([word, counts]) => [hashWord(word), encodeEntry(counts)]))];
  entries.sort(([a], [b]) => a - b);
  return { keys: Int32Array.from(entries, ([key]) => key), entries: Uint8Array.from(entries, ([, entry]) => entry) };
}
