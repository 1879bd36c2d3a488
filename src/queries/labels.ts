// Reads and writes significance labels (on events) and salience labels (on posts).
import pMap from "p-map";
import type { DateRange } from "../core/dates.ts";
import { computeSalienceAgreement, type SalienceLabel } from "../core/entities/salience-label.ts";
import { InputError } from "../core/errors.ts";
import type { Event } from "../core/event.ts";
import { countLabelsByLabeller, selectPostsToLabel } from "../core/labelling.ts";
import { computeAgreement } from "../core/significance/agreement.ts";
import {
  type Annotation,
  createLabelMatcher,
  type Label,
  type Labelled,
  MAX_LABEL_POSTS,
  selectEventsToLabel,
  selectLatestAnnotations,
} from "../core/significance/labels.ts";
import { findEvent, readEventPosts, readEvents, retryOnMissingObject } from "../storage/days/day-reader.ts";
import { listDayRecords, type PublishedDay, readDayRecord } from "../storage/days/day-records.ts";
import { listLabels, listSalienceLabels, saveLabels, saveSalienceLabels } from "../storage/labels.ts";
import { readPostsById } from "../storage/posts/post-reader.ts";
import type { Store } from "../storage/store.ts";
import { mapPublishedDays } from "./days.ts";
import { NotFoundError } from "./errors.ts";
import { createEventNotFoundError, readFromEvent } from "./events.ts";
import type { PostToLabel } from "./schemas.ts";

type LabelledEvent = Labelled<Event>;

/** Events to label come from this many of the range's newest days that have events. */
const EVENT_QUEUE_DAY_COUNT = 30;
/** Posts to label come from the top POST_QUEUE_EVENTS_PER_DAY events of this many of the range's newest days. */
const POST_QUEUE_DAY_COUNT = 7;
const POST_QUEUE_EVENTS_PER_DAY = 5;

const LABELLED_DAY_CONCURRENCY = 4;
const EVENT_POSTS_CONCURRENCY = 16;

/** Builds the label that records `annotation` for a published event. Resolves to undefined if there is no such event. */
export function buildEventLabel(store: Store, eventId: string, annotation: Annotation): Promise<Label | undefined> {
  return retryOnMissingObject(async () => {
    const ref = await findEvent(store, eventId);
    if (!ref) return undefined;
    const [[{ date, postCount }], posts] = await Promise.all([
      readEvents(store, ref.day, ref.rank, ref.rank),
      readEventPosts(store, ref),
    ]);
    const postIds = posts.slice(0, MAX_LABEL_POSTS).map(({ id }) => id);
    return { ...annotation, date, eventId, postIds, postCount, labelledAt: new Date().toISOString() };
  });
}

/** Stores a significance label for the event, and returns it. */
export async function labelEvent(store: Store, eventId: string, annotation: Annotation): Promise<Label> {
  const label = await buildEventLabel(store, eventId, annotation);
  if (!label) throw createEventNotFoundError(eventId);
  await saveLabels(store.objects, [label]);
  return label;
}

/** Returns the labelled events in date and rank order, and the number of labels that match no published event. */
export async function readLabelledEvents(store: Store, range: DateRange = {}) {
  const labels = await listLabels(store.objects, range);
  const days = await readDaysWithLabels(store, [...new Set(labels.map(({ date }) => date))], labels);
  return {
    events: days.flatMap(({ events }) => events.filter((event) => event.labels.length > 0)),
    unmatched: days.reduce((sum, { unmatchedCount }) => sum + unmatchedCount, 0),
  };
}

/** Returns each labeller's latest annotation of the event. */
export function listEventAnnotations(store: Store, eventId: string): Promise<Annotation[]> {
  return readFromEvent(store, eventId, async ({ day: { date } }) => {
    const { events } = await readLabelledEvents(store, { from: date, to: date });
    return events.find((event) => event.id === eventId)?.labels ?? [];
  });
}

/** Returns the `count` events that `selectEventsToLabel` ranks highest for `labeller`. */
export async function listEventsToLabel(
  store: Store,
  { count, labeller, from, to }: DateRange & { count: number; labeller?: string },
): Promise<LabelledEvent[]> {
  const records = await listDayRecords(store.table, { from, to });
  const dates = records
    .flatMap(({ date, published }) => (published?.eventCount ? date : []))
    .slice(-EVENT_QUEUE_DAY_COUNT);
  const days = await readDaysWithLabels(store, dates, await listLabels(store.objects, { from: dates[0], to }));
  const events = days.flatMap((day) => day.events);
  return selectEventsToLabel(events, count, labeller);
}

export async function summariseSignificanceLabels(store: Store, range: DateRange) {
  const { events, unmatched } = await readLabelledEvents(store, range);
  const labellers = countLabelsByLabeller(events.flatMap(({ labels }) => labels));
  return { events: events.length, unmatched, labellers, agreement: computeAgreement(events) };
}

