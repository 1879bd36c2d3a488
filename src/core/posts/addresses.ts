// Maps the addresses that users paste into `erase` to the ids and names under which a file could have stored them.

export interface PostAddress {
  /** Every id that the post could have, starting with the text as typed. */
  ids: string[];
  /** Set when the address names a Bluesky post by its author's handle: the id needs that author's DID. */
  blueskyPost?: { handle: string; recordKey: string };
}

export interface AuthorAddress {
  /** Every name that the author could have, starting with the text as typed. */
  names: string[];
  /** The name of a Mastodon account in files from its own server. Other servers and networks can reuse that name. */
  localHandle?: string;
}

interface WebAddress {
  host: string;
  /** Percent-decoded, with no trailing slash. */
  path: string;
  query: URLSearchParams;
}

const BLUESKY_COLLECTION = "app.bsky.feed.post";

const WEB_ADDRESS =
  /^(?:(?:https?:)?\/\/)?((?:[\p{L}\p{N}-]+\.)+[\p{L}\p{N}-]+(?::\d+)?)(\/[^?#\s]*)(?:\?([^#\s]*))?(?:#\S*)?$/iu;
const AT_URI = /^at:\/\/([^/?#\s]+)(?:\/([^/?#\s]+)\/([^/?#\s]+))?\/?(?:[?#]\S*)?$/i;

const TWITTER_HOST = /(?:^|\.)(?:twitter|x)\.com$/;
const TWITTER_STATUS = /^\/(?:(?:i\/web|\w+)\/)?status(?:es)?\/(\d+)(?:\/|$)/i;
const TWITTER_USER_ID = /^\/i\/user\/(\d+)(?:\/|$)/i;
const TWITTER_INTENT = /^\/intent\/(?:user|follow)$/i;
const TWITTER_PROFILE = /^\/@?(\w+)(?:\/|$)/;
/** First path segments that are pages of the site rather than handles. */
const TWITTER_PAGE =
  /^(?:i|intent|home|search|explore|hashtag|share|settings|messages|notifications|compose|status(?:es)?)$/i;

const BLUESKY_HOST = /(?:^|\.)bsky\.app$/;
const BLUESKY_PATH = /^\/profile\/@?([^/]+)(?:\/post\/([^/]+))?(?:\/|$)/;

/** `/@ann`, `/@ann@other.host` or `/users/ann`, and optionally a status id. `/web` and `/deck` prefix the web app's routes. */
const MASTODON_PATH =
  /^(?:\/web|\/deck)?\/(?:@|users\/)([\p{L}\p{N}_.-]+)(?:@([^/@]+))?(?:\/(?:statuses\/)?(\d+|[\dA-Z]{26}))?(?:\/|$)/u;
const MASTODON_HANDLE = /^(?:@|acct:)?([\p{L}\p{N}_.-]+)@([^\s/@]+\.[^\s/@]+)$/u;

const removeDuplicates = (values: string[]): string[] => [...new Set(values.filter((value) => value !== ""))];

function decodePath(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

function parseWebAddress(text: string): WebAddress | undefined {
  // Twitter's addresses of 2010 to 2012 have the path in the fragment.
  const match = WEB_ADDRESS.exec(text.replace("/#!/", "/"));
  if (!match) return undefined;
  const path = decodePath(match[2]);
  return {
    host: match[1].toLowerCase(),
    path: path.endsWith("/") ? path.slice(0, -1) : path,
    query: new URLSearchParams(match[3]),
  };
}

/** `actor` is a DID or a handle. */
function parseBlueskyAddress(text: string, address?: WebAddress): { actor: string; recordKey?: string } | undefined {
  const uri = AT_URI.exec(text);
  if (uri) return { actor: uri[1], recordKey: uri[2] === BLUESKY_COLLECTION ? uri[3] : undefined };
  const match = address && BLUESKY_HOST.test(address.host) ? BLUESKY_PATH.exec(address.path) : null;
  return match ? { actor: match[1], recordKey: match[2] } : undefined;
}

function listTwitterNames({ path, query }: WebAddress): string[] {
  if (TWITTER_INTENT.test(path)) return [query.get("user_id") ?? "", query.get("screen_name") ?? ""];
  const userId = TWITTER_USER_ID.exec(path)?.[1];
  if (userId) return [userId];
  const handle = TWITTER_PROFILE.exec(path)?.[1];
  return handle && !TWITTER_PAGE.test(handle) ? [handle] : [];
}

function listMastodonIds({ host, path }: WebAddress): string[] {
  const [, username, homeHost, statusId] = MASTODON_PATH.exec(path) ?? [];
  if (!statusId) return [];
  // The id in the address of a remote account's status is local to `host`: its home server uses another.
  if (homeHost && homeHost.toLowerCase() !== host) return [statusId];
  return [
    statusId,
    `https://${host}/@${username}/${statusId}`,
    `https://${host}/users/${username}/statuses/${statusId}`,
  ];
}

/** Parses a post's id, or its address on X, Bluesky or Mastodon. Blank text gives no ids. */
export function parsePostAddress(text: string): PostAddress {
  const typed = text.trim();
  const address = parseWebAddress(typed);
  const bluesky = parseBlueskyAddress(typed, address);
  if (bluesky?.recordKey) {
    const { recordKey } = bluesky;
    const isDid = bluesky.actor.startsWith("did:");
    const actor = isDid ? bluesky.actor : bluesky.actor.toLowerCase();
    const uri = `at://${actor}/${BLUESKY_COLLECTION}/${recordKey}`;
    const ids = removeDuplicates([typed, uri, `https://bsky.app/profile/${actor}/post/${recordKey}`]);
    return isDid ? { ids } : { ids, blueskyPost: { handle: actor, recordKey } };
  }
  if (!address) return { ids: removeDuplicates([typed]) };
  const tweetId = TWITTER_STATUS.exec(address.path)?.[1];
  const ids = TWITTER_HOST.test(address.host) ? [tweetId ?? ""] : listMastodonIds(address);
  // On an unknown site the query string may be what identifies the post, so it is dropped only from known addresses.
  return { ids: removeDuplicates([typed, ...ids, ids[0] ? `https://${address.host}${address.path}` : ""]) };
}

/** Parses an author's name, or the address of their profile or of one of their posts. Blank text gives no names. */
export function parseAuthorAddress(text: string): AuthorAddress {
  const typed = text.trim();
  const address = parseWebAddress(typed);
  const bluesky = parseBlueskyAddress(typed, address);
  if (bluesky) return { names: removeDuplicates([typed, bluesky.actor]) };
  if (address && TWITTER_HOST.test(address.host)) {
    return { names: removeDuplicates([typed, ...listTwitterNames(address)]) };
  }
  const [, username, homeHost] = (address ? MASTODON_PATH.exec(address.path) : MASTODON_HANDLE.exec(typed)) ?? [];
  if (!username) return { names: removeDuplicates([typed]) };
  const host = homeHost?.toLowerCase() ?? address?.host;
  const names = removeDuplicates([typed, `${username}@${host}`]);
  return host === address?.host ? { names, localHandle: username } : { names };
}
