// The binary format of a stored post.

import type { PublicPost } from "../../core/event.ts";
import { combineHashes, hashBytes, hashText } from "../../core/hash.ts";
import { isAccountId, MIN_GLOBAL_ID_LENGTH, type PostCopy, unqualifyId } from "../../core/posts/identity.ts";
import { extractLinks } from "../../core/posts/links.ts";
import { hashAuthor, type Post } from "../../core/posts/post.ts";

// A record has these little-endian fields at these byte offsets, followed by the id, the user, the aliases, the
// URLs and the text. Strings are UTF-8. The URLs are lines: the post's own address, which may be empty, and then its
// links. A version 1 record is a valid version 2 record with no aliases and no URLs.
export const ID_HASH = 0;
export const AUTHOR_HASH = 8;
export const ORIGINAL_ID_HASH = 16;
export const ORIGINAL_AUTHOR_HASH = 24;
export const TIME = 32;
export const REVISION = 40;
const FLAGS = 48;
// The byte lengths of the five variable-length sections.
const ID_BYTES = 49;
const URL_BYTES = 51;
const USER_BYTES = 53;
const ALIAS_BYTES = 55;
const TEXT_BYTES = 57;
export const RECORD_HEADER_BYTES = 61;

const REPOST_FLAG = 1;
const DATE_ONLY_FLAG = 2;

/** An alias is one of these bytes and a hash. Aliases serve only to find a post that is to be erased. */
export const AliasKind = { postId: 1, accountId: 2, handle: 3, originalAuthor: 4 } as const;
export type AliasKind = (typeof AliasKind)[keyof typeof AliasKind];

const ALIAS_SIZE = 9;
const MAX_ID_ALIASES = 30;
const LOCATOR_BYTES = 24;
const REPOST_PREFIX = Buffer.from("RT @").readUInt32LE();
const [SPACE, COLON, SLASH] = Buffer.from(" :/");

const joinUrls = ({ url = "", links }: Post): string => (links ? `${url}\n${links.join("\n")}` : url);

/** Contiguous post records in a buffer. A record is identified by its byte offset. */
export class PostRecords {
  readonly bytes: Buffer;
  private readonly view: DataView;

