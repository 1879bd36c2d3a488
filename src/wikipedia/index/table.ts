// Reads the index's tables: maps from hashes to strings that are too large for memory, and are looked up in batches.
// A table has two tiers. Each tier is one object of deflated blocks of "hash<TAB>value" lines, sorted by hash.
import { inflateSync } from "node:zlib";
import { LRUCache } from "lru-cache";
import pMap from "p-map";
import { createColumnarCodec } from "../../storage/codecs/columnar.ts";
import { type ObjectStore, requireObject } from "../../storage/objects/object-store.ts";

/** The maximum uncompressed size of each table's common tier. */
export const MAX_COMMON_TIER_BYTES = { terms: 2 ** 23, names: 2 ** 25 };
export type TableName = keyof typeof MAX_COMMON_TIER_BYTES;

interface BlockDirectory {
  /** The first hash of each block. */
  firstHashes: Float64Array;
  /** The byte offset of each block, followed by the object's size. */
  offsets: Float64Array;
}

export const blockDirectoryCodec = createColumnarCodec<BlockDirectory>("wiki-table", 1);

export const buildTierKey = (buildPrefix: string, name: TableName, tier: "common" | "rare"): string =>
  `${buildPrefix}${name}-${tier}`;
export const buildBlockDirectoryKey = (tierKey: string): string => `${tierKey}.directory`;
export const formatEntryPrefix = (hash: number): string => `\n${hash}\t`;

/** Reading up to this many unneeded bytes between two blocks is faster and cheaper than a second request. */
const MAX_GAP_BYTES = 2 ** 17;
const MAX_READ_BYTES = 2 ** 22;
const READ_CONCURRENCY = 32;
const RARE_BLOCK_CACHE_BYTES = 2 ** 22;
const ENTRY_CACHE_BYTES = 2 ** 23;
const ENTRY_OVERHEAD_BYTES = 64;
const NEWLINE = 10;

type BlockRange = [firstBlock: number, lastBlock: number];

/** Returns the last block whose first hash is at most `hash`, or −1. */
function findBlock({ firstHashes }: BlockDirectory, hash: number): number {
  let low = 0;
  for (let high = firstHashes.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if (firstHashes[middle] <= hash) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** Coalesces nearby blocks into ranges, each of which is read in one request. */
function coalesceBlocks(blocks: number[], { offsets }: BlockDirectory): BlockRange[] {
  const ranges: BlockRange[] = [];
  for (const block of blocks.toSorted((a, b) => a - b)) {
    const range = ranges.at(-1);
    const isNear = range && offsets[block] - offsets[range[1] + 1] <= MAX_GAP_BYTES;
    if (isNear && offsets[block + 1] - offsets[range[0]] <= MAX_READ_BYTES) range[1] = block;
    else ranges.push([block, block]);
  }
  return ranges;
}

/** One tier, with a cache of compressed blocks. */
class BlockTable {
  private directory?: BlockDirectory;
  private readonly blockCache: LRUCache<number, Uint8Array>;

  constructor(
    private readonly objects: ObjectStore,
    private readonly key: string,
    cacheBytes: number,
  ) {
    this.blockCache = new LRUCache({ maxSize: cacheBytes, sizeCalculation: (block) => block.length });
  }

  /** Adds the value of each of `hashes` that is in this tier to `results`. */
  async collectValues(hashes: number[], results: Map<number, string>): Promise<void> {
    if (hashes.length === 0) return;
    this.directory ??= await blockDirectoryCodec.read(this.objects, buildBlockDirectoryKey(this.key));
    const { offsets } = this.directory;
    const pendingHashesByBlock = new Map<number, number[]>();
    for (const hash of hashes) {
      const block = findBlock(this.directory, hash);
      if (block < 0) continue;
      const pendingHashes = pendingHashesByBlock.get(block);
      if (pendingHashes) pendingHashes.push(hash);
      else pendingHashesByBlock.set(block, [hash]);
    }

    const searchBlock = (block: number, compressed: Uint8Array) => {
      const lines = inflateSync(compressed);
      for (const hash of pendingHashesByBlock.get(block) ?? []) {
        const prefix = formatEntryPrefix(hash);
        const offset = lines.indexOf(prefix);
        if (offset < 0) continue;
        results.set(hash, lines.toString("utf8", offset + prefix.length, lines.indexOf(NEWLINE, offset + 1)));
      }
      pendingHashesByBlock.delete(block);
    };
    for (const block of pendingHashesByBlock.keys()) {
      const cached = this.blockCache.get(block);
      if (cached) searchBlock(block, cached);
    }

    const readRange = async ([firstBlock, lastBlock]: BlockRange) => {
      const start = offsets[firstBlock];
      const bytes = requireObject(await this.objects.getRange(this.key, start, offsets[lastBlock + 1]), this.key);
      for (let block = firstBlock; block <= lastBlock; block++) {
        // Copy the block: a cached view would retain the whole range.
        const compressed = new Uint8Array(bytes.subarray(offsets[block] - start, offsets[block + 1] - start));
        this.blockCache.set(block, compressed);
        if (pendingHashesByBlock.has(block)) searchBlock(block, compressed);
      }
    };
    const ranges = coalesceBlocks([...pendingHashesByBlock.keys()], this.directory);
    await pMap(ranges, readRange, { concurrency: READ_CONCURRENCY });
  }
}

/**
 * Hashing spreads a batch uniformly, so a single large tier would need one request for each key. The most frequent
 * entries, which serve most lookups, are therefore stored in a small common tier that a few requests cover.
 */
export class TieredTable {
  private readonly tiers: BlockTable[];
  /** Misses are cached as "". */
  private readonly entryCache = new LRUCache<number, string>({
    maxSize: ENTRY_CACHE_BYTES,
    sizeCalculation: (value) => value.length + ENTRY_OVERHEAD_BYTES,
  });

  constructor(objects: ObjectStore, buildPrefix: string, name: TableName) {
    this.tiers = [
      new BlockTable(objects, buildTierKey(buildPrefix, name, "common"), MAX_COMMON_TIER_BYTES[name]),
      new BlockTable(objects, buildTierKey(buildPrefix, name, "rare"), RARE_BLOCK_CACHE_BYTES),
    ];
  }

  /** Returns the value of each hash, in order, with "" for a hash that is not in the table. */
  async getValues(hashes: number[]): Promise<string[]> {
    const results = new Map<number, string>();
    const uncachedHashes: number[] = [];
    for (const hash of new Set(hashes)) {
      const value = this.entryCache.get(hash);
      if (value === undefined) uncachedHashes.push(hash);
      else results.set(hash, value);
    }
    for (const tier of this.tiers) {
      const missingHashes = uncachedHashes.filter((hash) => !results.has(hash));
      await tier.collectValues(missingHashes, results);
    }
    for (const hash of uncachedHashes) this.entryCache.set(hash, results.get(hash) ?? "");
    return hashes.map((hash) => results.get(hash) ?? "");
  }
}
