// Normalises words into terms: case, Unicode form, and the folding and segmentation that a preset or a script needs.
import type { Settings } from "../settings.ts";
import { foldSpellingVariants } from "./spelling-variants.ts";

export type TextSettings = Pick<Settings, "preset" | "languages">;

export interface TokeniserRules {
  /**
   * Whether hashtags, possessives, elided forms and spelling variants count as their base word, numbers and
   * abbreviations keep their separators, and single letters and additional function words are dropped.
   */
  foldsForms: boolean;
}

/** Each preset's `tokeniserRules`. Changing one needs a new `TOKENISER_VERSION`. */
export const TOKENISER_RULES: Record<Settings["preset"], TokeniserRules> = {
  default: { foldsForms: true },
  paper: { foldsForms: false },
};

const INVISIBLE = /\u00ad|\u200d|\u2060|\u0640/g;
const TURKISH_LETTER = /[ğĞşŞıİ]|[gG]\u0306|[sS]\u0327|I\u0307/;
const ELIDED_ARTICLE =
  /^(?:[cdjlmnst]|(?:jus|lors|puis)?qu|(?:a|da|de|ne|su)ll|un)'(?=[aeiouyhàâéèêîôœ]\p{L}|[aàyu]$)/u;
const ENGLISH_CLITIC = /'(?:s|re|ve|ll|d|m)$/;
/** NFKC decomposes the Thai vowel U+0E33 into this sequence, which Thai text never uses. */
const SPLIT_THAI_AM = "\u0e4d\u0e32";

/**
 * Whether "I" lower-cases to "ı" in `text`. If Turkish is one of several `languages`, `text` must have a Turkish
 * letter.
 */
export function isTurkish(text: string, { languages }: TextSettings): boolean {
  return languages.includes("tr") && (languages.length === 1 || TURKISH_LETTER.test(text));
}

/** Lower-cases `word`, applies NFKC, removes invisible characters, and unifies apostrophes and hyphens. */
export function foldCase(word: string, isTurkishText: boolean): string {
  const normalised = word
    .replace(INVISIBLE, "")
    .normalize("NFKC")
    .replaceAll(SPLIT_THAI_AM, "\u0e33")
    .replace(/[’ʼ]/g, "'")
    .replace(/\u2010/g, "-");
  return (isTurkishText ? normalised.replaceAll("I", "ı") : normalised).replaceAll("İ", "i").toLowerCase();
}

/** Unifies spelling variants, and removes a leading "#", an elided article and an English clitic. */
function foldWordForm(word: string, isTurkishText: boolean, languages: string[]): string {
  const baseWord = foldSpellingVariants(word.replace(/^#/, ""), languages);
  if (!baseWord.includes("'")) return baseWord;
  const stem = baseWord.replace(ELIDED_ARTICLE, "").replace(ENGLISH_CLITIC, "");
  // Turkish attaches case suffixes to a proper noun with an apostrophe.
  return isTurkishText ? stem.replace(/(?<=..)'.*/, "") : stem;
}

/** Returns the term under which `word` is counted. */
export function normaliseWord(word: string, isTurkishText: boolean, { preset, languages }: TextSettings): string {
  const lowerCaseWord = foldCase(word, isTurkishText);
  return TOKENISER_RULES[preset].foldsForms ? foldWordForm(lowerCaseWord, isTurkishText, languages) : lowerCaseWord;
}

/** Returns the term under which `text`, from a user's query or an event's `terms`, is counted. */
export function normaliseTerm(text: string, settings: TextSettings): string {
  return normaliseWord(text.trim(), isTurkish(text, settings), settings);
}

export const stripAccents = (word: string): string => word.normalize("NFD").replace(/[\u0300-\u036f]/g, "");

export const UNSPACED_SCRIPT =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
/** `Intl.Segmenter` takes quadratic time, so its input is split into chunks. */
const SEGMENTER_CHUNK = /.{1,300}/gsu;

let segmenter: Intl.Segmenter | undefined;

/** Splits `text` at word boundaries. The segmenter is slow to construct, so one is built on first use. */
export function segmentText(text: string): Intl.Segments {
  segmenter ??= new Intl.Segmenter("en", { granularity: "word" });
  return segmenter.segment(text);
}

function segmentWords(text: string): string[] {
  const words: string[] = [];
  for (const chunk of text.normalize("NFC").match(SEGMENTER_CHUNK) ?? []) {
    for (const { segment, isWordLike } of segmentText(chunk)) if (isWordLike) words.push(segment);
  }
  return words;
}

/** Splits a scanned word into terms: one, unless its script is written without spaces and it is not a hashtag. */
export function splitIntoTerms(
  text: string,
  isHashtag: boolean,
  isTurkishText: boolean,
  settings: TextSettings,
): string[] {
  const words = !isHashtag && UNSPACED_SCRIPT.test(text) ? segmentWords(text) : [text];
  return words.map((word) => normaliseWord(word, isTurkishText, settings)).filter((term) => /[\p{L}\p{N}]/u.test(term));
}

/** Whether `term` is one letter of an alphabet or a syllabary. A single Han or Hangul character can be a word. */
export const isSingleLetter = (term: string): boolean => term.length === 1 && !/[\p{sc=Han}\p{sc=Hangul}]/u.test(term);
