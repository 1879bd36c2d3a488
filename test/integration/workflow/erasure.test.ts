import { describe, expect, it } from "vitest";
import { addDays } from "../../../src/core/dates.ts";
import { listDayRecords } from "../../../src/storage/days/day-records.ts";
import { changeSettings } from "../../../src/storage/settings.ts";
import { computeDayStatuses, findOutdatedRange } from "../../../src/storage/store-status.ts";
import { recordErasureRequest } from "../../../src/workflow/erasure/request.ts";
import {
  createTestStore,
  findKeysContaining,
  generateSmallDay,
  readDaySnapshots,
  runRange,
  runTask,
  uploadFiles,
} from "../../support/harness.ts";
import { readStoredPosts } from "../../support/posts.ts";

const ERASED_WORD = /zyzzogeton/i;
const TEXT = "Zyzzogeton sightings at the harbour are up again this week, says the port authority in a long statement";
const CREATED_AT = "2024-05-14T23:30:00Z";
const [ID_1, ID_2, ID_3] = ["1790000000000000001", "1790000000000000002", "1790000000000000003"];
const DID = "did:plc:abcdefghijklmnopqrstuvwx";
const URI = `at://${DID}/app.bsky.feed.post/3kabcdefghijk`;

const getDate = (index) => addDays("2024-05-01", index);
const toLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`);
const buildPlain = (id, user, text = TEXT) => ({ id, user, text, created_at: CREATED_AT });
const buildTweet = (id, fields) => ({
  id,
  text: TEXT,
  created_at: CREATED_AT,
  edit_history_tweet_ids: [id],
  ...fields,
});
const buildNotice = (id) => ({ delete: { status: { id_str: id } } });
const UNRELATED_POSTS = [
  buildPlain("1790000000000000901", "bob", "A post that stays"),
  buildPlain("1790000000000000902", "cy", "RT @bob: A post that stays"),
];

async function runOrThrow(store, request) {
  const result = await runRange(store, request);
  expect(result.state, JSON.stringify(result)).toBe("succeeded");
  return result;
}

const ingest = async (store, ...files) => runOrThrow(store, await uploadFiles(store, ...files.map(toLines)));

async function erase(store, { posts = [], authors = [] }) {
  await recordErasureRequest(store.objects, { posts, authors });
  return runOrThrow(store, { ingestOnly: true });
}

const listIds = async ({ objects }) =>
  Object.values(await readStoredPosts(objects))
    .flatMap((posts) => posts.map(({ id }) => id))
    .sort();

const edited = [
  buildTweet(ID_1, { author_id: "11" }),
  buildTweet(ID_2, { author_id: "11", edit_history_tweet_ids: [ID_1, ID_2] }),
];
const blueskyView = {
  uri: `at://${DID}/app.bsky.feed.post/3kzzzzzzzzzzz`,
  author: { did: DID, handle: "ann.bsky.social" },
  record: { text: TEXT, createdAt: CREATED_AT },
};
const jetstreamCommit = {
  did: DID,
  time_us: Date.parse(CREATED_AT) * 1000,
  commit: { operation: "create", collection: "app.bsky.feed.post", rkey: "3kabcdefghijk", record: blueskyView.record },
};
const status = {
  id: "112400000000000001",
  url: "https://town.example/@ann/112400000000000001",
  created_at: CREATED_AT,
  content: `<p>${TEXT}</p>`,
  account: { acct: "ann", username: "ann", url: "https://town.example/@ann" },
};
const textReposts = [
  buildPlain(ID_2, "bob", `RT @ann: ${TEXT}`),
  buildPlain(ID_3, "cy", `RT @Ann: ${TEXT.slice(0, 70)}…`),
];

