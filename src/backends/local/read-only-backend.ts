// LevelDB cannot open a directory without writing to it, so a read-only store is read through a temporary copy of its
// table. Its objects are read in place, under an in-memory overlay for the default model and the migrations.
import { chmodSync, constants, copyFileSync, existsSync, mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { migrateStore } from "../../storage/migrations.ts";
import { installDefaultModel } from "../../storage/models/registry.ts";
import { FileSystemObjectStore } from "../../storage/objects/file-system-store.ts";
import { createOwnedName, isOwnerAlive } from "../../storage/objects/local-files.ts";
import { createReadOnlyStore, OverlayObjectStore } from "../../storage/read-only.ts";
import type { Store } from "../../storage/store.ts";
import { interruptAbandonedRuns } from "../../workflow/clean-up.ts";
import type { LocalBackend, NoticeListener } from "../backend.ts";
import { getStoreLayout, type StoreLayout } from "./layout.ts";
import { isPrefixClaimed, listLiveClaims } from "./sessions.ts";
import { openSharedTable } from "./shared-table.ts";

const SNAPSHOT_PREFIX = "burstline-snapshot-";
const MAX_COPY_ATTEMPTS = 10;

/** Deletes the current user's snapshots whose process was killed, because snapshots contain post text. */
export function deleteAbandonedSnapshots(): void {
  for (const name of existsSync(tmpdir()) ? readdirSync(tmpdir()) : []) {
    if (!name.startsWith(SNAPSHOT_PREFIX) || isOwnerAlive(tmpdir(), name.slice(SNAPSHOT_PREFIX.length))) continue;
    const path = join(tmpdir(), name);
    const isOwn = statSync(path, { throwIfNoEntry: false })?.uid === (process.getuid?.() ?? 0);
    if (isOwn) rmSync(path, { recursive: true, force: true });
  }
}

/** The files that hold the database's content, with their sizes. LevelDB only ever appends to one. */
function listDatabaseFiles(directory: string): [name: string, size: number | undefined][] {
  const names = existsSync(directory) ? readdirSync(directory).filter((name) => !/^(LOCK|LOG|lost)/.test(name)) : [];
  return names.map((name) => [name, statSync(join(directory, name), { throwIfNoEntry: false })?.size]);
}

/** Another user, or another mount, may be writing to `source`. A copy is consistent if only its log grew meanwhile. */
function copyDatabase(source: string, target: string): void {
  const describeFiles = () =>
    String(listDatabaseFiles(source).map(([name, size]) => (name.endsWith(".log") ? name : [name, size])));
  for (let attempt = 0; attempt < MAX_COPY_ATTEMPTS; attempt++) {
    const before = describeFiles();
    rmSync(target, { recursive: true, force: true });
    mkdirSync(target);
    try {
      for (const [name] of listDatabaseFiles(source)) {
        copyFileSync(join(source, name), join(target, name), constants.COPYFILE_FICLONE);
        chmodSync(join(target, name), 0o600);
      }
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
    }
    if (describeFiles() === before) return;
  }
  throw new Error(`Cannot read ${source}: another process changed it during each of ${MAX_COPY_ATTEMPTS} attempts`);
}

/** Returns a string that changes when the table does, or when a run starts or its process ends. */
const describeState = (layout: StoreLayout) =>
  JSON.stringify([listDatabaseFiles(layout.table), listLiveClaims(layout.sessions)]);

async function openSnapshot(layout: StoreLayout, onNotice?: NoticeListener) {
  const state = describeState(layout);
  const directory = join(tmpdir(), SNAPSHOT_PREFIX + createOwnedName(tmpdir()));
  const snapshotLayout = { ...getStoreLayout(directory), objects: layout.objects };
  const deleteDirectory = () => rmSync(directory, { recursive: true, force: true });
  const pendingReads = new Set<Promise<unknown>>();
  let sharedTable: Awaited<ReturnType<typeof openSharedTable>> | undefined;
  async function close(): Promise<void> {
    await Promise.allSettled(pendingReads);
    await sharedTable?.close();
    process.off("exit", deleteDirectory);
    deleteDirectory();
  }

  mkdirSync(directory, { mode: 0o700 });
  process.on("exit", deleteDirectory);
  try {
    if (existsSync(layout.table)) copyDatabase(layout.table, snapshotLayout.table);
    sharedTable = await openSharedTable(snapshotLayout, onNotice);
    const store: Store = {
      objects: new OverlayObjectStore(new FileSystemObjectStore(layout.objects)),
      table: sharedTable.table,
    };
    await migrateStore(store, { onlyRequiredForReads: true });
    await installDefaultModel(store.objects);
    await interruptAbandonedRuns(store.table, (prefix) => isPrefixClaimed(listLiveClaims(layout.sessions), prefix));
    function withStore<T>(read: (store: Store) => Promise<T>): Promise<T> {
      const result = read(store);
      pendingReads.add(result);
      return result.finally(() => pendingReads.delete(result));
    }
    return { state, withStore, close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** @param writeError The message with which every write fails. */
export async function openReadOnlyBackend(
  description: string,
  layout: StoreLayout,
  writeError: string,
  onNotice?: NoticeListener,
): Promise<LocalBackend> {
  deleteAbandonedSnapshots();
  let snapshot = await openSnapshot(layout, onNotice);
  let pendingRefresh: Promise<void> | undefined;
  async function replaceSnapshot(): Promise<void> {
    const previous = snapshot;
    if (previous.state === describeState(layout)) return;
    snapshot = await openSnapshot(layout, onNotice);
    await previous.close();
  }
  return {
    description,
    ...createReadOnlyStore((read) => snapshot.withStore(read), writeError),
    refresh() {
      pendingRefresh ??= replaceSnapshot().finally(() => {
        pendingRefresh = undefined;
      });
      return pendingRefresh;
    },
    async close() {
      await pendingRefresh?.catch(() => {});
      await snapshot.close();
    },
  };
}
