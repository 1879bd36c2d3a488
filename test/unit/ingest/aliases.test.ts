import { describe, expect, test } from "vitest";
import { buildPlainPost, formatJsonLines, readContent } from "../../support/ingest.ts";

const created_at = "2024-03-05T14:30:09Z";
const USER_ID = "1246590273234145281";
const DID = "did:plc:ann";
const AT_URI = `at://${DID}/app.bsky.feed.post/3k`;

const readPost = async (content, options?) => (await readContent(content, options)).posts[0];
const buildCsv = (fields) => {
  const row = { created_at, text: "hi", ...fields };
  return `${Object.keys(row)}\n${Object.values(row)}\n`;
};
const buildJson = (fields) => formatJsonLines({ id: "1", created_at, text: "hi", ...fields });
const buildView = (author) => formatJsonLines({ uri: AT_URI, author, record: { text: "hi", createdAt: created_at } });
const buildStatus = (fields) => ({ id: "1", created_at, content: "hi", account: { acct: "ann" }, ...fields });
const unquoteUserId = (json) => json.replace(`"${USER_ID}"`, USER_ID);

describe("userAlias", () => {
  test.each([
    ["v1.1", buildJson({ user: { id_str: USER_ID, screen_name: "ann" } })],
    ["v1.1 with a numeric id", unquoteUserId(buildJson({ user: { id: USER_ID, screen_name: "ann" } }))],
    ["flattened v2", buildJson({ author_id: USER_ID, author: { username: "ann" } })],
    [
      "a v2 page",
      formatJsonLines({
        data: [{ id: "1", created_at, text: "hi", author_id: USER_ID }],
        includes: { users: [{ id: USER_ID, username: "ann" }] },
      }),
    ],
    [
      "snscrape",
      unquoteUserId(formatJsonLines({ date: created_at, content: "hi", user: { id: USER_ID, username: "ann" } })),
    ],
    ["the plain format", buildJson({ user: "ann", user_id: USER_ID })],
    ["named fields", buildJson({ author: { handle: "@ann", id: USER_ID } })],
    ["CSV", buildCsv({ "User Id": USER_ID, Username: "ann" })],
    ["CSV with a display name too", buildCsv({ user_name: "Annie", user_screen_name: "ann", user_id: USER_ID })],
  ])("is the account id beside a handle in %s", async (_, content) => {
    expect(await readPost(content)).toMatchObject({ user: "ann", userAlias: USER_ID });
  });

  test.each([
    ["a Bluesky view", buildView({ did: DID, handle: "ann.example" }), DID, "ann.example"],
    ["a Bluesky view with no DID", buildView({ handle: "ann.example" }), "ann.example", DID],
    ["CSV with a DID", buildCsv({ user_did: DID, user_handle: "ann.example" }), DID, "ann.example"],
    ["CSV with an at:// id", buildCsv({ uri: AT_URI, handle: "ann.example" }), "ann.example", DID],
    ["v2 with a top-level handle", buildJson({ author_id: "7", username: "ann" }), "7", "ann"],
    ["v1.1 with a handle of digits", buildJson({ user: { id_str: "7", screen_name: "123" } }), "123", "7"],
    [
      "v1.1 with an id that ends in zeros",
      buildJson({ user: { id_str: "906123456789012000", screen_name: "ann" } }),
      "ann",
      "906123456789012000",
    ],
  ])("is the other identifier in %s", async (_, content, user, userAlias) => {
    expect(await readPost(content)).toMatchObject({ user, userAlias });
  });

  test("is the handle when --columns selects the id", async () => {
    const options = { columns: { user: "user_id" } };
    expect(await readPost(buildCsv({ user_id: 7, screen_name: "ann" }), options)).toMatchObject({ userAlias: "ann" });
    expect(await readPost(buildCsv({ user_id: 7, user_name: "Ann" }), options)).toMatchObject({ userAlias: undefined });
  });

  test.each([
    ["handle.invalid beside a DID", buildView({ did: DID, handle: "handle.invalid" }), DID],
    ["handle.invalid as the user", buildView({ handle: "handle.invalid" }), "handle.invalid"],
    ["a display name column", buildCsv({ author_name: "Ann", author_id: 7 }), "Ann"],
    ["a display name in the author column", buildCsv({ author: "Ann Lee", author_id: 7 }), "Ann Lee"],
    ["a display name beside a DID", buildCsv({ user_did: DID, username: "Ann" }), DID],
    ["an id in exponent notation", buildCsv({ username: "ann", user_id: "9.06E+17" }), "ann"],
    ["an id rounded to 15 digits", buildCsv({ username: "ann", user_id: "906123456789012000" }), "ann"],
    ["a non-numeric id", buildCsv({ username: "ann", user_id: "u17" }), "ann"],
    ["a placeholder id", buildCsv({ username: "ann", user_id: 0 }), "ann"],
    ["a missing author", buildCsv({ username: "[deleted]", user_id: 7 }), ""],
    ["an id alone", buildCsv({ user_id: 7 }), "7"],
  ])("is absent for %s", async (_, content, user) => {
    expect(await readPost(content)).toMatchObject({ user, userAlias: undefined });
  });

  test.each([
    buildJson({ retweeted_status: { id_str: "5", text: "hi", user: { id_str: "2", screen_name: "bob" } } }),
    buildJson({ text: "RT @bob: hi", referenced_tweets: [{ type: "retweeted", id: "5", author_id: "2" }] }),
    formatJsonLines({
      date: created_at,
      content: "hi",
      user: { username: "ann" },
      retweetedTweet: { id: 5, content: "hi", user: { id: 2, username: "bob" } },
    }),
    buildCsv({ retweeted_id: 5, retweeted_user: "bob", retweeted_user_id: 2 }),
  ])("is set for the author of a retweeted post (%#)", async (content) => {
    expect((await readPost(content)).original).toEqual({ id: "5", user: "bob", userAlias: "2" });
  });

  test("is username@host on Mastodon, where that differs from acct", async () => {
    const buildAccount = (acct, host) => ({ id: "9", acct, username: "ann", url: `https://${host}/@ann` });
    const local = buildAccount("ann", "a.example");
    const { posts } = await readContent(
      formatJsonLines(
        buildStatus({ account: local }),
        buildStatus({ account: buildAccount("ann@b.example", "b.example") }),
        buildStatus({ account: buildAccount("ann@c.example", "social.c.example") }),
        buildStatus({ reblog: buildStatus({ account: local }) }),
        buildStatus({ reblog: buildStatus({ account: local, content: "RT @bob: hi" }) }),
      ),
    );
    expect(posts.map(({ userAlias, original }) => original?.userAlias ?? userAlias)).toEqual([
      "ann@a.example",
      undefined,
      "ann@social.c.example",
      "ann@a.example",
      undefined,
    ]);
  });
});

