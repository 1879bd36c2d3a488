// Scores a store's events against an answer key.
import { z } from "zod";
import { addDays, formatUtcDate } from "../core/dates.ts";
import { InputError } from "../core/errors.ts";
import {
  DayEvaluation,
  evaluateMoments,
  evaluateStories,
  type KnownEvent,
  knownEventSchema,
  knownMomentSchema,
  knownStorySchema,
  summariseEventEvaluation,
} from "../core/evaluation/known-events.ts";
import type { Event } from "../core/event.ts";
import { retryOnMissingObject } from "../storage/days/day-reader.ts";
import { listDayRecords } from "../storage/days/day-records.ts";
import type { Store } from "../storage/store.ts";
import { readSelectedEvents } from "./events.ts";
import { iteratePages } from "./pagination.ts";
import { listPosts } from "./posts.ts";

const POST_PAGE_SIZE = 50_000;
const DEFAULT_TOP = { events: 20, stories: 10, moments: 20 };

/** One parsed line of a key, with the `FILE:LINE` that errors name. */
export interface KeyLine {
  location: string;
  value: unknown;
}

function parseKey<Schema extends z.ZodType>(lines: KeyLine[], schema: Schema): z.output<Schema>[] {
  return lines.map(({ location, value }) => {
    const { data, error } = schema.safeParse(value);
    if (error)
      throw new InputError(`${location}: ${z.prettifyError(error).replace(/^✖ /gm, "").replaceAll("\n", " ")}`);
    return data;
  });
}

/** The significant events of each detected day of the range, up to rank `top`. */
function readEventsByDate(store: Store, range: { from?: string; to?: string }, top: number) {
  return retryOnMissingObject(async () => {
    const eventsByDate = new Map<string, Event[]>();
    for (const { date, published } of await listDayRecords(store.table, range)) {
      if (published) eventsByDate.set(date, await readSelectedEvents(store, published, { top }));
    }
    if (eventsByDate.size === 0)
      throw new InputError("The store has no results for the key's dates. Run those days first.");
    return eventsByDate;
  });
}

async function evaluateKnownEvents(store: Store, knownEvents: KnownEvent[], top: number) {
  const dates = [...new Set(knownEvents.map(({ date }) => date))].sort();
  const eventsByDate = await readEventsByDate(store, { from: dates[0], to: dates.at(-1) }, top);
  const days: DayEvaluation[] = [];
  for (const date of dates) {
    const day = new DayEvaluation(
      knownEvents.filter((known) => known.date === date),
      eventsByDate.get(date) ?? [],
    );
    const readPage = (cursor?: string) => listPosts(store, { from: date, to: date, limit: POST_PAGE_SIZE, cursor });
    for await (const posts of iteratePages(readPage)) for (const post of posts) day.addPost(post);
    days.push(day);
  }
  return { ...summariseEventEvaluation(days, top), missingDates: dates.filter((date) => !eventsByDate.has(date)) };
}

/**
 * Scores the store against known events, stories or moments, as the first line's fields show. `missingDates` are the
 * days of known events that have no result, and so count as missed.
 */
export async function evaluateEvents(store: Store, lines: KeyLine[], top?: number) {
  const first = Object(lines[0]?.value);
  if ("time" in first && !("date" in first)) {
    const moments = parseKey(lines, knownMomentSchema);
    const dates = moments.map(({ time }) => formatUtcDate(time)).sort();
    const range = { from: addDays(dates[0], -1), to: addDays(dates[dates.length - 1], 1) };
    const events = [...(await readEventsByDate(store, range, DEFAULT_TOP.stories)).values()].flat();
    return { ...evaluateMoments(moments, events, top ?? DEFAULT_TOP.moments), missingDates: [] };
  }
  if ("from" in first) {
    const stories = parseKey(lines, knownStorySchema);
    const events = [...(await readEventsByDate(store, {}, top ?? DEFAULT_TOP.stories)).values()].flat();
    return { ...evaluateStories(stories, events), missingDates: [] };
  }
  return evaluateKnownEvents(store, parseKey(lines, knownEventSchema), top ?? DEFAULT_TOP.events);
}
