// The linker's features for each candidate article, including statistics from labelled posts.
import { splitName } from "../entities/entity-key.ts";
import { buildNameKey, hashNameKey, hashWords } from "../text/word-hashes.ts";
import { computeKeywordOverlap, hashContextWords } from "./keywords.ts";
import type { DisambiguationQuery, LinkingExample } from "./query.ts";
import { normaliseTitle, stripQualifier } from "./titles.ts";

/**
 * How often a candidate occurred in labelled posts, and how often it was correct. A key is the hash of a mention and
 * title pair, of a title, or of a word in a title.
 */
export type LabelCounts = Map<number, [candidateCount: number, correctCount: number]>;

export const hashMentionTitlePair = (mentionKey: string, title: string): number =>
  hashNameKey(`${mentionKey}|${title}`);
const hashTitle = (title: string): number => hashNameKey(`|${title}`);

/** Counts a title and its words once for each distinct mention, so that one frequent mention does not dominate. */
export function countLabels(examples: LinkingExample[]): LabelCounts {
  const counts: LabelCounts = new Map();
  const incrementCounts = (hash: number, isCorrect: boolean) => {
    const [candidateCount, correctCount] = counts.get(hash) ?? [0, 0];
    counts.set(hash, [candidateCount + 1, correctCount + Number(isCorrect)]);
  };
  const titleByPairHash = new Map<number, string>();
  for (const { mention, candidates, gold } of examples) {
    for (const { title } of candidates) {
      const pairHash = hashMentionTitlePair(buildNameKey(mention), title);
      incrementCounts(pairHash, title === gold);
      titleByPairHash.set(pairHash, title);
    }
  }
  for (const [pairHash, title] of titleByPairHash) {
    const wasCorrect = Boolean(counts.get(pairHash)?.[1]);
    for (const hash of [hashTitle(title), ...new Set(hashWords(title))]) incrementCounts(hash, wasCorrect);
  }
  return counts;
}

/** Computes the Dice coefficient over character bigrams. */
function computeDiceSimilarity(a: string, b: string): number {
  let sharedCount = 0;
  for (let index = 1; index < a.length; index++) if (b.includes(a.slice(index - 1, index + 1))) sharedCount++;
  return Math.min(1, (2 * sharedCount) / Math.max(1, a.length + b.length - 2));
}

const buildAcronymKey = (title: string) => buildNameKey(title.match(/\p{Lu}/gu)?.join("") ?? "");
const computeSum = (values: number[]) => values.reduce((total, value) => total + value, 0);
const computeMean = (values: number[]) => computeSum(values) / Math.max(1, values.length);

/** Returns each value minus the maximum of the other values. */
function computeMargins(values: number[]): number[] {
  const [best, second = 0] = values.toSorted((a, b) => b - a);
  return values.map((value) => value - (value === best ? second : best));
}

/**
 * Returns one feature vector for each candidate. Stored forests refer to features by index, so the order is fixed.
 * The upper-case names in comments are those of Meij et al. (2012), the source of SNEIT's baseline.
 */
export function extractCandidateFeatures(query: DisambiguationQuery, labelCounts: LabelCounts): Float32Array[] {
  const { mention, text, candidates } = query;
  const mentionKey = buildNameKey(mention);
  // Split a hashtag or handle into words, so that it resembles the anchors in the training data.
  const name = /^[#@]/.test(mention) ? splitName(mention).join(" ") : mention;
  const mentionWords = hashWords(name);
  const textKey = buildNameKey(text);
  const textWords = new Set(hashWords(text));
  const contextHashes = hashContextWords(text);
  for (const hash of hashContextWords(name)) contextHashes.delete(hash);

  const getSmoothedPrecision = (hash: number) => {
    const [candidateCount, correctCount] = labelCounts.get(hash) ?? [0, 0];
    return correctCount / (candidateCount + 2);
  };
  const titleWords = candidates.map(({ title }) => hashWords(title));
  const titleKeys = candidates.map(({ title }) => buildNameKey(stripQualifier(title)));
  const similarities = titleKeys.map((titleKey) => computeDiceSimilarity(mentionKey, titleKey));
  const overlaps = candidates.map(({ keywordHashes }) => computeKeywordOverlap(keywordHashes, contextHashes));
  const topicScores = titleWords.map((words) => computeMean(words.map(getSmoothedPrecision)));
  const [similarityMargins, overlapMargins, topicMargins] = [similarities, overlaps, topicScores].map(computeMargins);
  const upperCaseRatio = (name.match(/\p{Lu}/gu)?.length ?? 0) / Math.max(1, mentionKey.length);
  const totalInlinkCount = computeSum(candidates.map(({ inlinkCount }) => inlinkCount));

  return candidates.map(({ title, linkCount, inlinkCount, isTitleMatch, keywordHashes }, rank) => {
    const titleKey = titleKeys[rank];
    const words = titleWords[rank];
    const wordsNotInMention = words.filter((word) => !mentionWords.includes(word));
    return new Float32Array([
      // Mention features
      Number(query.isPost),
      mentionWords.length, // LEN
      mentionKey.length,
      upperCaseRatio,
      Number(/\d/.test(name)),
      query.linkCount,
      candidates.length,
      // Article features
      inlinkCount, // INLINKS
      inlinkCount / Math.max(1, totalInlinkCount),
      words.length, // WLEN
      Number(title !== stripQualifier(title)),
      Number(/\d/.test(title)),
      Number(keywordHashes !== ""),
      // Features of the mention and article together
      linkCount / Math.max(1, query.linkCount), // COMMONNESS
      linkCount,
      rank,
      Number(isTitleMatch),
      linkCount / Math.max(1, inlinkCount),
      Number(title === normaliseTitle(name)),
      Number(titleKey === mentionKey), // TEN
      Number(titleKey.includes(mentionKey)), // TCN
      Number(mentionKey.includes(titleKey)), // NCT
      Number(titleKey.startsWith(mentionKey)),
      Number(titleKey.endsWith(mentionKey)),
      Number(buildAcronymKey(title) === mentionKey),
      similarities[rank],
      similarityMargins[rank],
      // Context features
      Number(textKey.includes(titleKey)), // TWCT
      computeMean(wordsNotInMention.map((word) => Number(textWords.has(word)))),
      overlaps[rank],
      overlapMargins[rank],
      // Statistics from labelled posts
      getSmoothedPrecision(hashTitle(title)),
      Math.max(0, ...words.map(getSmoothedPrecision)),
      topicScores[rank],
      topicMargins[rank],
    ]);
  });
}
