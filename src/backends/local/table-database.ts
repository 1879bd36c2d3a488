// The LevelDB database under dynalite: opening it, detecting damage, compacting and flushing.
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { ClassicLevel } from "classic-level";
import dynalite from "dynalite";
import stores from "dynalite/db/index.js";

/** These sort before and after every key that dynalite writes. */
const [FIRST_KEY, LAST_KEY] = ["!", "~"];

// LevelDB's log format, which MANIFEST files use: blocks of records, each with a 2-byte length at offset 4.
const LOG_BLOCK_BYTES = 32_768;
const LOG_HEADER_BYTES = 7;

/** A LevelDB with an empty, truncated or missing file. */
export class DamagedDatabaseError extends Error {}

/** @throws DamagedDatabaseError if a file is damaged. Other causes, such as a held lock, are rethrown unchanged. */
export async function openLevel(db: ClassicLevel, createIfMissing: boolean): Promise<void> {
  try {
    await db.open({ createIfMissing });
  } catch (error) {
    const cause = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
    const isDamaged = cause.code === "LEVEL_CORRUPTION" || /No such file|does not exist/.test(cause.message);
    throw isDamaged ? new DamagedDatabaseError(cause.message) : cause;
  }
}

/** LevelDB ignores a MANIFEST's truncated last record, and then deletes the data files that only that record names. */
function checkManifests(path: string): void {
  for (const name of existsSync(path) ? readdirSync(path) : []) {
    if (!name.startsWith("MANIFEST-")) continue;
    const bytes = readFileSync(join(path, name));
    let offset = 0;
    while (offset + LOG_HEADER_BYTES <= bytes.length) {
      const blockRemainder = LOG_BLOCK_BYTES - (offset % LOG_BLOCK_BYTES);
      offset += blockRemainder < LOG_HEADER_BYTES ? blockRemainder : LOG_HEADER_BYTES + bytes.readUInt16LE(offset + 4);
    }
    if (offset !== bytes.length) throw new DamagedDatabaseError(`${name} is truncated`);
  }
}

/** LevelDB opens with a truncated data file, and fails only when a read reaches it. */
function checkDataFiles(db: ClassicLevel, path: string): void {
  for (const [, fileNumber, expectedSize] of db.getProperty("leveldb.sstables").matchAll(/^ (\d+):(\d+)\[/gm)) {
    const name = `${fileNumber.padStart(6, "0")}.ldb`;
    // A background compaction may just have deleted it.
    const size = statSync(join(path, name), { throwIfNoEntry: false })?.size ?? Infinity;
    if (size < Number(expectedSize)) throw new DamagedDatabaseError(`${name} is truncated`);
  }
}

/** Rewrites every data file, since LevelDB keeps a deleted value until the file that contains it is compacted. */
async function compactDatabase(db: ClassicLevel, waitForReads: () => Promise<unknown>): Promise<void> {
  // A read that began before a deletion holds a snapshot, and compaction would keep the item for it.
  await waitForReads();
  await db.compactRange(FIRST_KEY, LAST_KEY);
  // Files in the last level are rewritten only where newer keys overlap them, and these two keys span every file.
  for (const key of [FIRST_KEY, LAST_KEY]) await db.put(key, "");
  await db.compactRange(FIRST_KEY, LAST_KEY);
  // A read in progress keeps the replaced files on disk until the next flush. Compacting an empty range forces one.
  await waitForReads();
  await db.compactRange(" ", " ");
}

/**
 * Creates a dynalite server on the database at `path`. dynalite does not expose its database, so the database is opened
 * here and injected by temporarily replacing `stores.create`.
 */
export async function openDatabase(path: string, createIfMissing: boolean) {
  checkManifests(path);
  const { create } = stores;
  const store = create({ path, createTableMs: 0 });
  const { db } = store;
  // dynalite's own streams never close their iterator, which leaks memory and retains every item deleted afterwards.
  Object.assign(db, {
    createKeyStream: (range: object) => Readable.from(db.keys(range)),
    createValueStream: (range: object) => Readable.from(db.values(range)),
  });
  // With `createIfMissing`, LevelDB treats a missing CURRENT file as a new database and deletes all data.
  await openLevel(db, createIfMissing);
  try {
    checkDataFiles(db, path);
  } catch (error) {
    await db.close();
    throw error;
  }
  stores.create = () => store;
  try {
    return {
      server: dynalite(),
      compact: (waitForReads: () => Promise<unknown>) => compactDatabase(db, waitForReads),
      /** A synchronous write flushes the log, with all earlier writes. dynalite's wrapper of `put` drops the option. */
      sync: () => ClassicLevel.prototype.put.call(db, FIRST_KEY, "", { sync: true }),
    };
  } finally {
    stores.create = create;
  }
}
