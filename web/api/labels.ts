// Queries and writes for the labelling views.
import { useQuery } from "@tanstack/preact-query";
import type {
  LabelledEvent,
  Page,
  PostToLabel,
  SalienceLabelBody,
  SalienceSummary,
  SignificanceSummary,
} from "../../src/api/schemas.ts";
import type { Event, TaggedPost } from "../../src/core/event.ts";
import type { Annotation } from "../../src/core/significance/labels.ts";
import { apiPath, createQueryOptions, getAllItems, getJson, sendJson } from "./client.ts";

const BATCH_SIZE = 20;

/** A batch is not refetched while in use, and is dropped from the cache on unmount so that it is not shown twice. */
const BATCH_CACHE_OPTIONS = { staleTime: Number.POSITIVE_INFINITY, gcTime: 0 };

async function getLabelledEvent(id: string): Promise<LabelledEvent> {
  const [event, labels] = await Promise.all([
    getJson<Event>(apiPath`events/${id}`),
    getAllItems<Annotation>(apiPath`events/${id}/labels`, {}),
  ]);
  return { ...event, labels };
}

async function getEventPostsToLabel(eventId: string): Promise<PostToLabel[]> {
  const [{ date, terms }, posts] = await Promise.all([
    getJson<Event>(apiPath`events/${eventId}`),
    getJson<Page<TaggedPost>>(apiPath`events/${eventId}/posts`, { limit: BATCH_SIZE, tagged: "true" }),
  ]);
  return posts.items.filter(({ entities }) => entities.length > 0).map((post) => ({ date, eventId, terms, post }));
}

/** The labeller's queue of events or, given `eventId`, only that event. */
export const useEventBatch = (labeller: string, eventId?: string) =>
  useQuery({
    ...BATCH_CACHE_OPTIONS,
    queryKey: ["event batch", labeller, eventId],
    queryFn: async () =>
      eventId
        ? [await getLabelledEvent(eventId)]
        : getAllItems<LabelledEvent>("labels/significance/queue", { labeller, limit: BATCH_SIZE }),
  });

/** The labeller's queue of posts or, given `eventId`, that event's posts. */
export const usePostBatch = (labeller: string, eventId?: string) =>
  useQuery({
    ...BATCH_CACHE_OPTIONS,
    queryKey: ["post batch", labeller, eventId],
    queryFn: () =>
      eventId
        ? getEventPostsToLabel(eventId)
        : getAllItems<PostToLabel>("labels/salience/queue", { labeller, limit: BATCH_SIZE }),
  });

export const saveEventLabel = (eventId: string, annotation: Annotation) =>
  sendJson("PUT", apiPath`events/${eventId}/label`, annotation);

export const saveSalienceLabel = (eventId: string, annotation: SalienceLabelBody) =>
  sendJson("PUT", apiPath`events/${eventId}/salience`, annotation);

export const useSignificanceSummary = () =>
  useQuery({ ...createQueryOptions<SignificanceSummary>("labels/significance"), gcTime: 0 });

export const useSalienceSummary = () =>
  useQuery({ ...createQueryOptions<SalienceSummary>("labels/salience"), gcTime: 0 });
