// Which records a tombstone list matches, and which further tombstones a matched record implies.

import { isAccountId, isGlobalId, type PostCopy, stripEllipsis } from "../../core/posts/identity.ts";
import {
  AliasKind,
  AUTHOR_HASH,
  ID_HASH,
  ORIGINAL_AUTHOR_HASH,
  ORIGINAL_ID_HASH,
  type PostRecords,
} from "./records.ts";
import {
  digestAuthorship,
  digestContent,
  digestOrigin,
  digestPrefix,
  digestRepost,
  digestText,
  includesSorted,
  type TombstoneBuilder,
  type Tombstones,
} from "./tombstones.ts";

/**
 * The prefix lengths at which truncated reposts are compared. They are far apart, so that an erased text cannot be
 * recovered by guessing one character at a time.
 */
const PREFIX_LENGTHS = [96, 64, 32];
/** If the author's handle is unknown, a shorter text is too common to identify a repost. */
const MIN_DISTINCTIVE_LENGTH = 24;
/** Replaces the handle's hash in a digest when the handle is unknown. */
const UNKNOWN_HANDLE = 0;

/** The reasons for which a record is erased, as bit flags. */
const Match = {
  /** Its id, or an alias of its id. */
  id: 1,
  /** Its id, which other posts may share, together with a content or origin digest. */
  content: 2,
  author: 4,
  /** It has no account id, and its handle is that of an erased account. */
  handle: 8,
  /** It reposts an erased post. */
  originalId: 16,
  /** It reposts an erased author. */
  originalAuthor: 32,
  /** It is `RT @user: ` followed by an erased text. */
  text: 64,
} as const;

const POST_MATCHES = Match.id | Match.content;
const AUTHOR_MATCHES = Match.author | Match.handle;
const ORIGINAL_MATCHES = Match.originalId | Match.originalAuthor;

const readBody = (records: PostRecords, offset: number) =>
  records.bytes.toString("utf8", records.findBodyStart(offset), records.getEnd(offset));

/** Returns the record's `Match` flags, or 0 if `list` does not match it. It runs for every ingested post. */
export function matchRecord(list: Tombstones, records: PostRecords, offset: number): number {
  const { posts, authors, handles, originals } = list;
  const idHash = records.readField(offset, ID_HASH);
  const authorHash = records.readField(offset, AUTHOR_HASH);
  let match = 0;
  if (includesSorted(posts, idHash)) match |= Match.id;
  if (includesSorted(originals, idHash) && hasErasedContent(list, records.readCopy(offset))) match |= Match.content;
  if (includesSorted(authors, authorHash)) match |= Match.author;

  let hasAccountId = false;
  let hasOriginalAuthorAlias = false;
  for (let index = records.countAliases(offset) - 1; index >= 0; index--) {
    const kind = records.getAliasKind(offset, index);
    const hash = records.getAliasHash(offset, index);
    hasAccountId ||= kind === AliasKind.accountId;
    hasOriginalAuthorAlias ||= kind === AliasKind.originalAuthor;
    if (kind === AliasKind.postId) {
      if (includesSorted(posts, hash) || includesSorted(originals, hash)) match |= Match.id;
    } else if (includesSorted(authors, hash)) {
      match |= kind === AliasKind.originalAuthor ? Match.originalAuthor : Match.author;
    }
  }
  if (!hasAccountId && includesSorted(handles, authorHash)) match |= Match.handle;

  if (records.isRepost(offset)) {
    const originalId = records.readField(offset, ORIGINAL_ID_HASH);
    const originalAuthor = records.readField(offset, ORIGINAL_AUTHOR_HASH);
    if (includesSorted(posts, originalId) || includesSorted(originals, originalId)) match |= Match.originalId;
    if (includesSorted(authors, originalAuthor)) match |= Match.originalAuthor;
    if (!hasOriginalAuthorAlias && includesSorted(handles, originalAuthor)) match |= Match.originalAuthor;
  }
  return match || (isRepostOfErasedText(list, records, offset) ? Match.text : 0);
}

function hasErasedContent({ digests }: Tombstones, copy: PostCopy): boolean {
  return includesSorted(digests, digestContent(copy)) || includesSorted(digests, digestOrigin(copy));
}

function isRepostOfErasedText({ locators, digests }: Tombstones, records: PostRecords, offset: number): boolean {
  if (locators.length === 0 || records.findBodyStart(offset) === records.getTextStart(offset)) return false;
  if (!includesSorted(locators, records.computeLocator(offset))) return false;
  const body = readBody(records, offset);
  const stem = stripEllipsis(body);
  const prefixLength = stem === body ? undefined : PREFIX_LENGTHS.find((length) => length <= stem.length);
  return [records.findRepostedHandle(offset), UNKNOWN_HANDLE].some(
    (handleHash) =>
      includesSorted(digests, digestRepost(handleHash, body)) ||
      (prefixLength !== undefined && includesSorted(digests, digestPrefix(handleHash, stem.slice(0, prefixLength)))),
  );
}

