import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { FORMAT_WRITERS } from "../../../bench/format-writers.ts";
import {
  buildPlainPost,
  buildPosts,
  formatJsonLines,
  POST_TIME,
  pickPostFields,
  readContent,
} from "../../support/ingest.ts";

const created_at = "Tue Mar 05 14:30:09 +0000 2024";
const buildV1Tweet = (id_str, fields) => ({ id_str, created_at, user: { id_str: "1", screen_name: "ann" }, ...fields });
const buildSnowflakeId = (time) => String((BigInt(time) - 1_288_834_974_657n) * 2n ** 22n + 5n);

const tokenArbitrary = fc.constantFrom(
  "a",
  "é",
  "🎉",
  "日本",
  '"',
  "'",
  ",",
  ";",
  "\t",
  "\n",
  "\\",
  "&",
  "<b>",
  "}",
  '{"id"',
  "NaN",
);
const textArbitrary = fc.array(tokenArbitrary, { maxLength: 40 }).map((words) => `x${words.join("")}x`);
const postsArbitrary = fc.array(textArbitrary, { minLength: 1, maxLength: 8 }).map((texts) => {
  return buildPosts(texts.length).map((post, index) => ({ ...post, text: texts[index] }));
});

describe.each(Object.entries(FORMAT_WRITERS))("%s", (_, { write, getOverrides }) => {
  const buildExpectedPosts = (posts) => posts.map((post) => ({ ...post, ...getOverrides?.(post) }));

  test("round-trips posts at any chunk size, gzipped or not", async () => {
    const property = fc.asyncProperty(
      postsArbitrary,
      fc.integer({ min: 40, max: 900 }),
      fc.boolean(),
      async (posts, chunkSize, isGzipped) => {
        const result = await readContent(isGzipped ? gzipSync(write(posts)) : write(posts), { chunkBytes: chunkSize });
        expect(result.posts.map(pickPostFields)).toEqual(buildExpectedPosts(posts));
        expect(result.report.skipped).toEqual({});
      },
    );
    await fc.assert(property, { numRuns: 25 });
  });

  test("resumes within a file without losing or repeating a post", async () => {
    const posts = buildPosts(1700);
    const result = await readContent(gzipSync(write(posts)), { yields: true });
    expect(result.yieldCount).toBeGreaterThan(1);
    expect(result.posts.map(pickPostFields)).toEqual(buildExpectedPosts(posts));
    expect(result.report).toMatchObject({ posts: 1700, problems: [] });
  });
});

describe("the full text", () => {
  test("comes from extended_tweet, full_text or note_tweet", async () => {
    const result = await readContent(
      formatJsonLines(
        buildV1Tweet("1", { text: "cut sho…", extended_tweet: { full_text: "cut short no more" } }),
        buildV1Tweet("2", { full_text: "all of it" }),
        { id: "3", author_id: "9", created_at, text: "a long no…", note_tweet: { text: "a long note" } },
      ),
    );
    expect(result.texts).toEqual(["cut short no more", "all of it", "a long note"]);
  });

  test("comes from the retweeted post, in every format that has it", async () => {
    const truncatedText = "RT @bob: the bridge has coll…";
    const fullText = "the bridge has collapsed";
    const original = { id: "5", text: fullText, author_id: "2" };
    const retweet = { id: "6", created_at, text: truncatedText, author_id: "1" };
    const users = [{ id: "1", username: "ann" }];
    const bob = { user: { screen_name: "bob" }, text: "the br…", extended_tweet: { full_text: fullText } };
    const files = [
      formatJsonLines(buildV1Tweet("6", { text: truncatedText, retweeted_status: buildV1Tweet("5", bob) })),
      formatJsonLines({
        data: { ...retweet, referenced_tweets: [{ type: "retweeted", id: "5" }] },
        includes: { users, tweets: [original] },
      }),
      formatJsonLines({ ...retweet, author: users[0], referenced_tweets: [{ type: "retweeted", ...original }] }),
      formatJsonLines({
        id: 6,
        date: created_at,
        content: truncatedText,
        user: users[0],
        retweetedTweet: { id: 5, content: fullText },
      }),
      `id,date,username,text,retweeted_id,retweeted_user\n6,${created_at},ann,${fullText},5,bob\n`,
    ];
    for (const file of files) {
      expect((await readContent(file)).posts).toMatchObject([
        { id: "6", time: POST_TIME, user: "ann", text: `RT @bob: ${fullText}`, original: { id: "5", user: "bob" } },
      ]);
    }
  });

  test("has its entities decoded, but keeps a link's parameters", async () => {
    const result = await readContent(
      formatJsonLines(buildPlainPost(1, "R&amp;D &amp;amp; &lt;3 caf&#233; https://example.com/?a=1&copy=2")),
    );
    expect(result.texts).toEqual(["R&D & <3 café https://example.com/?a=1&copy=2"]);
  });

  test("of a Mastodon boost is the boosted status, without its markup", async () => {
    const link = '<a href="x"><span class="invisible">https://</span><span>example.com</span></a>';
    const content = `<p>One<br>two <a href="y">#<span>tag</span></a></p><p>${link} &amp; more</p>`;
    const reblog = { id: "1", content, spoiler_text: "News", account: { acct: "bob@example.com" } };
    const result = await readContent(
      formatJsonLines({ id: "2", created_at, content: "", account: { acct: "ann" }, reblog }),
    );
    expect(result.posts).toMatchObject([
      { text: "News\n\nOne\ntwo #tag\n\nhttps://example.com & more", original: { id: "1", user: "bob@example.com" } },
    ]);
  });
});

