// Serialises posts in each supported input format, for benchmarks and round-trip tests.
import Papa from "papaparse";
import type { Post } from "../src/core/posts/post.ts";

const formatIsoTime = ({ time }: Post) => new Date(time).toISOString();
const escapeHtml = (text: string) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const formatJsonLines = (records: unknown[]) => records.map((record) => `${JSON.stringify(record)}\n`).join("");

function formatTwitterTime({ time }: Post): string {
  const [weekday, day, month, year, clock] = new Date(time).toUTCString().split(/,? /);
  return `${weekday} ${month} ${day} ${clock} +0000 ${year}`;
}

const PROFILE = { name: "A Name", description: "Writes about this and that.", followers_count: 120, verified: false };
const METRICS = { retweet_count: 1, reply_count: 0, like_count: 4, quote_count: 0 };

const buildPlainPost = (post: Post) => ({
  id: post.id,
  created_at: formatIsoTime(post),
  user: post.user,
  text: post.text,
  lang: "en",
});

function buildV1Tweet(post: Post) {
  const text = escapeHtml(post.text);
  const isTruncated = text.length > 60;
  return {
    created_at: formatTwitterTime(post),
    id: Number(post.id),
    id_str: post.id,
    text: isTruncated ? `${text.slice(0, 59)}…` : text,
    truncated: isTruncated,
    extended_tweet: isTruncated ? { full_text: text } : undefined,
    user: { id_str: "7", screen_name: post.user, ...PROFILE },
    entities: { hashtags: [], urls: [], user_mentions: [] },
    ...METRICS,
  };
}

const buildV2Tweet = (post: Post) => ({
  id: post.id,
  edit_history_tweet_ids: [post.id],
  author_id: `id-${post.user}`,
  created_at: formatIsoTime(post),
  text: escapeHtml(post.text),
  public_metrics: METRICS,
});

const buildV2User = ({ user }: Post) => ({ id: `id-${user}`, username: user, ...PROFILE });

function buildV2Pages(posts: Post[]) {
  return Array.from({ length: Math.ceil(posts.length / 100) }, (_, pageIndex) => {
    const page = posts.slice(100 * pageIndex, 100 * pageIndex + 100);
    return {
      data: page.map(buildV2Tweet),
      includes: { users: page.map(buildV2User) },
      meta: { result_count: page.length },
    };
  });
}

const buildSnscrapeTweet = (post: Post) => ({
  date: formatIsoTime(post).replace(".000Z", "+00:00"),
  rawContent: escapeHtml(post.text),
  id: "ID",
  user: { username: post.user, ...PROFILE },
  ...METRICS,
});

const buildArchiveTweet = (post: Post) => ({
  tweet: {
    id_str: post.id,
    id: post.id,
    created_at: formatTwitterTime(post),
    full_text: escapeHtml(post.text),
    ...METRICS,
  },
});

const buildBlueskyRecord = (post: Post) => ({
  $type: "app.bsky.feed.post",
  createdAt: formatIsoTime(post),
  langs: ["en"],
  text: post.text,
});

export const buildJetstreamEvent = (post: Post) => ({
  did: `did:plc:${post.user}`,
  time_us: post.time * 1000,
  kind: "commit",
  commit: { operation: "create", collection: "app.bsky.feed.post", rkey: post.id, record: buildBlueskyRecord(post) },
});

const buildPostView = (post: Post) => ({
  uri: `at://did:plc:${post.user}/app.bsky.feed.post/${post.id}`,
  author: { did: `did:plc:${post.user}`, handle: `${post.user}.example.com` },
  record: buildBlueskyRecord(post),
  indexedAt: formatIsoTime(post),
});

const buildMastodonStatus = (post: Post) => ({
  id: post.id,
  created_at: formatIsoTime(post),
  spoiler_text: "",
  content: `<p>${escapeHtml(post.text).replaceAll("\n", "<br>")}</p>`,
  reblog: null,
  account: { acct: post.user, ...PROFILE },
});

export interface FormatWriter {
  write(posts: Post[]): string;
  /** The fields that differ from the original post after it is written in this format and read back. */
  getOverrides?(post: Post): Partial<Post>;
}

const getBlueskyIdentifiers = (post: Post) => ({ id: buildPostView(post).uri, user: `did:plc:${post.user}` });

export const FORMAT_WRITERS: Record<string, FormatWriter> = {
  plain: { write: (posts) => formatJsonLines(posts.map(buildPlainPost)) },
  "JSON array": { write: (posts) => JSON.stringify(posts.map(buildPlainPost)) },
  "named fields": {
    write: (posts) =>
      formatJsonLines(posts.map(({ id, time, user, text }) => ({ id, timestamp: time, author: user, body: text }))),
  },
  CSV: { write: (posts) => `${Papa.unparse(posts.map(buildPlainPost))}\r\n` },
  TSV: { write: (posts) => `${Papa.unparse(posts.map(buildPlainPost), { delimiter: "\t", newline: "\n" })}\n` },
  "Twitter v1.1": { write: (posts) => formatJsonLines(posts.map(buildV1Tweet)) },
  "Twitter v2 pages": { write: (posts) => formatJsonLines(buildV2Pages(posts)) },
  "twarc2 flattened": {
    write: (posts) => formatJsonLines(posts.map((post) => ({ ...buildV2Tweet(post), author: buildV2User(post) }))),
  },
  snscrape: {
    write: (posts) =>
      posts.map((post) => formatJsonLines([buildSnscrapeTweet(post)]).replace('"id":"ID"', `"id":${post.id}`)).join(""),
  },
  "X archive": {
    write: (posts) => `window.YTD.tweets.part0 = ${JSON.stringify(posts.map(buildArchiveTweet), null, 2)}`,
    getOverrides: () => ({ user: "" }),
  },
  Jetstream: { write: (posts) => formatJsonLines(posts.map(buildJetstreamEvent)), getOverrides: getBlueskyIdentifiers },
  "Bluesky post views": {
    write: (posts) => JSON.stringify(posts.map(buildPostView)),
    getOverrides: getBlueskyIdentifiers,
  },
  Mastodon: { write: (posts) => formatJsonLines(posts.map(buildMastodonStatus)) },
};
