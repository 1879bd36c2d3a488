// References from names to pages: records them, follows their redirects, and joins them with their target pages.
// A reference is a one-character kind followed by a name key.
import type { SampledLink } from "../../core/linking/query.ts";
import { hashNameKey } from "../../core/text/word-hashes.ts";
import { PARTITIONS, type SpillFile, type SpillFileManager } from "./spill-file.ts";

export const ReferenceKind = {
  anchor: "a",
  title: "t",
  unqualifiedTitle: "b",
  /** Followed by a sampled link's index instead of a name key, so that the same passes resolve its redirects. */
  sample: "s",
};

// Sentinel values that replace a page's keyword hashes.
export const DISAMBIGUATION_PAGE = "*";
export const MISSING_PAGE = "?";

/** The title given to a redirect that is cyclic, longer than `MAX_REDIRECT_HOPS`, or to a non-article. */
const UNRESOLVED_TITLE = "";
const MAX_REDIRECT_HOPS = 4;

/** The output of the pass over the dump. Each file has tab-separated lines, and is partitioned by title. */
export interface CollectedPages {
  /** Title and keyword hashes. */
  articles: SpillFile;
  /** Title and target title. */
  redirects: SpillFile;
  /** Title, reference and optional count. */
  references: SpillFile;
  counts: { links: number };
}

export function addReference(file: SpillFile, title: string, reference: string, count = 1): void {
  file.add(hashNameKey(title), count === 1 ? `${title}\t${reference}` : `${title}\t${reference}\t${count}`);
}

/** Returns, for each title in a partition, the count of each reference to it. */
function countReferences(file: SpillFile, partition: number): Map<string, Map<string, number>> {
  const lineCounts = new Map<string, number>();
  for (const line of file.readLines(partition)) lineCounts.set(line, (lineCounts.get(line) ?? 0) + 1);
  const countsByTitle = new Map<string, Map<string, number>>();
  for (const [line, lineCount] of lineCounts) {
    const [title, reference, count = 1] = line.split("\t");
    const counts = countsByTitle.get(title) ?? new Map<string, number>();
    countsByTitle.set(title, counts.set(reference, (counts.get(reference) ?? 0) + lineCount * Number(count)));
  }
  return countsByTitle;
}

/** Reads a partition of "title<TAB>value" lines. */
function readValuesByTitle(file: SpillFile, partition: number): Map<string, string> {
  const values = new Map<string, string>();
  for (const line of file.readLines(partition)) {
    const tabIndex = line.indexOf("\t");
    values.set(line.slice(0, tabIndex), line.slice(tabIndex + 1));
  }
  return values;
}

/** Moves each reference to the end of its redirect chain, with one pass over the pending references for each hop. */
function followRedirects({ references, redirects }: CollectedPages, spillFiles: SpillFileManager): SpillFile {
  const resolved = spillFiles.createFile();
  for (let pending = references, hop = 0; !pending.isEmpty; hop++) {
    const redirected = spillFiles.createFile();
    for (const partition of PARTITIONS) {
      const targets = readValuesByTitle(redirects, partition);
      for (const [title, counts] of countReferences(pending, partition)) {
        const target = hop === MAX_REDIRECT_HOPS && targets.has(title) ? UNRESOLVED_TITLE : targets.get(title);
        for (const [reference, count] of counts) {
          addReference(target ? redirected : resolved, target ?? title, reference, count);
        }
      }
    }
    pending.close();
    pending = redirected;
  }
  redirects.close();
  return resolved;
}

/**
 * Joins each reference with its target page, and repartitions the result by name. A line of `referencesByName` holds
 * the reference, its count, and the page's title, inlink count and keyword hashes. Also updates `gold` in `samples`.
 */
export function resolveReferences(pages: CollectedPages, samples: SampledLink[], spillFiles: SpillFileManager) {
  const resolved = followRedirects(pages, spillFiles);
  const referencesByName = spillFiles.createFile();
  const danglingSamples: SampledLink[] = [];
  let danglingLinkCount = 0;
  for (const partition of PARTITIONS) {
    const keywordsByTitle = readValuesByTitle(pages.articles, partition);
    for (const [title, counts] of countReferences(resolved, partition)) {
      // Like a disambiguation page, an unresolved redirect is never a candidate.
      const keywords = title === UNRESOLVED_TITLE ? DISAMBIGUATION_PAGE : (keywordsByTitle.get(title) ?? MISSING_PAGE);
      let inlinkCount = 0;
      for (const [reference, count] of counts) if (reference[0] === ReferenceKind.anchor) inlinkCount += count;
      if (keywords === MISSING_PAGE) danglingLinkCount += inlinkCount;
      for (const [reference, count] of counts) {
        const name = reference.slice(1);
        if (reference[0] === ReferenceKind.sample) {
          const sample = samples[Number(name)];
          sample.gold = keywords === DISAMBIGUATION_PAGE ? null : title;
          if (keywords === MISSING_PAGE) danglingSamples.push(sample);
        } else {
          referencesByName.add(hashNameKey(name), `${reference}\t${count}\t${title}\t${inlinkCount}\t${keywords}`);
        }
      }
    }
  }
  resolved.close();
  pages.articles.close();
  const isExcerpt = danglingLinkCount > pages.counts.links / 2;
  if (!isExcerpt) for (const sample of danglingSamples) sample.gold = null;
  return { referencesByName, isExcerpt };
}
