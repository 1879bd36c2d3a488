// Reads of one published day. Each throws MissingObjectError if the generation has been deleted, so callers wrap them
// in `retryOnMissingObject`.

import pMap from "p-map";
import type { Event, TaggedPost } from "../../core/event.ts";
import { buildHeading } from "../../core/events/build-event.ts";
import { parseIdDate } from "../../core/events/ids.ts";
import {
  buildBurstsKey,
  buildEventIndexKey,
  buildEventKey,
  buildEventPartitionKey,
  buildEventPostFileKey,
  buildRankSortKey,
} from "../keys.ts";
import { MissingObjectError, type ObjectStore } from "../objects/object-store.ts";
import { computePublicPostKey } from "../posts/records.ts";
import type { Store } from "../store.ts";
import type { Item } from "../table/table.ts";
import { type PublishedDay, readDayRecord } from "./day-records.ts";
import {
  type Burst,
  buildEntityEntryKey,
  buildTermEntryKey,
  burstsCodec,
  eventCodec,
  eventIndexCodec,
  listShardPostFileKeys,
  readStories,
  type StoredEvent,
} from "./generation.ts";
import { buildMembership, type Membership, readMembership } from "./membership.ts";
import { addMissingUrl, findEntityPosts, readPostRange, readTaggedPostFile } from "./tagged-posts.ts";

const MAX_READ_ATTEMPTS = 5;

/**
 * Retries `read` if a day was republished during it and the previous generation deleted. `read` must fetch the day
 * records itself, so that the retry uses the new generation.
 */
export async function retryOnMissingObject<T>(read: () => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await read();
    } catch (error) {
      if (!(error instanceof MissingObjectError) || attempt === MAX_READ_ATTEMPTS) throw error;
    }
  }
}

export interface EventRef {
  day: PublishedDay;
  rank: number;
}

/** Gives an event of version 1 the fields that its tagged posts can supply, and empty values for the others. */
async function upgradeEvent(objects: ObjectStore, day: PublishedDay, { event, posts }: StoredEvent) {
  const heading = buildHeading(await readPostRange(objects, buildEventPostFileKey(day), posts), event.terms);
  const samples = event.samples.map(addMissingUrl);
  return { ...event, ...heading, samples, firstPost: null, topLinks: [], developments: [] };
}

async function decodeEvent({ objects }: Store, { day, rank }: EventRef, item: Item | undefined): Promise<Event> {
  if (item?.sk !== buildRankSortKey(rank)) throw new MissingObjectError(buildEventPartitionKey(day));
  const stored = eventCodec.decode(item);
  const event = item.version === 1 ? await upgradeEvent(objects, day, stored) : stored.event;
  const { storyId } = (await readStories(objects, day))[rank - 1];
  return { ...event, storyId, isContinuing: parseIdDate(storyId) !== day.date };
}

/** Reads the events of rank `firstRank` to `last` inclusive in one query. `last` may exceed the event count. */
export async function readEvents(
  store: Store,
  day: PublishedDay,
  firstRank = 1,
  last = day.eventCount,
): Promise<Event[]> {
  const lastRank = Math.min(last, day.eventCount);
  if (firstRank > lastRank) return [];
  const items = await store.table.query({
    pk: buildEventPartitionKey(day),
    from: buildRankSortKey(firstRank),
    to: buildRankSortKey(lastRank),
  });
  const events: Event[] = [];
  for (let rank = firstRank; rank <= lastRank; rank++)
    events.push(await decodeEvent(store, { day, rank }, items[rank - firstRank]));
  return events;
}

/** Reads distinct events of any days in the order of `refs`, with one request for each 100. */
export async function readEventsByRef(store: Store, refs: EventRef[]): Promise<Event[]> {
  const keys = refs.map(({ day, rank }) => buildEventKey(day, rank));
  const items = new Map((await store.table.getMany(keys)).map((item) => [item.pk + item.sk, item]));
  return pMap(refs, (ref, index) => decodeEvent(store, ref, items.get(keys[index].pk + keys[index].sk)));
}

