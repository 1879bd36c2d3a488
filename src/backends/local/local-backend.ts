// The backend of a local store: objects in a directory, the shared table, and the workflow in worker threads.
import { accessSync, constants, existsSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { getErrorMessage, InputError } from "../../core/errors.ts";
import { buildRunPrefix, getTemporaryPrefix, UPLOADS_PREFIX } from "../../storage/keys.ts";
import { listPendingMigrations, migrateStore } from "../../storage/migrations.ts";
import { installDefaultModel } from "../../storage/models/registry.ts";
import { FileSystemObjectStore } from "../../storage/objects/file-system-store.ts";
import { syncPath } from "../../storage/objects/local-files.ts";
import type { ObjectStore } from "../../storage/objects/object-store.ts";
import { ReadOnlyStoreError } from "../../storage/read-only.ts";
import { createRunId, type RunRequest } from "../../storage/runs/request.ts";
import type { LocalBackend, NoticeListener, OpenOptions } from "../backend.ts";
import { getStoreLayout, type StoreLayout } from "./layout.ts";
import { deleteAbandonedSnapshots, openReadOnlyBackend } from "./read-only-backend.ts";
import type { LocalRuntime } from "./runtime.ts";
import { Session } from "./sessions.ts";
import { openSharedTable } from "./shared-table.ts";

async function prepareStoreDirectory(store: string, create: boolean): Promise<StoreLayout> {
  if (store === "") throw new InputError("--store is empty; it must be the path of a directory");
  const layout = getStoreLayout(store);
  if (existsSync(layout.objects) && existsSync(layout.lock)) return layout;
  if (!create) {
    throw new InputError(
      `There is no store at ${store}. Make one with \`burstline run FILE...\`, or name another with --store or --stack.`,
    );
  }
  try {
    for (const directory of [layout.lock, layout.objects]) {
      // A new directory is durable only once its parent has been flushed.
      const firstCreated = mkdirSync(directory, { recursive: true }) ?? directory;
      for (let path = directory; path.length >= firstCreated.length; path = dirname(path))
        await syncPath(dirname(path));
    }
  } catch (error) {
    throw new InputError(`Cannot create a store at ${store}: ${getErrorMessage(error)}`);
  }
  return layout;
}

/** Returns why this process cannot write to the store, or undefined if it can. */
function findReadOnlyReason(layout: StoreLayout): string | undefined {
  for (const path of [dirname(layout.objects), layout.objects, layout.lock, layout.table]) {
    try {
      accessSync(path, constants.W_OK);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === "EROFS") return `${path} is on a read-only file system`;
      if (code !== "ENOENT") return `you have no write permission for ${path}`;
    }
  }
  return undefined;
}

/** Claims an upload's prefix on its first write, because uploads are written before their run starts. */
function withUploadClaims(objects: ObjectStore, session: Session): ObjectStore {
  const claimUpload = (key: string) => key.startsWith(UPLOADS_PREFIX) && session.claimPrefix(getTemporaryPrefix(key));
  const overrides: Pick<ObjectStore, "put" | "putStream"> = {
    async put(key, body) {
      await claimUpload(key);
      return objects.put(key, body);
    },
    async putStream(key, body) {
      // Until the store consumes the stream, an error on it would be unhandled. It is still reported afterwards.
      body.on("error", () => {});
      await claimUpload(key);
      return objects.putStream(key, body);
    },
  };
  return Object.assign(Object.create(objects), overrides);
}

async function openWritableBackend(
  description: string,
  layout: StoreLayout,
  onNotice?: NoticeListener,
): Promise<LocalBackend> {
  const objects = new FileSystemObjectStore(layout.objects);
  // Reject a store from a later release before any write.
  await listPendingMigrations(objects);
  const { table, compact, close: closeTable } = await openSharedTable(layout, onNotice);
  const session = new Session(layout.sessions);
  const store = { objects: withUploadClaims(objects, session), table };
  const executions = new Set<Promise<unknown>>();
  let runtime: LocalRuntime | undefined;
  let isClosing = false;

  async function cleanUp(releasedPrefixes: string[]): Promise<void> {
    objects.deleteOrphanedTemporaryFiles();
    await session.releaseClaims(store, releasedPrefixes);
  }

  async function removeErasedText(): Promise<void> {
    deleteAbandonedSnapshots();
    await compact();
  }

  async function executeRun(runtime: LocalRuntime, run: string, request: RunRequest, prefixes: string[]) {
    const outcome = await runtime.executeRun(run, request).finally(() => cleanUp(prefixes));
    const { compactIfDue } = await import("./compaction.ts");
    if (isClosing) return outcome;
    const compaction = compactIfDue(store, removeErasedText, () => session.hasLiveClaims());
    // A failed compaction remains due. If the run failed too, report the run's failure.
    await (outcome.failure ? compaction.catch(() => {}) : compaction);
    return outcome;
  }

  const backend: LocalBackend = {
    description,
    ...store,
    async start(request) {
      // Commands that only read never load the interpreter.
      const { LocalRuntime } = await import("./runtime.ts");
      runtime ??= new LocalRuntime(layout.objects, table);
      const run = createRunId();
      const prefixes = [buildRunPrefix(run), ...(request.uploads ? [getTemporaryPrefix(request.uploads)] : [])];
      for (const prefix of prefixes) await session.claimPrefix(prefix);
      const pendingOutcome = executeRun(runtime, run, request, prefixes);
      executions.add(pendingOutcome);
      // Prevent an unhandled rejection: the caller may close the store without waiting for the outcome.
      pendingOutcome.catch(() => {}).then(() => executions.delete(pendingOutcome));
      return { run, waitForEnd: () => pendingOutcome };
    },
    refresh: () => cleanUp([]),
    async close() {
      isClosing = true;
      await runtime?.close();
      await Promise.allSettled(executions);
      await session.releaseClaims(store).finally(closeTable);
    },
  };
  try {
    await installDefaultModel(objects);
    await migrateStore(store, { onlyRequiredForReads: true });
    await backend.refresh();
  } catch (error) {
    await closeTable();
    throw error;
  }
  return backend;
}

/** Opens a store that is not writable as read-only, unless `create` is set, which implies that the caller writes. */
export async function openLocalBackend(
  store: string,
  { create = false, onNotice }: OpenOptions,
): Promise<LocalBackend> {
  const layout = await prepareStoreDirectory(store, create);
  const readOnlyReason = findReadOnlyReason(layout);
  if (!readOnlyReason) return openWritableBackend(store, layout, onNotice);
  const message = `Cannot change the store at ${store}: ${readOnlyReason}. Make it writable, or work on a copy.`;
  if (create) throw new ReadOnlyStoreError(message);
  return openReadOnlyBackend(store, layout, message, onNotice);
}
