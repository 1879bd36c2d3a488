// A generation is one run's result for one day. It is immutable, so readers may cache any part of it.

import { LRUCache } from "lru-cache";
import type { Event, TaggedPost } from "../../core/event.ts";
import type { StoryProfile } from "../../core/stories/profile.ts";
import { createHashMapCodec } from "../codecs/bucketed.ts";
import { createItemCodec, createJsonCodec } from "../codecs/json.ts";
import {
  buildBurstsKey,
  buildEntityIndexKey,
  buildEventIndexKey,
  buildEventKey,
  buildEventPartitionKey,
  buildEventPostFileKey,
  buildManifestKey,
  buildMembershipKey,
  buildShardPostFileKey,
  buildStoriesKey,
  DAYS_PREFIX,
  parseKeyVersion,
} from "../keys.ts";
import { type ByteRange, listKeys, type ObjectStore } from "../objects/object-store.ts";
import type { Store } from "../store.ts";
import type { DayResult, PublishedDay } from "./day-records.ts";
import { type Membership, writeMembership } from "./membership.ts";
import { TaggedPostFileWriter } from "./tagged-posts.ts";

export interface StoredEvent {
  event: Omit<Event, "storyId" | "isContinuing">;
  /** The byte range of its tagged posts in the generation's event post file. */
  posts: ByteRange;
}

/** Version 1 lacks `title`, `firstPost`, `topLinks` and `developments`, and most of the headline's fields. */
export const eventCodec = createItemCodec<StoredEvent>("event", 2);

export interface Burst {
  /** The number of the day's posts that contain the term. */
  count: number;
  /**
   * The count that the detector compared with `expected`: distinct authors of original posts under the default
   * preset, posts under the paper preset. Absent from days that release 0.1.0 detected.
   */
  observed?: number;
  /** The mean of the non-bursty state, μ0, in the unit of `observed`. */
  expected: number;
}

/** The day's bursty terms, by term. */
export const burstsCodec = createHashMapCodec<Burst>("bursts", 1);

export interface IndexEntry {
  /** The ranks of the events that contain the term or the entity. */
  ranks: number[];
  /** For an entity, the keys of all its aliases in those events. */
  spellings?: string[];
}

export const eventIndexCodec = createHashMapCodec<IndexEntry>("event-index", 1);
export const buildTermEntryKey = (term: string): string => `term ${term}`;
export const buildEntityEntryKey = (entityKey: string): string => `entity ${entityKey}`;

/** Written last, so it also marks the generation as complete. `events` is in rank order. */
export interface GenerationManifest {
  result: DayResult;
  /** Release 0.1.0 stored no `postCount`. */
  events: { id: string; postCount?: number; profile: StoryProfile }[];
}

export const manifestCodec = createJsonCodec<GenerationManifest>("outline", 1);

/** Each event's story, in rank order. Stored separately from the events, since it changes when an earlier day does. */
export type StoryAssignments = { id: string; storyId: string; postCount?: number }[];

export const storiesCodec = createJsonCodec<StoryAssignments>("stories", 1);

const storiesCache = new LRUCache<string, StoryAssignments>({
  maxSize: 200_000,
  sizeCalculation: ({ length }) => length + 1,
});

export async function readStories(objects: ObjectStore, day: PublishedDay): Promise<StoryAssignments> {
  const key = buildStoriesKey(day);
  const stories = storiesCache.get(key) ?? (await storiesCodec.read(objects, key));
  storiesCache.set(key, stories);
  return stories;
}

export const listShardPostFileKeys = (day: DayResult): string[] =>
  Array.from({ length: day.taggedShards }, (_, shard) => buildShardPostFileKey(day, shard));

/** The keys of all objects that readers of the day need. */
export function listRequiredKeys(day: PublishedDay): string[] {
  const postFileKeys = [buildEventPostFileKey(day), ...listShardPostFileKeys(day)];
  return [
    buildStoriesKey(day),
    buildBurstsKey(day.date, day.generation),
    buildManifestKey(day),
    buildEventIndexKey(day),
    ...(day.hasMembership ? [buildMembershipKey(day)] : []),
    ...postFileKeys,
    ...postFileKeys.map(buildEntityIndexKey),
  ];
}

export interface EventToStore {
  event: Omit<Event, "storyId" | "isContinuing">;
  posts: TaggedPost[];
  profile: StoryProfile;
  /** Its terms, normalised by `normaliseTerm`. */
  termKeys: string[];
  /** For each of its entities, the keys of the entity's aliases. */
  entityKeys: string[][];
}

function buildEventIndex(events: EventToStore[]): Map<string, IndexEntry> {
  const index = new Map<string, IndexEntry>();
  const addEntry = (entryKey: string, rank: number, aliasKeys?: string[]) => {
    const entry = index.get(entryKey) ?? { ranks: [] };
    if (entry.ranks.at(-1) !== rank) entry.ranks.push(rank);
    if (aliasKeys) entry.spellings = [...new Set([...(entry.spellings ?? []), ...aliasKeys])];
    index.set(entryKey, entry);
  };
  for (const { event, termKeys, entityKeys } of events) {
    for (const term of termKeys) addEntry(buildTermEntryKey(term), event.rank);
    for (const aliasKeys of entityKeys) {
      for (const key of aliasKeys) addEntry(buildEntityEntryKey(key), event.rank, aliasKeys);
    }
  }
  return index;
}

/** Stores a day's events under `result.generation`. Readers do not see them until the day's record points there. */
export async function writeGeneration(
  { objects, table }: Store,
  result: DayResult,
  events: EventToStore[],
  membership: Membership,
) {
  const postFile = new TaggedPostFileWriter();
  const items = events.map(({ event, posts }) =>
    eventCodec.encode(buildEventKey(result, event.rank), { event, posts: postFile.add(posts) }),
  );
  await Promise.all([
    postFile.write(objects, buildEventPostFileKey(result)),
    writeMembership(objects, result, membership),
    eventIndexCodec.write(objects, buildEventIndexKey(result), buildEventIndex(events)),
  ]);
  await table.putMany(items);
  const manifest = {
    result,
    events: events.map(({ event, profile }) => ({ id: event.id, postCount: event.postCount, profile })),
  };
  await manifestCodec.write(objects, buildManifestKey(result), manifest);
}

/** Deletes the generations of `date` that sort before `before`, or all of them if it is omitted. */
export async function deleteGenerations({ objects, table }: Store, date: string, before?: string): Promise<void> {
  const dayKeys = await listKeys(objects, `${DAYS_PREFIX}${date}/`);
  const keys = dayKeys.filter((key) => !before || parseKeyVersion(key) < before);
  // Delete the objects last: after a crash, their keys are the only record of which partitions still have items.
  for (const generation of new Set(keys.map(parseKeyVersion))) {
    await table.deleteMany(await table.query({ pk: buildEventPartitionKey({ date, generation }), attributes: [] }));
  }
  await objects.delete(keys);
}
