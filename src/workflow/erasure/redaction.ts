// Applies deletion notices to published days without detecting them again. On a stream such as Bluesky, a few posts of
// nearly every past day are deleted each night, and the cost of detection does not depend on how few.

import pMap from "p-map";
import type { PublicPost, TaggedPost } from "../../core/event.ts";
import { buildExcerpt, summariseTaggedPosts } from "../../core/events/build-event.ts";
import { createLocalHourLookup } from "../../core/local-time.ts";
import {
  differsOnlyInDeletions,
  groupSegmentsByDay,
  type PlannedDay,
  type Segment,
  selectDaySegments,
} from "../../core/planning.ts";
import { hashAuthor } from "../../core/posts/post.ts";
import { PRESETS } from "../../core/presets.ts";
import type { Settings } from "../../core/settings.ts";
import { createStoryProfiler } from "../../core/stories/profile.ts";
import { normaliseTerm } from "../../core/text/normalise.ts";
import { DamagedObjectError } from "../../storage/codecs/format.ts";
import { type DayRecord, listDayRecords, type PublishedDay, swapDayRecord } from "../../storage/days/day-records.ts";
import { type EventToStore, eventCodec, writeGeneration } from "../../storage/days/generation.ts";
import { findPostRanks, readMembership, removePosts } from "../../storage/days/membership.ts";
import { readTaggedPostFile, TaggedPostFileWriter } from "../../storage/days/tagged-posts.ts";
import {
  buildBurstsKey,
  buildEventPartitionKey,
  buildEventPostFileKey,
  buildPostIndexPrefix,
  buildShardPostFileKey,
  buildStoriesKey,
} from "../../storage/keys.ts";
import { listKeys, MissingObjectError, type ObjectStore, requireObject } from "../../storage/objects/object-store.ts";
import { computePublicPostKey } from "../../storage/posts/records.ts";
import { DELETION_FIELD_COUNT, DeletionField } from "../../storage/posts/segment-index.ts";
import { listSegments, readSegmentIndex } from "../../storage/posts/segments.ts";
import { readSettings } from "../../storage/settings.ts";
import type { Store } from "../../storage/store.ts";

/**
 * A day that has lost more than this fraction of its posts since detection is detected again. That bounds the amortised
 * cost at the detection of 10 posts for each deletion.
 */
const MAX_DAY_REDACTED_RATIO = 0.1;
/** A day is also detected again when an event loses this fraction of its posts at once, or all of its tagged ones. */
const MAX_EVENT_REDACTED_RATIO = 0.5;
const INDEX_READ_CONCURRENCY = 8;

/** The local hour of each of the day's posts that a notice removed, by post key. `countedKeys` omits muted posts. */
export async function readDeletedPosts(objects: ObjectStore, segments: Segment[], day: PlannedDay, settings: Settings) {
  const mutedAuthorHashes = new Set(settings.mutedAuthors.filter(Boolean).map(hashAuthor));
  const [hourByKey, countedKeys] = [new Map<number, number>(), new Set<number>()];
  const getLocalHour = createLocalHourLookup(day, settings.timezone);
  const readSegment = async (segment: Segment) => {
    const { deleted } = requireObject(await readSegmentIndex(objects, segment), segment.key);
    for (let row = 0; row < deleted.length; row += DELETION_FIELD_COUNT) {
      const time = deleted[row + DeletionField.time];
      if (time < day.start || time >= day.end) continue;
      hourByKey.set(deleted[row + DeletionField.key], getLocalHour(time));
      const isMuted =
        mutedAuthorHashes.has(deleted[row + DeletionField.author]) ||
        mutedAuthorHashes.has(deleted[row + DeletionField.repostedHandle]);
      if (!isMuted) countedKeys.add(deleted[row + DeletionField.key]);
    }
  };
  await pMap(
    selectDaySegments(segments, day).filter(({ deletedCount }) => deletedCount > 0),
    readSegment,
    { concurrency: INDEX_READ_CONCURRENCY },
  );
  return { hourByKey, countedKeys };
}

/** Removes the deleted posts from an event. `deletedHours` has the local hour of each of its members that was deleted. */
function redactEvent(
  event: EventToStore["event"],
  posts: TaggedPost[],
  deletedHours: number[],
  isKept: (post: PublicPost) => boolean,
) {
  const { entityKeys, ...summary } = summariseTaggedPosts(posts, event.terms);
  const postCount = event.postCount - deletedHours.length;
  const timeline = [...event.timeline];
  for (const hour of deletedHours) timeline[hour]--;
  let { firstPost } = event;
  if (firstPost && !isKept(firstPost)) {
    const { createdAt } = firstPost;
    const [next] = posts
      .filter((post) => post.createdAt >= createdAt)
      .sort((a, b) => a.createdAt.localeCompare(b.createdAt));
    firstPost = next ? buildExcerpt(next) : null;
  }
  const authorCount = Math.min(event.authorCount, postCount);
  const developments = event.developments.filter(({ headline }) => isKept(headline));
  return {
    event: { ...event, ...summary, postCount, authorCount, timeline, firstPost, developments },
    posts,
    entityKeys,
  };
}

/**
 * Writes the generation `next` as a copy of `published` without the posts in `hourByDeletedKey`. Returns false,
 * without writing, if an event is missing or reaches `MAX_EVENT_REDACTED_RATIO`.
 */
