// SNEIT's Tweet Linker: chooses the Wikipedia article for a mention.
import { buildNameKey } from "../text/word-hashes.ts";
import { extractCandidateFeatures, hashMentionTitlePair, type LabelCounts } from "./features.ts";
import type { DisambiguationQuery } from "./query.ts";
import { predictProbability, type RandomForest } from "./random-forest.ts";

export interface TweetLinker {
  forest: RandomForest;
  labelCounts: LabelCounts;
}

const MIN_LINK_PROBABILITY = 0.5;
/**
 * The weight of each label for the exact mention and title, where the forest's prediction has weight 1. A single label
 * therefore changes the decision only when the prediction is near the threshold.
 */
const LABEL_WEIGHT = 0.5;

/** Returns the title of the most probable candidate, or null if none reaches `MIN_LINK_PROBABILITY`. */
export function chooseArticle({ forest, labelCounts }: TweetLinker, query: DisambiguationQuery): string | null {
  const { mention, candidates } = query;
  if (candidates.length === 0) return null;
  const mentionKey = buildNameKey(mention);
  const probabilities = extractCandidateFeatures(query, labelCounts).map((row, rank) => {
    const pairHash = hashMentionTitlePair(mentionKey, candidates[rank].title);
    const [candidateCount, correctCount] = labelCounts.get(pairHash) ?? [0, 0];
    return (predictProbability(forest, row) + LABEL_WEIGHT * correctCount) / (1 + LABEL_WEIGHT * candidateCount);
  });
  const maxProbability = Math.max(...probabilities);
  return maxProbability >= MIN_LINK_PROBABILITY ? candidates[probabilities.indexOf(maxProbability)].title : null;
}
