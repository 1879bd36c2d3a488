// Keeps one time for each post. Copies within a day are merged when the day is read, but a copy that was read in
// another time zone or date order can lie on another day, or have another derived id. Each new segment is therefore
// compared once with the segments that could hold such copies, and the less reliable copies are removed.
import pMap from "p-map";
import { HashIndex } from "../../core/collections/hash-index.ts";
import { addDays, formatUtcDate, listDatesInRange } from "../../core/dates.ts";
import { getLocalDay } from "../../core/local-time.ts";
import type { Segment } from "../../core/planning.ts";
import { compareReadings, listReorderedDates, type TimeReading } from "../../core/posts/identity.ts";
import { buildUnreconciledKey, UNRECONCILED_PREFIX } from "../../storage/keys.ts";
import { listKeys, type ObjectStore } from "../../storage/objects/object-store.ts";
import { compareCopies } from "../../storage/posts/distinct-records.ts";
import { ErasureSet, purgeConcurrentErasures } from "../../storage/posts/erasures.ts";
import { PostRecords } from "../../storage/posts/records.ts";
import type { SegmentIndex } from "../../storage/posts/segment-index.ts";
import {
  type LoadedSegment,
  listSegments,
  loadSegment,
  readSegmentIndex,
  replaceSegment,
  writeSegment,
} from "../../storage/posts/segments.ts";
import { readSettings } from "../../storage/settings.ts";
import { CopyMatcher, type CopyPair, getTime, hasSameReading } from "./copy-pairs.ts";

const MAX_GROUP_BYTES = 256 * 2 ** 20;
const INDEX_READ_CONCURRENCY = 8;
/** Two time zones differ by up to 26 hours, which can be two UTC dates. */
const MAX_ZONE_SHIFT_DAYS = 2;

interface IndexedSegment {
  segment: Segment;
  index: SegmentIndex;
}

/** The offsets of the records to remove from each segment. */
type Removals = Map<LoadedSegment, Set<number>>;

/** Reconciles the segments that `markUnreconciled` has queued. Returns false if it yielded before finishing. */
export async function reconcileSegments(objects: ObjectStore, isTimeToYield: () => boolean): Promise<boolean> {
  const markers = new Set(await listKeys(objects, UNRECONCILED_PREFIX));
  if (markers.size === 0) return true;
  const isPending = (segment: Segment) => markers.has(buildUnreconciledKey(segment));
  const erasures = await ErasureSet.loadLater(objects);
  const reconciler = new Reconciler(objects, erasures, (await readSettings(objects)).timezone);

  for (;;) {
    const segments = await reconciler.listSegments();
    const firstPending = segments.find(isPending);
    if (!firstPending) break;
    const date = getDate(firstPending);
    const relatedDates = listRelatedDates(date);
    const related = await reconciler.readIndexes(segments.filter((segment) => relatedDates.has(getDate(segment))));
    const group = selectGroup(related.filter(({ segment }) => getDate(segment) === date && isPending(segment)));
    if (group.length === 0) {
      // Another run has replaced the segment since the listing.
      reconciler.invalidateListing();
      continue;
    }
    const others = related.filter((other) => !group.includes(other));
    await reconciler.reconcileGroup(group, others);

    const groupMarkers = group.map(({ segment }) => buildUnreconciledKey(segment));
    await objects.delete(groupMarkers);
    for (const marker of groupMarkers) markers.delete(marker);
    if (markers.size > 0 && isTimeToYield()) return false;
  }
  // The segments of the remaining markers are empty or have expired.
  await objects.delete([...markers]);
  return true;
}

const getDate = ({ firstTime }: Segment) => formatUtcDate(firstTime);

const listNearbyDates = (date: string) =>
  listDatesInRange(addDays(date, -MAX_ZONE_SHIFT_DAYS), addDays(date, MAX_ZONE_SHIFT_DAYS));

