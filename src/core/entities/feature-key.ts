// Feature hashing. The trained models store only keys, so any change to these hashes invalidates them.
import { hashText } from "../hash.ts";

/**
 * Stored in a key's lowest three bits. `spelling` features are lexical: they identify a word or a substring of one.
 * `place` features describe a candidate's position among the other candidates. `burstline models` prints these names.
 */
export const FeatureType = { word: 0, spelling: 1, pos: 2, chunk: 3, entity: 4, place: 5 } as const;
export type FeatureTypeName = keyof typeof FeatureType;

export const getFeatureType = (key: number): number => key & 7;

export const isLexicalFeature = (key: number): boolean => getFeatureType(key) === FeatureType.spelling;

export const hashWord = (text: string): number => hashText(text) | 0;

export function combineHashes(first: number, second: number): number {
  const mixed = Math.imul(first ^ (first >>> 15), 0x2c1b3c6d) + second;
  return Math.imul(mixed ^ (mixed >>> 13), 0x297a2d39);
}

/**
 * Returns a function that computes the feature's key for a value at an offset in the context window.
 * `name` is hashed into the trained models and must not change.
 */
export function defineFeature(type: FeatureTypeName, name: string): (value: number, offset?: number) => number {
  const seed = hashWord(name);
  const typeBits = FeatureType[type];
  // Keys have 31 bits, so that JavaScript engines store them as small integers without allocation.
  return (value, offset = 0) => ((combineHashes(seed + offset, value) >> 4) << 3) | typeBits;
}