describe.each([
  ["a post and its reposts as text", [buildPlain(ID_1, "ann"), ...textReposts], { posts: [ID_1] }],
  ["a row and its reposts as text", [buildPlain("7", "ann"), ...textReposts], { posts: ["7"] }],
  ["a post under an account id, and its reposts as text", [buildPlain(ID_1, "11"), ...textReposts], { posts: [ID_1] }],
  ["an edited tweet by its latest id", edited, { posts: [ID_2] }],
  [
    "an author by an X profile address",
    [buildPlain(ID_1, "ann"), ...textReposts],
    { authors: ["https://x.com/Ann?s=20"] },
  ],
  ["an author by a Bluesky handle", [blueskyView, jetstreamCommit], { authors: ["ann.bsky.social"] }],
  [
    "an author by a bsky.app address",
    [blueskyView, jetstreamCommit],
    { authors: ["https://bsky.app/profile/ann.bsky.social"] },
  ],
  [
    "a post by a bsky.app address with a DID",
    [jetstreamCommit],
    { posts: [`https://bsky.app/profile/${DID}/post/3kabcdefghijk`] },
  ],
  [
    "a post by a bsky.app address with a handle",
    [blueskyView],
    { posts: ["https://bsky.app/profile/ann.bsky.social/post/3kzzzzzzzzzzz"] },
  ],
  ["an author by a Mastodon address", [status], { authors: ["https://town.example/@ann"] }],
  ["a post by a Mastodon address", [status], { posts: [status.url] }],
  ...["ann", "11"].flatMap((author) => [
    [
      `an author stored by id, by handle and by both, as ${author}`,
      [
        buildPlain(ID_1, "11"),
        buildPlain(ID_2, "ann"),
        buildTweet(ID_3, { author_id: "11", author: { id: "11", username: "ann" } }),
      ],
      { authors: [author] },
    ],
    [
      `an author whose two names are linked only by copies of one post, as ${author}`,
      [
        buildPlain(ID_1, "11"),
        buildPlain(ID_1, "ann"),
        buildPlain(ID_2, "ann", "Zyzzogeton"),
        buildPlain(ID_3, "11", "Zyzzogeton!"),
      ],
      { authors: [author] },
    ],
  ]),
])("erasing %s", (_, records, request) => {
  it("removes all of the text, keeps the other posts, and persists when the files are ingested again", async () => {
    const store = await createTestStore();
    const files = [...records.map((record) => [record]), UNRELATED_POSTS];
    await ingest(store, ...files);
    expect(await findKeysContaining(store, ERASED_WORD)).not.toEqual([]);
    expect((await erase(store, request)).erasedPosts).toBe(records.length);
    expect(await findKeysContaining(store, ERASED_WORD)).toEqual([]);
    for (const file of files) await ingest(store, file);
    expect(await findKeysContaining(store, ERASED_WORD)).toEqual([]);
    expect(await listIds(store)).toEqual(UNRELATED_POSTS.map(({ id }) => id));
  });
});

it.each([
  ["the latest id of an edited tweet", edited, { data: { delete: { tweet: { id: ID_2 } } } }],
  ["a tweet with reposts as text", [buildPlain(ID_1, "ann"), ...textReposts], buildNotice(ID_1)],
  [
    "a Bluesky post",
    [jetstreamCommit],
    { ...jetstreamCommit, commit: { ...jetstreamCommit.commit, operation: "delete" } },
  ],
])("honours a deletion notice for %s, whether it comes before or after", async (_, records, notice) => {
  for (const files of [
    [records, [notice]],
    [[notice], records],
  ]) {
    const store = await createTestStore();
    for (const file of [UNRELATED_POSTS, ...files]) await ingest(store, file);
    expect(await findKeysContaining(store, ERASED_WORD)).toEqual([]);
    expect(await listIds(store)).not.toContain(URI);
  }
});

it("keeps the posts of an account that reuses an erased account's handle, and of that name on another server", async () => {
  const store = await createTestStore();
  const buildTweetWithHandle = (id, accountId) =>
    buildTweet(id, { author_id: accountId, author: { id: accountId, username: "ann" } });
  await ingest(store, [buildTweetWithHandle(ID_1, "11"), buildTweetWithHandle(ID_2, "22"), status]);
  await erase(store, { authors: ["11", "https://other.example/@ann"] });
  expect(await listIds(store)).toEqual([status.id, ID_2]);
});

it("reports other posts with identical text, under ids that `erase` accepts", async () => {
  const store = await createTestStore();
  await ingest(store, [
    buildPlain(ID_1, "ann"),
    buildPlain(ID_2, "bob"),
    buildPlain("7", "cy"),
    buildPlain(ID_3, "di", `${TEXT}!`),
  ]);
  const { sameTextPosts } = await erase(store, { posts: [ID_1] });
  expect(sameTextPosts.map(({ id }) => id.split("~")[0]).sort()).toEqual([ID_2, "7"]);
  await erase(store, { posts: sameTextPosts.map(({ id }) => id) });
  expect(await listIds(store)).toEqual([ID_3]);
});

let headlineId: string | undefined;

/** Six days of the demo, in which the last day's top headline contains `ERASED_WORD`. */
async function createErasureFixture(settings = {}) {
  const days = [8, 9, 10, 11, 12, 13].map((index) => generateSmallDay(index).map((line) => JSON.parse(line)));
  if (!headlineId) {
    const probe = await createTestStore();
    await ingest(probe, ...days);
    headlineId = (await readDaySnapshots(probe))[getDate(13)].events[0].headline.id;
  }
  const post = days[5].find(({ id }) => id === headlineId);
  post.text += " Zyzzogeton";
  const store = await createTestStore();
  await changeSettings(store.objects, settings);
  return { store, days, post };
}

