import fc from "fast-check";
import { expect, it } from "vitest";
import { buildPostUrl, extractLinks, selectTopLinks } from "../../../../src/core/posts/links.ts";

const TIME = Date.parse("2024-05-13T12:42:52Z");
const TWEET_ID = String((BigInt(TIME - 1_288_834_974_657) << 22n) + 12_345n);

it.each([
  [TWEET_ID, "ann", `https://x.com/ann/status/${TWEET_ID}`],
  [TWEET_ID, "4711", `https://x.com/i/status/${TWEET_ID}`],
  [TWEET_ID, "ann) [x](https://evil.example", `https://x.com/i/status/${TWEET_ID}`],
  ["at://did:plc:abc/app.bsky.feed.post/3kxyz", "did:plc:abc", "https://bsky.app/profile/did:plc:abc/post/3kxyz"],
  [String(BigInt(TIME) << 16n), "ann", null],
  ["~Zm9vYmFyZm9vYmFyZm9vY", "ann", null],
  ["7", "ann", null],
])("the address of post %s by %s is %s", (id, user, expected) => {
  expect(buildPostUrl({ id, user, time: TIME })).toBe(expected);
});

it("builds only addresses on X and Bluesky, with no character that could end a Markdown link", () => {
  const text = fc.string({ unit: fc.constantFrom(..."ab1.:/()[] \\<>\n@") });
  const ids = fc.oneof(
    fc.constant(TWEET_ID),
    fc.tuple(text, text).map(([did, key]) => `at://${did}/app.bsky.feed.post/${key}`),
  );
  fc.assert(
    fc.property(ids, text, (id, user) => {
      expect(String(buildPostUrl({ id, user, time: TIME }))).toMatch(
        /^null$|^https:\/\/(x\.com|bsky\.app)\/[\w.:/~-]+$/,
      );
    }),
  );
});

it("extracts each complete link once, without the punctuation around it", () => {
  const text = "See (https://a.example/x), https://a.example/x. https://w.example/Mercury_(planet) https://t.co/ab…";
  expect(extractLinks(text)).toEqual(["https://a.example/x", "https://w.example/Mercury_(planet)"]);
});

it("ranks links by their authors, so that one account's repeats count once", () => {
  const shares = [
    ...[1, 1, 1, 1, 2].map((author) => ["https://a.example/x", author]),
    ...[1, 2, 3].map((author) => ["https://b.example/x", author]),
    ...[1, 1, 1].map((author) => ["https://c.example/x", author]),
    ...[1, 2, 3, 4].map((author) => ["https://twitter.com/i/web/status/1", author]),
  ];
  expect(selectTopLinks(shares)).toEqual([
    { url: "https://b.example/x", postCount: 3 },
    { url: "https://a.example/x", postCount: 5 },
  ]);
});
