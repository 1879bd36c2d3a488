// Integrity checks and garbage collection for the data that is derived from posts: counts, shards and generations.
import pMap from "p-map";
import { addDays, DAY_MS } from "../core/dates.ts";
import {
  groupSegmentsByDay,
  type PlannedDay,
  parseDayFingerprint,
  type Segment,
  selectDaySegments,
} from "../core/planning.ts";
import { isReadable } from "../storage/codecs/format.ts";
import { deleteDayRecord, listDayRecords, type PublishedDay } from "../storage/days/day-records.ts";
import { deleteGenerations, listRequiredKeys, manifestCodec, storiesCodec } from "../storage/days/generation.ts";
import {
  buildCountsKey,
  buildManifestKey,
  buildShardsPrefix,
  buildStoriesKey,
  COUNTS_PREFIX,
  type CountsRef,
  DAYS_PREFIX,
  parseKeyDate,
  parseKeyVersion,
  SHARDS_PREFIX,
} from "../storage/keys.ts";
import { deletePrefix, type ObjectInfo, type ObjectStore } from "../storage/objects/object-store.ts";
import { listSegments } from "../storage/posts/segments.ts";
import { readSettings } from "../storage/settings.ts";
import type { Store } from "../storage/store.ts";
import { countsCodec } from "../storage/terms/counts.ts";
import { areShardsIntact } from "../storage/terms/shards.ts";

const DELETE_CONCURRENCY = 8;

/** Whether posts were removed from a segment that overlaps `date` in any time zone. */
export function hasRemovalsNear(segments: Segment[], date: string): boolean {
  const span = { start: Date.parse(addDays(date, -1)), end: Date.parse(date) + 2 * DAY_MS };
  return selectDaySegments(segments, span).some(({ isPurged, deletedCount }) => isPurged || deletedCount > 0);
}

/** A snapshot of the listing of all derived objects. */
export class DerivedData {
  private readonly objectsByDate = new Map<string, ObjectInfo[]>();

  private constructor(
    private readonly objects: ObjectStore,
    listing: ObjectInfo[],
  ) {
    for (const object of listing) {
      const date = parseKeyDate(object.key);
      if (Number.isNaN(Date.parse(date))) continue;
      if (!this.objectsByDate.has(date)) this.objectsByDate.set(date, []);
      this.objectsByDate.get(date)?.push(object);
    }
  }

  /** Call it before listing the segments. Otherwise objects derived from newer segments would appear obsolete. */
  static async list(objects: ObjectStore): Promise<DerivedData> {
    const listings = await Promise.all(
      [COUNTS_PREFIX, SHARDS_PREFIX, DAYS_PREFIX].map((prefix) => objects.list(prefix)),
    );
    return new DerivedData(objects, listings.flat());
  }

  get dates(): string[] {
    return [...this.objectsByDate.keys()];
  }

  selectObjects(date: string, prefix: string): ObjectInfo[] {
    return this.objectsByDate.get(date)?.filter(({ key }) => key.startsWith(prefix)) ?? [];
  }

  private findObject(date: string, key: string): ObjectInfo | undefined {
    return this.objectsByDate.get(date)?.find((object) => object.key === key);
  }

  async hasCounts(day: CountsRef): Promise<boolean> {
    const counts = this.findObject(day.date, buildCountsKey(day));
    return counts !== undefined && isReadable(countsCodec.readBodyEnd(this.objects, counts));
  }

  hasShards(day: PlannedDay): Promise<boolean> {
    return areShardsIntact(this.objects, day, this.selectObjects(day.date, buildShardsPrefix(day)));
  }

  /** Whether a run that failed or was killed has left a generation that is newer than the published one. */
  hasUnpublishedGeneration(date: string, published: PublishedDay | undefined): boolean {
    return this.selectObjects(date, DAYS_PREFIX).some(
      ({ key }) => parseKeyVersion(key) > (published?.generation ?? ""),
    );
  }

  /** Whether an object that readers of the day need is missing or empty, according to the listing. */
  lacksObjects(day: PublishedDay): boolean {
    return [buildCountsKey(day), ...listRequiredKeys(day)].some((key) => !this.findObject(day.date, key)?.size);
  }

  /** Whether the manifest and the story assignments, which linking a later day reads, are readable. */
  async hasStories(day: PublishedDay): Promise<boolean> {
    const reads = [
      manifestCodec.find(this.objects, buildManifestKey(day)),
      storiesCodec.find(this.objects, buildStoriesKey(day)),
    ];
    return (await Promise.all(reads.map(isReadable))).every(Boolean);
  }
}

/** Deletes everything derived from the posts of `date`. The record goes first, so it never points to deleted data. */
export async function removeDay(store: Store, date: string): Promise<void> {
  await deleteDayRecord(store.table, date);
  await deleteGenerations(store, date);
  for (const prefix of [SHARDS_PREFIX, COUNTS_PREFIX]) await deletePrefix(store.objects, `${prefix}${date}/`);
}

/** The keys of the day's counts and shards that nothing will read again, or that may contain erased posts' terms. */
function selectObsoleteKeys(derived: DerivedData, day: PlannedDay, published: PublishedDay | undefined): string[] {
  const current = parseDayFingerprint(day.fingerprint);
  // Until the current fingerprint is published, a run that was planned earlier may still read the previous objects.
  const isSuperseded = published?.fingerprint === day.fingerprint;
  const shardKeys = derived.selectObjects(day.date, SHARDS_PREFIX).filter(({ key }) => {
    const { tokeniser, removals } = parseDayFingerprint(parseKeyVersion(key));
    return isSuperseded || tokeniser !== current.tokeniser || removals !== current.removals;
  });
  return [...shardKeys, ...(isSuperseded ? derived.selectObjects(day.date, COUNTS_PREFIX) : [])]
    .map(({ key }) => key)
    .filter((key) => parseKeyVersion(key) !== day.fingerprint);
}

/**
 * Deletes superseded generations, counts and shards, and the days that no longer have posts. It works from listings, so
 * it also completes an interrupted deletion. Returns the dates that it unpublished.
 */
export async function deleteObsoleteData(store: Store): Promise<string[]> {
  const { objects, table } = store;
  const derived = await DerivedData.list(objects);
  const records = new Map((await listDayRecords(table)).map((record) => [record.date, record]));
  const [segments, settings] = await Promise.all([listSegments(objects), readSettings(objects)]);
  const days = new Map(groupSegmentsByDay(segments, settings).map((day) => [day.date, day]));
  const obsoleteKeys: string[] = [];
  const removedDates: string[] = [];
  async function cleanDate(date: string) {
    const [day, published] = [days.get(date), records.get(date)?.published];
    // Keep a result whose posts are missing but were not removed, as after a partial restore: it cannot be rebuilt.
    const isEmptied = !day && (published?.timezone !== settings.timezone || hasRemovalsNear(segments, date));
    if (isEmptied) {
      await removeDay(store, date);
      if (published) removedDates.push(date);
      return;
    }
    if (
      published &&
      derived.selectObjects(date, DAYS_PREFIX).some(({ key }) => parseKeyVersion(key) < published.generation)
    ) {
      await deleteGenerations(store, date, published.generation);
    }
    if (day) obsoleteKeys.push(...selectObsoleteKeys(derived, day, published));
  }
  await pMap(new Set([...derived.dates, ...records.keys()]), cleanDate, { concurrency: DELETE_CONCURRENCY });
  await objects.delete(obsoleteKeys);
  return removedDates.sort();
}