it("erases from the day that published the post, after a change of time zone has moved it to another", async () => {
  for (const timezone of ["Pacific/Kiritimati", "Pacific/Pago_Pago"]) {
    const { store, days, post } = await createErasureFixture();
    await ingest(
      store,
      ...days.slice(0, 5),
      days[5].filter((other) => other !== post),
    );
    await ingest(store, [post]);
    await changeSettings(store.objects, { timezone });
    await erase(store, { posts: [post.id] });
    expect(await findKeysContaining(store, ERASED_WORD)).toEqual([]);
  }
});

it("erases from a failed run's unpublished generation", async () => {
  const { store, days, post } = await createErasureFixture();
  const failPublish = (name, payload) =>
    name === "publish" ? Promise.reject(new Error("Killed")) : runTask(name, payload, store);
  await runRange(store, await uploadFiles(store, ...days.map(toLines)), failPublish);
  expect(await findKeysContaining(store, ERASED_WORD)).toContainEqual(expect.stringMatching(/^days\//));
  await erase(store, { posts: [post.id] });
  expect(await findKeysContaining(store, ERASED_WORD)).toEqual([]);
});

describe("deletion notices", () => {
  it.each(["events", "all"])(
    "redact the days that had the posts and detect none again, tagging %s",
    async (tagging) => {
      const { store, days, post } = await createErasureFixture({ tagging });
      await ingest(store, ...days);
      const before = await readDaySnapshots(store);
      const deleted = [...days.slice(0, 5).map((posts) => posts[0]), post];
      const tasks = new Set();
      const request = await uploadFiles(store, toLines(deleted.map(({ id }) => buildNotice(id))));
      const result = await runRange(
        store,
        request,
        (name, payload) => tasks.add(name) && runTask(name, payload, store),
      );

      expect(result).toMatchObject({ state: "succeeded", erasedPosts: 6, days: { published: [] } });
      expect([...tasks]).toEqual(["start", "ingest", "erase", "plan", "publish", "finish"]);
      expect(await findKeysContaining(store, ERASED_WORD)).toEqual([]);
      expect(findOutdatedRange(await computeDayStatuses(store))).toBeUndefined();
      const after = await readDaySnapshots(store);
      for (const date in before) {
        expect(after[date].postCount).toBe(before[date].postCount - 1);
        expect(after[date].events.map(({ id, storyId }) => [id, storyId])).toEqual(
          before[date].events.map(({ id, storyId }) => [id, storyId]),
        );
      }
      const [event] = after[getDate(13)].events;
      expect(event.postCount).toBe(before[getDate(13)].events[0].postCount - 1);
      expect(event.headline.id).toBe(after[getDate(13)].posts[0].id);

      const fresh = await createTestStore();
      await changeSettings(fresh.objects, { tagging });
      await ingest(fresh, ...days.map((posts) => posts.filter((post) => !deleted.includes(post))));
      await runOrThrow(store, { from: getDate(8), to: getDate(13) });
      expect(await readDaySnapshots(store)).toEqual(await readDaySnapshots(fresh));

      await ingest(store, [buildNotice(days[0][1].id)]);
      expect((await readDaySnapshots(store))[getDate(8)].postCount).toBe(days[0].length - 2);
    },
  );

  it("cause no recount of earlier days, and no load of segments without a deleted post", async () => {
    const { store, days } = await createErasureFixture();
    await ingest(store, ...days.slice(0, 5));
    const [countedDates, loadedDates] = [[], new Set()];
    const objects = Object.create(store.objects);
    objects.get = (key) => {
      if (key.startsWith("posts/")) loadedDates.add(key.split("/")[1]);
      return store.objects.get(key);
    };
    const request = await uploadFiles(store, toLines([...days[5], buildNotice(days[1][0].id), buildNotice(ID_1)]));
    await runRange(store, request, (name, payload) => {
      if (name === "merge-counts") countedDates.push(payload.date);
      return runTask(name, payload, { ...store, objects });
    });
    expect({ countedDates, loadedDates }).toEqual({ countedDates: [getDate(13)], loadedDates: new Set([getDate(9)]) });
  });

  it("cause a day to be detected again once it has lost a tenth of its posts", async () => {
    const { store, days } = await createErasureFixture();
    await ingest(store, ...days.slice(0, 2));
    const notices = days[1].map(({ id }) => buildNotice(id));
    const stepCount = Math.ceil(0.06 * notices.length);
    expect((await ingest(store, notices.slice(0, stepCount))).days.published).toEqual([]);
    expect((await ingest(store, notices.slice(stepCount, 2 * stepCount))).days.published).toEqual([getDate(9)]);
    expect((await listDayRecords(store.table))[1].published.postCount).toBe(notices.length - 2 * stepCount);
  });
});
