import type { Senses } from "../../core/linking/query.ts";
import { buildNameKey, hashNameKey, hashWords } from "../../core/text/word-hashes.ts";
import { buildModelKey } from "../../storage/keys.ts";
import type { ObjectStore } from "../../storage/objects/object-store.ts";
import { decodeLinkProbability, decodeSenses, manifestCodec, type WikiIndexManifest } from "./codecs.ts";
import { TieredTable } from "./table.ts";

/** Lookups in a stored Wikipedia index. Each method takes a batch, and reads only the blocks that the batch needs. */
export class WikiIndex {
  private readonly terms: TieredTable;
  private readonly names: TieredTable;

  constructor(
    objects: ObjectStore,
    readonly manifest: WikiIndexManifest,
  ) {
    this.terms = new TieredTable(objects, manifest.parts, "terms");
    this.names = new TieredTable(objects, manifest.parts, "names");
  }

  /**
   * Returns, for each term, the number of pages that have it in an anchor divided by the number that contain it, or 0
   * for an unknown term. A hashtag is looked up without its "#".
   */
  async getTermLinkProbabilities(terms: string[]): Promise<Map<string, number>> {
    const hashes = terms.map(hashWords).map((words) => (words.length === 1 ? words[0] : 0));
    const values = await this.terms.getValues(hashes);
    return new Map(terms.map((term, index) => [term, decodeLinkProbability(values[index])]));
  }

  /** Returns the candidate articles of each name. */
  async getExactSenses(names: string[]): Promise<Senses[]> {
    const values = await this.names.getValues(names.map((name) => hashNameKey(buildNameKey(name))));
    const sensesByValue = new Map([...new Set(values)].map((value) => [value, decodeSenses(value)]));
    return values.map((value) => sensesByValue.get(value) as Senses);
  }

  /** Like `getExactSenses`, but a possessive without candidates, such as "Obama's", falls back to its base form. */
  async getSenses(names: string[]): Promise<Senses[]> {
    const senses = await this.getExactSenses([...names, ...names.map((name) => name.replace(/['’]s$/i, ""))]);
    return names.map((_, index) => senses[senses[index].candidates.length > 0 ? index : names.length + index]);
  }
}

/**
 * Caches the last result of `open` for each object store. Model versions are immutable, so a warm Lambda can reuse the
 * opened value and the blocks that it has cached.
 */
export function memoiseLastVersion<T>(open: (objects: ObjectStore, version: number) => Promise<T>) {
  const cache = new WeakMap<ObjectStore, { version: number; value: T }>();
  return async (objects: ObjectStore, version: number): Promise<T> => {
    const cached = cache.get(objects);
    const value = cached?.version === version ? cached.value : await open(objects, version);
    cache.set(objects, { version, value });
    return value;
  };
}

export const openWikiIndex = memoiseLastVersion(
  async (objects, version) => new WikiIndex(objects, await manifestCodec.read(objects, buildModelKey("wiki", version))),
);
