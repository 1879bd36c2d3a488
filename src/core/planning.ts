// Groups stored segments into days, and determines from their fingerprints which days a run must detect.
import { addDays, type DateRange } from "./dates.ts";
import { findOutlierDates, selectTrailingWindow } from "./day-selection.ts";
import { computeFingerprint } from "./fingerprint.ts";
import { BUCKET_COUNT } from "./hash.ts";
import { getLocalDay, type LocalDay } from "./local-time.ts";
import { computeSum } from "./math.ts";
import { PRESETS } from "./presets.ts";
import type { Settings } from "./settings.ts";
import { getTokeniserSettings } from "./text/tokeniser-settings.ts";

/**
 * An immutable batch of posts, grouped by the hash of their ids. Its key gives its time span, size and content, so a
 * listing is enough to plan a run in any time zone, and a file ingested twice is stored once. Removing posts replaces
 * it under a longer key: `posts/DATE/FIRST_LAST_COUNT_HASH[_pCOUNT-HASH][_dCOUNT-HASH]`, with `p` for posts that were
 * purged and `d` for those that deletion notices removed. An emptied segment is kept, as the record of the removal.
 */
export interface Segment {
  key: string;
  size: number;
  /** The key under which it was first stored. */
  baseKey: string;
  /** The key without the deletion suffix. A day is detected again when these change. */
  inputKey: string;
  firstTime: number;
  lastTime: number;
  /** The number of records that it currently contains. */
  count: number;
  purgedCount: number;
  deletedCount: number;
  isPurged: boolean;
}

/** A snapshot of one day's stored posts at planning time. The property names are serialised. */
export interface PlannedDay {
  date: string;
  start: number;
  end: number;
  /** The keys of its non-empty segments. */
  parts: string[];
  /** The number of stored records. It includes duplicates, so it is an upper bound of the post count. */
  storedPosts: number;
  shardCount: number;
  /** Identifies its counts and shards: `INPUT-TOKENISER-REMOVALS`, three hashes. */
  fingerprint: string;
  /** The hash of its bounds and its segments' `inputKey`s, which deletion notices do not change. */
  input: string;
  /** The hashes of its purged segments, and of those that deletion notices changed ("" if there are none). */
  purges: string;
  deletions: string;
  /** The number of its posts that deletion notices had removed at planning time. Set only for days to detect. */
  deletedPostCount?: number;
}

function planDay(day: LocalDay, segments: Segment[], settings: Settings): PlannedDay {
  const storedPosts = computeSum(segments, (segment) => segment.count);
  const postCountBeforeDeletions = storedPosts + computeSum(segments, (segment) => segment.deletedCount);
  const shardCount = Math.min(BUCKET_COUNT, Math.max(1, Math.ceil(postCountBeforeDeletions / settings.postsPerShard)));
  const input = computeFingerprint([day.start, day.end, [...new Set(segments.map(({ inputKey }) => inputKey))]]);
  const purges = computeFingerprint(segments.flatMap((segment) => (segment.isPurged ? segment.inputKey : [])));
  const redactedKeys = segments.flatMap((segment) => (segment.deletedCount > 0 ? segment.key : []));
  const deletions = redactedKeys.length > 0 ? computeFingerprint(redactedKeys) : "";
  const hashes = [
    computeFingerprint([input, shardCount]),
    computeFingerprint(getTokeniserSettings(settings)),
    computeFingerprint([purges, deletions]),
  ];
  const keys = segments.flatMap(({ key, count }) => (count > 0 ? key : []));
  return { ...day, parts: keys, storedPosts, shardCount, input, purges, deletions, fingerprint: hashes.join("-") };
}

/** The hashes within a `PlannedDay.fingerprint`. Version 1 had a single hash, which then matches no current one. */
export function parseDayFingerprint(dayFingerprint: string) {
  const [input, tokeniser, removals] = dayFingerprint.split("-");
  return { input, tokeniser, removals };
}

/** Whether two fingerprints of a day have the same posts and tokeniser, apart from what deletion notices removed. */
export function differsOnlyInDeletions(fingerprintA: string, fingerprintB: string): boolean {
  const [a, b] = [fingerprintA, fingerprintB].map(parseDayFingerprint);
  return a.input === b.input && a.tokeniser === b.tokeniser;
}

/** Selects the segments whose time spans overlap the day. */
export const selectDaySegments = (segments: Segment[], { start, end }: Pick<LocalDay, "start" | "end">): Segment[] =>
  segments.filter(({ firstTime, lastTime }) => firstTime < end && lastTime >= start);

/** Returns the days that have posts, in date order. A segment stored under another time zone may span two days. */
export function groupSegmentsByDay(segments: Segment[], settings: Settings): PlannedDay[] {
  const days = new Map<string, { day: LocalDay; segments: Segment[] }>();
  let day: LocalDay = { date: "", start: 0, end: 0 };
  for (const segment of segments) {
    for (let time = segment.firstTime; time <= segment.lastTime; time = day.end) {
      if (time < day.start || time >= day.end) day = getLocalDay(time, settings.timezone);
      const entry = days.get(day.date) ?? { day, segments: [] };
      entry.segments.push(segment);
      days.set(day.date, entry);
    }
  }
  return [...days.values()]
    .sort((a, b) => a.day.start - b.day.start)
    .map((entry) => planDay(entry.day, entry.segments, settings))
    .filter(({ storedPosts }) => storedPosts > 0);
}

