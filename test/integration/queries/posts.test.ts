import { expect, it } from "vitest";
import { evaluateEvents } from "../../../src/queries/evaluation.ts";
import { iteratePages } from "../../../src/queries/pagination.ts";
import { listEventPosts, listPosts } from "../../../src/queries/posts.ts";
import { changeSettings } from "../../../src/storage/settings.ts";
import { createTestStore, generateSmallDay, readDaySnapshot, runRange, uploadFiles } from "../../support/harness.ts";
import { loadReleaseStore, RELEASE_ANSWERS } from "../../support/release-fixture.ts";

const DATE = "2024-05-14";
const toLine = (record) => `${JSON.stringify(record)}\n`;
const generateDays = () => [8, 9, 10, 11, 12, 13].map((day) => generateSmallDay(day).map((line) => JSON.parse(line)));

async function createStore(days, settings = {}) {
  const store = await createTestStore();
  await changeSettings(store.objects, { taggedPostsPerEvent: 5, ...settings });
  await runRange(store, await uploadFiles(store, ...days.map((posts) => posts.map(toLine))));
  return store;
}

async function readAll(readPage) {
  const items = [];
  for await (const page of iteratePages(readPage)) items.push(...page);
  return items;
}

const readPosts = (store, filter, limit = 1000) => readAll((cursor) => listPosts(store, { ...filter, limit, cursor }));
const listIds = (posts) => posts.map(({ id }) => id);

it("lists every stored post once and oldest first, at any page size, detected or not", async () => {
  const days = generateDays();
  const store = await createStore(days, { postsPerShard: 50 });
  const sameSecond = ["ann", "bob", "cy"].map((user) => ({
    id: "7",
    user,
    text: `Row of ${user}`,
    created_at: "2024-05-20T10:00:00Z",
  }));
  await runRange(store, {
    ...(await uploadFiles(store, [...sameSecond, ...days[2].slice(0, 9)].map(toLine))),
    ingestOnly: true,
  });

  const posts = await readPosts(store, {});
  expect(posts.map(({ text }) => text).sort()).toEqual([...days.flat(), ...sameSecond].map(({ text }) => text).sort());
  expect(new Set(listIds(posts)).size).toBe(posts.length);
  expect(posts.map(({ createdAt }) => createdAt)).toEqual(posts.map(({ createdAt }) => createdAt).sort());
  expect(await readPosts(store, {}, 97)).toEqual(posts);
  expect(await readPosts(store, { from: "2024-05-20" }, 1)).toEqual(posts.slice(-3));
  expect(await readPosts(store, { from: DATE, to: DATE })).toEqual(
    posts.filter(({ createdAt }) => createdAt.startsWith(DATE)),
  );
});

it.each(["default", "paper"])(
  "gives each event exactly the posts that it counts, under the %s preset",
  async (preset) => {
    const store = await createStore(generateDays(), { preset, postsPerShard: 50, timezone: "Asia/Tokyo" });
    const { events } = await readDaySnapshot(store, DATE);
    const dayPosts = await readPosts(store, { from: DATE, to: DATE });
    expect(events.some(({ postCount }) => postCount > 10)).toBe(true);
    for (const { id, postCount, headline } of events) {
      const posts = await readPosts(store, { event: id }, 7);
      expect(posts).toHaveLength(postCount);
      expect(posts).toEqual(dayPosts.filter(({ eventIds }) => eventIds.includes(id)));

      const paged = await readAll((cursor) => listEventPosts(store, id, { limit: 4, cursor }));
      expect(paged[0]).toMatchObject(headline);
      expect(listIds(paged).sort()).toEqual(listIds(posts).sort());
      expect((await listEventPosts(store, id, { limit: 50, tagged: true })).items).toEqual(paged.slice(0, 5));
    }
    await expect(readPosts(store, { event: "20240514-00000000000" })).rejects.toThrow("There is no event");
  },
);

