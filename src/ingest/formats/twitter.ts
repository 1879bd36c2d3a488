// Twitter's formats: API v1.1 and v2, the X archive, and snscrape.
import { parseSnowflakeTime } from "../../core/posts/links.ts";
import { expandRetweetText } from "../fields/text.ts";
import { type Account, Deletion, type ParsedRecord, type RawPost, SkippedRecord } from "../records.ts";
import { isObject, type Json, type JsonFormat, toObjectArray } from "./format.ts";

/** To the second, as all times are read. */
function getSnowflakeTime(id: unknown): number | undefined {
  const time = typeof id === "string" ? parseSnowflakeTime(id) : undefined;
  return time && Math.floor(time / 1000) * 1000;
}

/**
 * Each edit has its own id and time; this gives it those of the first version. `history` lists the ids, oldest first.
 */
function applyEditHistory(history: unknown, rawPost: RawPost): RawPost {
  if (!Array.isArray(history) || history.length < 2) return rawPost;
  const revision = history.indexOf(rawPost.id);
  if (revision < 0) return rawPost;
  if (revision === 0) return { ...rawPost, idAliases: history };
  const id = history[0];
  return { ...rawPost, id, revision, firstTime: getSnowflakeTime(id), idAliases: history };
}

/** Deleting a tweet deletes all its versions. The edit history may be on `notice` or on the `tweet` within it. */
function listDeletions(id: unknown, notice: Json, tweet: Json): Deletion[] {
  const versionIds = [notice, notice.edit_history, tweet, tweet.edit_history]
    .flatMap((fields) => [fields?.initial_tweet_id, fields?.edit_tweet_ids, fields?.edit_history_tweet_ids].flat())
    .filter(Boolean);
  return [...new Set([id, ...versionIds])].map((versionId) => new Deletion("post", versionId));
}

const getV1Id = (entity: Json) => entity?.id_str ?? entity?.id;
const getV1User = ({ user }: Json) => (isObject(user) ? (user.screen_name ?? getV1Id(user)) : user);
const getV1Text = (tweet: Json) =>
  tweet.note_tweet?.text ?? tweet.extended_tweet?.full_text ?? tweet.full_text ?? tweet.text;

/** The entities of a long tweet are beside its full text. Both API versions list links under `urls`. */
function listExpandedLinks(tweet: Json): unknown[] | undefined {
  const { note_tweet: note, extended_tweet: extended } = tweet;
  const urls = (note?.entities ?? note?.entity_set ?? extended?.entities ?? tweet.entities)?.urls;
  return urls?.length
    ? toObjectArray(urls).map((link) => link.unwound_url ?? link.unwound?.url ?? link.expanded_url)
    : undefined;
}

function readV1Account({ user }: Json): Account | undefined {
  if (!isObject(user)) return undefined;
  return { id: getV1Id(user), handle: user.screen_name, isIdExact: typeof user.id_str === "string" };
}

function readV1Tweet(tweet: Json, history: unknown = tweet.edit_history?.edit_tweet_ids): RawPost {
  const rawPost: RawPost = {
    id: getV1Id(tweet),
    time: tweet.created_at,
    user: getV1User(tweet),
    account: readV1Account(tweet),
    text: getV1Text(tweet),
    links: listExpandedLinks(isObject(tweet.retweeted_status) ? tweet.retweeted_status : tweet),
    isUtc: true,
  };
  const original = tweet.retweeted_status;
  if (isObject(original)) {
    rawPost.original = {
      id: original.edit_history?.initial_tweet_id ?? getV1Id(original),
      user: getV1User(original),
      account: readV1Account(original),
    };
    rawPost.text = expandRetweetText(rawPost.text, getV1Text(original), original.user?.screen_name);
  }
  return applyEditHistory(history, rawPost);
}

export const twitterV1Format: JsonFormat = {
  name: "Twitter API v1.1",
  matches: (tweet) =>
    tweet.created_at !== undefined &&
    getV1Text(tweet) !== undefined &&
    (tweet.user?.screen_name !== undefined ||
      tweet.user?.id_str !== undefined ||
      isObject(tweet.extended_tweet) ||
      isObject(tweet.retweeted_status)),
  read: (tweet) => readV1Tweet(tweet),
};

const NOTICE_TYPES = ["limit", "warning", "disconnect", "scrub_geo", "status_withheld", "user_withheld", "friends"];

const findNoticeType = (record: Json) =>
  NOTICE_TYPES.find((name) => isObject(record[name]) && Object.keys(record).length <= 2);

export const twitterV1NoticeFormat: JsonFormat = {
  name: twitterV1Format.name,
  matches: (record) => isObject(record.delete?.status) || findNoticeType(record) !== undefined,
  read: (record) =>
    record.delete?.status
      ? listDeletions(getV1Id(record.delete.status), record.delete, record.delete.status)
      : new SkippedRecord(`${findNoticeType(record)} notice`),
};

/** `tweets.js` wraps v1.1 statuses, and leaves out their author. */
export const xArchiveFormat: JsonFormat = {
  name: "X archive",
  matches: ({ tweet }) => isObject(tweet) && tweet.created_at !== undefined && tweet.full_text !== undefined,
  read({ tweet }) {
    const edits = tweet.edit_info?.initial ?? tweet.edit_info?.edit?.editControlInitial;
    return readV1Tweet(tweet, edits?.editTweetIds);
  },
};

