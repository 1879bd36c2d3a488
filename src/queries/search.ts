// The query behind the search box. The ranking is in core/search.ts.
import { LRUCache } from "lru-cache";
import type { DateRange } from "../core/dates.ts";
import { toEntityKey } from "../core/entities/entity-key.ts";
import type { Event } from "../core/event.ts";
import { rankSearchMatches, type SearchMatch } from "../core/search.ts";
import { normaliseTerm } from "../core/text/normalise.ts";
import { type EventRef, readEventsByRef, retryOnMissingObject } from "../storage/days/day-reader.ts";
import type { PublishedDay } from "../storage/days/day-records.ts";
import {
  buildEntityEntryKey,
  buildTermEntryKey,
  eventIndexCodec,
  type IndexEntry,
} from "../storage/days/generation.ts";
import { buildEventIndexKey } from "../storage/keys.ts";
import { readSettings } from "../storage/settings.ts";
import type { Store } from "../storage/store.ts";
import { MAX_SEARCHED_DAYS, mapPublishedDays } from "./days.ts";
import type { SearchResult } from "./schemas.ts";

type DayIndex = [indexKey: string, entry: IndexEntry][];

const MAX_CACHED_INDEX_ENTRIES = 600_000;

// A search box sends a request for each keystroke. A generation is immutable, so entries never need invalidation.
const indexCache = new LRUCache<string, DayIndex>({
  maxSize: MAX_CACHED_INDEX_ENTRIES,
  sizeCalculation: ({ length }) => length + 1,
});

/** Returns the terms and entities of recent events that match `query`: if it is empty, the newest day's most prominent. */
export async function searchTermsAndEntities(
  store: Store,
  query: string,
  { limit, ...range }: DateRange & { limit: number },
): Promise<SearchResult> {
  const termQuery = normaliseTerm(query, await readSettings(store.objects)).replace(/\s+/g, "");
  const entityQuery = toEntityKey(query);
  return retryOnMissingObject(async () => {
    const dayOptions = { ...range, order: "desc", limit: query === "" ? 1 : MAX_SEARCHED_DAYS } as const;
    const { days, results: indexes } = await mapPublishedDays(store, dayOptions, (day) => readIndexCached(store, day));
    // A query that normalises to "", such as "#", matches nothing rather than everything.
    const findMatches = (keyPrefix: string, normalisedQuery: string) =>
      query && !normalisedQuery ? [] : rankSearchMatches(indexes, keyPrefix, normalisedQuery);
    const termMatches = findMatches(buildTermEntryKey(""), termQuery).slice(0, limit);
    // Take twice the limit, because several keys may be aliases of one entity.
    const entityMatches = findMatches(buildEntityEntryKey(""), entityQuery).slice(0, 2 * limit);
    return {
      terms: termMatches.map((match) => ({
        name: match.key,
        events: match.eventCount,
        lastDate: days[match.dayIndex].date,
      })),
      entities: (await resolveEntityNames(store, days, entityMatches)).slice(0, limit),
    };
  });
}

async function readIndexCached({ objects }: Store, day: PublishedDay): Promise<DayIndex> {
  const key = buildEventIndexKey(day);
  const index = indexCache.get(key) ?? [...(await eventIndexCodec.readAll(objects, key))];
  indexCache.set(key, index);
  return index;
}

/** Takes each match's display name from its newest event, since the index has only keys, and drops repeated names. */
async function resolveEntityNames(
  store: Store,
  days: PublishedDay[],
  matches: SearchMatch<IndexEntry>[],
): Promise<SearchResult["entities"]> {
  const buildEventKey = (date: string, rank: number) => `${date} ${rank}`;
  const refs = matches.map(({ dayIndex, entry }): EventRef => ({ day: days[dayIndex], rank: entry.ranks[0] }));
  const distinctRefs = new Map(refs.map((ref) => [buildEventKey(ref.day.date, ref.rank), ref]));
  const events = await readEventsByRef(store, [...distinctRefs.values()]);
  const eventsByKey = new Map<string, Event>(events.map((event) => [buildEventKey(event.date, event.rank), event]));

  const entitiesByName = new Map<string, SearchResult["entities"][number]>();
  for (const [index, { entry, eventCount }] of matches.entries()) {
    const { day, rank } = refs[index];
    const event = eventsByKey.get(buildEventKey(day.date, rank));
    const name = event?.entities.find((entity) => entry.spellings?.includes(toEntityKey(entity.name)))?.name;
    if (name && !entitiesByName.has(name)) entitiesByName.set(name, { name, events: eventCount, lastDate: day.date });
  }
  return [...entitiesByName.values()];
}