it("takes a deleted post out of its event's posts, count and timeline", async () => {
  const store = await createStore(generateDays());
  const [event] = (await readDaySnapshot(store, DATE)).events;
  const [deleted, ...kept] = (await readPosts(store, { event: event.id })).toReversed();
  await runRange(store, await uploadFiles(store, [toLine({ delete: { status: { id_str: deleted.id } } })]));

  const [{ postCount, timeline }] = (await readDaySnapshot(store, DATE)).events;
  expect(await readPosts(store, { event: event.id })).toEqual(kept.toReversed());
  expect(postCount).toBe(kept.length);
  expect(timeline).toEqual(
    event.timeline.map((count, hour) => count - Number(hour === new Date(deleted.createdAt).getUTCHours())),
  );
});

it("lists the links that most of an event's authors shared", async () => {
  const days = generateDays();
  const [event] = (await readDaySnapshot(await createStore(days), DATE)).events;
  const memberIds = listIds(await readPosts(await createStore(days), { event: event.id }));
  const members = [
    ...new Map(days[5].filter(({ id }) => memberIds.includes(id)).map((post) => [post.user, post])).values(),
  ];
  const links = [
    "https://news.example/a?utm_source=x",
    "https://NEWS.example/a#top",
    "https://news.example/a.",
    "https://alone.example/",
  ];
  for (const [index, link] of links.entries()) members[index].text += ` ${link}`;

  const { events } = await readDaySnapshot(await createStore(days), DATE);
  expect(events.flatMap(({ topLinks }) => topLinks)).toEqual([{ url: "https://news.example/a", postCount: 3 }]);
});

it("lists the posts of a store of release 0.1.0, with the events whose tagged posts they are", async () => {
  const store = await createTestStore();
  await loadReleaseStore(store);
  const posts = await readPosts(store, {});
  expect(posts).toHaveLength(RELEASE_ANSWERS.storedPosts.length);
  for (const { id, headline } of RELEASE_ANSWERS.events)
    expect(posts.find((post) => post.id === headline.id).eventIds).toContain(id);
});

it("scores a store against known events and stories, and names a bad line of the key", async () => {
  const store = await createStore(generateDays());
  const { events } = await readDaySnapshot(store, DATE);
  const toKey = (...values) => values.map((value, index) => ({ location: `key:${index + 1}`, value }));
  const whale = events.find(({ headline }) => /whale/.test(headline.text));

  const { measures, entries, missingDates } = await evaluateEvents(
    store,
    toKey(
      {
        date: DATE,
        name: "Whale",
        pattern: "whale",
        importance: 2,
        entities: [{ pattern: "selkie" }, { pattern: "nowhere" }],
      },
      { date: DATE, name: "Comet", pattern: "comet" },
      { date: "2024-05-15", name: "Later", pattern: "whale", importance: 3 },
    ),
  );
  expect(entries.map(({ result }) => result)).toEqual([`rank ${whale.rank}`, "missed", "missed"]);
  expect(measures).toMatchObject({
    known: 3,
    recall: 0.333,
    leadRecall: 0,
    repeats: 0,
    mixed: 0,
    coverage: 1,
    entityRecall: 0.5,
  });
  expect(measures.ndcg).toBeCloseTo(3 / Math.log2(whale.rank + 1) / (3 + 1 / Math.log2(3)) / 2, 3);
  expect(missingDates).toEqual(["2024-05-15"]);

  // Three unrelated events, of which the largest story can hold only one.
  const story = { name: "Town", from: DATE, to: DATE, pattern: "whale|tram|outage" };
  expect((await evaluateEvents(store, toKey(story))).measures).toEqual({ stories: 1, completeness: 0.333, purity: 1 });
  await expect(evaluateEvents(store, toKey(story, { ...story, pattern: "(" }))).rejects.toThrow(
    /key:2: not a regular expression.*pattern/,
  );
});
