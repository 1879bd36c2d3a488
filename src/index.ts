// The package's main export: a stream's operations and queries, as the commands and the API have them.
import { z } from "zod";
import type { Backend, LocalBackend } from "./backends/backend.ts";
import { findInputFiles } from "./backends/input-files.ts";
import { openBackend } from "./backends/open-backend.ts";
import { erasePosts, parseErasureRequest, reprocessDays, runFiles } from "./backends/operations.ts";
import { InputError } from "./core/errors.ts";
import type { Event } from "./core/event.ts";
import { DIGEST_EVENT_COUNT } from "./core/events/digest.ts";
import { type ReadOptions, readOptionsSchema } from "./core/posts/read-options.ts";
import { normaliseSettings } from "./core/setting-changes.ts";
import type { Settings } from "./core/settings.ts";
import type { StorySummary } from "./core/stories/summary.ts";
import { listDays, listNewestDays, MAX_SEARCHED_DAYS, readBurstPage, readListedDay } from "./queries/days.ts";
import { listEntityEvents } from "./queries/entities.ts";
import { readEvent, readSelectedEvents, readStory, resolveStoryId } from "./queries/events.ts";
import { iteratePages, type Page, type PageOptions } from "./queries/pagination.ts";
import { countPosts, EXPORT_PAGE_SIZE, listPosts } from "./queries/posts.ts";
import type { RunProgress } from "./queries/runs.ts";
import type { DailyPostCount, Day, DayBurst, ListedPost, TermDay } from "./queries/schemas.ts";
import { listStories } from "./queries/stories.ts";
import { readTermHistory } from "./queries/terms.ts";
import { listDayRecords } from "./storage/days/day-records.ts";
import type { Run } from "./storage/runs/run-records.ts";
import { changeSettings, readSettings } from "./storage/settings.ts";

export { NotFoundError } from "./queries/errors.ts";
export type {
  DailyPostCount,
  Day,
  DayBurst,
  Event,
  ListedPost as Post,
  Run,
  RunProgress,
  Settings,
  StorySummary as Story,
  TermDay,
};
export { InputError };

/** Days in the stream's time zone, as YYYY-MM-DD: one `date`, or `from` and `to`, both included and both optional. */
export interface DateSelection {
  date?: string;
  from?: string;
  to?: string;
}

export interface EventOptions extends DateSelection {
  /** Includes insignificant events. */
  all?: boolean;
  /** The most events of one day: 10 by default, and unlimited with `all`. */
  top?: number;
}

export interface PostOptions extends DateSelection {
  /** Words that must all occur, `"a phrase"`, `OR`, `-word`, parentheses, `#tag` and `@handle`. */
  query?: string;
  /** A handle, an account id or a profile's address. */
  author?: string;
  /** An event's id. */
  event?: string;
  /** The id of a story, or of any event in it. */
  story?: string;
}

export interface WorkflowOptions {
  /** Stops waiting. A local run continues until the stream is closed, and one on AWS until it ends. */
  signal?: AbortSignal;
  onProgress?(progress: RunProgress): void;
}

export interface InputOptions extends ReadOptions, WorkflowOptions {
  /** Saved before the files are read. A change applies to every stored day. */
  settings?: Partial<Settings>;
}

/** A run that refused a file, failed a day or did not finish. What it stored and published is kept. */
export class RunError extends Error {
  override name = "RunError";

  constructor(
    message: string,
    readonly runs: Run[],
  ) {
    super(message);
  }
}

/** An open store or stack. Lists are async iterables that read a page at a time. */
export interface Stream {
  /**
   * Stores the posts in files or directories, and detects every day that they touch.
   *
   * @returns The report of each execution: one, unless the days exceed an execution's limit.
   * @throws RunError if a file is refused or a day fails.
   * @example
   * await stream.run(["posts/"], { settings: { languages: ["nl"], timezone: "Europe/Amsterdam" } });
   */
  run(paths: string[], options?: InputOptions): Promise<Run[]>;
  /** Like {@link Stream.run}, but detects nothing. */
  ingest(paths: string[], options?: InputOptions): Promise<Run[]>;
  /** Detects the selected days again or, with no selection, the days that are waiting or have failed. */
  reprocess(options?: DateSelection & WorkflowOptions): Promise<Run[]>;
  /** Removes posts or authors' posts for good, by id or address, and redoes the days that had them. */
  erase(options: { posts?: string[]; authors?: string[] } & WorkflowOptions): Promise<Run[]>;

