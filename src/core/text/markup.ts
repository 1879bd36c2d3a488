// Recognises URLs, user names, HTML entities and truncation marks. Each function examines bytes[offset, end).
import { LOWER_CASE, matchesAsciiAt } from "./characters.ts";

const SPACE = 32;
const HASH = 35;
const AMPERSAND = 38;
const HYPHEN = 45;
const DOT = 46;
const SLASH = 47;
const COLON = 58;
const SEMICOLON = 59;
const AT_SIGN = 64;
const MAX_HOST_BYTES = 64;
/** Authors often end a short post with "...", so it is treated as truncation only in a post of this length. */
const MIN_DOT_TRUNCATED_POST_BYTES = 120;

/** Whether the word bytes[start, offset) begins a URL: "https://", "www." or "bit.ly/". */
export function isUrlStart(bytes: Uint8Array, start: number, offset: number, end: number): boolean {
  if (bytes[offset] === COLON) return matchesAsciiAt(bytes, offset, end, "://");
  if (bytes[offset] !== DOT || offset + 1 === end || LOWER_CASE[bytes[offset + 1]] === 0) return false;
  if (offset - start === 3 && matchesAsciiAt(bytes, start, end, "www")) return true;
  const limit = Math.min(end, offset + MAX_HOST_BYTES);
  let cursor = offset;
  while (cursor < limit && (LOWER_CASE[bytes[cursor]] !== 0 || bytes[cursor] === DOT || bytes[cursor] === HYPHEN))
    cursor++;
  return cursor < limit && bytes[cursor] === SLASH && bytes[cursor - 1] >= 97 && bytes[cursor - 2] >= 97;
}

export function findUrlEnd(bytes: Uint8Array, offset: number, end: number): number {
  let cursor = offset;
  while (cursor < end && bytes[cursor] > SPACE && bytes[cursor] < 128) cursor++;
  return cursor;
}

/** Returns the end of the name that follows an "@", including any host: ann, ann.bsky.social or ann@example.org. */
export function findUserNameEnd(bytes: Uint8Array, offset: number, end: number): number {
  let cursor = offset;
  for (; cursor < end; cursor++) {
    if (LOWER_CASE[bytes[cursor]] !== 0) continue;
    const isJoiner = bytes[cursor] === DOT || bytes[cursor] === HYPHEN || bytes[cursor] === AT_SIGN;
    if (!isJoiner || cursor === offset || cursor + 1 === end || LOWER_CASE[bytes[cursor + 1]] === 0) break;
  }
  return cursor;
}

/** Returns the end of an HTML entity, given the `offset` after its "&". Returns `offset` if there is no entity. */
export function findHtmlEntityEnd(bytes: Uint8Array, offset: number, end: number): number {
  const limit = Math.min(end, offset + 8);
  let cursor = offset;
  while (cursor < limit && (LOWER_CASE[bytes[cursor]] !== 0 || bytes[cursor] === HASH)) cursor++;
  if (cursor - offset < 2 || cursor === end || bytes[cursor] !== SEMICOLON) return offset;
  // Double-escaped text contains "&amp;amp;".
  while (matchesAsciiAt(bytes, cursor + 1, end, "amp;")) cursor += 4;
  return cursor + 1;
}

/** Whether there is an ellipsis at `offset` that ends the post bytes[start, end), or is followed by a URL. */
export function isTruncatedAt(bytes: Uint8Array, start: number, offset: number, end: number): boolean {
  const isEllipsis =
    offset + 3 <= end && bytes[offset] === 0xe2 && bytes[offset + 1] === 0x80 && bytes[offset + 2] === 0xa6;
  if (!isEllipsis && !(end - start >= MIN_DOT_TRUNCATED_POST_BYTES && matchesAsciiAt(bytes, offset, end, "...")))
    return false;
  let cursor = offset + 3;
  while (cursor < end && bytes[cursor] <= SPACE) cursor++;
  return cursor === end || matchesAsciiAt(bytes, cursor, end, "http");
}

// The functions below apply only to the default preset.

/** Top-level domains that identify a URL even without a path. None is a common word after a missing space. */
const TOP_LEVEL_DOMAIN = /^(?:com|org|net|gov|edu|info|io|co|tv|fm|ly|app|news|social|uk|fr|nl|ru|jp|br|ca|au|ch|cn)$/;
const MAX_TOP_LEVEL_DOMAIN_LENGTH = 6;
const MAX_SHORTCODE_LENGTH = 40;
const MAX_HAN_USER_NAME_BYTES = 60;

