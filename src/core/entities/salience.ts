// Converts the salience CRF's marginals to non-overlapping spans, each with its probability of being a salient named
// entity (SNE).
import { mapArray } from "../collections/map-array.ts";
import type { Lattice } from "../crf/inference.ts";
import type { CrfModel } from "../crf/model.ts";
import { CapitalisationClass } from "./lexicon.ts";
import { Bio, NerLabel } from "./ner.ts";
import { Pos } from "./parts-of-speech.ts";
import type { Analysis } from "./recognisers.ts";
import { CaseStyle, type Casing, type Span } from "./sentence.ts";
import { hashBigram, LetterCase, TokenKind } from "./vocabulary.ts";
import { NAME_PARTICLES } from "./word-lists.ts";

/** Indexed by `Bio` value. */
export const SNE_TAGS = ["O-SNE", "B-SNE", "I-SNE"] as const;
export type SneTag = (typeof SNE_TAGS)[number];

export interface SalienceModel extends CrfModel {
  /** The hashes of the first word, and of each bigram, of every salient entity in the training data. */
  names: Int32Array;
}

export interface ScoredSpan extends Span {
  salience: number;
  salient: boolean;
}

export function buildSneTags(tokenCount: number, spans: Span[]): SneTag[] {
  const tags = new Array<SneTag>(tokenCount).fill("O-SNE");
  for (const { start, end } of spans) tags.fill("I-SNE", start, end)[start] = "B-SNE";
  return tags;
}

/** The threshold that maximises the F1 score is about half of that maximum. */
const MIN_SALIENCE = 0.35;

/** Favours the NER CRF's boundaries: its training labels cover whole names, while salience labels often cover a part. */
const NER_SPAN_WEIGHT = 8;

/** The parameters of `estimateNameConfidence`, tuned on the Broad Twitter Corpus's development set. */
const NAME_CONFIDENCE = { handle: 0.25, capitalisedRun: 0.05, properNoun: 0.3, unknownWord: 0.7, commonWord: 0.3 };
/** A candidate with a lower name confidence has its marginal discounted in proportion. Tuned on the same set. */
const MIN_UNDISCOUNTED_CONFIDENCE = 0.6;

/** Returns the probability that a salient entity has exactly this span. */
function getSpanProbability(lattice: Lattice, { start, end }: Span): number {
  const prefixProbability = lattice.getRunProbability(start, end, Bio.begin, Bio.inside);
  if (end >= lattice.length) return prefixProbability;
  return prefixProbability - lattice.getRunProbability(start, end + 1, Bio.begin, Bio.inside);
}

/** True if the NER CRF tagged exactly this span as one entity. */
function isNerSpan({ tags }: Analysis, { start, end }: Span): boolean {
  const isInside = (index: number) => index < tags.length && tags[index].nerLabel === NerLabel.inside;
  for (let index = start + 1; index < end; index++) if (!isInside(index)) return false;
  return tags[start].nerProbability > 0.5 && !isInside(start) && !isInside(end);
}

/** Matches "Bank of England" and "Corée du Nord", but not "CEO of Renault". The training data has too few such names. */
function isNameWithParticle({ words, tags, style }: Analysis, { start, end }: Span): boolean {
  const first = words[start];
  if (end - start < 3 || style !== CaseStyle.sentence || !NAME_PARTICLES.has(words[start + 1].text)) return false;
  return tags[start + 1].capitalisedRunTag === Bio.inside && first.case === LetterCase.title && !first.isGeneric;
}

/** Greedily selects non-overlapping candidates in descending order of score, and returns them in text order. */
function resolveOverlappingSpans(analysis: Analysis, lattice: Lattice): Span[] {
  const { candidates } = analysis;
  if (candidates.every(({ start }, index) => index === 0 || start >= candidates[index - 1].end)) return candidates;
  const scoreSpan = (span: Span) =>
    isNameWithParticle(analysis, span)
      ? NER_SPAN_WEIGHT
      : getSpanProbability(lattice, span) * (isNerSpan(analysis, span) ? NER_SPAN_WEIGHT : 1);
  const ranked = candidates.map((span) => ({ span, score: scoreSpan(span) })).sort((a, b) => b.score - a.score);
  const isCovered = new Uint8Array(lattice.length);
  const selected: Span[] = [];
  for (const { span } of ranked) {
    if (isCovered.subarray(span.start, span.end).includes(1)) continue;
    isCovered.fill(1, span.start, span.end);
    selected.push(span);
  }
  return selected.sort((a, b) => a.start - b.start);
}

/**
 * Returns non-overlapping spans in text order. Adjacent spans, such as a hashtag and a name, are joined only if the
 * bigram at their boundary occurred inside a labelled entity and the CRF finds the joined span more probable.
 */
