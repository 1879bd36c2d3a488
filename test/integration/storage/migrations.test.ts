import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { getStoreLayout } from "../../../src/backends/local/layout.ts";
import { withBackend } from "../../../src/backends/open-backend.ts";
import { listPendingMigrations, MIGRATION_LIST, migrateStore } from "../../../src/storage/migrations.ts";
import { FileSystemObjectStore } from "../../../src/storage/objects/file-system-store.ts";
import { listKeys } from "../../../src/storage/objects/object-store.ts";
import { createTemporaryDirectory, createTemporaryObjectStore } from "../../support/posts.ts";

/** Moves every object from one prefix to another. */
const createMove = (name, source, target, isRequiredForReads = false) => ({
  name,
  isRequiredForReads,
  async run({ objects }, isTimeToYield) {
    for (const key of await listKeys(objects, source)) {
      const body = await objects.get(key);
      if (body) await objects.put(key.replace(source, target), body);
      await objects.delete([key]);
      if (isTimeToYield()) return false;
    }
    return true;
  },
});

const migrations = [createMove("first", "a/", "b/"), createMove("second", "b/", "c/")];
const MIGRATED_KEYS = ["c/1", "c/2", "migrations/first", "migrations/second"];

async function createStore() {
  const objects = createTemporaryObjectStore();
  for (const key of ["a/1", "a/2"]) await objects.put(key, key);
  return { objects };
}

test("migrations run in order, and a finished one does not run again", async () => {
  const store = await createStore();
  expect(await migrateStore(store, { migrations })).toBe(true);
  await store.objects.put("a/3", "");
  expect(await migrateStore(store, { migrations })).toBe(true);
  expect(await listKeys(store.objects, "")).toEqual(["a/3", ...MIGRATED_KEYS]);
});

test("a migration that yields gets no marker, and later ones wait for it", async () => {
  const store = await createStore();
  const options = { migrations, isTimeToYield: () => true };
  expect(await migrateStore(store, options)).toBe(false);
  expect(await listKeys(store.objects, "")).toEqual(["a/2", "b/1"]);
  while (!(await migrateStore(store, options)));
  expect(await listKeys(store.objects, "")).toEqual(MIGRATED_KEYS);
});

test.each([0, 1, 2, 3, 4, 5])("a failure at put %i is recovered by concurrent retries", async (failingIndex) => {
  const store = await createStore();
  let putCount = 0;
  const objects = Object.assign(Object.create(store.objects), {
    put: (key, body) =>
      putCount++ === failingIndex ? Promise.reject(new Error("Injected")) : store.objects.put(key, body),
  });
  await expect(migrateStore({ objects }, { migrations })).rejects.toThrow("Injected");
  await Promise.all([migrateStore(store, { migrations }), migrateStore(store, { migrations })]);
  expect(await listKeys(store.objects, "")).toEqual(MIGRATED_KEYS);
});

test("onlyRequiredForReads leaves the other migrations pending", async () => {
  const store = await createStore();
  const mixed = [createMove("slow", "x/", "y/"), createMove("required", "a/", "b/", true)];
  expect(await migrateStore(store, { migrations: mixed, onlyRequiredForReads: true })).toBe(true);
  expect(await listKeys(store.objects, "")).toEqual(["b/1", "b/2", "migrations/required"]);
  expect(await listPendingMigrations(store.objects, { migrations: mixed })).toEqual([mixed[0]]);
});

test("opening a local store runs the migrations that reads require", async () => {
  const pending = await withBackend(
    { store: createTemporaryDirectory() },
    ({ objects }) => listPendingMigrations(objects),
    {
      create: true,
    },
  );
  expect(pending).toEqual(MIGRATION_LIST.filter(({ isRequiredForReads }) => !isRequiredForReads));
});

test("a store with an unknown marker is rejected, and is not modified", async () => {
  const store = createTemporaryDirectory();
  const objects = new FileSystemObjectStore(getStoreLayout(store).objects);
  await objects.put("migrations/from-the-future", "");
  await expect(withBackend({ store }, async () => {}, { create: true })).rejects.toThrow(
    /later release.*migrations\/from-the-future.*Upgrade/,
  );
  expect(await listKeys(objects, "")).toEqual(["migrations/from-the-future"]);
  expect(readdirSync(store)).not.toContain("table");
});
