// Part-of-speech (POS) tags and features, and rule-based chunking. The tag values are stored in the models.
import { mapArray } from "../collections/map-array.ts";
import type { FeatureSink } from "../crf/model.ts";
import { CASING_TEMPLATE, type Sentence, WORD_TEMPLATE } from "./sentence.ts";

/** The 25 ARK tags of Gimpel et al., merged into ten because Viterbi is quadratic in the number of labels. */
export const Pos = {
  other: 0,
  noun: 1,
  proper: 2,
  pronoun: 3,
  verb: 4,
  adjective: 5,
  adverb: 6,
  determiner: 7,
  preposition: 8,
  number: 9,
};
export const POS_LABEL_COUNT = 10;

/** The one-character ARK tags of each `Pos` value. */
const ARK_TAGS = ["", "NS", "^ZM", "OL", "V", "A", "RT", "DXY", "P", "$"];

export function parseArkTag(tag: string): number {
  const pos = ARK_TAGS.findIndex((tags) => tags.includes(tag));
  return pos < 0 ? Pos.other : pos;
}

const OWN_CASING_TEMPLATE = { ...CASING_TEMPLATE, radius: 0 };

export function extractPosFeatures({ normalisedWords, casings }: Sentence, sink: FeatureSink): void {
  sink.addWindows(WORD_TEMPLATE, normalisedWords);
  sink.addWindows(OWN_CASING_TEMPLATE, casings);
}

export const Chunk = { outside: 0, beginNoun: 1, insideNoun: 2, beginVerb: 3, insideVerb: 4, preposition: 5 };
export const CHUNK_LABEL_COUNT = 6;

export const isNoun = (pos: number): boolean => pos === Pos.noun || pos === Pos.proper;
const isModifier = (pos: number) => pos === Pos.adjective || pos === Pos.number;

function getChunkTag(pos: number, previousPos: number, previousChunk: number): number {
  if (pos === Pos.preposition) return Chunk.preposition;
  if (pos === Pos.determiner || pos === Pos.pronoun) return Chunk.beginNoun;
  if (isNoun(pos) || isModifier(pos)) {
    const continuesPhrase =
      previousPos === Pos.determiner || isModifier(previousPos) || (isNoun(previousPos) && isNoun(pos));
    return continuesPhrase ? Chunk.insideNoun : Chunk.beginNoun;
  }
  if (pos !== Pos.verb && pos !== Pos.adverb) return Chunk.outside;
  if (previousChunk === Chunk.beginVerb || previousChunk === Chunk.insideVerb) return Chunk.insideVerb;
  return pos === Pos.verb ? Chunk.beginVerb : Chunk.outside;
}

/** Tags noun phrases (determiner? modifier* noun*), verb phrases (verb (verb | adverb)*) and prepositions. */
export function assignChunkTags(posTags: number[]): number[] {
  let chunk = Chunk.outside;
  return mapArray(posTags, (pos, index) => {
    chunk = getChunkTag(pos, index > 0 ? posTags[index - 1] : Pos.other, chunk);
    return chunk;
  });
}
