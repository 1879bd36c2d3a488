import { HOUR_MS } from "../../core/dates.ts";
import type { Post } from "../../core/posts/post.ts";
import { MAX_LINKS_PER_POST, MAX_NAME_LENGTH, MAX_TEXT_LENGTH, MAX_URL_LENGTH } from "../limits.ts";
import { InvalidRecord, type RawPost, SkippedRecord } from "../records.ts";
import {
  derivePostId,
  parseAuthorDid,
  parseIdAliases,
  parsePostId,
  parseUser,
  parseUserAlias,
  toTrimmedString,
} from "./identifiers.ts";
import { cleanText, findRetweetedUser } from "./text.ts";
import type { AmbiguousDate, TimeReader } from "./time.ts";

const NO_TEXT = new InvalidRecord("no text");
const EMPTY_TEXT = new SkippedRecord("post with empty text");
const TEXT_TOO_LONG = new InvalidRecord(`text over ${MAX_TEXT_LENGTH.toLocaleString("en")} characters`);
const NAME_TOO_LONG = new InvalidRecord(`id or user over ${MAX_NAME_LENGTH} characters`);

/** X allows edits for one hour. A `firstTime` more than this before the edit's own time is ignored. */
const EDIT_WINDOW_MS = 2 * HOUR_MS;

const WEB_URL = /^https?:\/\/\S+$/i;

const isWebUrl = (value: unknown): value is string =>
  typeof value === "string" && value.length <= MAX_URL_LENGTH && WEB_URL.test(value);

function parseLinks(values: unknown[]): string[] | undefined {
  const links = [...new Set(values.filter(isWebUrl))].slice(0, MAX_LINKS_PER_POST);
  return links.length > 0 ? links : undefined;
}

/** Validates `rawPost` and converts its fields to canonical form, so that a post is the same in every input format. */
export function normalisePost(rawPost: RawPost, timeReader: TimeReader): Post | SkippedRecord | AmbiguousDate {
  if (typeof rawPost.text !== "string" && typeof rawPost.text !== "number") {
    return rawPost.text === null ? EMPTY_TEXT : NO_TEXT;
  }
  const rawText = String(rawPost.text);
  if (rawText.length > MAX_TEXT_LENGTH) return TEXT_TOO_LONG;
  const time = timeReader.read(rawPost.time, rawPost.isUtc, rawPost.timezone);
  if (typeof time !== "number") return time;
  const text = cleanText(rawText);
  if (text === "") return EMPTY_TEXT;

  const id = parsePostId(rawPost.id);
  const user = parseUser(rawPost.user);
  // Every property is set here, so that all posts have one hidden class.
  const post: Post = {
    id,
    time,
    user,
    text,
    revision: 0,
    original: undefined,
    idAliases: rawPost.idAliases && parseIdAliases(id, rawPost.idAliases),
    // A row for a repost may have the URI of the original, whose DID is another author's.
    userAlias: parseUserAlias(user, rawPost.account) ?? (rawPost.original ? undefined : parseAuthorDid(id, user)),
    url: isWebUrl(rawPost.url) ? rawPost.url : undefined,
    links: rawPost.links?.length ? parseLinks(rawPost.links) : undefined,
    timeAssumptions: timeReader.getAssumptions(),
  };
  if (post.id.length > MAX_NAME_LENGTH || post.user.length > MAX_NAME_LENGTH) return NAME_TOO_LONG;
  if (rawPost.revision) post.revision = rawPost.revision;
  if (rawPost.firstTime && rawPost.firstTime < time && rawPost.firstTime > time - EDIT_WINDOW_MS)
    post.time = rawPost.firstTime;
  const retweetedUser = findRetweetedUser(text);
  if (rawPost.original || retweetedUser) {
    const originalId = parsePostId(rawPost.original?.id);
    const originalUser = retweetedUser ?? parseUser(rawPost.original?.user);
    const userAlias =
      parseUserAlias(originalUser, rawPost.original?.account) ?? parseAuthorDid(originalId, originalUser);
    post.original = { id: originalId, user: originalUser, userAlias };
  }
  if (post.id === "") post.id = derivePostId(post, toTrimmedString(rawPost.id));
  return post;
}