/**
 * How a day's published result compares with the stored data:
 * - erased: it may show posts that have been erased;
 * - pending: there is no result, the day's posts have changed, or the last attempt failed;
 * - stale: earlier days, the settings, the models or the method have changed;
 * - window-extended: only later days in its window have changed, which happens under the paper preset;
 * - current: detection would give the same result.
 */
export type DayFreshness = "erased" | "pending" | "stale" | "window-extended" | "current";

/** The fields of a day's record that planning reads. `basis` is the stored `dependencyHash`. */
interface PlanningRecord {
  date: string;
  published?: Pick<PlannedDay, "date" | "input" | "purges"> & {
    timezone: string;
    basis: string;
    deletions?: string;
    daysLacking: number;
  };
  failure?: unknown;
}

type PublishedState = NonNullable<PlanningRecord["published"]>;

export interface DayAssessment<Record extends PlanningRecord = PlanningRecord> {
  day: PlannedDay;
  record: Record | undefined;
  /**
   * `TRAILING[+WINDOW]`: the hash of the method and the trailing window, then that of the preset's window if it is
   * another.
   */
  dependencyHash: string;
  freshness: DayFreshness;
}

const getTrailingHash = (dependencyHash: string) => dependencyHash.split("+")[0];

/** Returns a predicate for whether posts were removed from a published day, within its bounds in its own time zone. */
function createRemovalPredicate(segments: Segment[], settings: Settings): (published: PublishedState) => boolean {
  const daysByZone = new Map<string, Map<string, PlannedDay>>();
  return ({ date, timezone, purges, deletions = "" }) => {
    const days =
      daysByZone.get(timezone) ??
      new Map(groupSegmentsByDay(segments, { ...settings, timezone }).map((day) => [day.date, day]));
    daysByZone.set(timezone, days);
    return days.get(date)?.purges !== purges || days.get(date)?.deletions !== deletions;
  };
}

function classifyFreshness(
  day: PlannedDay,
  dependencyHash: string,
  { published, failure }: Partial<PlanningRecord> = {},
): DayFreshness {
  if (failure || published?.input !== day.input) return "pending";
  if (published.basis === dependencyHash) return "current";
  return getTrailingHash(published.basis) === getTrailingHash(dependencyHash) ? "window-extended" : "stale";
}

/** Omits the settings that cannot change a result. */
const selectResultSettings = ({ postsPerShard, termsPerShard, retentionDays, ...settings }: Settings) => settings;

/**
 * Compares each stored day with its record. Days that end after `until`, and outliers, are omitted unless they have a
 * record. `modelVersions` is any JSON value that changes when a model does.
 */
export function assessDays<Record extends PlanningRecord>(
  segments: Segment[],
  records: Record[],
  settings: Settings,
  modelVersions: unknown,
  until: number,
) {
  const recordsByDate = new Map(records.map((record) => [record.date, record]));
  const storedDays = groupSegmentsByDay(segments, settings).filter(
    (day) => day.end <= until || recordsByDate.has(day.date),
  );
  const outlierDates = findOutlierDates(storedDays);
  const isOutlier = ({ date }: PlannedDay) => outlierDates.has(date) && !recordsByDate.has(date);
  const includedDays = storedDays.filter((day) => !isOutlier(day));
  const { version, parameters, selectWindow } = PRESETS[settings.preset];
  const methodHash = computeFingerprint([selectResultSettings(settings), modelVersions, version, parameters]);
  const hasRemovals = createRemovalPredicate(segments, settings);
  const days = includedDays.map((day): DayAssessment<Record> => {
    const record = recordsByDate.get(day.date);
    const windows = [...new Set([selectTrailingWindow, selectWindow])].map((select) => select(day.date, includedDays));
    const dependencyHash = windows
      .map((window) => computeFingerprint([methodHash, window.map(({ input }) => input)]))
      .join("+");
    const isErased = record?.published && hasRemovals(record.published);
    return {
      day,
      record,
      dependencyHash,
      freshness: isErased ? "erased" : classifyFreshness(day, dependencyHash, record),
    };
  });
  return { days, outlierDays: storedDays.filter(isOutlier) };
}

/** A run with no range also detects the stale days that are at most this much older than the newest. */
const MAX_STALE_AGE_DAYS = 7;

/** Whether a run must detect the day. `ingestedDates` are the dates of the posts that the run ingested. */
export function isDayDue(
  { day: { date }, record, freshness }: DayAssessment,
  { from, to, ingestOnly }: DateRange & { ingestOnly?: boolean },
  ingestedDates: Set<string>,
  newestDate: string,
): boolean {
  if (freshness === "erased") return true;
  if (ingestOnly) return false;
  if (from && to) return date >= from && date <= to;
  // Skip days whose only change is a later day in their window. The paper preset's window extends 30 days forward, so
  // each day would otherwise be recomputed in 30 consecutive nightly runs.
  if (freshness === "stale" && (date >= addDays(newestDate, -MAX_STALE_AGE_DAYS) || record?.published?.daysLacking))
    return true;
  return freshness === "pending" || ingestedDates.has(date);
}
