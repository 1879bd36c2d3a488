// The stored formats and object keys of a Wikipedia index.
import { NO_SENSES, type SampledLink, type Senses } from "../../core/linking/query.ts";
import type { RandomForest } from "../../core/linking/random-forest.ts";
import type { Site } from "../../core/linking/titles.ts";
import type { TweetLinker } from "../../core/linking/tweet-linker.ts";
import { createColumnarCodec } from "../../storage/codecs/columnar.ts";
import { createJsonCodec } from "../../storage/codecs/json.ts";
import type { ObjectStore } from "../../storage/objects/object-store.ts";

export const buildSamplesKey = (buildPrefix: string): string => `${buildPrefix}links`;
export const buildLinkersPrefix = (buildPrefix: string): string => `${buildPrefix}linkers/`;

export interface IndexCounts {
  articles: number;
  redirects: number;
  links: number;
  names: number;
  terms: number;
  /** True if most links point to pages that are not in the dump. Those pages are then assumed to exist. */
  isExcerpt: boolean;
}

/** The body of a model of kind "wiki". Retraining the linker creates a new manifest with the same `parts`. */
export interface WikiIndexManifest {
  site: Site;
  counts: IndexCounts;
  /** The build's key prefix, under which the tables and the sampled links are stored. */
  parts: string;
  /** The linker's object key. */
  linker: string;
}

export const manifestCodec = createJsonCodec<WikiIndexManifest>("wiki-index", 1);
export const samplesCodec = createJsonCodec<SampledLink[]>("wiki-links", 1);

/** Encodes a value of the terms table. */
export const encodeTermCounts = (anchorPageCount: number, pageCount: number): string =>
  `${anchorPageCount}/${pageCount}`;

export function decodeLinkProbability(value: string): number {
  const [anchorPageCount, pageCount] = value.split("/").map(Number);
  return value ? anchorPageCount / pageCount : 0;
}

/** Encodes a value of the names table. The separators are tab and "|", which no title contains. */
export function encodeSenses(senses: Senses): string {
  const fields = senses.candidates.map(
    ({ title, linkCount, inlinkCount, isTitleMatch, keywordHashes }) =>
      `${title}|${linkCount}|${inlinkCount}|${Number(isTitleMatch)}|${keywordHashes}`,
  );
  return `${senses.linkCount}\t${fields.join("\t")}`;
}

export function decodeSenses(value: string): Senses {
  if (!value) return NO_SENSES;
  const [totalLinkCount, ...fields] = value.split("\t");
  const candidates = fields.map((field) => {
    const [title, linkCount, inlinkCount, isTitleMatch, keywordHashes] = field.split("|");
    return {
      title,
      linkCount: Number(linkCount),
      inlinkCount: Number(inlinkCount),
      isTitleMatch: isTitleMatch === "1",
      keywordHashes,
    };
  });
  return { linkCount: Number(totalLinkCount), candidates };
}

/** `labels` holds the label counts as triples of hash, candidate count and correct count. */
const linkerCodec = createColumnarCodec<RandomForest & { labels: Float64Array }>("tweet-linker", 1);

export function writeLinker(objects: ObjectStore, key: string, { forest, labelCounts }: TweetLinker) {
  return linkerCodec.write(objects, key, { ...forest, labels: Float64Array.from([...labelCounts].flat(2)) });
}

export async function readLinker(objects: ObjectStore, key: string): Promise<TweetLinker> {
  const { labels, ...forest } = await linkerCodec.read(objects, key);
  const labelCounts: TweetLinker["labelCounts"] = new Map();
  for (let offset = 0; offset < labels.length; offset += 3) {
    labelCounts.set(labels[offset], [labels[offset + 1], labels[offset + 2]]);
  }
  return { forest, labelCounts };
}
