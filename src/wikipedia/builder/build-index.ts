// Builds a Wikipedia index from the pages of a dump, and saves it to the object store.
import { randomUUID } from "node:crypto";
import { InputError } from "../../core/errors.ts";
import type { SampledLink } from "../../core/linking/query.ts";
import type { Page, Site } from "../../core/linking/titles.ts";
import { trainLinker } from "../../core/linking/training.ts";
import type { TweetLinker } from "../../core/linking/tweet-linker.ts";
import { WIKI_BUILDS_PREFIX } from "../../storage/keys.ts";
import { deletePrefix, listKeys, type ObjectStore } from "../../storage/objects/object-store.ts";
import { buildLinkersPrefix, buildSamplesKey, type IndexCounts, samplesCodec } from "../index/codecs.ts";
import { MAX_COMMON_TIER_BYTES } from "../index/table.ts";
import { WikiIndex } from "../index/wiki-index.ts";
import { attachSenses, saveLinker } from "../training.ts";
import { PageCollector } from "./page-collector.ts";
import { resolveReferences } from "./references.ts";
import { PARTITIONS, type SpillFileManager } from "./spill-file.ts";
import { buildNameEntries, buildTermEntries } from "./table-entries.ts";
import { TableWriter } from "./table-writer.ts";

/** A build that has no linker this long after it started saving is assumed to have been killed. */
const MAX_SAVE_DURATION_MS = 24 * 3_600_000;

export type PageReader = (onPage: (page: Page, site: Site) => void) => void;

/** An index whose tables are still in spill files. */
interface BuiltIndex {
  site: Site;
  counts: IndexCounts;
  samples: SampledLink[];
  terms: TableWriter;
  names: TableWriter;
}

/** Builds the tables with one partition in memory at a time. It takes no store, so none stays open during the build. */
export function buildIndex(
  readPages: PageReader,
  spillFiles: SpillFileManager,
  maxCommonTierBytes = MAX_COMMON_TIER_BYTES,
): BuiltIndex {
  let pages: PageCollector | undefined;
  readPages((page, site) => {
    pages ??= new PageCollector(site, spillFiles);
    pages.addPage(page);
  });
  if (!pages?.counts.links) {
    throw new InputError("The dump contains no articles with links. Use a pages-articles dump, not a stub or a log.");
  }
  const samples = pages.finish();
  const { referencesByName, isExcerpt } = resolveReferences(pages, samples, spillFiles);
  const terms = new TableWriter(spillFiles.createFile(), maxCommonTierBytes.terms);
  const names = new TableWriter(spillFiles.createFile(), maxCommonTierBytes.names);
  for (const partition of PARTITIONS) {
    const { entries, minLinkCounts } = buildTermEntries(pages.terms, partition);
    terms.addPartition(entries);
    names.addPartition(buildNameEntries(referencesByName, partition, minLinkCounts, isExcerpt));
  }
  pages.terms.close();
  referencesByName.close();
  const counts = { ...pages.counts, names: names.entryCount, terms: terms.entryCount, isExcerpt };
  return { site: pages.site, counts, samples, terms, names };
}

/** Deletes the objects of killed builds: those that have no linker and are older than `MAX_SAVE_DURATION_MS`. */
async function deleteAbandonedBuilds(objects: ObjectStore): Promise<void> {
  const keys = await listKeys(objects, WIKI_BUILDS_PREFIX);
  const isAbandoned = (key: string) => {
    const [buildId] = key.slice(WIKI_BUILDS_PREFIX.length).split("/");
    const isFinished = keys.some((other) => other.startsWith(buildLinkersPrefix(`${WIKI_BUILDS_PREFIX}${buildId}/`)));
    return !isFinished && Number.parseInt(buildId, 10) < Date.now() - MAX_SAVE_DURATION_MS;
  };
  await objects.delete(keys.filter(isAbandoned));
}

/** Saves the tables and a linker trained on the sampled links, then activates the new version and returns its number. */
export async function saveIndex(objects: ObjectStore, { site, counts, samples, terms, names }: BuiltIndex) {
  await deleteAbandonedBuilds(objects);
  const buildPrefix = `${WIKI_BUILDS_PREFIX}${Date.now()}-${randomUUID()}/`;
  const index = new WikiIndex(objects, { site, counts, parts: buildPrefix, linker: "" });
  let linker: TweetLinker;
  try {
    await terms.write(objects, buildPrefix, "terms");
    await names.write(objects, buildPrefix, "names");
    await samplesCodec.write(objects, buildSamplesKey(buildPrefix), samples);
    linker = trainLinker(await attachSenses(index, samples), []);
  } catch (error) {
    await deletePrefix(objects, buildPrefix);
    throw error;
  }
  return saveLinker(objects, index.manifest, linker, 0);
}