  /** The processed days, oldest first, each with the release, settings and models that made it. */
  listDays(options?: DateSelection): AsyncIterable<Day>;
  /**
   * The significant events of the selected days or, with no selection, of the newest day: by date, then by rank.
   *
   * @example
   * for await (const event of stream.listEvents({ date: "2024-05-14" })) console.log(event.title);
   */
  listEvents(options?: EventOptions): AsyncIterable<Event>;
  /** @throws NotFoundError if there is no such event. */
  readEvent(id: string): Promise<Event>;
  /** The stories that have a significant event in the selected days, those with most posts first. */
  listStories(options?: DateSelection): AsyncIterable<StorySummary>;
  /** The events of the story with that id, or with that event, oldest first. */
  listStoryEvents(id: string): AsyncIterable<Event>;
  /** The events in which the entity is salient, oldest first. */
  listEntityEvents(name: string, options?: DateSelection): AsyncIterable<Event>;
  /**
   * The stored posts that pass every filter, oldest first.
   *
   * @example
   * for await (const post of stream.listPosts({ query: '"harbour bridge" -tram' })) console.log(post.url);
   */
  listPosts(options?: PostOptions): AsyncIterable<ListedPost>;
  /** The number of those posts on each stored day, oldest first. */
  countPosts(options?: PostOptions): AsyncIterable<DailyPostCount>;
  /** The daily counts and burst states of a word, phrase or query, newest first. */
  listTermDays(term: string, options?: DateSelection): AsyncIterable<TermDay>;
  /** A day's bursty terms, those furthest above their expected count first. */
  listBursts(date: string): AsyncIterable<DayBurst>;

  readSettings(): Promise<Settings>;
  /** Returns the settings that now hold. Stored days are outdated until they are reprocessed. */
  changeSettings(changes: Partial<Settings>): Promise<Settings>;
  /** Releases the store, and stops any local run. The process cannot exit while a local store is open. */
  close(): Promise<void>;
}

const PAGE_SIZE = 1000;
const STORY_PAGE_SIZE = 50;

const targetSchema = z
  .strictObject({ store: z.string().optional(), stack: z.string().optional(), create: z.boolean().optional() })
  .refine(({ store, stack }) => store === undefined || stack === undefined, "expected store or stack, not both");
const dateSchema = z.iso.date("expected a date as YYYY-MM-DD").optional();
const selectionSchema = z
  .strictObject({ date: dateSchema, from: dateSchema, to: dateSchema })
  .refine(({ date, from, to }) => !date || !(from || to), "expected date, or from and to, not both")
  .refine(({ from = "", to = "9999" }) => from <= to, "from is later than to");

function parseOptions<T>(schema: z.ZodType<T>, options: unknown): T {
  const { data, error } = schema.safeParse(options);
  if (error) throw new InputError(`Invalid options:\n${z.prettifyError(error)}`);
  return data;
}

/** Rejects any other property, so that a misspelt filter does not select everything. */
function parseDateRange(selection: DateSelection = {}) {
  const { date, from = date, to = date } = parseOptions(selectionSchema, selection);
  return { from, to };
}

const toPostFilter = ({ query, author, event, story, ...selection }: PostOptions = {}) => ({
  ...parseDateRange(selection),
  query,
  author,
  event,
  story,
});

const toRunOptions = ({ signal = new AbortController().signal, onProgress }: WorkflowOptions) => ({
  signal,
  pollIntervalMs: onProgress && 1000,
  onRunProgress: onProgress,
});

function requireSuccess(runs: Run[]): Run[] {
  const causes = runs.flatMap(({ id, state, error, input, days }) => [
    ...(error || state === "interrupted" ? [error ?? `Run ${id} stopped.`] : []),
    ...(input?.troubled ?? []).flatMap((file) => (file.error ? `${file.name}: ${file.error}` : [])),
    ...(days?.failed ?? []).map(({ date, cause }) => `${date}: ${cause}`),
  ]);
  if (causes.length > 0) throw new RunError(causes.join("\n"), runs);
  return runs;
}