  constructor(bytes: Uint8Array) {
    this.bytes = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  /** An upper bound on the size of the post's record: a UTF-16 code unit takes up to three bytes of UTF-8. */
  static getMaxRecordSize(post: Post): number {
    return (
      RECORD_HEADER_BYTES +
      ALIAS_SIZE * (MAX_ID_ALIASES + 2) +
      3 * (post.id.length + post.user.length + post.text.length + joinUrls(post).length)
    );
  }

  /** Writes the post's record at `offset`, and returns the offset of its end. */
  writePost(offset: number, post: Post): number {
    const { bytes, view } = this;
    const userStart = this.writeShortString(post.id, offset + RECORD_HEADER_BYTES);
    const aliasStart = this.writeShortString(post.user, userStart);
    const urlStart = this.writeAliases(post, aliasStart);
    const textStart = this.writeShortString(joinUrls(post), urlStart);
    const textBytes = bytes.write(post.text, textStart);
    view.setFloat64(offset + ID_HASH, hashBytes(bytes, offset + RECORD_HEADER_BYTES, userStart), true);
    view.setFloat64(offset + AUTHOR_HASH, hashAuthor(post.user), true);
    view.setFloat64(offset + ORIGINAL_ID_HASH, post.original?.id ? hashText(post.original.id) : 0, true);
    view.setFloat64(offset + ORIGINAL_AUTHOR_HASH, post.original ? hashAuthor(post.original.user) : 0, true);
    view.setFloat64(offset + TIME, post.time, true);
    view.setFloat64(offset + REVISION, post.revision ?? 0, true);
    bytes[offset + FLAGS] = (post.original ? REPOST_FLAG : 0) | (post.timeAssumptions?.isDateOnly ? DATE_ONLY_FLAG : 0);
    view.setUint16(offset + ID_BYTES, userStart - offset - RECORD_HEADER_BYTES, true);
    view.setUint16(offset + USER_BYTES, aliasStart - userStart, true);
    view.setUint16(offset + ALIAS_BYTES, urlStart - aliasStart, true);
    view.setUint16(offset + URL_BYTES, textStart - urlStart, true);
    view.setUint32(offset + TEXT_BYTES, textBytes, true);
    return textStart + textBytes;
  }

  /** Reads a float64 field, such as `ID_HASH` or `TIME`. */
  readField(offset: number, field: number): number {
    return this.view.getFloat64(offset + field, true);
  }

  isRepost(offset: number): boolean {
    return (this.bytes[offset + FLAGS] & REPOST_FLAG) !== 0;
  }

  getUserStart(offset: number): number {
    return offset + RECORD_HEADER_BYTES + this.view.getUint16(offset + ID_BYTES, true);
  }

  getAliasStart(offset: number): number {
    return this.getUserStart(offset) + this.view.getUint16(offset + USER_BYTES, true);
  }

  getTextStart(offset: number): number {
    return this.getAliasStart(offset) + this.view.getUint16(offset + ALIAS_BYTES, true) + this.getUrlBytes(offset);
  }

  getUrlBytes(offset: number): number {
    return this.view.getUint16(offset + URL_BYTES, true);
  }

  getEnd(offset: number): number {
    return this.getTextStart(offset) + this.view.getUint32(offset + TEXT_BYTES, true);
  }

  readId(offset: number): string {
    return this.bytes.toString("utf8", offset + RECORD_HEADER_BYTES, this.getUserStart(offset));
  }

  countAliases(offset: number): number {
    return this.view.getUint16(offset + ALIAS_BYTES, true) / ALIAS_SIZE;
  }

  getAliasKind(offset: number, index: number): AliasKind {
    return this.bytes[this.getAliasStart(offset) + index * ALIAS_SIZE] as AliasKind;
  }

  getAliasHash(offset: number, index: number): number {
    return this.view.getFloat64(this.getAliasStart(offset) + index * ALIAS_SIZE + 1, true);
  }

  listAliases(offset: number, kind: AliasKind): number[] {
    const indices = Array.from({ length: this.countAliases(offset) }, (_, index) => index);
    return indices.flatMap((index) =>
      this.getAliasKind(offset, index) === kind ? this.getAliasHash(offset, index) : [],
    );
  }

  /** The hashes of the author's names: `user`, and the handle or account id that the source gave beside it. */
  listAuthorHashes(offset: number): number[] {
    const hashes = [this.readField(offset, AUTHOR_HASH)];
    for (let index = this.countAliases(offset) - 1; index >= 0; index--) {
      const kind = this.getAliasKind(offset, index);
      if (kind === AliasKind.accountId || kind === AliasKind.handle) hashes.push(this.getAliasHash(offset, index));
    }
    return hashes;
  }

  /** The offset of the body: the text without any leading `RT @user: `. */
  findBodyStart(offset: number): number {
    const [start, end] = [this.getTextStart(offset), this.getEnd(offset)];
    if (end - start < 4 || this.view.getUint32(start, true) !== REPOST_PREFIX) return start;
    let space = start + 4;
    while (space < end && this.bytes[space] !== SPACE) space++;
    return space < end && this.bytes[space - 1] === COLON ? space + 1 : start;
  }

  /** The hash of the user in a leading `RT @user: `, or 0. */
  findRepostedHandle(offset: number): number {
    const [start, bodyStart] = [this.getTextStart(offset), this.findBodyStart(offset)];
    return start === bodyStart ? 0 : hashAuthor(this.bytes.toString("utf8", start + "RT ".length, bodyStart - 2));
  }

  /** A hash of the body's first bytes, which a post shares with its reposts and its truncated copies. */
  computeLocator(offset: number): number {
    const start = this.findBodyStart(offset);
    return hashBytes(this.bytes, start, Math.min(start + LOCATOR_BYTES, this.getEnd(offset)));
  }

  /**
   * A hash that identifies the post within its day, in memberships and deletions. A short id may be shared by
   * different posts, so it is combined with the time, the author and the start of the text.
   */
  computePostKey(offset: number): number {
    const idHash = this.readField(offset, ID_HASH);
    if (this.view.getUint16(offset + ID_BYTES, true) >= MIN_GLOBAL_ID_LENGTH) return idHash;
    const parts = [this.readField(offset, AUTHOR_HASH), this.computeLocator(offset), this.readField(offset, TIME)];
    return parts.reduce(combineHashes, idHash);
  }

  /** The links that the source listed for the post, or else those in its text. */
  listLinks(offset: number): string[] {
    const listedLinks = this.readUrls(offset).slice(1);
    if (listedLinks.length > 0) return listedLinks;
    const [start, end] = [this.getTextStart(offset), this.getEnd(offset)];
    // Most posts have none, and are not decoded.
    for (let index = start; index < end - 1; index++) {
      if (this.bytes[index] === COLON && this.bytes[index + 1] === SLASH) {
        return extractLinks(this.bytes.toString("utf8", start, end));
      }
    }
    return [];
  }

  readPost(offset: number) {
    return {
      id: this.readId(offset),
      time: this.readField(offset, TIME),
      user: this.bytes.toString("utf8", this.getUserStart(offset), this.getAliasStart(offset)),
      text: this.bytes.toString("utf8", this.getTextStart(offset), this.getEnd(offset)),
    };
  }

  /** The post's own address as the source gave it, or "". */
  readSourceUrl(offset: number): string {
    return this.readUrls(offset)[0] ?? "";
  }

  readCopy(offset: number): PostCopy {
    const isDateOnly = (this.bytes[offset + FLAGS] & DATE_ONLY_FLAG) !== 0;
    return { ...this.readPost(offset), revision: this.readField(offset, REVISION), isDateOnly };
  }

  /** A copy of the record with its time replaced. */
  copyWithTime(offset: number, time: number): Buffer {
    const copy = Buffer.from(this.bytes.subarray(offset, this.getEnd(offset)));
    copy.writeDoubleLE(time, TIME);
    return copy;
  }

  /** The offsets of the records before byte `end` that satisfy `predicate`. */
  selectOffsets(predicate: (offset: number) => boolean, end = this.bytes.length): number[] {
    const offsets: number[] = [];
    for (let offset = 0; offset < end; offset = this.getEnd(offset)) if (predicate(offset)) offsets.push(offset);
    return offsets;
  }

  /** The offsets of all records before byte `end`. */
  listOffsets(end = this.bytes.length): number[] {
    return this.selectOffsets(() => true, end);
  }

  private readUrls(offset: number): string[] {
    const [end, length] = [this.getTextStart(offset), this.getUrlBytes(offset)];
    return length > 0 ? this.bytes.toString("utf8", end - length, end).split("\n") : [];
  }

  private writeAliases({ idAliases, userAlias, original }: Post, start: number): number {
    let end = start;
    if (idAliases) {
      for (const id of idAliases.slice(-MAX_ID_ALIASES)) end = this.writeAlias(end, AliasKind.postId, hashText(id));
    }
    if (userAlias) {
      end = this.writeAlias(
        end,
        isAccountId(userAlias) ? AliasKind.accountId : AliasKind.handle,
        hashAuthor(userAlias),
      );
    }
    return original?.userAlias ? this.writeAlias(end, AliasKind.originalAuthor, hashAuthor(original.userAlias)) : end;
  }

  private writeAlias(start: number, kind: AliasKind, hash: number): number {
    this.bytes[start] = kind;
    this.view.setFloat64(start + 1, hash, true);
    return start + ALIAS_SIZE;
  }

  /** Ids and user names are mostly short and ASCII, for which this loop is faster than `Buffer.write`. */
  private writeShortString(text: string, start: number): number {
    for (let index = 0; index < text.length; index++) {
      const code = text.charCodeAt(index);
      if (code > 127) return start + this.bytes.write(text, start);
      this.bytes[start + index] = code;
    }
    return start + text.length;
  }
}

/** The `computePostKey` of the record from which `post` was read. */
export function computePublicPostKey({ id, createdAt, user, text }: PublicPost): number {
  const post = { id: unqualifyId(id), time: Date.parse(createdAt), user, text };
  const records = new PostRecords(Buffer.allocUnsafe(PostRecords.getMaxRecordSize(post)));
  records.writePost(0, post);
  return records.computePostKey(0);
}
