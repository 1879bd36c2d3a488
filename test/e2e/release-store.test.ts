import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { getStoreLayout } from "../../src/backends/local/layout.ts";
import { withBackend } from "../../src/backends/open-backend.ts";
import { listLabels, listSalienceLabels, saveLabels } from "../../src/storage/labels.ts";
import { labelMigration, migrateStore } from "../../src/storage/migrations.ts";
import { runCliForJsonLines, runCliOrThrow, startServer } from "../support/executable.ts";
import { createTestStore } from "../support/harness.ts";
import { createTemporaryDirectory, readStoredPosts } from "../support/posts.ts";
import {
  expectReleaseAnswers,
  extractReleaseStore,
  loadReleaseStore,
  RELEASE_ANSWERS,
} from "../support/release-fixture.ts";

const { range, significanceLabels, salienceLabels, erasedPost, nextDayPosts } = RELEASE_ANSWERS;
const RANGE = ["--from", range.from, "--to", range.to];
const NEXT_DATE = "2024-05-14";

const sortBy = (rows, field) => rows.toSorted((a, b) => (a[field] < b[field] ? -1 : 1));
const formatLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");

function writeInput(name, text) {
  const path = join(createTemporaryDirectory(), name);
  writeFileSync(path, text);
  return path;
}

async function expectPosts(store, expected) {
  const days = await withBackend({ store }, ({ objects }) => readStoredPosts(objects));
  expect(sortBy(Object.values(days).flat(), "id")).toMatchObject(
    sortBy(expected, "id").map(({ created_at, ...post }) => ({ ...post, time: Date.parse(created_at) })),
  );
}

async function exportLabels(store, ...args) {
  const { stdout } = await runCliOrThrow(["label", "export", ...args, "--store", store]);
  return stdout.split("\n").flatMap((line) => (line ? JSON.parse(line) : []));
}

async function expectLabels(store) {
  expect(await exportLabels(store, "--kind", "significance")).toEqual(significanceLabels);
  expect(sortBy(await exportLabels(store, "--kind", "salience"), "postId")).toEqual(sortBy(salienceLabels, "postId"));
}

test("a store written by release 0.1.0 opens with all of its data", async () => {
  const store = extractReleaseStore();
  expect(await runCliForJsonLines(["events", "--all", ...RANGE, "--store", store])).toMatchObject(
    RELEASE_ANSWERS.events,
  );
  expect(await runCliForJsonLines(["models", "--store", store])).toMatchObject(RELEASE_ANSWERS.models);
  await expectLabels(store);
  await expectPosts(store, RELEASE_ANSWERS.storedPosts);
  const { input, output } = RELEASE_ANSWERS.tag;
  expect((await runCliOrThrow(["tag", "--store", store], { input })).stdout).toContain(output.split(" (")[0]);
  const { url, stop } = await startServer(["--store", store]);
  onTestFinished(stop);
  await expectReleaseAnswers(url);
});

test("the release's store ingests a new day, still blocks its erased post, reprocesses, and trains on its labels", async () => {
  const store = extractReleaseStore();
  const run = (...args) => runCliOrThrow([...args, "--store", store]);
  const readRows = (...args) => runCliForJsonLines([...args, "--store", store]);
  const files = [
    writeInput("new.jsonl", formatLines([...nextDayPosts, erasedPost])),
    writeInput("a.csv", RELEASE_ANSWERS.csv),
  ];
  await run("run", ...files);
  await expectPosts(store, [...RELEASE_ANSWERS.storedPosts, ...nextDayPosts]);
  expect((await readRows("events", "--all", "--date", NEXT_DATE)).length).toBeGreaterThan(0);

  await run("reprocess", "--from", range.from, "--to", NEXT_DATE);
  const states = (await readRows("status")).map(({ state }) => state);
  expect(states.slice(-7)).toEqual(Array(7).fill("ready"));
  // Terms and ids may differ under a later method, but each day's largest event must be found again.
  const events = await readRows("events", "--all", ...RANGE);
  for (const date of new Set(RELEASE_ANSWERS.events.map(({ date }) => date))) {
    const [largest] = RELEASE_ANSWERS.events
      .filter((event) => event.date === date)
      .sort((a, b) => b.postCount - a.postCount);
    const isSame = (event) => event.date === date && event.terms.some((term) => largest.terms.includes(term));
    expect(events.some(isSame), date).toBe(true);
  }
  expect(await readRows("models")).toMatchObject(RELEASE_ANSWERS.models);
  expect(await readRows("settings")).toMatchObject([{ mutedTerms: ["lol"], mutedAuthors: ["promo0"] }]);
  await expectLabels(store);
  expect((await run("train", "salience")).stdout).toMatch(/Salience model 2 is now in use/);
});

test("after migration, deleting the table loses no label", async () => {
  const store = extractReleaseStore();
  await runCliOrThrow(["status", "--store", store]);
  rmSync(getStoreLayout(store).table, { recursive: true });
  await expectLabels(store);
});

test("label export and label import carry both kinds of label to another store", async () => {
  const exported = await exportLabels(extractReleaseStore());
  const store = createTemporaryDirectory();
  await runCliOrThrow(["settings", "--lang", "en", "--store", store]);
  const { stdout } = await runCliOrThrow([
    "label",
    "import",
    writeInput("a.jsonl", formatLines(exported)),
    "--store",
    store,
  ]);
  expect(stdout).toContain(`Recorded ${significanceLabels.length + salienceLabels.length} labels`);
  await expectLabels(store);
});

test.each([0, 1, 2])("the label migration recovers from a failure at write %i", async (failingIndex) => {
  const store = await createTestStore();
  await loadReleaseStore(store);
  let writeCount = 0;
  const failOnce = (method) => (key, body) =>
    writeCount++ === failingIndex ? Promise.reject(new Error("Injected")) : store.objects[method](key, body);
  const objects = Object.assign(Object.create(store.objects), { put: failOnce("put"), create: failOnce("create") });
  const options = { migrations: [labelMigration] };
  await expect(migrateStore({ ...store, objects }, options)).rejects.toThrow("Injected");
  await Promise.all([1, 2, 3].map(() => migrateStore(store, options)));
  expect(await listLabels(store.objects)).toEqual(significanceLabels);
  expect(sortBy(await listSalienceLabels(store.objects), "postId")).toEqual(sortBy(salienceLabels, "postId"));
});

test("a late run of the label migration does not overwrite a newer verdict", async () => {
  const store = await createTestStore();
  await loadReleaseStore(store);
  const newer = { ...significanceLabels[0], verdict: "doubtful", labelledAt: "2025-01-01T00:00:00.000Z" };
  await saveLabels(store.objects, [newer]);
  await labelMigration.run(store, () => false);
  expect(await listLabels(store.objects)).toEqual([newer, ...significanceLabels.slice(1)]);
});
