// Aggregates one partition of the spill files into entries of the terms table and the names table.
import { type ArticleCandidate, compareByCommonness, type Senses } from "../../core/linking/query.ts";
import { hashNameKey } from "../../core/text/word-hashes.ts";
import { encodeSenses, encodeTermCounts } from "../index/codecs.ts";
import { DISAMBIGUATION_PAGE, MISSING_PAGE, ReferenceKind } from "./references.ts";
import type { SpillFile } from "./spill-file.ts";
import type { TableEntry } from "./table-writer.ts";

const MAX_CANDIDATES = 8;
/** This many candidates whose title matches the name are kept regardless of their rank and commonness. */
const MAX_TITLE_MATCHES = 2;
const MIN_COMMONNESS = 0.01;
// A word on at least this many pages, with a lower link probability than this, is a common word such as "however".
const MIN_COMMON_WORD_PAGES = 100;
const MIN_LINK_PROBABILITY = 0.01;

/**
 * Terms that occur in no anchor get no entry, because an unknown term also has link probability 0.
 * `minLinkCounts` maps each common word's hash to the link count that a name with the same key needs to be indexed.
 * Name keys ignore accents, so this keeps "Peña" although "pena" is a common word.
 */
export function buildTermEntries(terms: SpillFile, partition: number) {
  const totalsByHash = new Map<string, { anchorPageCount: number; pageCount: number }>();
  for (const line of terms.readLines(partition)) {
    const [hash, anchorPageCount, pageCount] = line.split("\t");
    const totals = totalsByHash.get(hash) ?? { anchorPageCount: 0, pageCount: 0 };
    totals.anchorPageCount += Number(anchorPageCount);
    totals.pageCount += Number(pageCount);
    totalsByHash.set(hash, totals);
  }
  const entries: TableEntry[] = [];
  const minLinkCounts = new Map<number, number>();
  for (const [hashText, { anchorPageCount, pageCount }] of totalsByHash) {
    const hash = Number(hashText);
    if (anchorPageCount > 0) {
      entries.push({ hash, frequency: pageCount, value: encodeTermCounts(anchorPageCount, pageCount) });
    }
    const minLinkCount = MIN_LINK_PROBABILITY * pageCount;
    if (pageCount >= MIN_COMMON_WORD_PAGES && anchorPageCount < minLinkCount) minLinkCounts.set(hash, minLinkCount);
  }
  return { entries, minLinkCounts };
}

/** Groups the lines that `resolveReferences` wrote by name hash. */
function readSenses(referencesByName: SpillFile, partition: number, isExcerpt: boolean): Map<number, Senses> {
  const sensesByHash = new Map<number, Senses>();
  for (const line of referencesByName.readLines(partition)) {
    const [reference, count, title, inlinkCount, keywords] = line.split("\t");
    const hash = hashNameKey(reference.slice(1));
    const senses = sensesByHash.get(hash) ?? { linkCount: 0, candidates: [] };
    sensesByHash.set(hash, senses);
    const linkCount = reference[0] === ReferenceKind.anchor ? Number(count) : 0;
    senses.linkCount += linkCount;
    if (keywords === DISAMBIGUATION_PAGE || (keywords === MISSING_PAGE && !isExcerpt)) continue;
    // The references to one page are consecutive, so only the last candidate can have the same title.
    let candidate = senses.candidates.at(-1);
    if (candidate?.title !== title) {
      const keywordHashes = keywords === MISSING_PAGE ? "" : keywords;
      candidate = { title, linkCount: 0, inlinkCount: Number(inlinkCount), isTitleMatch: false, keywordHashes };
      senses.candidates.push(candidate);
    }
    candidate.linkCount += linkCount;
    candidate.isTitleMatch ||= reference[0] === ReferenceKind.title;
  }
  return sensesByHash;
}

function pruneCandidates({ linkCount, candidates }: Senses): ArticleCandidate[] {
  if (candidates.length === 1 && linkCount === candidates[0].linkCount) return candidates;
  let titleMatchCount = 0;
  return candidates.sort(compareByCommonness).filter((candidate, rank) => {
    const isCommon = rank < MAX_CANDIDATES && candidate.linkCount + 1 >= MIN_COMMONNESS * linkCount;
    return (candidate.isTitleMatch && ++titleMatchCount <= MAX_TITLE_MATCHES) || isCommon;
  });
}

export function buildNameEntries(
  referencesByName: SpillFile,
  partition: number,
  minLinkCounts: Map<number, number>,
  isExcerpt: boolean,
): TableEntry[] {
  const entries: TableEntry[] = [];
  for (const [hash, senses] of readSenses(referencesByName, partition, isExcerpt)) {
    const { linkCount } = senses;
    if (linkCount < (minLinkCounts.get(hash) ?? 0)) continue;
    const candidates = pruneCandidates(senses);
    if (candidates.length === 0) continue;
    entries.push({ hash, frequency: linkCount, value: encodeSenses({ linkCount, candidates }) });
  }
  return entries;
}
