// Queries on the events and posts in which an entity is salient.
import pMap from "p-map";
import { toEntityKey } from "../core/entities/entity-key.ts";
import { InputError } from "../core/errors.ts";
import type { Event } from "../core/event.ts";
import {
  findEventsByEntity,
  findPostsByEntity,
  readEventsByRef,
  retryOnMissingObject,
} from "../storage/days/day-reader.ts";
import type { PublishedDay } from "../storage/days/day-records.ts";
import type { Store } from "../storage/store.ts";
import { type DayPageOptions, type HistoryOptions, mapPublishedDays, searchDays } from "./days.ts";
import type { Page } from "./pagination.ts";
import type { DatedPost, EntityDay } from "./schemas.ts";

const POST_READ_CONCURRENCY = 32;

function parseEntityKey(name: string): string {
  const key = toEntityKey(name);
  if (key === "") throw new InputError(`The entity name ${JSON.stringify(name)} must contain a letter or a digit`);
  return key;
}

export function listEntityEvents(store: Store, name: string, options: DayPageOptions): Promise<Page<Event>> {
  const key = parseEntityKey(name);
  return searchDays(
    store,
    options,
    (day) => findEventsByEntity(store, day, key),
    (refs) => readEventsByRef(store, refs),
  );
}

export function listEntityPosts(store: Store, name: string, options: DayPageOptions): Promise<Page<DatedPost>> {
  const key = parseEntityKey(name);
  return searchDays(
    store,
    options,
    async (day) => (await findPostsByEntity(store, day, key)).map((readPost) => ({ date: day.date, readPost })),
    (refs) =>
      pMap(refs, async ({ date, readPost }) => ({ ...(await readPost()), date }), {
        concurrency: POST_READ_CONCURRENCY,
      }),
  );
}

/** Returns the entity's daily event and post counts, oldest first. */
export function readEntityHistory(store: Store, name: string, options: HistoryOptions) {
  const key = parseEntityKey(name);
  const countMatches = async (day: PublishedDay): Promise<EntityDay> => {
    const [events, posts] = await Promise.all([
      findEventsByEntity(store, day, key),
      findPostsByEntity(store, day, key),
    ]);
    return { date: day.date, events: events.length, posts: posts.length };
  };
  return retryOnMissingObject(async () => {
    const { results, next } = await mapPublishedDays(store, { ...options, order: "desc" }, countMatches);
    return { name, days: results.reverse(), next };
  });
}
