// Query hooks for days, events, terms and entities.
import { useQueries, useQuery } from "@tanstack/preact-query";
import type {
  Day,
  DayBurst,
  EntityHistory,
  Page,
  SearchResult,
  StreamSettings,
  TermHistory,
} from "../../src/api/schemas.ts";
import { listDatesInRange } from "../../src/core/dates.ts";
import type { Event, TaggedPost } from "../../src/core/event.ts";
import { apiPath, createQueryOptions, getAllItems, usePagedList } from "./client.ts";

/** The API lists only the days that have been processed. The calendar also shows the gaps between them. */
export type CalendarDay = Omit<Day, "state"> & { state: Day["state"] | "missing" };

export type Period = { from: string; to: string };

const MISSING_DAY = {
  state: "missing",
  coverage: null,
  postCount: 0,
  eventCount: 0,
  significantCount: 0,
  daysLacking: 0,
} as const;
const MAX_HISTORY_DAYS = 366;
/** Polling lets a page that is left open show a newly published day. */
const REFETCH_INTERVAL_MS = 5 * 60_000;

async function getCalendar(): Promise<CalendarDay[]> {
  const days = await getAllItems<Day>("days", { order: "asc", limit: 1000 });
  if (days.length === 0) return [];
  const daysByDate = new Map(days.map((day) => [day.date, day]));
  return listDatesInRange(days[0].date, days[days.length - 1].date).map(
    (date) => daysByDate.get(date) ?? { date, ...MISSING_DAY },
  );
}

export const useStreamSettings = () =>
  useQuery({ ...createQueryOptions<StreamSettings>("settings"), refetchOnMount: false });

/** Every day from the first to the last processed one, oldest first. */
export const useDays = () =>
  useQuery({ queryKey: ["days"], queryFn: getCalendar, refetchInterval: REFETCH_INTERVAL_MS });

export const useDayEvents = (date: string) =>
  usePagedList<Event>(apiPath`days/${date}/events`, { limit: 30 }, REFETCH_INTERVAL_MS);

export const useBursts = (date: string) =>
  useQuery(createQueryOptions<Page<DayBurst>>(apiPath`days/${date}/bursts`, { limit: 10 }));

export const useEvent = (id: string) => useQuery(createQueryOptions<Event>(apiPath`events/${id}`));

export const useEventPosts = (id: string) => usePagedList<TaggedPost>(apiPath`events/${id}/posts`, { limit: 10 });

export const useStory = (id: string) =>
  useQuery({ queryKey: ["story", id], queryFn: () => getAllItems<Event>(apiPath`stories/${id}`, {}) });

export const useTermHistories = (terms: string[], period: Period) =>
  useQueries({
    queries: terms.map((term) =>
      createQueryOptions<TermHistory>(apiPath`terms/${term}`, { ...period, limit: MAX_HISTORY_DAYS }),
    ),
    combine: combineTermHistories,
  });

function combineTermHistories(results: { data?: TermHistory; error: Error | null; refetch: () => unknown }[]) {
  const histories = results.flatMap(({ data }) => data ?? []);
  return {
    data: histories.length === results.length ? histories : undefined,
    error: results.find(({ error }) => error)?.error ?? null,
    refetch: () => results.map(({ refetch }) => refetch()),
  };
}

export const useEntityHistory = (name: string, period: Period) =>
  useQuery(createQueryOptions<EntityHistory>(apiPath`entities/${name}`, { ...period, limit: MAX_HISTORY_DAYS }));

export const useEntityEvents = (name: string, period: Period) =>
  usePagedList<Event>(apiPath`entities/${name}/events`, { ...period, limit: 10 });

export const useEntityPosts = (name: string, period: Period) =>
  usePagedList<TaggedPost>(apiPath`entities/${name}/posts`, { ...period, limit: 10 });

export const useSearch = (q: string) =>
  useQuery({ ...createQueryOptions<SearchResult>("search", { q, limit: 4 }), enabled: q !== "" });