describe("idAliases", () => {
  const history = ["1", "2", "3"];

  test.each(history)("lists the later ids of an edited tweet, on version %s", async (id) => {
    const archived = { id, created_at, full_text: "hi", edit_info: { initial: { editTweetIds: history } } };
    for (const content of [
      buildJson({ id, edit_history_tweet_ids: history }),
      buildJson({ id, user: { screen_name: "ann" }, edit_history: { edit_tweet_ids: history } }),
      formatJsonLines({ tweet: archived }),
    ]) {
      expect(await readPost(content)).toMatchObject({ id: "1", idAliases: ["2", "3"] });
    }
  });

  test("lists the other ids in twarc-csv's edit history", async () => {
    const content = buildCsv({ id: 2, edit_history_tweet_ids: '"[""1"", ""2""]"' });
    expect(await readPost(content)).toMatchObject({ id: "2", idAliases: ["1"] });
  });

  test("lists a Mastodon status's addresses, but not those of the status that it boosts", async () => {
    const addresses = { url: "https://a.example/@ann/1", uri: "https://a.example/users/ann/statuses/1" };
    const boost = buildStatus({ url: addresses.url, uri: "https://a.example/2", reblog: buildStatus(addresses) });
    const { posts } = await readContent(formatJsonLines(buildStatus(addresses), boost, buildStatus({ url: null })));
    expect(posts.map(({ idAliases }) => idAliases)).toEqual([Object.values(addresses), [boost.uri], undefined]);
  });

  test("is absent for a tweet that was never edited", async () => {
    expect((await readPost(buildJson({ edit_history_tweet_ids: ["1"] }))).idAliases).toBeUndefined();
  });

  test.each([
    { data: { delete: { tweet: { id: "3", edit_history_tweet_ids: history } } } },
    { data: { delete: { tweet: { id: "3" }, initial_tweet_id: "1", edit_tweet_ids: history } } },
    { delete: { status: { id_str: "3", edit_history: { edit_tweet_ids: history } } } },
  ])("are each erased by a deletion notice that lists them (%#)", async (notice) => {
    expect((await readContent(formatJsonLines(notice))).erasures.map(({ post }) => post).sort()).toEqual(history);
  });
});

test("posts have the same properties in the same order, whichever are set", async () => {
  const { posts } = await readContent(
    formatJsonLines(
      buildPlainPost(1),
      { ...buildPlainPost(2, "RT @bob: hi"), created_at: "2024-03-05", user_id: 7 },
      buildStatus({ url: "u" }),
    ),
  );
  expect(posts).toHaveLength(3);
  expect(new Set(posts.map((post) => Object.keys(post).join())).size).toBe(1);
});
