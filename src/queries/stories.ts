// The query for a range's largest stories.
import pMap from "p-map";
import { z } from "zod";
import type { DateRange } from "../core/dates.ts";
import { type StorySummary, summariseStory } from "../core/stories/summary.ts";
import { type EventRef, readEvents, readEventsByRef, retryOnMissingObject } from "../storage/days/day-reader.ts";
import { listDayRecords, type PublishedDay } from "../storage/days/day-records.ts";
import { readStories } from "../storage/days/generation.ts";
import type { Store } from "../storage/store.ts";
import { decodeCursor, encodeCursor, type Page, type PageOptions } from "./pagination.ts";

export const DEFAULT_STORY_COUNT = 10;
const DAY_READ_CONCURRENCY = 32;

const positionSchema = z.strictObject({ skip: z.int().positive() });

/** Each event's story and size, in rank order. Release 0.1.0 stored the sizes only in the table. */
async function readEventSizes(store: Store, day: PublishedDay): Promise<{ storyId: string; postCount?: number }[]> {
  const assignments = await readStories(store.objects, day);
  return assignments.some(({ postCount }) => postCount === undefined) ? readEvents(store, day) : assignments;
}

/** Returns a page of the stories that have a significant event in the range, those with most posts there first. */
export function listStories(store: Store, options: DateRange & PageOptions): Promise<Page<StorySummary>> {
  const { from, to, limit, cursor } = options;
  const { skip } = cursor === undefined ? { skip: 0 } : decodeCursor(cursor, positionSchema);
  return retryOnMissingObject(async () => {
    const days = (await listDayRecords(store.table, { from, to })).flatMap(({ published }) => published ?? []);
    const eventsByDay = await pMap(days, (day) => readEventSizes(store, day), { concurrency: DAY_READ_CONCURRENCY });
    const stories = new Map<string, { id: string; postCount: number; isSignificant: boolean; refs: EventRef[] }>();
    for (const [dayIndex, day] of days.entries()) {
      for (const [index, { storyId, postCount = 0 }] of eventsByDay[dayIndex].entries()) {
        const story = stories.get(storyId) ?? { id: storyId, postCount: 0, isSignificant: false, refs: [] };
        story.postCount += postCount;
        story.isSignificant ||= index < day.significantCount;
        story.refs.push({ day, rank: index + 1 });
        stories.set(storyId, story);
      }
    }
    const ranked = [...stories.values()]
      .filter((story) => story.isSignificant)
      .sort((a, b) => b.postCount - a.postCount);
    const page = ranked.slice(skip, skip + limit);
    const events = await readEventsByRef(
      store,
      page.flatMap(({ refs }) => refs),
    );
    return {
      items: page.map(({ id, refs }) => summariseStory(id, events.splice(0, refs.length))),
      next: skip + limit < ranked.length ? encodeCursor({ skip: skip + limit }) : null,
    };
  });
}
