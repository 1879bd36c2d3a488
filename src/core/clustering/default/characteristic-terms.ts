// Ranks the terms that distinguish a set of posts from the stream's history.
import { computePoissonLogLikelihoodRatio } from "../../math.ts";
import { DEFAULT_PARAMETERS } from "../../parameters.ts";
import { findForeignStopWords } from "../../text/stop-words.ts";
import type { DetectionContext, WeightedTerm } from "../detection-context.ts";
import { samplePostsCappedByAuthor } from "./sampling.ts";

const PARAMETERS = DEFAULT_PARAMETERS.characteristicTerms;

export interface CharacteristicTerm extends WeightedTerm {
  /** The share of the event's posts that contain the term. */
  postShare: number;
  /** The estimated number of its authors within the event. */
  authorCount: number;
  /** `authorCount` as a share of its authors in the whole day. */
  exclusivity: number;
}

/** Selects the terms of the original `posts`, bursty or not, in descending order of weight. */
export function selectCharacteristicTerms(context: DetectionContext, posts: Uint32Array): CharacteristicTerm[] {
  const { maxTerms, minLlr, minExcessShare, capitalisationBonus, hashtagPenalty, minForeignStopWords } = PARAMETERS;
  const { expected } = context.statistics;
  const { voices: dayAuthorCounts, volume, capitalised, hashtagged, postCounts, hashes } = context.terms;
  const { sample, populationSize } = samplePostsCappedByAuthor(context, posts);
  const candidates: CharacteristicTerm[] = [];
  context.withTermCounts(sample, (counts) => {
    // weight = LLR × √exclusivity × (excess share)² × style. The second factor penalises use elsewhere in the day, the
    // third penalises terms that are always frequent, and the last favours proper nouns over hashtags.
    for (const term of counts.keys()) {
      if (counts.sums[term] < 2 || expected[term] === 0) continue;
      const postShare = counts.sums[term] / sample.length;
      const authorCount = Math.min(dayAuthorCounts[term], postShare * populationSize);
      const llr = computePoissonLogLikelihoodRatio(authorCount, (expected[term] * populationSize) / volume.posts);
      if (llr < minLlr) continue;
      const style =
        1 + (capitalisationBonus * capitalised[term] - hashtagPenalty * hashtagged[term]) / postCounts[term];
      const exclusivity = authorCount / dayAuthorCounts[term];
      const weight = llr * Math.sqrt(exclusivity) * Math.max(minExcessShare, context.getExcessShare(term)) ** 2 * style;
      candidates.push({ term, weight, postShare, authorCount, exclusivity });
    }
  });
  const topTerms = candidates.sort((a, b) => b.weight - a.weight || hashes[a.term] - hashes[b.term]).slice(0, maxTerms);
  const texts = topTerms.map(({ term }) => context.getTermText(term));
  const stopWords = findForeignStopWords(texts, minForeignStopWords);
  return topTerms.filter((_, index) => !stopWords.has(texts[index]));
}

/**
 * Removes another language's stop words from the `terms` of a small event. Its terms include too few of them to
 * identify the language, but a single one of its `posts` has enough.
 */
export function removeForeignStopWords(
  context: DetectionContext,
  terms: CharacteristicTerm[],
  posts: Uint32Array,
): CharacteristicTerm[] {
  if (posts.length > PARAMETERS.maxSmallEventPosts) return terms;
  const stopWords = new Set<string>();
  for (const post of posts.subarray(0, PARAMETERS.maxLanguageCheckPosts)) {
    const texts = Array.from(context.getPostTerms(post), (term) => context.getTermText(term));
    for (const word of findForeignStopWords(texts, PARAMETERS.minForeignStopWords)) stopWords.add(word);
  }
  if (stopWords.size === 0) return terms;
  return terms.filter(({ term }) => context.isProperNoun(term) || !stopWords.has(context.getTermText(term)));
}