/** The dates on which a post of `date` can lie if it was read in another date order, another time zone, or both. */
function listRelatedDates(date: string): Set<string> {
  const reorderedDates = [-1, 0, 1].flatMap((days) => listReorderedDates(addDays(date, days)));
  return new Set([date, ...reorderedDates].flatMap(listNearbyDates));
}

/** The first pending segment, and others with the same time reading until they reach `MAX_GROUP_BYTES`. */
function selectGroup(pending: IndexedSegment[]): IndexedSegment[] {
  let groupBytes = 0;
  const baseKeys = new Set<string>();
  for (const { segment, index } of pending) {
    if (groupBytes >= MAX_GROUP_BYTES || !hasSameReading(index, pending[0].index)) continue;
    groupBytes += segment.size;
    baseKeys.add(segment.baseKey);
  }
  // Segments with the same base key share one marker, so they must be in the same group.
  return pending.filter(({ segment }) => baseKeys.has(segment.baseKey));
}

const hasLocalIds = ({ segment, index }: IndexedSegment) =>
  index.globalIds.length < segment.count + segment.deletedCount;

function indexGlobalIds(group: IndexedSegment[]): HashIndex {
  const ids = new HashIndex(group.reduce((total, { index }) => total + index.globalIds.length, 0));
  for (const { index } of group) for (const hash of index.globalIds) ids.getOrAssignHashId(hash);
  return ids;
}

/** Selects, from indexes alone, the `others` that may hold a copy that reading the day would not merge. */
function selectConflicting(group: IndexedSegment[], others: IndexedSegment[], timezone: string): IndexedSegment[] {
  const [{ segment: firstSegment, index: firstIndex }] = group;
  const groupAssumptions = firstIndex.assumptions ?? {};
  const day = getLocalDay(firstSegment.firstTime, timezone);
  const isInDay = ({ segment }: IndexedSegment) => segment.firstTime >= day.start && segment.lastTime < day.end;
  const isGroupInDay = group.every(isInDay);
  const nearbyDates = listNearbyDates(getDate(firstSegment));
  let groupIds: HashIndex | undefined;

  return others.filter((other) => {
    const assumptions = other.index.assumptions ?? {};
    const isNearby = nearbyDates.includes(getDate(other.segment));
    const mayBeShifted = isNearby
      ? assumptions.timezone !== groupAssumptions.timezone || assumptions.isDateOnly !== groupAssumptions.isDateOnly
      : assumptions.dateOrder !== groupAssumptions.dateOrder;
    // Shifted copies that have no global id can be found only by comparing content.
    if (mayBeShifted && [other, ...group].some(hasLocalIds)) return true;
    // Under the same reading, only a nearby segment on another local day can hold an unmerged copy.
    if (!mayBeShifted && (!isNearby || (isGroupInDay && isInDay(other)))) return false;
    groupIds ??= indexGlobalIds(group);
    return groupIds.hasAnyHash(other.index.globalIds);
  });
}

/**
 * Adds the less reliable record of each pair to `removals`. If that record is the better copy, as when the other is
 * truncated, a copy of it with the other's time is returned, under the segment whose time reading it now has.
 */
function resolvePairs(pairs: CopyPair[], removals: Removals): Map<LoadedSegment, Buffer[]> {
  const correctedRecords = new Map<LoadedSegment, Buffer[]>();
  for (const { added, stored } of pairs) {
    const [addedTime, storedTime] = [getTime(added), getTime(stored)];
    const [addedRecords, storedRecords] = [added.loaded.records, stored.loaded.records];
    const isSameId = addedRecords.readId(added.offset) === storedRecords.readId(stored.offset);
    // Copies with the same id and time are merged when the day is read.
    if (isSameId && addedTime === storedTime) continue;

    const order =
      compareReadings(addedTime, storedTime, added.loaded.index, stored.loaded.index) ||
      compareCopies(addedRecords, added.offset, storedRecords, stored.offset);
    const [kept, removed] = order > 0 ? [added, stored] : [stored, added];
    removals.set(removed.loaded, (removals.get(removed.loaded) ?? new Set<number>()).add(removed.offset));
    if (!isSameId) continue;

    const corrected = removed.loaded.records.copyWithTime(removed.offset, getTime(kept));
    if (compareCopies(new PostRecords(corrected), 0, kept.loaded.records, kept.offset) <= 0) continue;
    if (!correctedRecords.has(kept.loaded)) correctedRecords.set(kept.loaded, []);
    correctedRecords.get(kept.loaded)?.push(corrected);
  }
  return correctedRecords;
}

