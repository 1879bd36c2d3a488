// The features of the salience CRF. After changing one, increment its type's version in feature-versions.ts.
import type { FeatureSink, FeatureTemplate } from "../crf/model.ts";
import type { TokenTags } from "./candidates.ts";
import { combineHashes, defineFeature } from "./feature-key.ts";
import { Bio, NerLabel } from "./ner.ts";
import { Chunk, isNoun, Pos } from "./parts-of-speech.ts";
import type { Analysis } from "./recognisers.ts";
import {
  extractWordFeatures,
  isCapitalised,
  LetterCase,
  TokenKind,
  WORD_CACHE_CAPACITY,
  type Word,
} from "./vocabulary.ts";

// The paper's Table 2, with two tokens of context on each side. Its "Lower" is in `extractWordFeatures`.
const exactWordKey = defineFeature("spelling", "Upper");
const titleCaseKey = defineFeature("word", "isTitle");
const digitKey = defineFeature("word", "isDigit");
const upperCaseKey = defineFeature("word", "isUpper");
const hashtagKey = defineFeature("word", "isFirstCharHash");
const hashtagOrHandleKey = defineFeature("word", "isFirstCharHashOrAt");
const capitalisedKey = defineFeature("word", "isFirstCharCaps");
const posKey = defineFeature("pos", "Postag");
const nounKey = defineFeature("pos", "isStartsWithNN");
const nounOrPronounKey = defineFeature("pos", "isStartsWithNNorPR");
const chunkKey = defineFeature("chunk", "Chunk");
const nounPhraseKey = defineFeature("chunk", "isChunkNP");
const entityTagKey = defineFeature("entity", "Entity");
const recogniserVotesKey = defineFeature("entity", "isEntity");

const SALIENCE_WORD_TEMPLATE: FeatureTemplate<Word> = {
  radius: 2,
  cacheCapacity: WORD_CACHE_CAPACITY,
  extractFeatures(word, offset) {
    const { kind } = word;
    const keys = extractWordFeatures(word, offset);
    if (offset === 0) keys.push(exactWordKey(word.exactHash));
    if (word.case === LetterCase.title) keys.push(titleCaseKey(1, offset));
    if (kind === TokenKind.number) keys.push(digitKey(1, offset));
    if (word.case === LetterCase.upper) keys.push(upperCaseKey(1, offset));
    if (kind === TokenKind.hashtag) keys.push(hashtagKey(1, offset));
    if (kind === TokenKind.hashtag || kind === TokenKind.handle) keys.push(hashtagOrHandleKey(1, offset));
    if (kind === TokenKind.word && isCapitalised(word)) keys.push(capitalisedKey(1, offset));
    return keys;
  },
};

const TAG_TEMPLATE: FeatureTemplate<TokenTags> = {
  radius: 2,
  cacheCapacity: 2048,
  extractFeatures({ pos, chunk, nerLabel, capitalisedRunTag }, offset) {
    const voteCount =
      Number(nerLabel !== NerLabel.outside) + Number(capitalisedRunTag !== Bio.outside) + Number(pos === Pos.proper);
    return [
      posKey(pos, offset),
      nounKey(Number(isNoun(pos)), offset),
      nounOrPronounKey(Number(isNoun(pos) || pos === Pos.pronoun), offset),
      chunkKey(chunk, offset),
      nounPhraseKey(Number(chunk === Chunk.beginNoun || chunk === Chunk.insideNoun), offset),
      entityTagKey(nerLabel * 3 + capitalisedRunTag, offset),
      recogniserVotesKey(voteCount, offset),
    ];
  },
};

// Post-level features. A linear chain relates only adjacent tokens, but salience depends on all of a post's candidates.
const outsideCandidateKey = defineFeature("place", "outside");
const insideCandidateKey = defineFeature("place", "inside");
const nerProbabilityKey = defineFeature("place", "confidence");
const rankKey = defineFeature("place", "order");
const rankInTypeKey = defineFeature("place", "order in sort");
const candidateCountsKey = defineFeature("place", "rivals");
const positionKey = defineFeature("place", "position");
const spanLengthKey = defineFeature("place", "size");
const repeatedKey = defineFeature("place", "repeated");
const wordWithRankKey = defineFeature("spelling", "word in order");
const wordWithNameCountKey = defineFeature("spelling", "word among rivals");

