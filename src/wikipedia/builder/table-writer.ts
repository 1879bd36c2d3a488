// Writes a table in the format that index/table.ts reads.
import { Readable } from "node:stream";
import { deflateSync } from "node:zlib";
import type { ObjectStore } from "../../storage/objects/object-store.ts";
import {
  blockDirectoryCodec,
  buildBlockDirectoryKey,
  buildTierKey,
  formatEntryPrefix,
  type TableName,
} from "../index/table.ts";
import { PARTITIONS, type SpillFile } from "./spill-file.ts";

export interface TableEntry {
  hash: number;
  /** The entry's frequency in Wikipedia, which estimates how often it will be looked up. */
  frequency: number;
  value: string;
}

const BLOCK_CHARACTERS = 2 ** 14;
// An entry's level is ⌊3 · log₂(1 + frequency)⌋. It is the first character of the entry's line in the spill file.
const LEVEL_COUNT = 64;
const LEVEL_ZERO_CHAR_CODE = 48;

/** Writes the highest levels that fit in `maxCommonTierBytes` to the common tier, and the rest to the rare tier. */
export class TableWriter {
  entryCount = 0;
  private readonly bytesByLevel = new Float64Array(LEVEL_COUNT);

  constructor(
    private readonly file: SpillFile,
    private readonly maxCommonTierBytes: number,
  ) {}

  /** `entries` must be all the entries of one partition. */
  addPartition(entries: TableEntry[]): void {
    for (const { hash, frequency, value } of entries.sort((a, b) => a.hash - b.hash)) {
      const level = Math.min(LEVEL_COUNT - 1, Math.floor(3 * Math.log2(1 + frequency)));
      const line = String.fromCharCode(LEVEL_ZERO_CHAR_CODE + level) + formatEntryPrefix(hash).slice(1) + value;
      this.file.add(hash, line);
      this.bytesByLevel[level] += Buffer.byteLength(line);
    }
    this.entryCount += entries.length;
  }

  async write(objects: ObjectStore, buildPrefix: string, name: TableName): Promise<void> {
    let minCommonLevel = LEVEL_COUNT;
    let commonTierBytes = 0;
    while (minCommonLevel > 0 && commonTierBytes + this.bytesByLevel[minCommonLevel - 1] <= this.maxCommonTierBytes) {
      commonTierBytes += this.bytesByLevel[--minCommonLevel];
    }
    await this.writeTier(objects, buildTierKey(buildPrefix, name, "common"), minCommonLevel, LEVEL_COUNT);
    await this.writeTier(objects, buildTierKey(buildPrefix, name, "rare"), 0, minCommonLevel);
    this.file.close();
  }

  /** Writes the entries with a level in [`startLevel`, `endLevel`), and their block directory. */
  private async writeTier(objects: ObjectStore, key: string, startLevel: number, endLevel: number): Promise<void> {
    const firstHashes: number[] = [];
    const offsets = [0];
    function* compressBlocks(blocks: Iterable<string>) {
      for (const block of blocks) {
        // Most of a block is hashes, which a higher compression level does not shrink.
        const bytes = deflateSync(`${block}\n`, { level: 1 });
        firstHashes.push(Number.parseInt(block, 10));
        offsets.push(offsets[offsets.length - 1] + bytes.length);
        yield bytes;
      }
    }
    const blocks = compressBlocks(this.readBlocks(startLevel, endLevel));
    await objects.putStream(key, Readable.from(blocks, { objectMode: false }));
    const directory = { firstHashes: Float64Array.from(firstHashes), offsets: Float64Array.from(offsets) };
    await blockDirectoryCodec.write(objects, buildBlockDirectoryKey(key), directory);
  }

  private *readBlocks(startLevel: number, endLevel: number): Generator<string> {
    if (startLevel >= endLevel) return;
    let block = "";
    for (const partition of PARTITIONS) {
      for (const line of this.file.readLines(partition)) {
        const level = line.charCodeAt(0) - LEVEL_ZERO_CHAR_CODE;
        if (level >= startLevel && level < endLevel) block += `\n${line.slice(1)}`;
        if (block.length < BLOCK_CHARACTERS) continue;
        yield block;
        block = "";
      }
    }
    if (block) yield block;
  }
}
