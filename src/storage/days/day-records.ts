// The table's record of each day, which points to its published generation.
import type { Coverage } from "../../core/event.ts";
import { computeFingerprint } from "../../core/fingerprint.ts";
import type { Provenance } from "../../core/settings.ts";
import { createItemCodec } from "../codecs/json.ts";
import { DAY_PARTITION_KEY } from "../keys.ts";
import type { Query, Table } from "../table/table.ts";

/** The summary of one generation of a day. */
export interface DayResult {
  date: string;
  timezone: string;
  generation: string;
  postCount: number;
  eventCount: number;
  /** The significant events have ranks 1 to `significantCount`. */
  significantCount: number;
  coverage: Coverage;
  /** The number of further history days that detection needs; 0 once it has enough. */
  daysLacking: number;
  /** The number of per-shard tagged post files; 0 unless the `tagging` setting was "all". */
  taggedShards: number;
  /** Absent from days that release 0.1.0 detected, which recorded only each event's tagged posts. */
  hasMembership?: true;
  /** Absent from days that release 0.1.0 detected. */
  provenance?: Provenance;
  /** This field, `input`, `purges` and `deletions` are the hashes of the same names in `PlannedDay`. */
  fingerprint: string;
  input: string;
  purges: string;
  /** The hash of everything that the events depend on, from `Plan.bases`. Empty if a day of the history failed. */
  basis: string;
  /** Absent in version 1. */
  deletions?: string;
  deletedPostCount?: number;
  /** The posts that deletion notices have removed since it was detected. They are subtracted from `postCount`. */
  redactedPostCount?: number;
}

export interface PublishedDay extends DayResult {
  /** The hash in the key of the object that assigns its events to stories. */
  stories: string;
  /** The hash of the earlier days' `stories` when this day was linked to them. */
  storyBasis: string;
}

export interface DayRecord {
  date: string;
  published?: PublishedDay;
  /** Present if the latest attempt at the day failed. `published` is then the previous result. */
  failure?: { run: string; generation: string; cause: string };
}

const dayCodec = createItemCodec<DayRecord>("day", 1);

export async function readDayRecord(table: Table, date: string): Promise<DayRecord | undefined> {
  const item = await table.get({ pk: DAY_PARTITION_KEY, sk: date });
  return item && dayCodec.decode(item);
}

export async function listDayRecords(table: Table, range: Omit<Query, "pk" | "attributes"> = {}): Promise<DayRecord[]> {
  return (await table.query({ pk: DAY_PARTITION_KEY, ...range })).map(dayCodec.decode);
}

/** Compare-and-swap: writes `next` only if the stored record equals `expected`, and returns whether it did. */
export function swapDayRecord(table: Table, expected: DayRecord | undefined, next: DayRecord): Promise<boolean> {
  const item = {
    ...dayCodec.encode({ pk: DAY_PARTITION_KEY, sk: next.date }, next),
    revision: computeFingerprint(next),
  };
  return table.put(item, expected ? { attribute: "revision", equals: computeFingerprint(expected) } : { absent: "pk" });
}

export function deleteDayRecord(table: Table, date: string): Promise<void> {
  return table.deleteMany([{ pk: DAY_PARTITION_KEY, sk: date }]);
}