test("an edit after midnight keeps its original's id and time", async () => {
  const originalTime = Date.UTC(2024, 2, 5, 23, 50);
  const ids = [buildSnowflakeId(originalTime), buildSnowflakeId(originalTime + 1_200_000)];
  const edit = { created_at: "2024-03-06T00:10:00.000Z", text: "second" };
  const result = await readContent(
    formatJsonLines(
      { id: ids[0], edit_history_tweet_ids: [ids[0]], text: "first" },
      { ...edit, id: ids[1], edit_history_tweet_ids: ids },
      buildV1Tweet(ids[1], { ...edit, edit_history: { edit_tweet_ids: ids } }),
      {
        tweet: {
          ...edit,
          full_text: "second",
          id: ids[1],
          edit_info: { edit: { editControlInitial: { editTweetIds: ids } } },
        },
      },
    ),
  );
  expect(result.posts).toMatchObject([0, 1, 1, 1].map((revision) => ({ id: ids[0], time: originalTime, revision })));
});

test("records that are not posts are counted by reason, and deletions become erasures", async () => {
  const did = "did:plc:ann";
  const buildCommitEvent = (operation, collection) => ({
    did,
    time_us: 1,
    commit: { operation, collection, rkey: "k" },
  });
  const records = formatJsonLines(
    buildV1Tweet("1", { text: "hello" }),
    { limit: { track: 12 } },
    { errors: [{ title: "operational-disconnect" }] },
    { meta: { result_count: 0 } },
    buildCommitEvent("create", "app.bsky.feed.like"),
    buildCommitEvent("delete", "app.bsky.feed.like"),
    { did, time_us: 1, account: { active: false, status: "deactivated" } },
    { did, time_us: 1, account: { active: false, status: "deleted" } },
    buildCommitEvent("delete", "app.bsky.feed.post"),
    { data: { delete: { tweet: { id: "8" } } } },
    { event: "delete", payload: "9" },
  );
  const result = await readContent(`\r\n${records}\r\n{"delete":{"status":{"id":1765000000000000001}}}`);
  expect(result.report.problems).toEqual([]);
  expect(result.report.skipped).toEqual({
    "blank or keep-alive line": 2,
    "limit notice": 1,
    "API message with no posts": 2,
    "like, follow or other record": 2,
    "account or identity event": 1,
  });
  const erasedPosts = [`at://${did}/app.bsky.feed.post/k`, "8", "9", "1765000000000000001"];
  expect(result.erasures).toEqual([{ author: did }, ...erasedPosts.map((post) => ({ post }))]);
});

test("a future-dated Bluesky post takes its receipt time, and a backdated one is skipped", async () => {
  const buildPostEvent = (createdAt) => ({
    did: "did:plc:ann",
    time_us: POST_TIME * 1000,
    commit: { operation: "create", collection: "app.bsky.feed.post", rkey: "k", record: { createdAt, text: "hi" } },
  });
  const result = await readContent(
    formatJsonLines(buildPostEvent("2099-01-01T00:00:00Z"), buildPostEvent("2012-01-01T00:00:00Z")),
  );
  expect(result.posts).toMatchObject([{ time: POST_TIME }]);
  expect(result.report.skipped).toEqual({ "post backdated by more than a week": 1 });
});

describe("JSON is read", () => {
  const [firstPost, secondPost] = [buildPlainPost(1), buildPlainPost(2)];
  const [firstJson, secondJson] = [JSON.stringify(firstPost), JSON.stringify(secondPost)];
  test.each([
    ["indented", JSON.stringify([firstPost, secondPost], null, 2)],
    [
      "indented, with carriage returns",
      JSON.stringify({ posts: [firstPost, secondPost] }, null, 2).replaceAll("\n", "\r"),
    ],
    ["as indented objects one after another", JSON.stringify(firstPost, null, 2) + JSON.stringify(secondPost, null, 2)],
    ["with no line breaks", firstJson + secondJson],
    ["as an array on each line", `[${firstJson}]\n[${secondJson}]\n`],
    ["inside a response", JSON.stringify({ statuses: [firstPost, secondPost], search_metadata: {} })],
    ["with a comma after each line", `${firstJson},\n${secondJson},\n`],
    ["from files joined with their byte-order marks", `\ufeff${firstJson}\r\n\ufeff${secondJson}`],
    ["with Python's NaN", `[${firstJson.replace("}", ',"x":[NaN]}')},\n${secondJson.replace("}", ',"x":-Infinity}')}]`],
    ["with keys in differing orders", JSON.stringify([firstPost, { text: secondPost.text, ...secondPost }])],
  ])("%s", async (_, content) => {
    const result = await readContent(content);
    expect(result.texts).toEqual(["post 1", "post 2"]);
    expect(result.report.problems).toEqual([]);
  });

  test("by the fields that the user names", async () => {
    const record = { key: "k", on: POST_TIME, by: { nick: "@ann" }, text: "title", words: "hello" };
    const result = await readContent(formatJsonLines(record), {
      columns: { id: "key", time: "on", user: "by.nick", text: "words" },
    });
    expect(result.posts.map(pickPostFields)).toEqual([{ id: "k", time: POST_TIME, user: "ann", text: "hello" }]);
  });
});