type Includes = Record<"users" | "tweets", Map<unknown, Json>>;

const NOT_A_TWEET = new SkippedRecord("API message with no posts");

const indexById = (list: unknown) => new Map(toObjectArray(list).map((entity) => [entity.id, entity]));
const getV2Text = (tweet: Json) => tweet.note_tweet?.text ?? tweet.text;
const getV2Handle = (tweet: Json, includes?: Includes) =>
  (tweet.author ?? includes?.users.get(tweet.author_id))?.username;

/** Scripts that flatten the API's response copy the handle to the top level of the tweet. */
function readV2Account(tweet: Json, expandedHandle: unknown): Account {
  const id = tweet.author_id ?? tweet.author?.id;
  const handle = expandedHandle ?? tweet.username ?? tweet.author_username ?? tweet.screen_name;
  return { id, handle, isIdExact: expandedHandle !== undefined && typeof id === "string" };
}

function readV2Tweet(tweet: Json, includes?: Includes): RawPost {
  const authorHandle = getV2Handle(tweet, includes);
  const rawPost: RawPost = {
    id: tweet.id,
    // The API leaves created_at out unless it is asked for.
    time: tweet.created_at ?? getSnowflakeTime(tweet.id),
    user: authorHandle ?? tweet.author_id ?? tweet.user,
    account: readV2Account(tweet, authorHandle),
    text: getV2Text(tweet),
    links: listExpandedLinks(tweet),
    isUtc: true,
  };
  const reference = toObjectArray(tweet.referenced_tweets).find(({ type }) => type === "retweeted");
  if (reference) {
    const original = includes?.tweets.get(reference.id) ?? reference;
    const handle = getV2Handle(original, includes);
    rawPost.original = {
      id: original.edit_history_tweet_ids?.[0] ?? original.id,
      user: handle ?? original.author_id,
      account: readV2Account(original, handle),
    };
    rawPost.text = expandRetweetText(rawPost.text, getV2Text(original), handle);
    rawPost.links = listExpandedLinks(original) ?? rawPost.links;
  }
  return applyEditHistory(tweet.edit_history_tweet_ids, rawPost);
}

/** One tweet, bare or as `twarc2 flatten` writes it. */
export const twitterV2TweetFormat: JsonFormat = {
  name: "Twitter API v2",
  matches: (tweet) =>
    tweet.text !== undefined &&
    (tweet.created_at ?? tweet.edit_history_tweet_ids) !== undefined &&
    (tweet.edit_history_tweet_ids ?? tweet.referenced_tweets ?? tweet.note_tweet ?? tweet.author_id) !== undefined,
  read: (tweet) => readV2Tweet(tweet),
};

function readV2Data(data: Json, includes: Includes): ParsedRecord | ParsedRecord[] {
  if (isObject(data.delete?.tweet)) return listDeletions(data.delete.tweet.id, data.delete, data.delete.tweet);
  return data.text === undefined ? NOT_A_TWEET : readV2Tweet(data, includes);
}

/** A page of results or a stream message. The tweets under `includes` only complete retweets, and are not stored. */
export const twitterV2ResponseFormat: JsonFormat = {
  name: twitterV2TweetFormat.name,
  matches(response) {
    if (response.data === undefined) return Array.isArray(response.errors) || response.meta?.result_count === 0;
    const [first] = toObjectArray(response.data);
    if (first === undefined) return false;
    const hasEnvelope = (response.includes ?? response.matching_rules ?? response.meta?.result_count) !== undefined;
    return hasEnvelope || isObject(first.delete) || twitterV2TweetFormat.matches(first);
  },
  read(response) {
    if (response.data === undefined) return NOT_A_TWEET;
    const includes = { users: indexById(response.includes?.users), tweets: indexById(response.includes?.tweets) };
    return toObjectArray(response.data).flatMap((data) => readV2Data(data, includes));
  },
};

const getSnscrapeText = (tweet: Json) => tweet.rawContent ?? tweet.content;
const getSnscrapeUser = (tweet: Json) => tweet.user?.username ?? tweet.username;
const readSnscrapeAccount = (tweet: Json): Account => ({
  id: tweet.user?.id_str ?? tweet.user?.id,
  handle: getSnscrapeUser(tweet),
  isIdExact: typeof tweet.user?.id_str === "string",
});

/** twscrape writes the same fields. */
export const snscrapeFormat: JsonFormat = {
  name: "snscrape",
  matches: (tweet) =>
    tweet.date !== undefined && getSnscrapeText(tweet) !== undefined && tweet.user?.username !== undefined,
  read(tweet) {
    const rawPost: RawPost = {
      id: tweet.id,
      time: tweet.date,
      user: getSnscrapeUser(tweet),
      account: readSnscrapeAccount(tweet),
      text: getSnscrapeText(tweet),
      links: Array.isArray(tweet.outlinks) ? tweet.outlinks : toObjectArray(tweet.links).map(({ url }) => url),
      isUtc: true,
    };
    const original = tweet.retweetedTweet;
    if (isObject(original)) {
      rawPost.original = { id: original.id, user: getSnscrapeUser(original), account: readSnscrapeAccount(original) };
      rawPost.text = expandRetweetText(rawPost.text, getSnscrapeText(original), getSnscrapeUser(original));
    }
    return rawPost;
  },
};
