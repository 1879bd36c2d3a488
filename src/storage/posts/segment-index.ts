// A segment's trailer: an index, about a fifteenth of the segment's size, that tells whether it can contain a post.

import { DERIVED_ID_MARK, MIN_GLOBAL_ID_LENGTH, type TimeReading } from "../../core/posts/identity.ts";
import { createColumnarCodec } from "../codecs/columnar.ts";
import {
  AUTHOR_HASH,
  ID_HASH,
  ORIGINAL_AUTHOR_HASH,
  ORIGINAL_ID_HASH,
  type PostRecords,
  RECORD_HEADER_BYTES,
  TIME,
} from "./records.ts";

export interface SegmentIndex extends TimeReading {
  /** The hashes of the ids that are unique beyond their file. */
  globalIds: Float64Array;
  /** The low 32 bits of every other hash by which a tombstone can match a record. */
  keys: Uint32Array;
  /** The posts that deletion notices removed, as rows of `DeletionField`. */
  deleted: Float64Array;
}

export const DeletionField = { key: 0, time: 1, author: 2, repostedHandle: 3 } as const;
export const DELETION_FIELD_COUNT = 4;

export const segmentIndexCodec = createColumnarCodec<SegmentIndex>("segment-index", 1);

const DERIVED_ID_BYTE = DERIVED_ID_MARK.charCodeAt(0);
/** The id, the author, the locator, and the original's id and author. */
const MAX_FIXED_KEYS = 5;

export function buildLookupColumns(records: PostRecords, offsets: number[]): Pick<SegmentIndex, "globalIds" | "keys"> {
  let capacity = MAX_FIXED_KEYS * offsets.length;
  for (const offset of offsets) capacity += records.countAliases(offset);
  const globalIds = new Float64Array(offsets.length);
  const keys = new Uint32Array(capacity);
  let idCount = 0;
  let keyCount = 0;
  for (const offset of offsets) {
    const idBytes = records.getUserStart(offset) - offset - RECORD_HEADER_BYTES;
    const isGlobal = idBytes >= MIN_GLOBAL_ID_LENGTH && records.bytes[offset + RECORD_HEADER_BYTES] !== DERIVED_ID_BYTE;
    if (isGlobal) globalIds[idCount++] = records.readField(offset, ID_HASH);
    else keys[keyCount++] = records.readField(offset, ID_HASH);
    keys[keyCount++] = records.readField(offset, AUTHOR_HASH);
    keys[keyCount++] = records.computeLocator(offset);
    if (records.isRepost(offset)) {
      keys[keyCount++] = records.readField(offset, ORIGINAL_ID_HASH);
      keys[keyCount++] = records.readField(offset, ORIGINAL_AUTHOR_HASH);
    }
    for (let alias = records.countAliases(offset) - 1; alias >= 0; alias--) {
      keys[keyCount++] = records.getAliasHash(offset, alias);
    }
  }
  return { globalIds: globalIds.subarray(0, idCount), keys: keys.subarray(0, keyCount) };
}

export function buildDeletionRow(records: PostRecords, offset: number): number[] {
  const time = records.readField(offset, TIME);
  const key = records.computePostKey(offset);
  return [key, time, records.readField(offset, AUTHOR_HASH), records.findRepostedHandle(offset)];
}