function createStream(backend: Backend & Partial<LocalBackend>): Stream {
  let closed: Promise<void> | undefined;

  /** Returns the backend, with other processes' writes visible. */
  async function acquireBackend(): Promise<Backend> {
    if (closed) throw new Error("The stream is closed");
    await backend.refresh?.();
    return backend;
  }

  async function* iterateItems<Item>(readPage: (page: PageOptions) => Promise<Page<Item>>, limit = PAGE_SIZE) {
    await acquireBackend();
    for await (const items of iteratePages((cursor) => readPage({ limit, cursor }))) yield* items;
  }

  async function readFiles(inputPaths: string[], options: InputOptions = {}, ingestOnly?: boolean): Promise<Run[]> {
    const { settings = {}, signal, onProgress, ...read } = options;
    const request = {
      read: parseOptions(readOptionsSchema.strict(), read),
      settings: normaliseSettings(settings),
      paths: findInputFiles(parseOptions(z.array(z.string()), inputPaths)).paths,
      ingestOnly,
    };
    return requireSuccess(await runFiles(await acquireBackend(), request, toRunOptions(options)));
  }

  return {
    run: (paths, options) => readFiles(paths, options),
    ingest: (paths, options) => readFiles(paths, options, true),
    async reprocess({ signal, onProgress, ...selection } = {}) {
      const range = parseDateRange(selection);
      const options = toRunOptions({ signal, onProgress });
      return requireSuccess(
        await reprocessDays(await acquireBackend(), (range.from ?? range.to) ? range : undefined, options),
      );
    },
    async erase({ posts, authors, ...options }) {
      const request = parseErasureRequest(posts, authors);
      if (request.posts.length + request.authors.length === 0)
        throw new InputError("Expected posts or authors to erase");
      return requireSuccess((await erasePosts(await acquireBackend(), request, toRunOptions(options))).runs);
    },

    listDays: (options) =>
      iterateItems((page) => listDays(backend, { ...parseDateRange(options), ...page, order: "asc" })),
    async *listEvents({ all, top = all ? undefined : DIGEST_EVENT_COUNT, ...selection } = {}) {
      const range = parseDateRange(selection);
      parseOptions(z.object({ top: z.int().positive().optional() }), { top });
      const { table } = await acquireBackend();
      for (const record of await (range.from || range.to ? listDayRecords(table, range) : listNewestDays(table))) {
        const result = await readListedDay(backend, record, (day) => readSelectedEvents(backend, day, { all, top }));
        yield* result?.value ?? [];
      }
    },
    readEvent: async (id) => readEvent(await acquireBackend(), id),
    listStories: (options) =>
      iterateItems((page) => listStories(backend, { ...parseDateRange(options), ...page }), STORY_PAGE_SIZE),
    listStoryEvents: (id) => iterateItems(async (page) => readStory(backend, await resolveStoryId(backend, id), page)),
    listEntityEvents: (name, options) =>
      iterateItems((page) => listEntityEvents(backend, name, { ...parseDateRange(options), ...page, order: "asc" })),
    listPosts: (options) =>
      iterateItems((page) => listPosts(backend, { ...toPostFilter(options), ...page }), EXPORT_PAGE_SIZE),
    countPosts: (options) => iterateItems((page) => countPosts(backend, { ...toPostFilter(options), ...page })),
    listTermDays: (term, options) =>
      iterateItems(async (page) => {
        const { days, next } = await readTermHistory(backend, term, { ...parseDateRange(options), ...page });
        return { items: days.reverse(), next };
      }, MAX_SEARCHED_DAYS),
    listBursts: (date) => iterateItems((page) => readBurstPage(backend, date, page)),

    readSettings: async () => readSettings((await acquireBackend()).objects),
    changeSettings: async (changes) => changeSettings((await acquireBackend()).objects, normaliseSettings(changes)),
    close() {
      closed ??= backend.close();
      return closed;
    },
  };
}

/**
 * Opens a local store or a deployed stack. Close it when done.
 *
 * @param target.store - A directory, `.burstline` by default. It is created unless `create` is false.
 * @param target.stack - The name of a deployed stream, in place of `store`.
 * @example
 * const stream = await openStream({ store: "news" });
 * await stream.run(["posts/"]);
 * for await (const event of stream.listEvents({ date: "2024-05-14" })) console.log(event.title);
 * await stream.close();
 */
export async function openStream(target: { store?: string; stack?: string; create?: boolean } = {}): Promise<Stream> {
  const { store, stack, create = true } = parseOptions(targetSchema, target);
  return createStream(await openBackend({ store, stack }, { create }));
}
