import { expect, it } from "vitest";
import { PRESETS } from "../../../src/core/presets.ts";
import { DEFAULT_SIGNIFICANCE_KEY } from "../../../src/storage/keys.ts";
import { listKeys } from "../../../src/storage/objects/object-store.ts";
import { recordErasures } from "../../../src/storage/posts/erasures.ts";
import { computeDayStatuses, findOutdatedRange } from "../../../src/storage/store-status.ts";
import {
  copyStore,
  createTestStore,
  generateSmallDay,
  readDaySnapshots,
  runRange,
  uploadFiles,
} from "../../support/harness.ts";

async function createStore() {
  const store = await createTestStore();
  await runRange(store, await uploadFiles(store, ...[8, 9, 10, 11, 12].map((day) => generateSmallDay(day))));
  return store;
}

it("rebuilds any derived object that is empty or missing, in the next run", async () => {
  const base = await createStore();
  const clean = await copyStore(base);
  await runRange(clean, await uploadFiles(clean, generateSmallDay(13)));
  const expected = await readDaySnapshots(clean);
  const keys = (await listKeys(base.objects, "")).filter((key) => /^(counts|days)\/2024-05-13/.test(key));
  expect(keys).toHaveLength(10);
  for (const [index, key] of keys.entries()) {
    const store = await copyStore(base);
    await (index % 2 === 0 ? store.objects.put(key, "") : store.objects.delete([key]));
    expect((await runRange(store, await uploadFiles(store, generateSmallDay(13)))).state, key).toBe("succeeded");
    expect(await readDaySnapshots(store), key).toEqual(expected);
  }
});

it("reports the key of a damaged object of primary data, and the remedy", async () => {
  for (const prefix of ["posts/2024-05-13/", "erasures/lists/"]) {
    const store = await createStore();
    await recordErasures(store.objects, [{ post: "1790000000000000001" }]);
    const [key] = await listKeys(store.objects, prefix);
    await store.objects.put(key, "");
    const { error } = await runRange(store, await uploadFiles(store, generateSmallDay(13)));
    expect(error).toContain(`The stored object ${key} is damaged. Restore it from a backup, or delete it and`);
    await store.objects.delete([key]);
    expect((await runRange(store, await uploadFiles(store, generateSmallDay(12), generateSmallDay(13)))).state).toBe(
      "succeeded",
    );
  }
});

it("rejects tagged posts that a later release wrote", async () => {
  const store = await createStore();
  const key = (await listKeys(store.objects, "days/2024-05-13/")).find((key) => key.endsWith("/posts"));
  await store.objects.put(key, String(await store.objects.get(key)).replace('"version":1', '"version":9'));
  await expect(readDaySnapshots(store)).rejects.toThrow("holds tagged-posts in version 9");
});

it("shows every day as outdated once a release changes the method or the bundled model", async () => {
  const store = await createStore();
  const findOutdated = async () => findOutdatedRange(await computeDayStatuses(store));
  const allDays = { from: "2024-05-09", to: "2024-05-13" };
  PRESETS.default.version++;
  const afterMethodChange = await findOutdated().finally(() => PRESETS.default.version--);
  expect([afterMethodChange, await findOutdated()]).toEqual([allDays, undefined]);
  await store.objects.put(DEFAULT_SIGNIFICANCE_KEY, `${await store.objects.get(DEFAULT_SIGNIFICANCE_KEY)} `);
  expect(await findOutdated()).toEqual(allDays);
});
