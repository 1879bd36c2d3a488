// Hashes the words and names of Wikipedia articles and entities, from UTF-16 strings.
import { finaliseHash, HASH_SEED_HIGH, HASH_SEED_LOW, updateHashHigh, updateHashLow } from "../hash.ts";

const SEPARATOR = 1;
const APOSTROPHE = 0x27;
const HYPHEN = 0x2d;
const WORD_CHARACTER = /[\p{L}\p{M}\p{N}]/u;

/** By UTF-16 code unit: its lower case, `SEPARATOR`, or 0 if not yet computed. */
const foldedCodeUnits = new Uint16Array(2 ** 16);

function cacheFoldedCodeUnit(code: number): number {
  const character = String.fromCharCode(code);
  // Convert to upper case first, so that final and medial sigma fold to the same letter.
  const upper = character.toUpperCase();
  const lower = (upper.length === 1 ? upper : character).toLowerCase();
  foldedCodeUnits[code] = WORD_CHARACTER.test(character) ? lower.charCodeAt(0) : SEPARATOR;
  return foldedCodeUnits[code];
}

const foldCodeUnit = (code: number): number => foldedCodeUnits[code] || cacheFoldedCodeUnit(code);

export interface WordSink {
  add(hash: number, length: number): void;
}

/** Passes the hash of each lower-cased word to `sink`. As in the tokeniser, an inner hyphen or apostrophe is kept. */
export function scanWords(text: string, sink: WordSink): void {
  const end = text.length;
  for (let index = 0; index < end; index++) {
    let unit = foldCodeUnit(text.charCodeAt(index));
    if (unit === SEPARATOR) continue;
    const start = index;
    let low = HASH_SEED_LOW;
    let high = HASH_SEED_HIGH;
    for (;;) {
      low = updateHashLow(low, unit);
      high = updateHashHigh(high, unit);
      if (++index === end) break;
      const code = text.charCodeAt(index);
      unit = foldCodeUnit(code);
      if (unit !== SEPARATOR) continue;
      unit = code === 0x2019 ? APOSTROPHE : code;
      if ((unit !== HYPHEN && unit !== APOSTROPHE) || index + 1 === end) break;
      if (foldCodeUnit(text.charCodeAt(index + 1)) === SEPARATOR) break;
    }
    sink.add(finaliseHash(low, high), index - start);
  }
}

export function hashWords(text: string): number[] {
  const hashes: number[] = [];
  scanWords(text, { add: (hash) => hashes.push(hash) });
  return hashes;
}

/** Removes case, accents and separators, so that "Beyoncé Knowles" and "#BeyonceKnowles" have the same key. */
export function buildNameKey(name: string): string {
  const lower = name.toLowerCase();
  if (/^[ -~]*$/.test(lower)) return lower.replace(/[^a-z0-9+]+/g, "");
  return lower
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]+|[^\p{L}\p{M}\p{N}+]+/gu, "")
    .toLowerCase()
    .replaceAll("ς", "σ");
}

/** The hash under which the Wikipedia index stores a name. For one unaccented word it equals the hash from `scanWords`. */
export function hashNameKey(key: string): number {
  let low = HASH_SEED_LOW;
  let high = HASH_SEED_HIGH;
  for (let index = 0; index < key.length; index++) {
    low = updateHashLow(low, key.charCodeAt(index));
    high = updateHashHigh(high, key.charCodeAt(index));
  }
  return finaliseHash(low, high);
}
