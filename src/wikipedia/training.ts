// Builds the linker's training examples from a stored index, and saves a trained linker as a new index version.
import { randomUUID } from "node:crypto";
import { extractContext, type LabelledMention, type LinkingExample, type SampledLink } from "../core/linking/query.ts";
import type { DumpLinkExample } from "../core/linking/training.ts";
import type { TweetLinker } from "../core/linking/tweet-linker.ts";
import { saveModel } from "../storage/models/registry.ts";
import type { ObjectStore } from "../storage/objects/object-store.ts";
import {
  buildLinkersPrefix,
  buildSamplesKey,
  manifestCodec,
  samplesCodec,
  type WikiIndexManifest,
  writeLinker,
} from "./index/codecs.ts";
import type { WikiIndex } from "./index/wiki-index.ts";

export async function attachSenses(wikiIndex: WikiIndex, links: SampledLink[]): Promise<DumpLinkExample[]> {
  const senses = await wikiIndex.getExactSenses(links.map(({ mention }) => mention));
  return links.map((link, index) => ({ ...link, ...senses[index], isPost: false }));
}

/** Reads the links that the build sampled from the dump. */
export async function readDumpLinks(objects: ObjectStore, wikiIndex: WikiIndex): Promise<DumpLinkExample[]> {
  return attachSenses(wikiIndex, await samplesCodec.read(objects, buildSamplesKey(wikiIndex.manifest.parts)));
}

/** Adds the index's candidates to labelled mentions. A `gold` title that is a redirect is replaced by its target. */
export async function buildExamplesFromIndex(
  wikiIndex: WikiIndex,
  mentions: LabelledMention[],
): Promise<LinkingExample[]> {
  const senses = await wikiIndex.getSenses(mentions.map(({ mention }) => mention));
  const goldSenses = await wikiIndex.getExactSenses(mentions.map(({ gold }) => gold ?? ""));
  return mentions.map(({ mention, text, start, gold }, index) => {
    const { candidates } = goldSenses[index];
    const titleMatches = candidates.filter(({ isTitleMatch }) => isTitleMatch);
    const isRedirect = titleMatches.length === 1 && !candidates.some(({ title }) => title === gold);
    const resolvedGold = isRedirect ? titleMatches[0].title : gold;
    return { ...senses[index], mention, text: extractContext(text, start), isPost: true, gold: resolvedGold };
  });
}

/** Saves and activates an index version that has `linker` and the tables of `manifest`. Returns the version number. */
export async function saveLinker(
  objects: ObjectStore,
  manifest: WikiIndexManifest,
  linker: TweetLinker,
  labelCount: number,
): Promise<number> {
  const key = buildLinkersPrefix(manifest.parts) + randomUUID();
  await writeLinker(objects, key, linker);
  const { site, counts } = manifest;
  const note = `${counts.articles} articles of ${new URL(site.articleBase).host} and ${labelCount} labelled mentions`;
  return saveModel(objects, "wiki", manifestCodec.encode({ ...manifest, linker: key }), note);
}
