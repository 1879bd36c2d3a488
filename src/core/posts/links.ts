// The address of a post's original, and the links that an event's posts share.
import { DAY_MS } from "../dates.ts";
import { isAccountId, unqualifyId } from "./identity.ts";

const SNOWFLAKE_EPOCH_MS = 1_288_834_974_657;
const SNOWFLAKE = /^[1-9]\d{14,19}$/;
/** Allows for a time that was read in the wrong zone. Other networks' ids decode to times that are years off. */
const MAX_SNOWFLAKE_ERROR_MS = 2 * DAY_MS;
const TWITTER_HANDLE = /^\w{1,15}$/;
const BLUESKY_URI = /^at:\/\/(did:[a-z]+:[\w.:-]+|[a-z\d.-]+)\/app\.bsky\.feed\.post\/([\w.~:-]+)$/;

/** The time at the start of a tweet's id, as ids have had since November 2010. Undefined for any other text. */
export function parseSnowflakeTime(id: string): number | undefined {
  return SNOWFLAKE.test(id) ? Number(BigInt(id) >> 22n) + SNOWFLAKE_EPOCH_MS : undefined;
}

/**
 * Builds a post's address on X or Bluesky from its id, so the host is never taken from a file. A number is a tweet's
 * id only if it encodes the post's own time. Null for any other id.
 */
export function buildPostUrl({ id: displayId, user, time }: { id: string; user: string; time: number }): string | null {
  const id = unqualifyId(displayId);
  const bluesky = BLUESKY_URI.exec(id);
  if (bluesky) return `https://bsky.app/profile/${bluesky[1]}/post/${bluesky[2]}`;
  if (!(Math.abs((parseSnowflakeTime(id) ?? Number.NaN) - time) <= MAX_SNOWFLAKE_ERROR_MS)) return null;
  return `https://x.com/${TWITTER_HANDLE.test(user) && !isAccountId(user) ? user : "i"}/status/${id}`;
}

/** The post's `url` is the one that `buildPostUrl` gives, or else `sourceUrl` if that is a valid web address. */
export function toPublicPost(post: { id: string; user: string; time: number; text: string; sourceUrl: string }) {
  const { id, time, user, text } = post;
  const url = buildPostUrl(post) ?? parseWebUrl(post.sourceUrl)?.href ?? null;
  return { id, createdAt: new Date(time).toISOString(), user, text, url };
}

/** The canonical form of an HTTP or HTTPS address with no credentials. Undefined for any other text. */
function parseWebUrl(text: string): URL | undefined {
  const url = /^https?:\/\//i.test(text) ? URL.parse(text) : null;
  return url && !url.username && !url.password ? url : undefined;
}

const TEXT_LINK = /https?:\/\/[^\s<>"“”]+/gi;
const TRUNCATED_LINK = /…|\.\.\.$/;
const TRAILING_PUNCTUATION = /[.,;:!?'’)\]]{1,9}$/;
const TRACKING_PARAMETER = /^(?:utm_\w+|fbclid|gclid|igshid|mc_[ce]id|ocid|cmpid|smid|smtyp|ref_src|at_\w+|ns_\w+)$/i;
/** What X appends to a truncated tweet or one with media: a link to the tweet itself. */
const SELF_LINK = /^https?:\/\/(?:twitter|x)\.com\/(?:i\/web\/status\/|\w+\/status\/\d+\/(?:photo|video)\/)/i;

/** The complete links in a text. */
export function extractLinks(text: string): string[] {
  const links = (text.match(TEXT_LINK) ?? []).filter((link) => !TRUNCATED_LINK.test(link));
  // A closing bracket is part of an address that has the opening one, as Wikipedia's often do.
  const trim = (link: string) => link.replace(link.includes("(") ? /[.,;:!?'’]{1,9}$/ : TRAILING_PUNCTUATION, "");
  return [...new Set(links.map(trim))];
}

/** One spelling for the addresses of a page: without tracking parameters or a fragment. */
function normaliseLink(link: string): string | undefined {
  const url = SELF_LINK.test(link) ? undefined : parseWebUrl(link);
  if (!url) return undefined;
  for (const name of [...url.searchParams.keys()]) if (TRACKING_PARAMETER.test(name)) url.searchParams.delete(name);
  url.hash = "";
  return url.href;
}

/** One post's use of a link. `author` is the author's hash, or any number that no other post has. */
export type LinkShare = [url: string, author: number];

const PLAIN_LINK = /^https?:\/\/[a-z\d.-]+\/[\w/-]*$/;
const MAX_TOP_LINKS = 5;
const MIN_LINK_AUTHORS = 2;
/** An event is one table item, whose size is limited. */
const MAX_LINK_LENGTH = 500;

/** The links that most authors shared, with the number of posts that have each. */
export function selectTopLinks(shares: LinkShare[]): { url: string; postCount: number }[] {
  const links = new Map<string, { url: string; postCount: number; authors: Set<number> }>();
  for (const [written, author] of shares) {
    // Most links are already in normal form, and parsing them is slow.
    const url = PLAIN_LINK.test(written) && !SELF_LINK.test(written) ? written : normaliseLink(written);
    if (url === undefined) continue;
    const link = links.get(url) ?? { url, postCount: 0, authors: new Set() };
    link.postCount++;
    link.authors.add(author);
    links.set(url, link);
  }
  return [...links.values()]
    .filter(({ url, authors }) => authors.size >= MIN_LINK_AUTHORS && url.length <= MAX_LINK_LENGTH)
    .sort((a, b) => b.authors.size - a.authors.size || b.postCount - a.postCount || (a.url < b.url ? -1 : 1))
    .slice(0, MAX_TOP_LINKS)
    .map(({ url, postCount }) => ({ url, postCount }));
}