function readDaysWithLabels(store: Store, dates: string[], labels: Label[]) {
  const selectLabels = (date: string) => labels.filter((label) => label.date === date);
  return pMap(dates, (date) => readDayWithLabels(store, date, selectLabels(date)), {
    concurrency: LABELLED_DAY_CONCURRENCY,
  });
}

/** Assigns each of a day's `labels` to an event: by `eventId` or, if that event no longer exists, by post overlap. */
function readDayWithLabels(store: Store, date: string, labels: Label[]) {
  return retryOnMissingObject(async () => {
    const day = (await readDayRecord(store.table, date))?.published;
    const events = day ? await readEvents(store, day) : [];
    const labelsByEventId = new Map<string | undefined, Label[]>(events.map(({ id }) => [id, []]));
    const orphanedLabels = labels.filter(({ eventId }) => !labelsByEventId.has(eventId));
    const matchLabel =
      day && orphanedLabels.length > 0 ? await loadLabelMatcher(store, day, events, orphanedLabels) : undefined;
    let unmatchedCount = 0;
    for (const label of labels) {
      const eventLabels = labelsByEventId.get(label.eventId) ?? labelsByEventId.get(matchLabel?.(label)?.id);
      if (eventLabels) eventLabels.push(label);
      else unmatchedCount++;
    }
    const addLabels = (event: Event): LabelledEvent => ({
      ...event,
      labels: selectLatestAnnotations(labelsByEventId.get(event.id) ?? []),
    });
    return { events: events.map(addLabels), unmatchedCount };
  });
}

/** Scans all of the day's posts for those that `labels` name, so call it only when some label needs matching. */
async function loadLabelMatcher(store: Store, day: PublishedDay, events: Event[], labels: Label[]) {
  const labelPostIds = labels.flatMap(({ postIds }) => postIds);
  const postsById = await readPostsById(store.objects, day.date, labelPostIds);
  const readMatchableEvent = async ({ id, rank, terms, postCount }: Event) => {
    const samples = await readEventPosts(store, { day, rank });
    return { id, terms, postCount, postIds: samples.map((post) => post.id) };
  };
  const matchableEvents = await pMap(events, readMatchableEvent, { concurrency: EVENT_POSTS_CONCURRENCY });
  return createLabelMatcher(matchableEvents, (postId) => postsById.get(postId)?.text);
}

/** Stores a salience label for one of the event's tagged posts, and returns it. */
export function labelPost(
  store: Store,
  eventId: string,
  annotation: Pick<SalienceLabel, "labeller" | "postId" | "spans">,
): Promise<SalienceLabel> {
  return readFromEvent(store, eventId, async (ref) => {
    const post = (await readEventPosts(store, ref)).find(({ id }) => id === annotation.postId);
    if (!post) throw new NotFoundError(`Event ${eventId} has no post ${annotation.postId}`);
    const invalidSpan = annotation.spans.find(({ end }) => end > post.text.length);
    if (invalidSpan) {
      throw new InputError(`spans: end is ${invalidSpan.end}; expected at most ${post.text.length}, the post's length`);
    }
    const label = { ...annotation, date: ref.day.date, eventId, labelledAt: new Date().toISOString() };
    await saveSalienceLabels(store.objects, [label]);
    return label;
  });
}

/** Returns the `limit` posts of recent top events that `selectPostsToLabel` ranks highest for `labeller`. */
export function listPostsToLabel(
  store: Store,
  { from, to, limit, labeller }: DateRange & { limit: number; labeller?: string },
): Promise<PostToLabel[]> {
  return retryOnMissingObject(async () => {
    const dayOptions = { from, to, order: "desc", limit: POST_QUEUE_DAY_COUNT } as const;
    const { days, results } = await mapPublishedDays(store, dayOptions, (day) => readTopEventPosts(store, day));
    if (days.length === 0) return [];
    const labels = await listSalienceLabels(store.objects, { from: days.at(-1)?.date, to: days[0].date });
    return selectPostsToLabel(results.flat(), labels, { limit, labeller });
  });
}

export async function summariseSalienceLabels({ objects }: Store, range: DateRange) {
  const labels = await listSalienceLabels(objects, range);
  const postCount = new Set(labels.map(({ postId }) => postId)).size;
  return { posts: postCount, labellers: countLabelsByLabeller(labels), agreement: computeSalienceAgreement(labels) };
}

/** Returns one array of posts for each of the day's top events. */
async function readTopEventPosts(store: Store, day: PublishedDay): Promise<PostToLabel[][]> {
  return pMap(await readEvents(store, day, 1, POST_QUEUE_EVENTS_PER_DAY), async ({ id, date, rank, terms }) =>
    (await readEventPosts(store, { day, rank })).map((post) => ({ date, eventId: id, terms, post })),
  );
}
