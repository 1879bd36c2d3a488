// Pairs the records of a stored segment with their copies in newly added segments. A pair is matched either by a global
// id, or by content together with a time shift that the difference between the two time readings explains.

import { MINUTE_MS, QUARTER_HOUR_MS } from "../../core/dates.ts";
import { hashBytes } from "../../core/hash.ts";
import {
  findReadingShift,
  hasSameContent,
  isGlobalId,
  isSamePost,
  serialiseAssumptions,
} from "../../core/posts/identity.ts";
import { AUTHOR_HASH, ID_HASH, TIME } from "../../storage/posts/records.ts";
import type { SegmentIndex } from "../../storage/posts/segment-index.ts";
import type { LoadedSegment } from "../../storage/posts/segments.ts";

/** The maximum number of records kept for one id or text, so that many posts with one text take linear time. */
const MAX_RECORDS_PER_KEY = 1024;
/** The fraction of the records in two files' common time span that must show a shift for it to be accepted. */
const MIN_SHIFT_SUPPORT_RATIO = 0.15;

interface RecordRef {
  loaded: LoadedSegment;
  offset: number;
}

export interface CopyPair {
  added: RecordRef;
  stored: RecordRef;
  /** The minutes from the stored time to the added one. Absent if the pair was matched by a global id. */
  shift?: number;
}

type KeyFunction = (ref: RecordRef) => number;

export const getTime = ({ loaded, offset }: RecordRef): number => loaded.records.readField(offset, TIME);
const getIdHash: KeyFunction = ({ loaded, offset }) => loaded.records.readField(offset, ID_HASH);
const hashPostText: KeyFunction = ({ loaded: { records }, offset }) =>
  hashBytes(records.bytes, records.getTextStart(offset), records.getEnd(offset));
const hashTextAndAuthor: KeyFunction = (ref) =>
  hashPostText(ref) / 2 + ref.loaded.records.readField(ref.offset, AUTHOR_HASH) / 2;
/** Time zone offsets are multiples of 15 minutes, so the minute modulo 15 is the same in every zone. */
const hashTextAndMinute: KeyFunction = (ref) =>
  hashPostText(ref) - Math.floor((getTime(ref) % QUARTER_HOUR_MS) / MINUTE_MS);

/** Equal for duplicate records, as from a repeated row, so that they count as one. */
const getRecordKey = (ref: RecordRef) => `${getIdHash(ref)} ${getTime(ref)}`;

export const hasSameReading = (a: SegmentIndex, b: SegmentIndex): boolean =>
  serialiseAssumptions(a.assumptions) === serialiseAssumptions(b.assumptions);

export class CopyMatcher {
  /** One hash index of the added records for each key function, built on first use. */
  private readonly indexes = new Map<KeyFunction, Map<number, RecordRef[]>>();

  /** @param addedSegments Segments that all have the same time reading. */
  constructor(private readonly addedSegments: LoadedSegment[]) {}

  /** Pairs the records of `stored` with their copies. Pairs matched by content are one to one. */
  findPairs(stored: LoadedSegment): CopyPair[] {
    const candidates = stored.records
      .listOffsets()
      .flatMap((offset) => this.findCandidates({ loaded: stored, offset }));
    const supportByShift = findSupportedShifts(candidates, stored, this.addedSegments);
    const getPriority = ({ shift }: CopyPair) =>
      shift === undefined ? candidates.length : (supportByShift.get(shift) ?? 0);
    const supported = candidates.filter(({ shift }) => shift === undefined || supportByShift.has(shift));
    return matchGreedily(supported.sort((a, b) => getPriority(b) - getPriority(a)));
  }

  /** The added records that may be copies of `stored`. A match by global id is certain, and is returned alone. */
  private findCandidates(stored: RecordRef): CopyPair[] {
    const { records, index } = stored.loaded;
    const isSameReading = hasSameReading(index, this.addedSegments[0].index);
    const sameId = this.lookUp(getIdHash, stored);
    const sameText = isSameReading ? [] : this.findSameText(stored);
    if (sameId.length + sameText.length === 0) return [];

    const storedCopy = records.readCopy(stored.offset);
    const hasGlobalId = isGlobalId(storedCopy.id);
    const candidates: CopyPair[] = [];
    for (const added of [...sameId, ...sameText.filter((ref) => getIdHash(ref) !== getIdHash(stored))]) {
      const shift = isSameReading
        ? undefined
        : findReadingShift(storedCopy.time, getTime(added), index, added.loaded.index);
      if (shift === undefined && !(hasGlobalId && sameId.includes(added))) continue;
      const addedCopy = added.loaded.records.readCopy(added.offset);
      if (hasGlobalId && addedCopy.id === storedCopy.id) {
        if (shift !== undefined || isSamePost(storedCopy, addedCopy)) return [{ added, stored }];
      } else if (hasSameContent(storedCopy, addedCopy)) {
        candidates.push({ added, stored, shift });
      }
    }
    return candidates;
  }

