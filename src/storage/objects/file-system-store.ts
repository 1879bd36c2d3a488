// The object store of the local backend: one file for each object, written to a temporary file and renamed.
import * as fs from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import pMap from "p-map";
import { SHARDS_PREFIX, UPLOADS_PREFIX, WORK_PREFIX } from "../keys.ts";
import { createOwnedName, isOwnerAlive, syncPath } from "./local-files.ts";
import { type Bytes, type ObjectInfo, type ObjectStore, toBuffer } from "./object-store.ts";

const TEMPORARY_DIRECTORY_NAME = ".unfinished";
/** Objects that a run can recreate. They are not flushed to the disk. */
const VOLATILE_PREFIXES = [WORK_PREFIX, UPLOADS_PREFIX, SHARDS_PREFIX];

const getErrorCode = (error: unknown) => (error as NodeJS.ErrnoException).code;

/** EISDIR: the key names a directory. ENOTDIR: one of its ancestors is a file. */
const MISSING_OBJECT_CODES = ["ENOENT", "ENOTDIR", "EISDIR"];

function ignoreMissing<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (MISSING_OBJECT_CODES.includes(getErrorCode(error) ?? "")) return undefined;
    throw error;
  }
}

const MAX_MKDIR_ATTEMPTS = 5;
const SYNC_CONCURRENCY = 8;

/** Creates `directory` and runs `action`. Retries on ENOENT, since another process may remove an empty directory. */
function runInDirectory(directory: string, action: () => void): void {
  for (let attempt = 0; ; attempt++) {
    try {
      if (attempt > 0 || !fs.existsSync(directory)) fs.mkdirSync(directory, { recursive: true });
      action();
      return;
    } catch (error) {
      if (getErrorCode(error) !== "ENOENT" || attempt === MAX_MKDIR_ATTEMPTS) throw error;
    }
  }
}

/** Uses writev, since concatenating the chunks would copy them. */
function writeBytes(path: string, body: Bytes): void {
  const chunks = Array.isArray(body) ? body : [toBuffer(body)];
  const fd = fs.openSync(path, "w");
  try {
    const size = chunks.reduce((total, chunk) => total + chunk.length, 0);
    if (fs.writevSync(fd, chunks) < size)
      throw new Error(`Could not write all ${size} bytes of ${path}. Check the free disk space.`);
  } finally {
    fs.closeSync(fd);
  }
}

/** Calls other than fsync are synchronous: most objects are small, so the thread pool's overhead would dominate. */
export class FileSystemObjectStore implements ObjectStore {
  private readonly root: string;
  private readonly isDurable: boolean;

  /** @param options.isDurable Whether a write or a deletion survives a power cut once it has returned. */
  constructor(root: string, { isDurable = true } = {}) {
    this.root = resolve(root);
    this.isDurable = isDurable;
  }

  async get(key: string) {
    return ignoreMissing(() => fs.readFileSync(this.resolvePath(key)));
  }

  async getRange(key: string, start: number, end: number) {
    return this.read(key, start, (size) => Buffer.allocUnsafeSlow(Math.max(0, Math.min(end, size) - start)));
  }

  async readInto(key: string, start: number, target: Uint8Array) {
    return this.read(key, start, () => toBuffer(target))?.length;
  }

  async getStream(key: string, start = 0) {
    const fd = this.open(key)?.fd;
    return fd === undefined ? undefined : fs.createReadStream("", { fd, start, highWaterMark: 2 ** 20 });
  }

  async put(key: string, body: Bytes) {
    await this.write(key, (temporaryPath) => writeBytes(temporaryPath, body), fs.renameSync);
  }

  async create(key: string, body: Bytes) {
    try {
      await this.write(key, (temporaryPath) => writeBytes(temporaryPath, body), fs.linkSync);
      return true;
    } catch (error) {
      if (getErrorCode(error) === "EEXIST") return false;
      throw error;
    }
  }

  async putStream(key: string, body: Readable) {
    await this.write(key, (temporaryPath) => pipeline(body, fs.createWriteStream(temporaryPath)), fs.renameSync);
  }

  async list(prefix: string) {
    const results: ObjectInfo[] = [];
    const visitDirectory = (directory: string) => {
      for (const { key, stats } of this.readEntries(directory, prefix)) {
        if (stats.isDirectory()) visitDirectory(`${key}/`);
        else results.push({ key, size: stats.size, tag: `${stats.ino}-${stats.mtimeMs}-${stats.size}` });
      }
    };
    visitDirectory(prefix.slice(0, prefix.lastIndexOf("/") + 1));
    return results.sort((a, b) => (a.key < b.key ? -1 : 1));
  }