/** Adds, for each token, whether it starts or continues a candidate. */
function extractCandidateMembershipFeatures({ words, tags, candidates }: Analysis, sink: FeatureSink): void {
  // Bit 0 is set where a candidate starts, and bit 1 where one continues.
  const roles = new Array<number>(words.length).fill(0);
  for (const { start, end } of candidates) {
    roles[start] |= 1;
    for (let index = start + 1; index < end; index++) roles[index] |= 2;
  }
  for (let index = 0; index < words.length; index++) {
    if (roles[index] === 0) sink.add(index, outsideCandidateKey(0));
    else {
      const probabilityBin = Math.floor(tags[index].nerProbability * 6);
      sink.add(index, insideCandidateKey(roles[index] * 8 + words[index].kind));
      sink.add(index, nerProbabilityKey((probabilityBin * 4 + roles[index]) * 8 + words[index].kind));
    }
  }
}

/** The first four values equal those of `NerLabel`. All are hashed into the models. */
const CandidateType = { untyped: 0, person: 1, location: 2, other: 3, hashtag: 4, entityHashtag: 5, handle: 6 };

function getCandidateType({ kind }: Word, { nerLabel }: TokenTags): number {
  if (kind === TokenKind.handle) return CandidateType.handle;
  if (kind === TokenKind.hashtag) {
    return nerLabel === NerLabel.outside ? CandidateType.hashtag : CandidateType.entityHashtag;
  }
  return nerLabel === NerLabel.inside ? CandidateType.other : nerLabel;
}

const countTypedNames = (countsByType: number[]) =>
  countsByType[CandidateType.person] + countsByType[CandidateType.location] + countsByType[CandidateType.other];

/**
 * Adds, at each candidate's first token, its rank and the counts of the post's candidates by type. Overlapping
 * candidates are merged first. The second argument of a key function distinguishes variants of that feature.
 */
function extractCandidateContextFeatures({ words, tags, candidates }: Analysis, sink: FeatureSink): void {
  const mergedSpans: { start: number; end: number; type: number }[] = [];
  for (const { start, end } of candidates) {
    const previous = mergedSpans.at(-1);
    if (previous && start < previous.end) previous.end = Math.max(previous.end, end);
    else mergedSpans.push({ start, end, type: getCandidateType(words[start], tags[start]) });
  }
  const totals = [0, 0, 0, 0, 0, 0, 0];
  for (const { type } of mergedSpans) totals[type]++;
  const nameCount = countTypedNames(totals);
  // Each of these packs two capped counts into one feature value.
  const personAndNameCounts = Math.min(totals[CandidateType.person], 2) * 4 + Math.min(nameCount, 3);
  const nameAndHashtagCounts =
    Math.min(nameCount + totals[CandidateType.untyped], 2) * 3 + Math.min(totals[CandidateType.entityHashtag], 2);
  const precedingCounts = [0, 0, 0, 0, 0, 0, 0];
  const seenBodyHashes = new Set<number>();
  mergedSpans.forEach(({ start, end, type }, rank) => {
    const { bodyHash, lowerHash } = words[start];
    // Conjoin each value with the candidate's type: rank, for example, affects a person and a hashtag differently.
    const conjoinType = (value: number) => value * 8 + type;
    sink.add(start, rankKey(conjoinType(Math.min(rank, 4))));
    sink.add(start, rankKey(conjoinType(Math.min(countTypedNames(precedingCounts), 2)), 1));
    sink.add(start, rankInTypeKey(conjoinType(Math.min(precedingCounts[type], 2) * 4 + Math.min(totals[type], 3))));
    sink.add(start, candidateCountsKey(conjoinType(personAndNameCounts)));
    sink.add(start, candidateCountsKey(conjoinType(Math.min(mergedSpans.length, 7)), 1));
    sink.add(start, candidateCountsKey(conjoinType(nameAndHashtagCounts), 2));
    sink.add(start, positionKey(conjoinType(32 - Math.clz32(start))));
    sink.add(start, spanLengthKey(conjoinType(Math.min(end - start, 4))));
    sink.add(start, repeatedKey(conjoinType(Number(seenBodyHashes.has(bodyHash)))));
    sink.add(start, wordWithRankKey(combineHashes(lowerHash, Math.min(rank, 2))));
    sink.add(start, wordWithNameCountKey(combineHashes(lowerHash, Math.min(nameCount, 2))));
    seenBodyHashes.add(bodyHash);
    precedingCounts[type]++;
  });
}

export function extractSalienceFeatures(analysis: Analysis, sink: FeatureSink): void {
  sink.addWindows(SALIENCE_WORD_TEMPLATE, analysis.words);
  sink.addWindows(TAG_TEMPLATE, analysis.tags);
  extractCandidateMembershipFeatures(analysis, sink);
  extractCandidateContextFeatures(analysis, sink);
}