  /** Many authors may post one text, so narrow it by author or, if the sources name authors differently, by minute. */
  private findSameText(stored: RecordRef): RecordRef[] {
    const sameAuthor = this.lookUp(hashTextAndAuthor, stored);
    return sameAuthor.length > 0 ? sameAuthor : this.lookUp(hashTextAndMinute, stored);
  }

  private lookUp(getKey: KeyFunction, ref: RecordRef): RecordRef[] {
    const index = this.indexes.get(getKey) ?? this.buildIndex(getKey);
    return index.get(getKey(ref)) ?? [];
  }

  private buildIndex(getKey: KeyFunction): Map<number, RecordRef[]> {
    const index = new Map<number, RecordRef[]>();
    for (const loaded of this.addedSegments) {
      for (const offset of loaded.records.listOffsets()) {
        const key = getKey({ loaded, offset });
        const refs = index.get(key);
        if (!refs) index.set(key, [{ loaded, offset }]);
        else if (refs.length < MAX_RECORDS_PER_KEY) refs.push({ loaded, offset });
      }
    }
    this.indexes.set(getKey, index);
    return index;
  }
}

/**
 * The support of each shift: the number of pairs in which both records match at that shift only. An account that
 * repeats a text on a schedule matches at many shifts, and so supports none.
 */
function countShiftSupport(pairs: CopyPair[]): Map<number, number> {
  const listRecordKeys = ({ added, stored }: CopyPair) => [
    `added ${getRecordKey(added)}`,
    `stored ${getRecordKey(stored)}`,
  ];
  const shiftsByRecord = new Map<string, Set<number | undefined>>();
  for (const pair of pairs) {
    for (const key of listRecordKeys(pair)) {
      shiftsByRecord.set(key, (shiftsByRecord.get(key) ?? new Set()).add(pair.shift));
    }
  }
  const supportByShift = new Map<number, number>();
  for (const pair of pairs) {
    if (pair.shift === undefined || listRecordKeys(pair).some((key) => shiftsByRecord.get(key)?.size !== 1)) continue;
    supportByShift.set(pair.shift, (supportByShift.get(pair.shift) ?? 0) + 1);
  }
  return supportByShift;
}

const listTimes = ({ records }: LoadedSegment) =>
  records.listOffsets().map((offset) => records.readField(offset, TIME));

/** The number of `times` that lie within the time span of `segments` after adding `shiftMs`. */
function countTimesInSpan(times: number[], segments: LoadedSegment[], shiftMs: number): number {
  const firstTime = Math.min(...segments.map(({ segment }) => segment.firstTime));
  const lastTime = Math.max(...segments.map(({ segment }) => segment.lastTime));
  return times.reduce((count, time) => count + Number(time + shiftMs >= firstTime && time + shiftMs <= lastTime), 0);
}

/** The shifts that are systematic between the two files, with their support. A shift of 0 is always accepted. */
function findSupportedShifts(pairs: CopyPair[], stored: LoadedSegment, added: LoadedSegment[]): Map<number, number> {
  const supportByShift = countShiftSupport(pairs);
  const [storedTimes, addedTimes] = [listTimes(stored), added.flatMap(listTimes)];
  for (const [shift, support] of supportByShift) {
    const shiftMs = shift * MINUTE_MS;
    const overlapCount = Math.min(
      countTimesInSpan(storedTimes, added, shiftMs),
      countTimesInSpan(addedTimes, [stored], -shiftMs),
    );
    if (support < MIN_SHIFT_SUPPORT_RATIO * overlapCount) supportByShift.delete(shift);
  }
  return supportByShift.set(0, supportByShift.get(0) ?? 0);
}

/** Drops each pair matched by content if an earlier such pair has given either record a different partner. */
function matchGreedily(pairs: CopyPair[]): CopyPair[] {
  const storedByAdded = new Map<string, string>();
  const addedByStored = new Map<string, string>();
  return pairs.filter(({ added, stored, shift }) => {
    if (shift === undefined) return true;
    const [addedKey, storedKey] = [getRecordKey(added), getRecordKey(stored)];
    const hasOtherPartner =
      (storedByAdded.get(addedKey) ?? storedKey) !== storedKey ||
      (addedByStored.get(storedKey) ?? addedKey) !== addedKey;
    if (hasOtherPartner) return false;
    storedByAdded.set(addedKey, storedKey);
    addedByStored.set(storedKey, addedKey);
    return true;
  });
}
