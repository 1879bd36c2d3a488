// Two named-entity recognisers (NER): a CRF trained on tweets, and a capitalisation rule for well-edited text.
// The label values are stored in the models.
import { mapArray } from "../collections/map-array.ts";
import type { Lattice } from "../crf/inference.ts";
import type { FeatureSink } from "../crf/model.ts";
import { CapitalisationClass } from "./lexicon.ts";
import { CASING_TEMPLATE, CaseStyle, type Casing, type Sentence, WORD_TEMPLATE } from "./sentence.ts";
import { isCapitalised, LetterCase, TokenKind } from "./vocabulary.ts";
import { NAME_PARTICLES } from "./word-lists.ts";

export const Bio = { outside: 0, begin: 1, inside: 2 };

/** Only an entity's first token has a type, because forward-backward is quadratic in the number of labels. */
export const NerLabel = { outside: 0, person: 1, location: 2, other: 3, inside: 4 };
export const NER_LABEL_COUNT = 5;

/** Low, to favour recall: the salience model can reject a false candidate, but cannot recover a missed one. */
const MIN_ENTITY_PROBABILITY = 0.25;

/** Converts a BIO tag of the Broad Twitter Corpus or W-NUT to a `NerLabel`. */
export function parseNerTag(tag: string): number {
  if (tag === "O") return NerLabel.outside;
  if (tag.startsWith("I")) return NerLabel.inside;
  if (/^B-per/i.test(tag)) return NerLabel.person;
  return /^B-loc/i.test(tag) ? NerLabel.location : NerLabel.other;
}

export function extractNerFeatures({ normalisedWords, casings }: Sentence, sink: FeatureSink): void {
  sink.addWindows(WORD_TEMPLATE, normalisedWords);
  sink.addWindows(CASING_TEMPLATE, casings);
}

/** Posterior decoding. Returns each token's `NerLabel`, and the probability that the token is part of an entity. */
export function decodeNerLabels(lattice: Lattice): { labels: number[]; probabilities: number[] } {
  lattice.runForwardBackward();
  const labels: number[] = [];
  const probabilities: number[] = [];
  for (let index = 0; index < lattice.length; index++) {
    const probability = 1 - lattice.getMarginal(index, NerLabel.outside);
    let bestLabel = NerLabel.outside;
    if (probability >= MIN_ENTITY_PROBABILITY) {
      bestLabel = NerLabel.person;
      for (let label = bestLabel + 1; label < NER_LABEL_COUNT; label++) {
        if (lattice.getMarginal(index, label) > lattice.getMarginal(index, bestLabel)) bestLabel = label;
      }
    }
    labels.push(bestLabel);
    probabilities.push(probability);
  }
  return { labels, probabilities };
}

/** True if the word is unknown or usually capitalised, or if neither the style nor its position explains its capital. */
function hasInformativeCapital({ word, style, startsSentence }: Casing): boolean {
  if (word.kind !== TokenKind.word || !isCapitalised(word) || word.length < 2) return false;
  const { capitalisationClass } = word;
  if (capitalisationClass === CapitalisationClass.unknown) return true;
  if (capitalisationClass >= CapitalisationClass.mostlyCapital) return true;
  if (style !== CaseStyle.sentence) return false;
  return capitalisationClass === CapitalisationClass.mixed || (!startsSentence && word.case !== LetterCase.upper);
}

/**
 * Returns `Bio` tags for runs of words with informative capitals, joined across up to two name particles.
 * The rule needs no labelled data, so it applies to any language with letter case.
 */
export function tagCapitalisedRuns({ words, casings }: Sentence): number[] {
  const tags = mapArray(casings, (casing) => (hasInformativeCapital(casing) ? Bio.begin : Bio.outside));
  for (let index = 0; index < tags.length; index++) {
    if (tags[index] === Bio.outside) continue;
    const limit = Math.min(tags.length, index + 3);
    let next = index + 1;
    while (next < limit && tags[next] === Bio.outside && NAME_PARTICLES.has(words[next].text)) next++;
    if (tags[next] !== Bio.begin) continue;
    tags.fill(Bio.inside, index + 1, next + 1);
    index = next - 1;
  }
  return tags;
}