async function copyGeneration(
  store: Store,
  published: PublishedDay,
  next: PublishedDay,
  hourByDeletedKey: Map<number, number>,
  settings: Settings,
): Promise<boolean> {
  const { objects, table } = store;
  const isKept = (post: PublicPost) => !hourByDeletedKey.has(computePublicPostKey(post));
  const [membership, parseEventPosts, items] = await Promise.all([
    readMembership(objects, published),
    readTaggedPostFile(objects, buildEventPostFileKey(published)),
    table.query({ pk: buildEventPartitionKey(published) }),
  ]);
  if (items.length !== published.eventCount) return false;

  const deletedHoursByEvent = items.map((): number[] => []);
  for (const [key, hour] of hourByDeletedKey) {
    for (const rank of findPostRanks(membership, key)) deletedHoursByEvent[rank - 1].push(hour);
  }
  const buildProfile = createStoryProfiler(settings);
  const events: EventToStore[] = [];
  for (const [index, { event, posts: range }] of items.map(eventCodec.decode).entries()) {
    const posts = parseEventPosts(range);
    const deletedHours = deletedHoursByEvent[index];
    const keptPosts = posts.filter(isKept);
    const isMostlyDeleted = deletedHours.length >= MAX_EVENT_REDACTED_RATIO * event.postCount;
    if (isMostlyDeleted || keptPosts.length === 0) return false;
    const termKeys = event.terms.map((term) => normaliseTerm(term, settings));
    const redacted = redactEvent(event, keptPosts, deletedHours, isKept);
    events.push({ ...redacted, termKeys, profile: buildProfile(redacted.event, keptPosts) });
  }
  for (let shard = 0; shard < published.taggedShards; shard++) {
    const parseShardPosts = await readTaggedPostFile(objects, buildShardPostFileKey(published, shard));
    const postFile = new TaggedPostFileWriter();
    postFile.add(parseShardPosts().filter(isKept));
    await postFile.write(objects, buildShardPostFileKey(next, shard));
  }
  for (const buildKey of [buildStoriesKey, (day: PublishedDay) => buildBurstsKey(day.date, day.generation)]) {
    await objects.put(buildKey(next), requireObject(await objects.get(buildKey(published)), buildKey(published)));
  }
  await writeGeneration(store, next, events, removePosts(membership, hourByDeletedKey));
  return true;
}

/** Updates the day's post counts and, if an event has a deleted post, publishes a redacted copy of its generation. */
async function redactDay(
  store: Store,
  record: Required<Pick<DayRecord, "published">> & DayRecord,
  day: PlannedDay,
  segments: Segment[],
  settings: Settings,
) {
  const { published } = record;
  // The search index has the deleted posts' word hashes, and locations in segments that have been replaced.
  await store.objects.delete(await listKeys(store.objects, buildPostIndexPrefix(published)));
  const { hourByKey, countedKeys } = await readDeletedPosts(store.objects, segments, day, settings);
  const newlyDeletedCount = countedKeys.size - (published.deletedPostCount ?? 0);
  const redactedPostCount = (published.redactedPostCount ?? 0) + newlyDeletedCount;
  const postCount = published.postCount - newlyDeletedCount;
  if (redactedPostCount > MAX_DAY_REDACTED_RATIO * (postCount + redactedPostCount)) return;

  let next = {
    ...published,
    postCount,
    redactedPostCount,
    deletedPostCount: countedKeys.size,
    deletions: day.deletions,
  };
  const membership = await readMembership(store.objects, published);
  if (published.taggedShards > 0 || [...hourByKey.keys()].some((key) => findPostRanks(membership, key).length > 0)) {
    // The name sorts after the published generation, and before that of any later run.
    next = {
      ...next,
      generation: `${published.generation.split(".")[0]}.${String(hourByKey.size).padStart(9, "0")}${day.deletions}`,
    };
    if (!(await copyGeneration(store, published, next, hourByKey, settings))) return;
  }
  await swapDayRecord(store.table, record, { ...record, published: next });
}

/**
 * Removes the posts that deletion notices named from the post counts, timelines, cited posts and entities of the published
 * days after the date `after`. Terms, features and ranks are unchanged. A day that cannot be redacted becomes due in
 * the run's plan. Returns the last date processed if it yielded.
 */
export async function redactDays(
  store: Store,
  after: string,
  isTimeToYield: () => boolean,
): Promise<string | undefined> {
  const [segments, settings] = await Promise.all([listSegments(store.objects), readSettings(store.objects)]);
  if (!PRESETS[settings.preset].isRedactable || segments.every(({ deletedCount }) => deletedCount === 0))
    return undefined;
  const days = new Map(groupSegmentsByDay(segments, settings).map((day) => [day.date, day]));
  for (const record of await listDayRecords(store.table)) {
    const { date, published } = record;
    const day = days.get(date);
    if (date <= after || !day || !published || (published.deletions ?? "") === day.deletions) continue;
    if (!published.hasMembership || !differsOnlyInDeletions(published.fingerprint, day.fingerprint)) continue;
    await redactDay(store, { ...record, published }, day, segments, settings).catch((error) => {
      // Another run has replaced the generation, or it is damaged. The planner handles both cases.
      if (!(error instanceof MissingObjectError || error instanceof DamagedObjectError)) throw error;
    });
    if (isTimeToYield()) return date;
  }
  return undefined;
}
