import { expect, it } from "vitest";
import { listPosts } from "../../../src/queries/posts.ts";
import { createTestStore, generateSmallDay, readDaySnapshot, runRange, uploadFiles } from "../../support/harness.ts";

const CREATED_AT = "2020-03-01T00:00:00Z";
const toLine = (record) => `${JSON.stringify(record)}\n`;
const createTweet = (id, fields = {}) => ({ id, created_at: CREATED_AT, user: "ann", text: `Post ${id}`, ...fields });

async function readUrls(...files) {
  const store = await createTestStore();
  await runRange(store, { ...(await uploadFiles(store, ...files)), ingestOnly: true });
  const { items } = await listPosts(store, { limit: 100 });
  return Object.fromEntries(items.map(({ id, url }) => [id, url]));
}

it("builds a tweet's address from an exact id, and none from a rounded one", async () => {
  const exactIds = ["1233904784786235400", "1233904784928731137", "1233904785260236801"];
  expect(await readUrls(exactIds.map((id) => toLine(createTweet(id))))).toEqual(
    Object.fromEntries(exactIds.map((id) => [id, `https://x.com/ann/status/${id}`])),
  );
  const roundedIds = exactIds.map((id) => String(Number(id)));
  expect(Object.values(await readUrls(roundedIds.map((id) => toLine(createTweet(id)))))).toEqual([null, null, null]);
});

it("keeps the address that the source gives, unless it is a shared link or not a web address", async () => {
  const status = { id: "109", created_at: CREATED_AT, content: "<p>Hello</p>", account: { acct: "ann" } };
  const urls = await readUrls(
    [toLine({ ...status, url: "https://social.example/@ann/109" })],
    [
      "id,date,text,permalink\n",
      `1,${CREATED_AT},One,https://forum.example/one\n`,
      `2,${CREATED_AT},Two,javascript:x\n`,
    ],
    [
      "id,date,text,url\n",
      `3,${CREATED_AT},Three,https://t.example/news/3\n`,
      `4,${CREATED_AT},Four,https://a.example/b\n`,
    ],
    [toLine(createTweet("5", { url: "https://user:secret@t.example/5" }))],
    [toLine(createTweet("6"))],
    [toLine(createTweet("6", { url: "https://t.example/news/6" }))],
  );
  expect(urls).toEqual({
    109: "https://social.example/@ann/109",
    1: "https://forum.example/one",
    2: null,
    3: "https://t.example/news/3",
    4: null,
    5: null,
    6: "https://t.example/news/6",
  });
});

const ARTICLE_URL = "https://news.example/whale";

it.each([
  [
    "Twitter API v1.1",
    ({ id, user, text, created_at }) => ({
      id_str: id,
      created_at,
      user: { screen_name: user },
      text: `${text} https://t.co/${id}`,
      entities: { urls: [{ url: `https://t.co/${id}`, expanded_url: ARTICLE_URL }] },
    }),
  ],
  [
    "Bluesky",
    ({ id, user, text, created_at }) => ({
      uri: `at://did:plc:${user}/app.bsky.feed.post/${id}`,
      author: { did: `did:plc:${user}` },
      record: { text, createdAt: created_at, embed: { external: { uri: ARTICLE_URL } } },
    }),
  ],
])("counts the full addresses of the links in %s posts", async (_, convertPost) => {
  const days = [8, 9, 10, 11, 12, 13].map((day) => generateSmallDay(day).map((line) => JSON.parse(line)));
  const store = await createTestStore();
  const files = days.map((posts) => posts.map((post) => toLine(/whale/i.test(post.text) ? convertPost(post) : post)));
  await runRange(store, await uploadFiles(store, ...files));
  const { events } = await readDaySnapshot(store, "2024-05-14");
  expect(events.find(({ terms }) => terms.includes("whale")).topLinks.map(({ url }) => url)).toEqual([ARTICLE_URL]);
});