export const isAsciiCapital = (byte: number): boolean => byte >= 65 && byte <= 90;
const isAsciiLetter = (byte: number) => LOWER_CASE[byte] >= 97;
/** Whether a UTF-8 lead byte starts a character in U+4000 to U+9FFF, the common Han ideographs. */
export const isHanLeadByte = (byte: number): boolean => byte >= 0xe4 && byte <= 0xe9;

/** As `isUrlStart`, but accepts "example.com" without a path, and rejects "stopped.Police/fire". */
export function isUrlOrDomainStart(bytes: Uint8Array, start: number, offset: number, end: number): boolean {
  if (bytes[offset] !== DOT || (offset - start === 3 && matchesAsciiAt(bytes, start, end, "www"))) {
    return isUrlStart(bytes, start, offset, end);
  }
  const limit = Math.min(end, offset + MAX_HOST_BYTES);
  let labelStart = offset;
  let hostEnd = offset;
  while (hostEnd + 1 < limit && bytes[hostEnd] === DOT && LOWER_CASE[bytes[hostEnd + 1]] !== 0) {
    labelStart = ++hostEnd;
    while (hostEnd < limit && (LOWER_CASE[bytes[hostEnd]] !== 0 || bytes[hostEnd] === HYPHEN)) hostEnd++;
  }
  if (hostEnd - labelStart < 2 || bytes[labelStart] < 97) return false;
  if (hostEnd < end && bytes[hostEnd] === SLASH) return true;
  if (hostEnd - labelStart > MAX_TOP_LEVEL_DOMAIN_LENGTH) return false;
  return TOP_LEVEL_DOMAIN.test(String.fromCharCode(...bytes.subarray(labelStart, hostEnd)));
}

/** Returns the end of the abbreviation ("U.S.", "AT&T") that the word bytes[start, offset) begins, or `offset`. */
export function findAbbreviationEnd(bytes: Uint8Array, start: number, offset: number, end: number): number {
  if (!isAsciiLetter(bytes[start])) return offset;
  const endsWord = (index: number) => index >= end || LOWER_CASE[bytes[index]] === 0;
  let next = offset;
  if (bytes[offset] === DOT && offset - start === 1) {
    while (next + 1 < end && bytes[next] === DOT && isAsciiLetter(bytes[next + 1]) && endsWord(next + 2)) next += 2;
    return next > offset && next < end && bytes[next] === DOT ? next + 1 : next;
  }
  if (bytes[offset] !== AMPERSAND) return offset;
  next = matchesAsciiAt(bytes, offset, end, "&amp;") ? offset + 5 : offset + 1;
  if (next >= end || !isAsciiLetter(bytes[next])) return offset;
  if (endsWord(next + 1)) return next + 1;
  return isAsciiCapital(bytes[next + 1]) && endsWord(next + 2) ? next + 2 : offset;
}

/** Returns the end of the custom emoji, such as ":party_cat:", whose first colon is at `offset`, or `offset`. */
export function findShortcodeEnd(bytes: Uint8Array, start: number, offset: number, end: number): number {
  if (offset > start && bytes[offset - 1] > SPACE && bytes[offset - 1] !== COLON) return offset;
  const limit = Math.min(end, offset + MAX_SHORTCODE_LENGTH);
  let next = offset + 1;
  while (next < limit && LOWER_CASE[bytes[next]] !== 0) next++;
  return next > offset + 2 && next < limit && bytes[next] === COLON ? next + 1 : offset;
}

/** Returns the end of a Weibo user name that starts at `offset`, or `offset` if no colon or space delimits one. */
export function findHanUserNameEnd(bytes: Uint8Array, offset: number, end: number): number {
  if (offset >= end || !isHanLeadByte(bytes[offset])) return offset;
  for (let next = offset; next <= Math.min(end, offset + MAX_HAN_USER_NAME_BYTES); next++) {
    if (next === end || bytes[next] <= SPACE || bytes[next] === COLON) return next;
    // Ideographic and full-width punctuation, U+3000 to U+303F and U+FF00 to U+FF3F.
    if ((bytes[next] === 0xe3 && bytes[next + 1] === 0x80) || (bytes[next] === 0xef && bytes[next + 1] === 0xbc)) {
      return next;
    }
  }
  return offset;
}