  async delete(keys: string[]) {
    const paths = keys.map((key) => this.resolvePath(key));
    for (const path of paths) ignoreMissing(() => fs.unlinkSync(path));
    const directories = new Set(paths.map(dirname));
    for (const directory of directories) this.removeEmptyDirectories(directory);
    // Deletions of volatile objects are flushed too: they contain post text, which must not reappear after an erasure.
    if (this.isDurable) await this.syncDirectories(directories);
  }

  /** Deletes the temporary files of processes that were killed during a write. */
  deleteOrphanedTemporaryFiles(): void {
    const directory = join(this.root, TEMPORARY_DIRECTORY_NAME);
    for (const name of ignoreMissing(() => fs.readdirSync(directory)) ?? []) {
      if (!isOwnerAlive(directory, name)) fs.rmSync(join(directory, name), { force: true });
    }
  }

  /**
   * The entries of a directory whose keys start with `prefix`. If one is deleted between readdir and stat, the directory
   * is read again: a writer that replaces an object by one under a new key must not make a listing miss both.
   */
  private readEntries(directory: string, prefix: string): { key: string; stats: fs.Stats }[] {
    const statsByKey = new Map<string, fs.Stats | undefined>();
    for (let hasChanged = true; hasChanged; ) {
      hasChanged = false;
      for (const name of ignoreMissing(() => fs.readdirSync(this.resolvePath(directory))) ?? []) {
        const key = directory + name;
        if (!key.startsWith(prefix) || key === TEMPORARY_DIRECTORY_NAME || statsByKey.has(key)) continue;
        const stats = fs.statSync(this.resolvePath(key), { throwIfNoEntry: false });
        statsByKey.set(key, stats);
        hasChanged ||= !stats;
      }
    }
    return [...statsByKey].flatMap(([key, stats]) => (stats ? { key, stats } : []));
  }

  private resolvePath(key: string): string {
    const path = join(this.root, key);
    if (!(path + sep).startsWith(this.root + sep))
      throw new Error(`The key ${key} resolves to a path outside the store`);
    return path;
  }

  private open(key: string): { fd: number; size: number } | undefined {
    const fd = ignoreMissing(() => fs.openSync(this.resolvePath(key), "r"));
    if (fd === undefined) return undefined;
    const stats = fs.fstatSync(fd);
    if (stats.isFile()) return { fd, size: stats.size };
    fs.closeSync(fd);
    return undefined;
  }

  private read(key: string, start: number, getTarget: (size: number) => Buffer): Buffer | undefined {
    const file = this.open(key);
    if (!file) return undefined;
    try {
      const target = getTarget(file.size);
      return target.subarray(0, fs.readSync(file.fd, target, 0, target.length, start));
    } finally {
      fs.closeSync(file.fd);
    }
  }

  private async write(
    key: string,
    writeContent: (temporaryPath: string) => unknown,
    commit: (temporaryPath: string, path: string) => void,
  ) {
    const path = this.resolvePath(key);
    const temporaryDirectory = join(this.root, TEMPORARY_DIRECTORY_NAME);
    if (!fs.existsSync(temporaryDirectory)) fs.mkdirSync(temporaryDirectory, { recursive: true });
    const temporaryPath = join(temporaryDirectory, createOwnedName(temporaryDirectory));
    const shouldSync = this.isDurable && !VOLATILE_PREFIXES.some((prefix) => key.startsWith(prefix));
    try {
      await writeContent(temporaryPath);
      if (shouldSync) await syncPath(temporaryPath);
      runInDirectory(dirname(path), () => commit(temporaryPath, path));
    } finally {
      if (fs.existsSync(temporaryPath)) fs.unlinkSync(temporaryPath);
    }
    if (shouldSync) await this.syncDirectories([dirname(path)]);
  }

  /** Includes the ancestors up to the root, since any of them may just have been created or pruned. */
  private async syncDirectories(directories: Iterable<string>): Promise<void> {
    const paths = new Set<string>();
    for (const directory of directories) {
      for (let path = directory; path !== this.root; path = dirname(path)) paths.add(path);
      paths.add(this.root);
    }
    const syncUnlessPruned = (path: string) =>
      syncPath(path).catch((error) => {
        if (!MISSING_OBJECT_CODES.includes(getErrorCode(error) ?? "")) throw error;
      });
    await pMap(paths, syncUnlessPruned, { concurrency: SYNC_CONCURRENCY });
  }

  private removeEmptyDirectories(directory: string): void {
    try {
      for (let path = directory; path !== this.root; path = dirname(path)) fs.rmdirSync(path);
    } catch {
      // rmdir fails at the first directory that is not empty.
    }
  }
}