/** Performs reconciliation's reads and writes, and caches the listing and the indexes between groups. */
class Reconciler {
  private listing: Segment[] | undefined;
  private indexCache = new Map<string, SegmentIndex>();

  constructor(
    private readonly objects: ObjectStore,
    private readonly erasures: ErasureSet,
    private readonly timezone: string,
  ) {}

  /** The segments that are not empty. */
  async listSegments(): Promise<Segment[]> {
    this.listing ??= (await listSegments(this.objects)).filter(({ count }) => count > 0);
    return this.listing;
  }

  invalidateListing(): void {
    this.listing = undefined;
  }

  /** Omits segments that no longer exist. Only the result of the latest call stays cached. */
  async readIndexes(segments: Segment[]): Promise<IndexedSegment[]> {
    const readIndex = async (segment: Segment) => {
      const index = this.indexCache.get(segment.key) ?? (await readSegmentIndex(this.objects, segment));
      return index ? [{ segment, index }] : [];
    };
    const indexed = (await pMap(segments, readIndex, { concurrency: INDEX_READ_CONCURRENCY })).flat();
    this.indexCache = new Map(indexed.map(({ segment, index }) => [segment.key, index]));
    return indexed;
  }

  /** Compares `group`, new segments of one date and one time reading, with `others`, loading one of those at a time. */
  async reconcileGroup(group: IndexedSegment[], others: IndexedSegment[]): Promise<void> {
    const conflicting = selectConflicting(group, others, this.timezone);
    if (conflicting.length === 0) return;
    const loadResults = await pMap(group, ({ segment }) => loadSegment(this.objects, segment));
    const added = loadResults.filter((loaded) => loaded !== undefined);
    if (added.length === 0) return;

    const matcher = new CopyMatcher(added);
    const removals: Removals = new Map();
    for (const { segment } of conflicting) {
      const stored = await loadSegment(this.objects, segment);
      if (!stored) continue;
      // Write the corrected records before removing their originals, so that a crash loses no text.
      for (const [{ index }, records] of resolvePairs(matcher.findPairs(stored), removals)) {
        await this.writeRecords(records, index);
      }
      await this.removeRecords(stored, removals);
    }
    for (const loaded of [...removals.keys()]) await this.removeRecords(loaded, removals);
  }

  private async writeRecords(buffers: Buffer[], { assumptions, readAt }: TimeReading): Promise<void> {
    const size = buffers.reduce((total, buffer) => total + buffer.length, 0);
    // `writeSegment` uses the second half of the buffer.
    const records = new PostRecords(Buffer.concat(buffers, 2 * size));
    await this.finishWrite(
      await writeSegment(this.objects, records, records.listOffsets(size), { assumptions, readAt }),
    );
  }

  private async removeRecords(loaded: LoadedSegment, removals: Removals): Promise<void> {
    const offsets = removals.get(loaded);
    if (!offsets) return;
    removals.delete(loaded);
    await this.finishWrite(await replaceSegment(this.objects, loaded, { purged: [...offsets], deleted: [] }));
  }

  private async finishWrite(segment: Segment): Promise<void> {
    this.invalidateListing();
    await purgeConcurrentErasures(this.objects, segment, this.erasures);
  }
}
