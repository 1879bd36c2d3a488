// Normalisation of entity names. The dashboard imports this file, so it must not use Node modules.
import { buildNameKey } from "../text/word-hashes.ts";

const POSSESSIVE_OR_ESCAPE = /(?<=\S) ?['’]s(?![\p{L}\p{N}])|&amp;/giu;
const NAME_WORD = /\p{Lu}[\p{Ll}\p{M}]+|\p{Lu}+(?![\p{Ll}\p{M}])|[\p{Ll}\p{M}]+|\p{N}+|[\p{L}\p{M}]+/gu;

/**
 * Returns the key under which a name is indexed: its letters and digits, in lower case and without accents.
 * "Côte d'Ivoire", "#CoteDIvoire" and "cote d’ivoire's" have one key. A name with no letter or digit has the key "".
 */
export function toEntityKey(name: string): string {
  // ı and ß become I and SS in upper case, so fold them to give both cases the same key.
  return buildNameKey(name.replace(POSSESSIVE_OR_ESCAPE, "")).replaceAll("ı", "i").replaceAll("ß", "ss");
}

/** Splits a name into words, including the camel-case words of a hashtag or handle. */
export const splitName = (name: string): string[] => name.replace(POSSESSIVE_OR_ESCAPE, " ").match(NAME_WORD) ?? [];
