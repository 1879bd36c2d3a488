// Trains the linker on the dump's links and on labelled posts, with out-of-fold counts to prevent target leakage.
import { buildNameKey, hashNameKey } from "../text/word-hashes.ts";
import { countLabels, extractCandidateFeatures, type LabelCounts } from "./features.ts";
import { compareByCommonness, type LinkingExample, type SampledLink } from "./query.ts";
import { trainRandomForest } from "./random-forest.ts";
import { stripQualifier } from "./titles.ts";
import type { TweetLinker } from "./tweet-linker.ts";

/** A sampled link with the senses of its anchor. The counts include the link itself. */
export type DumpLinkExample = SampledLink & LinkingExample;

const FOLD_COUNT = 8;

/** Returns a function that gives a link the counts and candidates of an index built without the `heldOut` links. */
export function subtractHeldOutCounts(heldOut: DumpLinkExample[]): (link: DumpLinkExample) => DumpLinkExample {
  // The keys are "anchor", "anchor|title" and "|title".
  const counts = new Map<string, number>();
  const getCount = (key: string) => counts.get(key) ?? 0;
  for (const { mention, gold } of heldOut) {
    const anchorKey = buildNameKey(mention);
    for (const key of [anchorKey, `${anchorKey}|${gold ?? ""}`, `|${gold ?? ""}`]) counts.set(key, getCount(key) + 1);
  }
  return (link) => {
    const anchorKey = buildNameKey(link.mention);
    const candidates = link.candidates
      .map((candidate) => ({
        ...candidate,
        linkCount: candidate.linkCount - getCount(`${anchorKey}|${candidate.title}`),
        inlinkCount: candidate.inlinkCount - getCount(`|${candidate.title}`),
      }))
      .filter(
        ({ title, linkCount, isTitleMatch, keywordHashes }) =>
          linkCount > 0 || isTitleMatch || (keywordHashes && buildNameKey(stripQualifier(title)) === anchorKey),
      )
      .sort(compareByCommonness);
    return { ...link, linkCount: link.linkCount - getCount(anchorKey), candidates };
  };
}

/** Grouped k-fold split: items with the same group id are in the same fold. */
function splitIntoFolds<T>(items: T[], foldCount: number, getGroupId: (item: T) => number) {
  const groupIds = items.map(getGroupId);
  const sortedIds = [...new Set(groupIds)].sort((a, b) => a - b);
  const foldByGroupId = new Map(sortedIds.map((groupId, rank) => [groupId, rank % foldCount]));
  return Array.from({ length: Math.min(foldCount, sortedIds.length) }, (_, fold) => ({
    heldOut: items.filter((_, index) => foldByGroupId.get(groupIds[index]) === fold),
    remaining: items.filter((_, index) => foldByGroupId.get(groupIds[index]) !== fold),
  }));
}

export const splitByPage = (links: DumpLinkExample[], foldCount: number) =>
  splitIntoFolds(links, foldCount, ({ page }) => hashNameKey(String(page)));

export const splitByMention = (posts: LinkingExample[], foldCount: number) =>
  splitIntoFolds(posts, foldCount, ({ mention }) => hashNameKey(buildNameKey(mention)));

/**
 * An example's features must not depend on its own label. Each fold of `links` is therefore subtracted from the index
 * counts, and each fold of `posts` uses only the label counts of the other folds. Leave-one-out would not work: the
 * one decremented count would identify the correct candidate.
 */
export function trainLinker(links: DumpLinkExample[], posts: LinkingExample[]): TweetLinker {
  const rows: Float32Array[] = [];
  const targets: boolean[] = [];
  const addExample = (example: LinkingExample, counts: LabelCounts) => {
    if (example.candidates.length === 0) return;
    rows.push(...extractCandidateFeatures(example, counts));
    targets.push(...example.candidates.map(({ title }) => title === example.gold));
  };
  const labelCounts = countLabels(posts);
  for (const { heldOut } of splitByPage(links, FOLD_COUNT)) {
    for (const link of heldOut.map(subtractHeldOutCounts(heldOut))) addExample(link, labelCounts);
  }
  for (const { heldOut, remaining } of splitByMention(posts, FOLD_COUNT)) {
    const outOfFoldCounts = countLabels(remaining);
    for (const post of heldOut) addExample(post, outOfFoldCounts);
  }
  return { forest: trainRandomForest(rows, targets), labelCounts };
}
