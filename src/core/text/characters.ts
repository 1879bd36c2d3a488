// Classifies characters for the scanner, directly from UTF-8 bytes.
import { UNSPACED_SCRIPT } from "./normalise.ts";

/** The classes are ordered: a class of at least `LETTER` is part of a word. */
const SEPARATOR = 1;
/** Part of a word only between two letters. */
export const JOINER = 2;
export const LETTER = 3;
export const CAPITAL = 4;
/** A letter that normalisation and segmentation leave unchanged in any context. */
export const PLAIN_LETTER = 5;

/** Lazily filled caches by code point, without and with `foldsForms`. 0 means not yet classified. */
const plainClasses = new Uint8Array(0x200000);
const foldingClasses = new Uint8Array(0x200000);

/** Letters that `foldSpellingVariants` may change: Arabic, Hangul, small capitals, and enclosed Latin letters. */
const VARIANT_LETTER =
  /(?=\p{L})[\p{sc=Arabic}\p{sc=Hangul}\u0250-\u02af\u1d00-\u1d22\ua730\ua731\ua7af]|[Ⓐ-ⓩ🄰-🅉🅐-🅩\u{1f170}-\u{1f189}]/u;

function classifyFoldedCharacter(character: string): number {
  if (/[\u200b\ufeff]/.test(character)) return JOINER;
  return VARIANT_LETTER.test(character) ? LETTER : classifyCharacter(character);
}

function classifyCharacter(character: string): number {
  if (/[-'’\u2010\u2011\u00ad\u2060]|\u200c|\u200d/.test(character)) return JOINER;
  // Variation selectors, enclosing marks and U+2139 form emoji, so they are not part of a word.
  if (/\p{Variation_Selector}|\p{Me}|\u2139/u.test(character)) return SEPARATOR;
  if (/\p{Lu}/u.test(character)) return CAPITAL;
  const mayChange = UNSPACED_SCRIPT.test(character) || /[\u1100-\u11ff]/.test(character);
  if (/[\p{Ll}\p{Lo}]/u.test(character) && !mayChange && character.normalize("NFKC") === character) return PLAIN_LETTER;
  return /[\p{L}\p{M}\p{Nd}_]/u.test(character) ? LETTER : SEPARATOR;
}

export const getUtf8Width = (leadByte: number): number =>
  leadByte < 0xc0 ? 1 : leadByte < 0xe0 ? 2 : leadByte < 0xf0 ? 3 : 4;

export function getCharacterClass(bytes: Uint8Array, offset: number, foldsForms: boolean): number {
  const classByCodePoint = foldsForms ? foldingClasses : plainClasses;
  const width = getUtf8Width(bytes[offset]);
  let codePoint = width === 1 ? bytes[offset] : bytes[offset] & (0x7f >> width);
  for (let index = 1; index < width; index++) codePoint = (codePoint << 6) | (bytes[offset + index] & 0x3f);
  if (classByCodePoint[codePoint] === 0) {
    const character = String.fromCodePoint(Math.min(codePoint, 0x10ffff));
    classByCodePoint[codePoint] = foldsForms ? classifyFoldedCharacter(character) : classifyCharacter(character);
  }
  return classByCodePoint[codePoint];
}

/** By byte: the lower case of an ASCII letter, digit or underscore, and 0 for any other byte. */
export const LOWER_CASE = Uint8Array.from({ length: 256 }, (_, byte) => {
  const character = String.fromCharCode(byte);
  return /\w/.test(character) ? character.toLowerCase().charCodeAt(0) : 0;
});

export const isDigit = (byte: number): boolean => byte >= 48 && byte <= 57;

/** Whether bytes[offset, end) starts with `text`, ignoring case. `text` must be lower-case ASCII. */
export function matchesAsciiAt(bytes: Uint8Array, offset: number, end: number, text: string): boolean {
  if (offset + text.length > end) return false;
  for (let index = 0; index < text.length; index++) {
    if ((LOWER_CASE[bytes[offset + index]] || bytes[offset + index]) !== text.charCodeAt(index)) return false;
  }
  return true;
}
