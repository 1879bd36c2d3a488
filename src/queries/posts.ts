// Queries on all stored posts, and on the posts of one event.
import { z } from "zod";
import type { DateRange } from "../core/dates.ts";
import type { TaggedPost } from "../core/event.ts";
import { parseIdDate } from "../core/events/ids.ts";
import { groupSegmentsByDay, type PlannedDay } from "../core/planning.ts";
import { combineQueries, createAuthorQuery, parseQuery, type Query } from "../core/post-search/query.ts";
import { readDayMembership, readEventPosts, retryOnMissingObject } from "../storage/days/day-reader.ts";
import { type PublishedDay, readDayRecord } from "../storage/days/day-records.ts";
import { readStories } from "../storage/days/generation.ts";
import { findPostRanks, listEventKeys } from "../storage/days/membership.ts";
import {
  filterMatchingRows,
  findCandidateRows,
  type PostIndex,
  readIndexedPosts,
  readPostIndex,
} from "../storage/posts/post-index.ts";
import { computePublicPostKey } from "../storage/posts/records.ts";
import { listSegments } from "../storage/posts/segments.ts";
import { readSettings } from "../storage/settings.ts";
import type { Store } from "../storage/store.ts";
import { readFromEvent, readStory, resolveStoryId } from "./events.ts";
import { decodeCursor, encodeCursor, getPageBounds, iteratePages, type Page, type PageOptions } from "./pagination.ts";
import type { DailyPostCount, ListedPost } from "./schemas.ts";

/** A page ends at the first day boundary after either limit, so that its cost does not grow with the store. */
const MAX_DAYS_PER_PAGE = 92;
const MAX_INDEXED_POSTS_PER_PAGE = 1_000_000;
/** Each page can read all of its day's segments, so the pages of an export are as large as memory comfortably allows. */
export const EXPORT_PAGE_SIZE = 50_000;
const STORY_PAGE_SIZE = 1000;
/** Each round checks this many times the candidates of the one before, until the page is full. */
const CANDIDATE_GROWTH_FACTOR = 16;

/** All filters that are given must pass. */
export interface PostFilter extends DateRange {
  /** Text in the query language: words, `"a phrase"`, `OR`, `-word`, parentheses, `#tag` and `@handle`. */
  query?: string;
  /** A handle, an account id or a profile's address. */
  author?: string;
  /** An event's id. */
  event?: string;
  /** The id of a story, or of any event in it. */
  story?: string;
}

/** A page starts with the first post of `time` whose row is at least `row`. Republishing the day does not change it. */
const positionSchema = z.strictObject({ time: z.int(), row: z.int().nonnegative() });
type Position = z.infer<typeof positionSchema>;

/** A time within a day is below 2^27 ms, so time × 2^26 + row is an exact sort key. */
const ROW_RANGE = 2 ** 26;

/** Sorts `rows` by time, and drops those before `position`. */
function sortByTime({ times, day }: PostIndex, rows: Uint32Array, position?: Position): Uint32Array {
  const firstKey = position ? (position.time - day.start) * ROW_RANGE + position.row : 0;
  const sortKeys = new Float64Array(rows.length);
  let count = 0;
  for (let index = 0; index < rows.length; index++) {
    const sortKey = times[rows[index]] * ROW_RANGE + rows[index];
    if (sortKey >= firstKey) sortKeys[count++] = sortKey;
  }
  const sortedKeys = sortKeys.subarray(0, count).sort();
  const sortedRows = new Uint32Array(count);
  for (let index = 0; index < count; index++) sortedRows[index] = sortedKeys[index] % ROW_RANGE;
  return sortedRows;
}

/** The days that have posts, in the store's time zone unless another is given. */
export async function listStoredDays({ objects }: Store, timezone?: string): Promise<PlannedDay[]> {
  const [segments, settings] = await Promise.all([listSegments(objects), readSettings(objects)]);
  return groupSegmentsByDay(segments, { ...settings, timezone: timezone ?? settings.timezone });
}

/** The ids of the events that pass the `event` and `story` filters, and their time zone. Undefined without those. */
async function selectEvents(store: Store, { event, story }: PostFilter) {
  let ids = event === undefined ? undefined : [event];
  if (story !== undefined) {
    const storyId = await resolveStoryId(store, story);
    const readStoryPage = (cursor?: string) => readStory(store, storyId, { limit: STORY_PAGE_SIZE, cursor });
    ids = [];
    for await (const page of iteratePages(readStoryPage)) ids.push(...page.map(({ id }) => id));
  }
  if (!ids) return undefined;
  const timezone = await readFromEvent(store, event ?? ids[0], async ({ day }) => day.timezone);
  return { timezone, ids: ids.filter((id) => id === (event ?? id)) };
}

/** One day's posts that pass the event filters and may match the query, as index rows in ascending order. */
interface DayCandidates {
  index: PostIndex;
  published?: PublishedDay;
  query?: Query;
  rows: Uint32Array;
}

async function findDayCandidates(store: Store, day: PlannedDay, query?: Query, eventIds?: string[]) {
  const published = (await readDayRecord(store.table, day.date))?.published;
  const index = await readPostIndex(store.objects, day, published);
  const rows = await findCandidateRows(store.objects, index, query, published);
  if (!eventIds) return { index, published, query, rows };
  const [membership, events] = published
    ? await Promise.all([readDayMembership(store, published), readStories(store.objects, published)])
    : [undefined, []];
  const memberKeys = new Set(
    events.flatMap(({ id }, index) =>
      membership && eventIds.includes(id) ? [...listEventKeys(membership, index + 1)] : [],
    ),
  );
  return { index, published, query, rows: rows.filter((row) => memberKeys.has(index.keys[row])) };
}

