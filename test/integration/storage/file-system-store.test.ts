import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { FileSystemObjectStore } from "../../../src/storage/objects/file-system-store.ts";
import { createOwnedName } from "../../../src/storage/objects/local-files.ts";
import { testObjectStoreContract } from "../../support/object-store-contract.ts";
import { createTemporaryDirectory, createTemporaryObjectStore } from "../../support/posts.ts";

testObjectStoreContract(createTemporaryObjectStore);

test("rejects a key that resolves to a path outside the root directory", async () => {
  await expect(createTemporaryObjectStore().put("a/../../outside", "")).rejects.toThrow("outside the store");
});

test("deletes the temporary files of dead processes and of other directories only", () => {
  const root = createTemporaryDirectory();
  const directory = join(root, ".unfinished");
  mkdirSync(directory);
  const live = [createOwnedName(directory), `${process.ppid}.from-release`];
  const abandoned = [
    createOwnedName(directory).replace(/^\d+/, spawnSync(process.execPath, ["--version"]).pid),
    createOwnedName(root),
    // In a container, an earlier command may have had this process's id.
    `${process.pid}.from-release`,
  ];
  for (const name of [...live, ...abandoned]) writeFileSync(join(directory, name), "");
  new FileSystemObjectStore(root).deleteOrphanedTemporaryFiles();
  expect(readdirSync(directory).sort()).toEqual(live.sort());
});
