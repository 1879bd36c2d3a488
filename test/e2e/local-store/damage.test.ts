// Recovery from the empty, truncated and missing files that a power failure can leave.
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { getStoreLayout } from "../../../src/backends/local/layout.ts";
import { withBackend } from "../../../src/backends/open-backend.ts";
import { readEvents } from "../../../src/storage/days/day-reader.ts";
import { listDayRecords } from "../../../src/storage/days/day-records.ts";
import { listLabels } from "../../../src/storage/labels.ts";
import { runCli, runCliForJsonLines, runCliOrThrow } from "../../support/executable.ts";
import { extractReleaseStore, RELEASE_ANSWERS } from "../../support/release-fixture.ts";
import { listFiles } from "../../support/store-files.ts";

const { range, events, significanceLabels } = RELEASE_ANSWERS;

const DAMAGE_FUNCTIONS = {
  empty: (path) => truncateSync(path, 0),
  truncated: (path) => truncateSync(path, Math.max(0, statSync(path).size - 5)),
  missing: (path) => rmSync(path),
};

function damageFiles(store, pattern, damage) {
  const names = listFiles(store).filter((name) => pattern.test(name));
  expect(names).not.toEqual([]);
  for (const name of names) DAMAGE_FUNCTIONS[damage](join(store, name));
}

const readEventIds = (store) =>
  withBackend({ store }, async (backend) => {
    const days = (await listDayRecords(backend.table)).map(({ published }) => readEvents(backend, published));
    return (await Promise.all(days)).flat().map(({ id }) => id);
  });

async function expectIntactStore(store) {
  expect(await readEventIds(store)).toEqual(events.map(({ id }) => id));
  expect(await withBackend({ store }, ({ objects }) => listLabels(objects))).toEqual(significanceLabels);
  expect(readdirSync(store).filter((name) => name.startsWith("table"))).toEqual(["table"]);
}

describe.each(Object.keys(DAMAGE_FUNCTIONS))("%s", (damage) => {
  // The labels are still only in the table, so recreating it would lose them.
  test.each([
    /^lock\/CURRENT/,
    /^lock\/MANIFEST/,
    /^lock\/.*log$/,
    /^table\/CURRENT/,
    /^table\/MANIFEST/,
    /^table\/LOCK/,
  ])("%s loses nothing", async (pattern) => {
    const store = extractReleaseStore();
    damageFiles(store, pattern, damage);
    await expectIntactStore(store);
  });

  test.each([0, 1])("data file %i of the table loses only days, which the next run rebuilds", async (fileIndex) => {
    const store = extractReleaseStore();
    await readEventIds(store);
    const name = listFiles(store).filter((name) => /^table.*ldb$/.test(name))[fileIndex];
    damageFiles(store, new RegExp(name), damage);
    for (const id of await readEventIds(store)) expect(events.map((event) => event.id)).toContain(id);
    await runCliOrThrow(["reprocess", "--resume", "--store", store]);
    const rows = await runCliForJsonLines([
      "events",
      "--all",
      "--from",
      range.from,
      "--to",
      range.to,
      "--store",
      store,
    ]);
    // A rebuilt day that is warming up has events, where the release gave it none.
    expect(rows.map(({ date }) => date)).toEqual(expect.arrayContaining(events.map(({ date }) => date)));
    expect(await withBackend({ store }, ({ objects }) => listLabels(objects))).toEqual(significanceLabels);
  });

  test("the table's log loses only days, which the next run rebuilds", async () => {
    const store = extractReleaseStore();
    await runCliOrThrow(["reprocess", "--date", range.to, "--store", store]);
    damageFiles(store, /^table.*\.log$/, damage);
    await runCliOrThrow(["reprocess", "--resume", "--store", store]);
    expect(await runCliForJsonLines(["events", "--all", "--date", range.to, "--store", store])).not.toEqual([]);
  });
});

test("a MANIFEST that is truncated in its last record does not lose the data file that the record names", async () => {
  const store = extractReleaseStore();
  // More than LevelDB's 4 MB write buffer, so that it adds a data file.
  const items = Array.from({ length: 20 }, (_, index) => ({ pk: "test", sk: `${index}`, body: "x".repeat(300_000) }));
  await withBackend({ store }, async ({ table }) => {
    const [manifest] = listFiles(store).filter((name) => /^table.MANIFEST/.test(name));
    const readSize = () => statSync(join(store, manifest)).size;
    const initialSize = readSize();
    await table.putMany(items);
    await vi.waitUntil(() => readSize() > initialSize, 100_000);
  });
  damageFiles(store, /^table\/MANIFEST/, "truncated");
  expect(await withBackend({ store }, ({ table }) => table.query({ pk: "test", attributes: [] }))).toHaveLength(20);
});

test("concurrent commands share one repair of the lock and the table", async () => {
  const store = extractReleaseStore();
  damageFiles(store, /CURRENT$/, "empty");
  writeFileSync(getStoreLayout(store).leaderRecord, "");
  await Promise.all([1, 2, 3].map(() => runCliOrThrow(["status", "--store", store])));
  await expectIntactStore(store);
});

test.each(["before", "after"])("a repair interrupted %s its result was renamed is finished", async (timing) => {
  const store = extractReleaseStore();
  const { table } = getStoreLayout(store);
  if (timing === "before") renameSync(table, `${table}.damaged`);
  else cpSync(table, `${table}.damaged`, { recursive: true });
  truncateSync(join(`${table}.damaged`, "CURRENT"));
  mkdirSync(`${table}.new`);
  await expectIntactStore(store);
});

describe.each(["empty", "truncated"])("an object that is %s", (damage) => {
  test.each(["models/significance/default", "models/significance/cards/1"])("%s blocks nothing", async (key) => {
    const store = extractReleaseStore();
    damageFiles(store, new RegExp(key), damage);
    expect(await runCliForJsonLines(["models", "--store", store])).toContainEqual(
      expect.objectContaining({ kind: "significance", version: 1, active: true }),
    );
    await runCliOrThrow(["reprocess", "--date", range.to, "--store", store]);
  });

  test.each(["significance/active", "significance/versions/1", "salience/versions/1"])(
    "models/%s is named, and restoring the default model unblocks the store",
    async (name) => {
      const store = extractReleaseStore();
      damageFiles(store, new RegExp(name), damage);
      const reprocess = ["reprocess", "--date", range.to, "--store", store];
      expect(await runCli(reprocess)).toMatchObject({
        code: 1,
        stderr: expect.stringContaining(`models/${name} is damaged`),
      });
      await runCliOrThrow(["models", "restore", name.split("/")[0], "default", "--store", store]);
      await runCliOrThrow(reprocess);
    },
  );

  test("the settings' revision is named, and deleting it loses one change", async () => {
    const store = extractReleaseStore();
    await runCliOrThrow(["settings", "--mute-term", "extra", "--store", store]);
    damageFiles(store, /settings\/chosen\./, damage);
    const [, key] = /object (\S+) is damaged/.exec((await runCli(["status", "--store", store])).stderr);
    const path = join(getStoreLayout(store).objects, key);
    expect(existsSync(path)).toBe(true);
    rmSync(path);
    expect(await runCliForJsonLines(["settings", "--store", store])).toMatchObject([{ mutedTerms: ["lol"] }]);
  });
});