function selectSpans(analysis: Analysis, lattice: Lattice, labelledHashes: Set<number>): Span[] {
  const { words } = analysis;
  const shouldJoin = (left: Span, right: Span) =>
    left.end === right.start &&
    labelledHashes.has(hashBigram(words[left.end - 1], words[right.start])) &&
    getSpanProbability(lattice, { start: left.start, end: right.end }) > getSpanProbability(lattice, left);
  const spans: Span[] = [];
  for (const span of resolveOverlappingSpans(analysis, lattice)) {
    const previous = spans.at(-1);
    if (previous && shouldJoin(previous, span)) spans[spans.length - 1] = { start: previous.start, end: span.end };
    else spans.push(span);
  }
  return spans;
}

/**
 * Returns a factor in (0, 1] from the multilingual lexicon. It corrects the CRFs, which were trained on English and
 * misclassify common words of other languages as names.
 */
function getLexiconFactor({ word, startsSentence }: Casing): number {
  if (word.kind !== TokenKind.word || word.capitalisationClass >= CapitalisationClass.mixed) return 1;
  const isLowerCase = word.case === LetterCase.lower;
  if (word.capitalisationClass === CapitalisationClass.unknown) return isLowerCase ? NAME_CONFIDENCE.unknownWord : 1;
  return isLowerCase || startsSentence ? NAME_CONFIDENCE.commonWord : 1;
}

/** Returns the recognisers' confidence, from 0 to 1, that the span is a name. */
function estimateNameConfidence({ words, tags, casings, style }: Analysis, { start, end }: Span): number {
  // A handle at the start of a sentence is an addressee, not a subject.
  if (words[start].kind === TokenKind.handle) return casings[start].startsSentence ? 0 : NAME_CONFIDENCE.handle;
  let confidence = 0;
  // max over tokens of (1 − (1 − nerProbability) · (1 − runEvidence − posEvidence)) · lexiconFactor
  for (let index = start; index < end; index++) {
    const { nerProbability, capitalisedRunTag, pos } = tags[index];
    const isInCapitalisedRun = capitalisedRunTag !== Bio.outside && style === CaseStyle.sentence;
    const runEvidence = isInCapitalisedRun ? NAME_CONFIDENCE.capitalisedRun : 0;
    const posEvidence = pos === Pos.proper ? NAME_CONFIDENCE.properNoun : 0;
    const nonNameProbability = (1 - nerProbability) * (1 - runEvidence - posEvidence);
    confidence = Math.max(confidence, (1 - nonNameProbability) * getLexiconFactor(casings[index]));
  }
  return confidence;
}

/**
 * Computes each candidate's salience from its CRF marginal mᵢ and its name confidence cᵢ, with two corrections for text
 * outside the training domain.
 *
 * 1. Every training post has an entity, so the CRF overrates candidates that are not names. Unless the candidate's
 *    first word is in `labelledHashes`, pᵢ = mᵢ · min(1, cᵢ / `MIN_UNDISCOUNTED_CONFIDENCE`).
 * 2. The CRF underrates unseen names, although a post that names an entity is usually about one. The probability that
 *    no candidate is salient is redistributed: salienceᵢ = pᵢ + max(c) · Π(1 − p) · wᵢ / Σw, with wᵢ = (pᵢ · cᵢ³)².
 */
export function scoreCandidates(analysis: Analysis, lattice: Lattice, labelledHashes: Set<number>): ScoredSpan[] {
  lattice.runForwardBackward();
  let [noneSalientProbability, maxConfidence, totalWeight] = [1, 0, 0];
  const scored = mapArray(selectSpans(analysis, lattice, labelledHashes), (span) => {
    const confidence = estimateNameConfidence(analysis, span);
    const isLabelledName = labelledHashes.has(analysis.words[span.start].lowerHash);
    const discount = isLabelledName ? 1 : Math.min(1, confidence / MIN_UNDISCOUNTED_CONFIDENCE);
    let marginal = 0;
    for (let index = span.start; index < span.end; index++) {
      marginal = Math.max(marginal, lattice.getMarginal(index, Bio.begin));
    }
    const probability = marginal * discount;
    const sqrtWeight = probability * confidence * confidence * confidence;
    const weight = sqrtWeight * sqrtWeight;
    noneSalientProbability *= 1 - probability;
    maxConfidence = Math.max(maxConfidence, confidence);
    totalWeight += weight;
    return { span, probability, weight };
  });
  return mapArray(scored, ({ span: { start, end }, probability, weight }) => {
    const redistributed = weight > 0 ? (maxConfidence * noneSalientProbability * weight) / totalWeight : 0;
    const salience = Math.min(1, probability + redistributed);
    return { start, end, salience, salient: salience >= MIN_SALIENCE };
  });
}