/**
 * Builds one page from the days that pass the filter, oldest first. `readDay` returns up to `limit` items of one day,
 * and the position of that day's next item if it has more.
 */
function readPage<Item>(
  store: Store,
  options: PostFilter & PageOptions,
  readDay: (candidates: DayCandidates, limit: number, start?: Position) => Promise<{ items: Item[]; next?: Position }>,
): Promise<Page<Item>> {
  const { from = "", to = "9999", limit, cursor } = options;
  const start = cursor === undefined ? undefined : decodeCursor(cursor, positionSchema);
  const query = combineQueries("and", [
    options.query === undefined ? undefined : parseQuery(options.query),
    options.author === undefined ? undefined : createAuthorQuery(options.author),
  ]);
  return retryOnMissingObject(async () => {
    const events = await selectEvents(store, options);
    const eventDates = events && new Set(events.ids.map(parseIdDate));
    const days = (await listStoredDays(store, events?.timezone)).filter(
      ({ date, end }) => date >= from && date <= to && end > (start?.time ?? 0) && (eventDates?.has(date) ?? true),
    );
    let items: Item[] = [];
    let indexedPostCount = 0;
    for (const [dayCount, day] of days.entries()) {
      if (items.length === limit || dayCount === MAX_DAYS_PER_PAGE || indexedPostCount >= MAX_INDEXED_POSTS_PER_PAGE) {
        return { items, next: encodeCursor({ time: day.start, row: 0 }) };
      }
      const candidates = await findDayCandidates(store, day, query, events?.ids);
      const page = await readDay(candidates, limit - items.length, start);
      items = items.concat(page.items);
      if (page.next) return { items, next: encodeCursor(page.next) };
      indexedPostCount += day.storedPosts;
    }
    return { items, next: null };
  });
}

/** The first `count` of `rows` that match the query, or more. Most candidates match, so few are read in vain. */
async function findFirstMatches({ objects }: Store, { index, query }: DayCandidates, rows: Uint32Array, count: number) {
  if (!query) return rows;
  let matches: number[] = [];
  for (
    let start = 0, size = 2 * count;
    start < rows.length && matches.length < count;
    size *= CANDIDATE_GROWTH_FACTOR
  ) {
    matches = [...matches, ...(await filterMatchingRows(objects, index, rows.subarray(start, start + size), query))];
    start += size;
  }
  return Uint32Array.from(matches);
}

/** Returns a page of the stored posts that pass the filter, oldest first, whether or not their day has been detected. */
export function listPosts(store: Store, options: PostFilter & PageOptions): Promise<Page<ListedPost>> {
  return readPage(store, options, async (candidates, limit, start) => {
    const { index, published } = candidates;
    const rows = await findFirstMatches(store, candidates, sortByTime(index, candidates.rows, start), limit + 1);
    if (rows.length === 0) return { items: [] };
    const [posts, membership, events] = await Promise.all([
      readIndexedPosts(store.objects, index, rows.subarray(0, limit)),
      published && readDayMembership(store, published),
      published ? readStories(store.objects, published) : [],
    ]);
    const items = posts.map((post, position) => {
      const ranks = membership ? findPostRanks(membership, index.keys[rows[position]]) : [];
      return { ...post, eventIds: ranks.map((rank) => events[rank - 1].id) };
    });
    const row = rows.at(limit);
    return { items, next: row === undefined ? undefined : { time: index.day.start + index.times[row], row } };
  });
}

async function countMatches({ objects }: Store, { index, query, rows }: DayCandidates): Promise<DailyPostCount> {
  const matches = query ? await filterMatchingRows(objects, index, rows, query) : rows;
  return { date: index.day.date, count: matches.length, postCount: index.times.length };
}

/** Returns a page of the stored days, oldest first, each with the number of its posts that pass the filter. */
export function countPosts(store: Store, options: PostFilter & PageOptions): Promise<Page<DailyPostCount>> {
  return readPage(store, options, async (candidates) => ({ items: [await countMatches(store, candidates)] }));
}

export async function countDayPosts(store: Store, day: PlannedDay, query: Query): Promise<number> {
  return (await countMatches(store, await findDayCandidates(store, day, query))).count;
}

/**
 * Returns a page of the event's posts: the tagged ones, headline first, and then, unless `tagged` is set, all others,
 * oldest first and with no entities.
 */
export function listEventPosts(
  store: Store,
  eventId: string,
  options: PageOptions & { tagged?: boolean },
): Promise<Page<TaggedPost>> {
  return readFromEvent(store, eventId, async (ref) => {
    const [taggedPosts, membership] = await Promise.all([
      readEventPosts(store, ref),
      readDayMembership(store, ref.day),
    ]);
    const taggedKeys = new Set(taggedPosts.map(computePublicPostKey));
    const untaggedKeys = new Set(
      options.tagged ? [] : listEventKeys(membership, ref.rank).filter((key) => !taggedKeys.has(key)),
    );
    const { start, end, next } = getPageBounds(ref.day, taggedPosts.length + untaggedKeys.size, options);
    const items = taggedPosts.slice(start, end);
    const days = end > taggedPosts.length ? await listStoredDays(store, ref.day.timezone) : [];
    const day = days.find(({ date }) => date === ref.day.date);
    if (!day) return { items, next };
    const index = await readPostIndex(store.objects, day, ref.day);
    const rows = (await findCandidateRows(store.objects, index)).filter((row) => untaggedKeys.has(index.keys[row]));
    const pageRows = sortByTime(index, rows).subarray(
      Math.max(0, start - taggedPosts.length),
      end - taggedPosts.length,
    );
    const posts = await readIndexedPosts(store.objects, index, pageRows);
    return { items: [...items, ...posts.map((post) => ({ ...post, entities: [] }))], next };
  });
}
