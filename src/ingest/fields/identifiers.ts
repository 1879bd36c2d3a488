// Parses the identifiers of posts and authors, including those that a spreadsheet or JSON.parse has altered.
import { hash } from "node:crypto";
import type { Post } from "../../core/posts/post.ts";
import { MAX_ID_ALIASES, MAX_NAME_LENGTH } from "../limits.ts";
import type { Account } from "../records.ts";

/** Whether `value` is a number above 2^53, which JSON.parse may have rounded. */
export const isInexact = (value: unknown): boolean => typeof value === "number" && value > Number.MAX_SAFE_INTEGER;

const POSITIVE_INTEGER = /^[1-9]\d*$/;
/** `="123"` and `'123` prevent rounding by a spreadsheet; pandas writes `123.0` in a column with missing values. */
const DECORATED_INTEGER = /^(?:="(\d+)"|'(\d+)'?|(\d+)[.,]0+)$/;
const DIGIT_GROUPED_INTEGER = /^\d{1,3}(?:[,.\s]\d{3}){2,}$/;
const MISSING_ID = /^(?:|-|na|n\/a|nan|null|none|nil|undefined|#+|#[a-z/]+[!?]?)$/i;
/** Placeholders for a missing author. Treated as names, they would attribute all such posts to one account. */
const MISSING_USER =
  /^(?:NA|N\/A|n\/a|<NA>|NaN|nan|NULL|null|None|\\N|undefined|[Uu]nknown|[Aa]nonymous|\[(?:deleted|removed)\])$/;
const EXPONENT_NOTATION = /^\d(?:[.,]\d+)?e\+\d+$|^\d[.,]\d+e\d+$/i;

/** Returns a string or number as a trimmed string, and "" for any other value. */
export function toTrimmedString(value: unknown): string {
  return typeof value === "string" ? value.trim() : typeof value === "number" ? String(value) : "";
}

/** Returns the id without decoration, or "" if it is missing, a placeholder or evidently rounded. */
export function parsePostId(value: unknown): string {
  if (typeof value === "string" && POSITIVE_INTEGER.test(value)) return value;
  const id = toTrimmedString(value).replace(DECORATED_INTEGER, "$1$2$3");
  if (isInexact(value) || MISSING_ID.test(id) || EXPONENT_NOTATION.test(id)) return "";
  return DIGIT_GROUPED_INTEGER.test(id) ? id.replace(/\D/g, "") : id;
}

/** Returns the author without a leading @, or "" if missing. A value that may be a numeric id is parsed as an id. */
export function parseUser(value: unknown): string {
  const name = toTrimmedString(value);
  if (MISSING_USER.test(name)) return "";
  const firstCharCode = name.charCodeAt(0);
  // 64 is "@". Digits, and the first characters of decorated ids, have lower codes.
  return firstCharCode === 64 ? name.slice(1) : firstCharCode < 64 ? parsePostId(value) : name;
}

export const isLongNumber = (id: string): boolean => id.length > 15 && POSITIVE_INTEGER.test(id);

/**
 * Whether `id` could result from rounding to a double or to a spreadsheet's 15 digits. True for a few exact ids too.
 */
export const mayBeRounded = (id: string): boolean => id.endsWith("0") && id === String(Number(id));

/** Whether a path segment of `url` is `id`. Tells a post's own address from a link that it shares. */
export const isUrlOfPost = (url: unknown, id: unknown): boolean =>
  typeof url === "string" && url.split(/[/?#]/).indexOf(parsePostId(id) || "/") > 2;

/** Returns a deterministic id for a post that has none. `fallbackKey` distinguishes posts that have no author. */
export function derivePostId({ time, user, text }: Post, fallbackKey: string): string {
  return `~${hash("sha256", `${time}\n${user || fallbackKey}\n${text}`, "base64url").slice(0, 21)}`;
}

// Aliases are alternative identifiers of a post or its author. Erasure follows them and is irreversible, so a value
// that several posts or authors could share, such as a display name or a rounded id, is never an alias.

const ACCOUNT_ID = /^(?:[1-9]\d*|did:[a-z]+:[\w.:%-]+)$/;
const HANDLE = /^[\p{L}\p{N}_.-]+(?:@[\w.:-]+)?$/u;
const AT_URI_DID = /^at:\/\/(did:[^/]+)\//;
/** Bluesky's placeholder for every handle that fails verification. */
const INVALID_HANDLE = "handle.invalid";

const isHandle = (name: string): boolean => name !== INVALID_HANDLE && HANDLE.test(name);
/** A Bluesky handle is a domain name. */
const isBlueskyHandle = (name: string): boolean => name.includes(".") && isHandle(name);

function parseAccountId({ id: value, isIdExact }: Account): string | undefined {
  const id = parsePostId(value);
  const isRounded = !isIdExact && isLongNumber(id) && mayBeRounded(id);
  return !isRounded && ACCOUNT_ID.test(id) ? id : undefined;
}

function selectAlias(user: string, account: Account): string | undefined {
  if (account.address !== undefined) return user === account.handle ? account.address : undefined;
  const id = parseAccountId(account);
  if (id === undefined) return undefined;
  const handle = user === id ? parseUser(account.handle) : user;
  if (!(id.startsWith("did:") ? isBlueskyHandle(handle) : isHandle(handle))) return undefined;
  return user === id ? handle : id;
}

/** Returns the account's id if `user` is its handle, and its handle if `user` is its id. */
export function parseUserAlias(user: string, account: Account | undefined): string | undefined {
  const alias = account && selectAlias(user, account);
  return alias !== undefined && alias !== user && alias.length <= MAX_NAME_LENGTH ? alias : undefined;
}

/** Returns the DID in `postId` if that is an at:// URI and `user` is a Bluesky handle. */
export function parseAuthorDid(postId: string, user: string): string | undefined {
  return postId.startsWith("at://") && isBlueskyHandle(user) ? AT_URI_DID.exec(postId)?.[1] : undefined;
}

/** Returns the distinct valid ids in `values` other than `postId`, or undefined if there are none. */
export function parseIdAliases(postId: string, values: unknown[]): string[] | undefined {
  const aliases: string[] = [];
  for (const value of values) {
    const alias = parsePostId(value);
    if (alias === "" || alias === postId || alias.length > MAX_NAME_LENGTH || aliases.includes(alias)) continue;
    if (aliases.push(alias) === MAX_ID_ALIASES) break;
  }
  return aliases.length > 0 ? aliases : undefined;
}
