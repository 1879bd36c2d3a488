// Selects the characteristic terms that become an event's `terms` under the default preset.
import type { CharacteristicTerm } from "../../clustering/default/characteristic-terms.ts";
import type { DetectionContext } from "../../clustering/detection-context.ts";
import { DEFAULT_PARAMETERS } from "../../parameters.ts";
import { stripAccents } from "../../text/normalise.ts";

const PARAMETERS = DEFAULT_PARAMETERS.displayTerms;

export const NUMERIC_TERM = /^[\d.,:]+$/;

function haveSameStem(a: string, b: string): boolean {
  let stemLength = 0;
  while (stemLength < a.length && a[stemLength] === b[stemLength]) stemLength++;
  const suffixLength = Math.max(a.length, b.length) - stemLength;
  return stemLength >= PARAMETERS.minStemLength && suffixLength <= PARAMETERS.maxSuffixLength && !/\d/.test(a + b);
}

/** Removes excess numbers, and inflections of an earlier term. Two proper nouns (Niger, Nigeria) are not inflections. */
function removeRedundantTerms(context: DetectionContext, terms: CharacteristicTerm[]): CharacteristicTerm[] {
  const words = terms.map(({ term }) => stripAccents(context.getTermText(term)));
  const isProperNoun = terms.map(({ term }) => context.isProperNoun(term));
  const areInflections = (a: number, b: number) =>
    haveSameStem(words[a], words[b]) && (words[a] === words[b] || !(isProperNoun[a] && isProperNoun[b]));
  let numericCount = 0;
  return terms.filter((_, index) =>
    NUMERIC_TERM.test(words[index])
      ? ++numericCount <= PARAMETERS.maxNumericTerms
      : !words.some((_, other) => other < index && areInflections(other, index)),
  );
}

/** For each of `posts`, a mask in which bit i is set if the post contains `terms[i]`. At most 31 terms fit. */
function buildTermMasks(context: DetectionContext, terms: CharacteristicTerm[], posts: Uint32Array): Uint32Array {
  const { termAccumulator, corpus } = context;
  for (const [index, { term }] of terms.entries()) termAccumulator.add(term, 1 << index);
  const masks = new Uint32Array(posts.length);
  for (let index = 0; index < posts.length; index++) {
    const end = corpus.starts[posts[index] + 1];
    for (let offset = corpus.starts[posts[index]]; offset < end; offset++) {
      masks[index] |= termAccumulator.sums[corpus.terms[offset]];
    }
  }
  termAccumulator.clear();
  return masks;
}

/** The share of the posts that contain at least two of the terms in `selectionMask`. */
function computeRecall(postMasks: Uint32Array, selectionMask: number): number {
  let matchCount = 0;
  for (let index = 0; index < postMasks.length; index++) {
    const mask = postMasks[index] & selectionMask;
    if (mask & (mask - 1)) matchCount++;
  }
  return matchCount / postMasks.length;
}

/**
 * Selects the leading `rankedTerms`, then greedily those that raise a low recall of `posts` most, then those that are
 * exclusive to the event. The result keeps the order of `rankedTerms`.
 */
export function selectDisplayTerms(
  context: DetectionContext,
  rankedTerms: CharacteristicTerm[],
  posts: Uint32Array,
): CharacteristicTerm[] {
  const { maxTerms, minExclusivity, minExclusiveAuthors, minRelativeWeight, exclusivityExponent } = PARAMETERS;
  const terms = removeRedundantTerms(context, rankedTerms);
  const postMasks = buildTermMasks(context, terms, posts.subarray(0, PARAMETERS.maxRecallPosts));
  let selectedCount: number = PARAMETERS.unconditionalTerms;
  let selectionMask = (1 << selectedCount) - 1;
  for (; selectedCount < maxTerms; selectedCount++) {
    const recall = computeRecall(postMasks, selectionMask);
    if (recall >= PARAMETERS.minRecall) break;
    const gains = terms.map(
      ({ exclusivity }, index) =>
        (computeRecall(postMasks, selectionMask | (1 << index)) - recall) * exclusivity ** exclusivityExponent,
    );
    const maxGain = Math.max(...gains);
    if (maxGain < PARAMETERS.minRecallGain) break;
    selectionMask |= 1 << gains.indexOf(maxGain);
  }
  return terms.filter(({ authorCount, exclusivity, weight }, index) => {
    if (selectionMask & (1 << index)) return true;
    const isSupported = authorCount >= minExclusiveAuthors || weight >= minRelativeWeight * terms[0].weight;
    return exclusivity >= minExclusivity && isSupported && selectedCount++ < maxTerms;
  });
}
