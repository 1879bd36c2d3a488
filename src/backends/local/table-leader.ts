// Makes this process the leader of a store's table: acquires the lock, then opens the table's directory. A missing
// directory is created and a damaged one repaired, in a temporary directory that is then renamed, so both are atomic.
import { cpSync, existsSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ClassicLevel } from "classic-level";
import { getErrorMessage } from "../../core/errors.ts";
import { deleteDayRecord, listDayRecords } from "../../storage/days/day-records.ts";
import { buildEventPartitionKey, buildManifestKey } from "../../storage/keys.ts";
import { FileSystemObjectStore } from "../../storage/objects/file-system-store.ts";
import { getDirectoryId, syncPath } from "../../storage/objects/local-files.ts";
import type { NoticeListener } from "../backend.ts";
import { readManifest } from "../manifest.ts";
import type { StoreLayout } from "./layout.ts";
import {
  COMPACT_COMMAND,
  createTableClient,
  type LeaderRecord,
  postRequest,
  scanKeys,
  sendCommand,
  sendTableOperation,
  type TableAddress,
} from "./table-client.ts";
import { DamagedDatabaseError, openLevel } from "./table-database.ts";
import { startTableListener, type TableListener } from "./table-listener.ts";

const removeDirectory = (path: string) => rmSync(path, { recursive: true, force: true });

const hasTable = async (address: TableAddress) =>
  (await sendTableOperation(address, "ListTables")).TableNames.length > 0;

/** dynalite keys items by table name, so a recreated table contains the items that remain in the database. */
async function ensureTable(address: TableAddress): Promise<void> {
  if (!(await hasTable(address))) await sendTableOperation(address, "CreateTable", readManifest().table);
  while ((await sendTableOperation(address, "DescribeTable")).Table.TableStatus !== "ACTIVE");
}

/**
 * Deletes the days whose items or manifest are missing, and the event items of unpublished generations. Losing a data
 * file can both remove items and restore deleted ones. The next run detects the deleted days again.
 */
async function deleteIncompleteDays(address: TableAddress, layout: StoreLayout): Promise<void> {
  const table = createTableClient((target, body) => postRequest(address, target, body));
  const objects = new FileSystemObjectStore(layout.objects);
  const publishedPartitions = new Set<string>();
  for (const { date, published } of await listDayRecords(table)) {
    if (!published) continue;
    const pk = buildEventPartitionKey(published);
    const hasEvents = (await table.query({ pk, attributes: [] })).length === published.eventCount;
    if (hasEvents && (await objects.list(buildManifestKey(published))).length > 0) publishedPartitions.add(pk);
    else await deleteDayRecord(table, date);
  }
  const keys = await scanKeys(address);
  await table.deleteMany(keys.filter(({ pk }) => pk.startsWith("EVENTS#") && !publishedPartitions.has(pk)));
}

/** Builds the table's directory, from the data that LevelDB can recover from `damagedPath` if that exists. */
async function buildTable(layout: StoreLayout, damagedPath: string): Promise<void> {
  const temporaryPath = `${layout.table}.new`;
  removeDirectory(temporaryPath);
  const isRepair = existsSync(damagedPath) && readdirSync(damagedPath).some((name) => /\.(ldb|log)$/.test(name));
  if (isRepair) {
    cpSync(damagedPath, temporaryPath, { recursive: true });
    await ClassicLevel.repair(temporaryPath);
    // The repair moves the files that it has replaced here. They may hold erased text.
    removeDirectory(join(temporaryPath, "lost"));
  }
  const { address, close } = await startTableListener(temporaryPath, { createIfMissing: true });
  try {
    // The repair orders files by number, not by age. Until they are merged, a read can return an overwritten value.
    if (isRepair) await sendCommand(address, COMPACT_COMMAND);
    await ensureTable(address);
    if (isRepair) await deleteIncompleteDays(address, layout);
    await sendCommand(address, COMPACT_COMMAND);
  } finally {
    await close();
  }
  renameSync(temporaryPath, layout.table);
  await syncPath(dirname(layout.table));
}

/** @throws DamagedDatabaseError if the database is damaged or has lost the table's definition. */
async function openExistingTable(path: string): Promise<TableListener> {
  const listener = await startTableListener(path, { createIfMissing: false });
  try {
    if (!(await hasTable(listener.address))) throw new DamagedDatabaseError("the table's definition is missing");
    return listener;
  } catch (error) {
    await listener.close();
    throw error;
  }
}

async function openTableDirectory(layout: StoreLayout, onNotice?: NoticeListener): Promise<TableListener> {
  const damagedPath = `${layout.table}.damaged`;
  if (existsSync(layout.table)) {
    // An interrupted repair can have left these, with post text in them.
    for (const path of [damagedPath, `${layout.table}.new`]) removeDirectory(path);
    try {
      return await openExistingTable(layout.table);
    } catch (error) {
      if (!(error instanceof DamagedDatabaseError)) throw error;
      onNotice?.(`Repairing the store's table (${error.message}). burstline status lists any days to process again.`);
      renameSync(layout.table, damagedPath);
    }
  }
  await buildTable(layout, damagedPath);
  removeDirectory(damagedPath);
  return openExistingTable(layout.table);
}

/**
 * Returns undefined if the caller must retry. The lock is an empty LevelDB, whose file lock the operating system
 * releases even if the process is killed.
 */
async function acquireLock(path: string): Promise<ClassicLevel | undefined> {
  const lock = new ClassicLevel(path);
  try {
    await openLevel(lock, true);
    return lock;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "LEVEL_LOCKED") return undefined;
    if (!(error instanceof DamagedDatabaseError)) throw error;
    // Keep LOCK, since another process may have acquired it by now. The other files contain no data.
    for (const name of readdirSync(path)) if (name !== "LOCK") rmSync(join(path, name), { force: true });
    return undefined;
  }
}

/** Starts serving the table and writes the leader record. Returns undefined if the lock was not acquired. */
export async function tryToBecomeLeader(
  layout: StoreLayout,
  onNotice?: NoticeListener,
): Promise<TableListener | undefined> {
  const lock = await acquireLock(layout.lock);
  if (!lock) return undefined;
  try {
    rmSync(layout.leaderRecord, { force: true });
    const { address, close } = await openTableDirectory(layout, onNotice);
    const record: LeaderRecord = { version: 1, ...address, directoryId: getDirectoryId(layout.lock) };
    writeFileSync(layout.leaderRecord, JSON.stringify(record), { mode: 0o600 });
    return {
      address,
      async close() {
        rmSync(layout.leaderRecord, { force: true });
        await close();
        await lock.close();
      },
    };
  } catch (error) {
    await lock.close();
    throw new Error(`Cannot open the table in ${layout.table}: ${getErrorMessage((error as Error).cause ?? error)}`);
  }
}
