import { expect, test } from "vitest";
import { listKeys } from "../../../src/storage/objects/object-store.ts";
import { OverlayObjectStore } from "../../../src/storage/read-only.ts";
import { testObjectStoreContract } from "../../support/object-store-contract.ts";
import { createTemporaryObjectStore } from "../../support/posts.ts";

testObjectStoreContract(() => new OverlayObjectStore(createTemporaryObjectStore()));

test("reads include its changes, and the base store is not modified", async () => {
  const base = createTemporaryObjectStore();
  for (const key of ["deleted", "kept", "replaced"]) await base.put(key, "base");
  const overlay = new OverlayObjectStore(base);
  await overlay.delete(["deleted"]);
  await overlay.put("replaced", "overlay");
  expect([await overlay.create("kept", "overlay"), await overlay.create("added", "overlay")]).toEqual([false, true]);
  const readAll = async (objects) =>
    Promise.all((await listKeys(objects, "")).map(async (key) => `${key} ${await objects.get(key)}`));
  expect(await readAll(overlay)).toEqual(["added overlay", "kept base", "replaced overlay"]);
  expect(await readAll(base)).toEqual(["deleted base", "kept base", "replaced base"]);
});
