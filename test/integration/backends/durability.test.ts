import { relative } from "node:path";
import { ClassicLevel } from "classic-level";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { getStoreLayout } from "../../../src/backends/local/layout.ts";
import { openSharedTable } from "../../../src/backends/local/shared-table.ts";
import { FileSystemObjectStore } from "../../../src/storage/objects/file-system-store.ts";
import { createTemporaryDirectory } from "../../support/posts.ts";

const syncedPaths = vi.hoisted(() => []);

vi.mock("node:fs/promises", async (importOriginal) => {
  const original = await importOriginal();
  async function open(path, flags) {
    const handle = await original.open(path, flags);
    const sync = handle.sync.bind(handle);
    return Object.assign(handle, { sync: () => sync().then(() => syncedPaths.push(path)) });
  }
  return { ...original, open };
});

let root: string;
beforeEach(() => {
  root = createTemporaryDirectory();
  syncedPaths.length = 0;
});

const takeSyncedPaths = () =>
  syncedPaths.splice(0).map((path) => relative(root, path).replace(/^\.unfinished.*/, "FILE"));

const DURABLE_PREFIXES = "posts erasures settings models labels migrations ingested collector days counts".split(" ");

test.each(DURABLE_PREFIXES)("a write under %s/ flushes the file, and then every directory above it", async (prefix) => {
  const objects = new FileSystemObjectStore(root);
  for (const method of ["put", "create"]) {
    await objects[method](`${prefix}/a/${method}`, "text");
    const [first, ...directories] = takeSyncedPaths();
    expect([first, directories.sort()]).toEqual(["FILE", ["", prefix, `${prefix}/a`]]);
  }
});

test("a deletion flushes the directories that remain", async () => {
  const objects = new FileSystemObjectStore(root);
  for (const key of ["shards/a/1", "shards/b/1"]) await objects.put(key, "text");
  await objects.delete(["shards/a/1"]);
  expect(takeSyncedPaths().sort()).toEqual(["", "shards"]);
});

test("intermediate objects are not flushed, nor is anything with isDurable false", async () => {
  for (const prefix of ["work", "uploads", "shards"]) await new FileSystemObjectStore(root).put(`${prefix}/a`, "text");
  const volatile = new FileSystemObjectStore(root, { isDurable: false });
  await volatile.put("posts/a", "text");
  await volatile.delete(["posts/a"]);
  expect(takeSyncedPaths()).toEqual([]);
});

test("each write to the table ends with a synchronous write to LevelDB", async () => {
  const { table, close } = await openSharedTable(getStoreLayout(root));
  onTestFinished(close);
  const nativePut = vi.spyOn(ClassicLevel.prototype, "_put");
  onTestFinished(() => nativePut.mockRestore());
  const item = { pk: "a", sk: "b" };
  for (const write of [() => table.put(item), () => table.putMany([item]), () => table.deleteMany([item])]) {
    nativePut.mockClear();
    await write();
    expect(nativePut.mock.lastCall[2]).toMatchObject({ sync: true });
  }
});
