// Queries on days and their bursts, and the helpers with which other queries read one day or a range of days.
import pMap from "p-map";
import { rankBursts } from "../core/bursts/ranking.ts";
import type { DateRange } from "../core/dates.ts";
import { readBursts, retryOnMissingObject } from "../storage/days/day-reader.ts";
import { type DayRecord, listDayRecords, type PublishedDay, readDayRecord } from "../storage/days/day-records.ts";
import type { Store } from "../storage/store.ts";
import type { Table } from "../storage/table/table.ts";
import { NotFoundError } from "./errors.ts";
import {
  createDayCursor,
  encodeCursor,
  getCursorOffset,
  type Page,
  type PageOptions,
  paginateItems,
  parseDayCursor,
} from "./pagination.ts";
import type { Day, DayBurst } from "./schemas.ts";

/** The maximum number of days searched for one page. It keeps a request's cost independent of the store's size. */
export const MAX_SEARCHED_DAYS = 92;
const DAY_READ_CONCURRENCY = 32;

export interface DayPageOptions extends DateRange, PageOptions {
  order: "asc" | "desc";
}

/** Selects the newest `limit` days of the range. The cursor continues with the days before them. */
export type HistoryOptions = Omit<DayPageOptions, "order">;

type DayReader<T> = (day: PublishedDay) => Promise<T>;

export function toDayView({ date, published, failure }: DayRecord): Day {
  const { coverage = null, postCount = 0, eventCount = 0, significantCount = 0, daysLacking = 0 } = published ?? {};
  const state = failure ? "failed" : daysLacking > 0 ? "warming-up" : "ready";
  return {
    date,
    state,
    coverage,
    postCount,
    eventCount,
    significantCount,
    daysLacking,
    provenance: published?.provenance,
    error: failure?.cause,
  };
}

export async function listDays(store: Store, options: DayPageOptions): Promise<Page<Day>> {
  const { items, next } = await readDayRecordPage(store, options);
  return { items: items.map(toDayView), next };
}

/** The records from the newest published day on. */
export async function listNewestDays(table: Table): Promise<DayRecord[]> {
  const newest = await listDayRecords(table, { descending: true, limit: 1 });
  if (newest[0]?.published) return newest;
  // Include the failed days after the newest published one, so that they are reported.
  const records = await listDayRecords(table);
  return records.slice(records.findLastIndex(({ published }) => published));
}

export async function readDay(store: Store, date: string): Promise<Day> {
  return toDayView(await requireDayRecord(store, date));
}

/** Returns all of the day's bursty terms, by descending z-score. */
export async function listBursts(store: Store, day: PublishedDay): Promise<DayBurst[]> {
  const { date } = day;
  const bursts = [...(await readBursts(store, day))];
  return rankBursts(
    bursts.map(([term, { count, expected, observed = null }]) => ({ term, count, expected, date, observed })),
  );
}

export function readBurstPage(store: Store, date: string, options: PageOptions): Promise<Page<DayBurst>> {
  return readFromPublishedDay(store, date, async (day) => paginateItems(day, await listBursts(store, day), options));
}

/** Calls `read` on the published result for `date`, and again if the day is republished during the call. */
export function readFromPublishedDay<T>(store: Store, date: string, read: DayReader<T>): Promise<T> {
  return retryOnMissingObject(async () => {
    const { published, failure } = await requireDayRecord(store, date);
    if (!published) throw new NotFoundError(`${date} has no result, because it failed: ${failure?.cause}`);
    return read(published);
  });
}

/**
 * Like `readFromPublishedDay`, for a `record` that the caller has already read: only a retry reads it from the table.
 * Resolves to undefined if the day has no published result.
 */
export function readListedDay<T>(store: Store, record: DayRecord, read: DayReader<T>) {
  let attemptCount = 0;
  return retryOnMissingObject(async () => {
    const day = (attemptCount++ === 0 ? record : await readDayRecord(store.table, record.date))?.published;
    return day && { day, value: await read(day) };
  });
}

/** Calls `read` on each published day in a page of days. The caller must wrap it in `retryOnMissingObject`. */
export async function mapPublishedDays<T>(store: Store, options: DayPageOptions, read: DayReader<T>) {
  const { items, next } = await readDayRecordPage(store, options);
  const days = items.flatMap(({ published }) => published ?? []);
  return { days, results: await pMap(days, read, { concurrency: DAY_READ_CONCURRENCY }), next };
}

/**
 * Returns a page of items from at most MAX_SEARCHED_DAYS days. `findRefs` lists one day's matches as references, and
 * `readItems` resolves only the references that are on the page.
 */
export function searchDays<Ref, Item>(
  store: Store,
  options: DayPageOptions,
  findRefs: DayReader<Ref[]>,
  readItems: (refs: Ref[]) => Promise<Item[]>,
): Promise<Page<Item>> {
  return retryOnMissingObject(async () => {
    const dayOptions = { ...options, limit: MAX_SEARCHED_DAYS };
    const { days, results: refsByDay, next } = await mapPublishedDays(store, dayOptions, findRefs);
    const firstDayOffset = getCursorOffset(days[0], parseDayCursor(options.cursor));
    const pageRefs: Ref[] = [];
    for (const [index, day] of days.entries()) {
      const start = index === 0 ? firstDayOffset : 0;
      const end = start + options.limit - pageRefs.length;
      pageRefs.push(...refsByDay[index].slice(start, end));
      if (end < refsByDay[index].length) return { items: await readItems(pageRefs), next: createDayCursor(day, end) };
    }
    return { items: await readItems(pageRefs), next };
  });
}

async function requireDayRecord({ table }: Store, date: string): Promise<DayRecord> {
  const record = await readDayRecord(table, date);
  if (!record) throw new NotFoundError(`${date} has not been processed. /days lists the days that have.`);
  return record;
}

/** Uses one table query, for `limit` + 1 records: the extra record's date is the next cursor. */
async function readDayRecordPage(
  { table }: Store,
  { order, limit, cursor, ...range }: DayPageOptions,
): Promise<Page<DayRecord>> {
  const descending = order === "desc";
  const startDate = parseDayCursor(cursor)?.date;
  const from = !descending && startDate && (!range.from || startDate > range.from) ? startDate : range.from;
  const to = descending && startDate && (!range.to || startDate < range.to) ? startDate : range.to;
  const records = await listDayRecords(table, { from, to, descending, limit: limit + 1 });
  return { items: records.slice(0, limit), next: records[limit] ? encodeCursor({ date: records[limit].date }) : null };
}