export async function findEvent(store: Store, id: string): Promise<EventRef | undefined> {
  const date = parseIdDate(id);
  const day = date && (await readDayRecord(store.table, date))?.published;
  if (!day) return undefined;
  const rank = (await readStories(store.objects, day)).findIndex((event) => event.id === id) + 1;
  return rank > 0 ? { day, rank } : undefined;
}

/** All of an event's tagged posts, the headline first. */
export async function readEventPosts({ objects, table }: Store, { day, rank }: EventRef): Promise<TaggedPost[]> {
  const item = await table.get(buildEventKey(day, rank));
  if (!item) throw new MissingObjectError(buildEventPartitionKey(day));
  return readPostRange(objects, buildEventPostFileKey(day), eventCodec.decode(item).posts);
}

/** For a day that release 0.1.0 detected, only the events' tagged posts are known. */
export async function readDayMembership(store: Store, day: PublishedDay): Promise<Membership> {
  if (day.hasMembership) return readMembership(store.objects, day);
  const items = await store.table.query({ pk: buildEventPartitionKey(day) });
  if (items.length !== day.eventCount) throw new MissingObjectError(buildEventPartitionKey(day));
  const parsePosts = await readTaggedPostFile(store.objects, buildEventPostFileKey(day));
  return buildMembership(items.map((item) => parsePosts(eventCodec.decode(item).posts).map(computePublicPostKey)));
}

export const readBursts = ({ objects }: Store, day: PublishedDay): Promise<Map<string, Burst>> =>
  burstsCodec.readAll(objects, buildBurstsKey(day.date, day.generation));

/** `term` must be normalised by `normaliseTerm`. Returns undefined if it was not bursty. */
export const readBurst = ({ objects }: Store, day: PublishedDay, term: string): Promise<Burst | undefined> =>
  burstsCodec.lookUp(objects, buildBurstsKey(day.date, day.generation), term);

const lookUpIndexEntry = ({ objects }: Store, day: PublishedDay, entryKey: string) =>
  eventIndexCodec.lookUp(objects, buildEventIndexKey(day), entryKey);

const toEventRefs = (day: PublishedDay, ranks: number[] = []): EventRef[] => ranks.map((rank) => ({ day, rank }));

export async function findEventsByTerm(store: Store, day: PublishedDay, term: string): Promise<EventRef[]> {
  return toEventRefs(day, (await lookUpIndexEntry(store, day, buildTermEntryKey(term)))?.ranks);
}

/** `key` is a result of `toEntityKey`. */
export async function findEventsByEntity(store: Store, day: PublishedDay, key: string): Promise<EventRef[]> {
  return toEventRefs(day, (await lookUpIndexEntry(store, day, buildEntityEntryKey(key)))?.ranks);
}

export async function findEventsByStory(store: Store, day: PublishedDay, storyId: string): Promise<EventRef[]> {
  const stories = await readStories(store.objects, day);
  return stories.flatMap((event, index) => (event.storyId === storyId ? { day, rank: index + 1 } : []));
}

/** Finds the tagged posts in which the entity is salient under any alias. Returns a lazy loader for each post. */
export async function findPostsByEntity(store: Store, day: PublishedDay, key: string) {
  const aliasKeys = (await lookUpIndexEntry(store, day, buildEntityEntryKey(key)))?.spellings ?? [key];
  const fileKeys = day.taggedShards > 0 ? listShardPostFileKeys(day) : [buildEventPostFileKey(day)];
  const loadersByFile = await pMap(fileKeys, async (fileKey) => {
    const ranges = await findEntityPosts(store.objects, fileKey, aliasKeys);
    return ranges.map((range) => async () => (await readPostRange(store.objects, fileKey, range))[0]);
  });
  return loadersByFile.flat();
}
