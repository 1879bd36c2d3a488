import { expect, test } from "vitest";
import { listLabels, saveLabels } from "../../../src/storage/labels.ts";
import { listKeys } from "../../../src/storage/objects/object-store.ts";
import { changeSettings, readSettings } from "../../../src/storage/settings.ts";
import { createTemporaryObjectStore } from "../../support/posts.ts";

const createLabel = (index, date = "2024-05-14") => ({
  labeller: "ada",
  verdict: "significant",
  date,
  postIds: [String(index)],
  postCount: 1,
  labelledAt: "2024-05-15T00:00:00.000Z",
});

const muteTerm = (objects, term) =>
  changeSettings(objects, ({ mutedTerms }) => ({ mutedTerms: [...new Set([...mutedTerms, term])].sort() }));

/** Runs `interfere` just before the first call of `method`. */
function withInterference(objects, method, interfere) {
  let hasRun = false;
  return Object.assign(Object.create(objects), {
    async [method](...args) {
      if (!hasRun) {
        hasRun = true;
        await interfere();
      }
      return objects[method](...args);
    },
  });
}

test("a stalled writer whose revision number was used and deleted meanwhile does not lose its update", async () => {
  const objects = createTemporaryObjectStore();
  const stalled = withInterference(objects, "create", async () => {
    for (const term of ["b", "c", "d", "e"]) await muteTerm(objects, term);
  });
  await muteTerm(stalled, "a");
  expect((await readSettings(objects)).mutedTerms).toEqual(["a", "b", "c", "d", "e"]);
  expect(await listKeys(objects, "settings/")).toHaveLength(2);
});

test("a reader whose revision is deleted after the listing reads the successor", async () => {
  const objects = createTemporaryObjectStore();
  await saveLabels(objects, [createLabel(0)]);
  const reader = withInterference(objects, "get", async () => {
    for (const index of [1, 2, 3]) await saveLabels(objects, [createLabel(index)]);
  });
  expect(await listLabels(reader)).toHaveLength(4);
});

test("an invalid change is not written", async () => {
  const objects = createTemporaryObjectStore();
  await expect(changeSettings(objects, { retentionDays: -1 })).rejects.toThrow(/retentionDays/);
  expect(await listKeys(objects, "")).toEqual([]);
});

test("listing 5,000 labels of 90 days takes one listing and one read a month, and a range reads only its months", async () => {
  const objects = createTemporaryObjectStore();
  const getDate = (index) => new Date(Date.UTC(2024, 0, 1 + (index % 90))).toISOString().slice(0, 10);
  await saveLabels(
    objects,
    Array.from({ length: 5000 }, (_, index) => createLabel(index, getDate(index))),
  );
  const calls = [];
  const createRecorder = (method) => (key) => calls.push(method) && objects[method](key);
  const recordingStore = { list: createRecorder("list"), get: createRecorder("get") };
  const dates = (await listLabels(recordingStore)).map(({ date }) => date);
  expect(dates).toEqual(Array.from({ length: 5000 }, (_, index) => getDate(index)).sort());
  expect(calls.splice(0)).toEqual(["list", "get", "get", "get"]);
  expect(await listLabels(recordingStore, { from: "2024-01-31", to: "2024-02-01" })).toHaveLength(112);
  expect(calls).toEqual(["list", "get", "get"]);
});
