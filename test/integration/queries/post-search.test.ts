import { expect, it } from "vitest";
import { iteratePages } from "../../../src/queries/pagination.ts";
import { countPosts, listPosts } from "../../../src/queries/posts.ts";
import { readTermHistory } from "../../../src/queries/terms.ts";
import { listKeys } from "../../../src/storage/objects/object-store.ts";
import { changeSettings } from "../../../src/storage/settings.ts";
import { createTestStore, generateSmallDay, readDaySnapshots, runRange, uploadFiles } from "../../support/harness.ts";

const DATE = "2024-05-14";
const toLine = (record) => `${JSON.stringify(record)}\n`;
const days = [8, 9, 10, 11, 12, 13].map((day) => generateSmallDay(day).map((line) => JSON.parse(line)));
const rarePost = { id: "rare", user: "Ann", created_at: `${DATE}T09:00:00Z`, text: "A zyzzogeton, says @Bob_1" };
const allPosts = [...days.flat(), rarePost];

async function createStore(request = {}) {
  const store = await createTestStore();
  await changeSettings(store.objects, { postsPerShard: 150 });
  // Two files, so that each day has two segments.
  const files = [0, 1].map((parity) => allPosts.filter((_, index) => index % 2 === parity).map(toLine));
  for (const [index, file] of files.entries()) {
    await runRange(store, { ...(await uploadFiles(store, file)), ...(index === 0 ? { ingestOnly: true } : request) });
  }
  return store;
}

async function readAll(list, store, filter, limit = 1000) {
  const items = [];
  for await (const page of iteratePages((cursor) => list(store, { ...filter, limit, cursor }))) items.push(...page);
  return items;
}

const listIds = (posts) => posts.map(({ id }) => id).sort();
const listIndexKeys = async ({ objects }) =>
  (await listKeys(objects, "days/")).filter((key) => key.includes("/search-"));

const QUERIES = [
  ['"harbour bridge"', (text) => /\bharbour bridge\b/i.test(text)],
  ["(whale OR tram) -council", (text) => /\b(whale|tram)\b/i.test(text) && !/\bcouncil\b/i.test(text)],
  ["-the", (text) => !/\bthe\b/i.test(text)],
  ["@bob_1", (text) => text.includes("@Bob_1")],
];

it.each([
  ["detected", {}, () => {}],
  ["only ingested", { ingestOnly: true }, () => {}],
  ["detected, with a damaged index", {}, (store, keys) => Promise.all(keys.map((key) => store.objects.put(key, "")))],
])("finds and counts every match in days that are %s", async (_, request, damage) => {
  const store = await createStore(request);
  await damage(store, await listIndexKeys(store));
  for (const [query, test] of QUERIES) {
    const expected = allPosts.filter(({ text }) => test(text));
    const posts = await readAll(listPosts, store, { query }, Math.ceil(expected.length / 5));
    expect(listIds(posts), query).toEqual(listIds(expected));
    expect(posts.map(({ createdAt }) => createdAt)).toEqual(posts.map(({ createdAt }) => createdAt).sort());
    const counts = await readAll(countPosts, store, { query }, 4);
    expect(counts).toHaveLength(days.length);
    for (const { date, count } of counts) {
      expect(count).toBe(expected.filter(({ created_at }) => created_at.startsWith(date)).length);
    }
  }
});

it("reads only a few records for a rare word", async () => {
  const store = await createStore();
  const storedBytes = (await store.objects.list("posts/")).reduce((sum, { size }) => sum + size, 0);
  let readBytes = 0;
  const objects = Object.assign(Object.create(store.objects), {
    getRange(key, start, end) {
      if (key.startsWith("posts/")) readBytes += end - start;
      return store.objects.getRange(key, start, end);
    },
  });
  const posts = await readAll(listPosts, { ...store, objects }, { query: "zyzzogeton says" });
  expect(listIds(posts)).toEqual(["rare"]);
  expect(readBytes).toBeLessThan(storedBytes / 10);
});

it("combines the author, story, event and query filters", async () => {
  const store = await createStore();
  expect(listIds(await readAll(listPosts, store, { author: "https://x.com/ANN" }))).toEqual(["rare"]);
  expect(await readAll(listPosts, store, { author: "ann", query: "whale" })).toEqual([]);

  const events = Object.values(await readDaySnapshots(store)).flatMap(({ events }) => events);
  const { id, storyId } = events.findLast(({ id, storyId }) => id !== storyId);
  const storyEventIds = events.filter((event) => event.storyId === storyId).map((event) => event.id);
  const posts = await readAll(listPosts, store, {});
  const expected = posts.filter(({ eventIds }) => eventIds.some((eventId) => storyEventIds.includes(eventId)));
  expect(await readAll(listPosts, store, { story: id }, 9)).toEqual(expected);
  expect(await readAll(listPosts, store, { story: storyId, event: id, query: "-the" })).toEqual(
    expected.filter(({ eventIds, text }) => eventIds.includes(id) && !/\bthe\b/i.test(text)),
  );
  await expect(readAll(listPosts, store, { story: "20240514-00000000000" })).rejects.toThrow("There is no story");
});

it("drops a day's index with a deleted post, and still finds the others", async () => {
  const store = await createStore();
  await runRange(store, await uploadFiles(store, [toLine({ delete: { status: { id_str: "rare" } } })]));
  expect((await listIndexKeys(store)).filter((key) => key.includes(DATE))).toEqual([]);
  expect(listIds(await readAll(listPosts, store, { query: "zyzzogeton OR whale" }))).toEqual(
    listIds(allPosts.filter(({ text }) => /\bwhale\b/i.test(text))),
  );
});

it("counts a phrase, a handle, a stop word, a query and a word in punctuation as terms", async () => {
  const store = await createStore();
  const readHistory = (term) => readTermHistory(store, term, { limit: 92 });
  const sumCounts = async (term) => (await readHistory(term)).days.reduce((sum, { count }) => sum + count, 0);
  const countMatches = (pattern) => allPosts.filter(({ text }) => pattern.test(text)).length;
  expect(await sumCounts("Harbour Bridge")).toBe(countMatches(/\bharbour bridge\b/i));
  expect(await sumCounts("@bob_1")).toBe(1);
  expect(await sumCounts("the")).toBe(countMatches(/\bthe\b/i));
  expect(await sumCounts("whale OR tram")).toBe(countMatches(/\b(whale|tram)\b/i));
  const whale = await readHistory("whale");
  expect(whale.events).not.toEqual([]);
  for (const term of ['"whale"', "Whale?", "“whale,”"]) expect(await readHistory(term)).toEqual(whale);
});
