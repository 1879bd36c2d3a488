// Queries on events, their posts and their stories.
import { countDaysBetween } from "../core/dates.ts";
import type { Event } from "../core/event.ts";
import { parseIdDate } from "../core/events/ids.ts";
import { MAX_STORY_GAP_DAYS } from "../core/stories/link-stories.ts";
import {
  type EventRef,
  findEvent,
  findEventsByStory,
  readEvents,
  readEventsByRef,
  retryOnMissingObject,
} from "../storage/days/day-reader.ts";
import type { PublishedDay } from "../storage/days/day-records.ts";
import type { Store } from "../storage/store.ts";
import { readFromPublishedDay, searchDays } from "./days.ts";
import { NotFoundError } from "./errors.ts";
import { getPageBounds, type Page, type PageOptions, parseDayCursor } from "./pagination.ts";

export interface EventSelection {
  /** Whether to include insignificant events. */
  all?: boolean;
  /** The maximum number of events for each day. */
  top?: number;
}

/** Significant events rank first, so every selection is the ranks from 1 to this. */
export const getLastSelectedRank = (day: PublishedDay, { all, top = Infinity }: EventSelection): number =>
  Math.min(all ? day.eventCount : day.significantCount, top);

export const readSelectedEvents = (store: Store, day: PublishedDay, selection: EventSelection): Promise<Event[]> =>
  readEvents(store, day, 1, getLastSelectedRank(day, selection));

/** Returns a page of the selected events of `date`, by rank. */
export function listDayEvents(store: Store, date: string, options: EventSelection & PageOptions): Promise<Page<Event>> {
  return readFromPublishedDay(store, date, async (day) => {
    const { start, end, next } = getPageBounds(day, getLastSelectedRank(day, options), options);
    return { items: await readEvents(store, day, start + 1, end), next };
  });
}

export const createEventNotFoundError = (eventId: string) =>
  new NotFoundError(
    `There is no event ${eventId}. An event's id changes when its day is detected again with other terms.`,
  );

/** Calls `read` on the published event `eventId`, and again if its day is republished during the call. */
export function readFromEvent<T>(store: Store, eventId: string, read: (ref: EventRef) => Promise<T>): Promise<T> {
  return retryOnMissingObject(async () => {
    const ref = await findEvent(store, eventId);
    if (!ref) throw createEventNotFoundError(eventId);
    return read(ref);
  });
}

export function readEvent(store: Store, eventId: string): Promise<Event> {
  return readFromEvent(store, eventId, async ({ day, rank }) => (await readEvents(store, day, rank, rank))[0]);
}

/** Returns the story id of the event `id`, or `id` itself if there is no such event. */
export function resolveStoryId(store: Store, id: string): Promise<string> {
  return retryOnMissingObject(async () => {
    const event = await findEvent(store, id);
    return event ? (await readEventsByRef(store, [event]))[0].storyId : id;
  });
}

/** Returns a page of the story's events, oldest first. The page is empty if the story does not exist. */
export async function listStoryEvents(store: Store, storyId: string, options: PageOptions): Promise<Page<Event>> {
  const from = parseIdDate(storyId);
  if (!from) return { items: [], next: null };
  const { items, next } = await searchDays(
    store,
    { ...options, from, order: "asc" },
    (day) => findEventsByStory(store, day, storyId),
    (refs) => readEventsByRef(store, refs),
  );
  const lastEvent = items.at(-1);
  const nextPosition = parseDayCursor(next ?? undefined);
  if (!lastEvent || !nextPosition) return { items, next: null };
  // A story cannot continue after more than MAX_STORY_GAP_DAYS days without an event, so later days need no search.
  const isWithinGap = countDaysBetween(lastEvent.date, nextPosition.date) <= MAX_STORY_GAP_DAYS + 1;
  return { items, next: items.length === options.limit || isWithinGap ? next : null };
}

/** Like `listStoryEvents`, but throws NotFoundError if the story does not exist. */
export async function readStory(store: Store, storyId: string, options: PageOptions) {
  const page = await listStoryEvents(store, storyId, options);
  if (page.items.length === 0 && !options.cursor) {
    throw new NotFoundError(`There is no story ${storyId}. Use an event's storyId.`);
  }
  return { id: storyId, ...page };
}