/** Whether a record has exactly the text of a post that a user asked to erase. It is reported, but not erased. */
export function hasErasedText({ locators, digests }: Tombstones, records: PostRecords, offset: number): boolean {
  if (locators.length === 0 || !includesSorted(locators, records.computeLocator(offset))) return false;
  return includesSorted(digests, digestText(readBody(records, offset)));
}

/** A record, and the `Match` flags with which `list` matches it. */
interface MatchedRecord {
  list: Tombstones;
  records: PostRecords;
  offset: number;
  match: number;
}

/** The hashes of an author's names, as far as one record has them. */
interface AuthorNames {
  accountIds: number[];
  handles: number[];
}

/**
 * Adds the tombstones that can be derived only from a matched record: the post's other ids, its author's other names,
 * and its text, which identifies reposts that do not have the original's id.
 */
export function addImpliedTombstones(
  builder: TombstoneBuilder,
  list: Tombstones,
  records: PostRecords,
  offset: number,
) {
  const { id, user } = records.readPost(offset);
  // A Bluesky URI already identifies the post and its author, and Bluesky's reposts do not copy the text.
  if (list.isNotice && id.startsWith("at://") && records.countAliases(offset) === 0) return;

  const match = matchRecord(list, records, offset);
  const matched = { list, records, offset, match };
  if (match & ORIGINAL_MATCHES) addOriginalTombstones(builder, matched);
  if (!(match & (POST_MATCHES | AUTHOR_MATCHES))) return;

  const names = {
    accountIds: records.listAliases(offset, AliasKind.accountId),
    handles: records.listAliases(offset, AliasKind.handle),
  };
  if (user !== "") names[isAccountId(user) ? "accountIds" : "handles"].push(records.readField(offset, AUTHOR_HASH));
  addPostTombstones(builder, matched, id, names);

  const authorship = digestAuthorship(records.readField(offset, ID_HASH), isAccountId(user));
  const suppliesErasedAuthorName = !records.isRepost(offset) && includesSorted(list.digests, authorship);
  if (match & AUTHOR_MATCHES || suppliesErasedAuthorName) addAuthorTombstones(builder, matched, id, names);
}

/** What a repost reveals about its erased original: its text, its id and its author's handle. */
function addOriginalTombstones(builder: TombstoneBuilder, matched: MatchedRecord): void {
  const { list, records, offset, match } = matched;
  const originalId = records.readField(offset, ORIGINAL_ID_HASH);
  const handleHash = records.findRepostedHandle(offset);
  addRepostTextTombstones(builder, matched, handleHash);
  if (originalId === 0) return;
  if (includesSorted(list.digests, digestAuthorship(originalId, false))) builder.add("handles", handleHash);
  if (match & Match.originalAuthor) {
    builder.add("posts", originalId);
    if (handleHash !== UNKNOWN_HANDLE) builder.add("digests", digestAuthorship(originalId, true));
  }
}

/** All ids of an erased post and, unless it is a repost, its text. */
function addPostTombstones(builder: TombstoneBuilder, matched: MatchedRecord, id: string, names: AuthorNames): void {
  const { list, records, offset, match } = matched;
  const idAliases = records.listAliases(offset, AliasKind.postId);
  builder.add(isGlobalId(id) || idAliases.length > 0 ? "posts" : "originals", records.readField(offset, ID_HASH));
  builder.add("posts", ...idAliases);
  if (records.isRepost(offset)) return;
  addRepostTextTombstones(builder, matched, names.handles[0] ?? UNKNOWN_HANDLE);
  if (!list.isNotice && match & POST_MATCHES) builder.add("digests", digestText(readBody(records, offset)));
}

/** All names of an erased author, and an authorship digest for each kind of name that the record lacks. */
function addAuthorTombstones(builder: TombstoneBuilder, matched: MatchedRecord, id: string, names: AuthorNames): void {
  const { records, offset } = matched;
  builder.add("authors", ...names.accountIds);
  builder.add("handles", ...names.handles);
  if (records.isRepost(offset) || !isGlobalId(id)) return;
  const idHash = records.readField(offset, ID_HASH);
  if (names.accountIds.length === 0) builder.add("digests", digestAuthorship(idHash, true));
  if (names.handles.length === 0) builder.add("digests", digestAuthorship(idHash, false));
}

/** The tombstones with which `isRepostOfErasedText` matches whole or truncated reposts of the record's body. */
function addRepostTextTombstones(builder: TombstoneBuilder, { records, offset }: MatchedRecord, handleHash: number) {
  const body = readBody(records, offset);
  builder.add("locators", records.computeLocator(offset));
  if (handleHash === UNKNOWN_HANDLE && body.length < MIN_DISTINCTIVE_LENGTH) return;
  builder.add("digests", digestRepost(handleHash, body));
  const stem = stripEllipsis(body);
  for (const length of PREFIX_LENGTHS) {
    if (length <= stem.length) builder.add("digests", digestPrefix(handleHash, stem.slice(0, length)));
  }
}
