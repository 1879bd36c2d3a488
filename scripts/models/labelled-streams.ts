// Detects the events of the training streams with the built workflow, and attaches the committed labels to them.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import pMap from "p-map";
import type { Backend } from "../../src/backends/backend.ts";
import { withBackend } from "../../src/backends/open-backend.ts";
import { getBundledModelPath } from "../../src/bundled-models.ts";
import type { DateRange } from "../../src/core/dates.ts";
import type { Event } from "../../src/core/event.ts";
import type { Settings } from "../../src/core/settings.ts";
import { createLabelMatcher } from "../../src/core/significance/labels.ts";
import { derivePostId } from "../../src/ingest/fields/identifiers.ts";
import { cleanText } from "../../src/ingest/fields/text.ts";
import { listPosts } from "../../src/queries/posts.ts";
import { readEventPosts, readEvents } from "../../src/storage/days/day-reader.ts";
import { listDayRecords } from "../../src/storage/days/day-records.ts";
import { buildUploadKey, createUploadsPrefix } from "../../src/storage/keys.ts";
import type { RunRequest } from "../../src/storage/runs/request.ts";
import { changeSettings } from "../../src/storage/settings.ts";
import { type BundledLabel, matchLabel } from "./match-members.ts";
import type { LabelledEvent } from "./significance-training.ts";

export type StreamEvent = Pick<Event, "id" | "date" | "terms" | "postCount" | "features" | "title" | "headline"> & {
  /** Under the default preset, all of its posts. Under the paper preset, its tagged posts. */
  postIds: string[];
};

/** A stream's directory has one gzipped file in the plain post format for each UTC day. */
function parsePosts(file: Buffer): { id: string; created_at: string; user: string; text: string }[] {
  const lines = gunzipSync(file).toString().trim().split("\n");
  return lines.map((line) => JSON.parse(line));
}

function removeAuthors(file: Buffer): Buffer {
  const lines = parsePosts(file).map((post) => `${JSON.stringify({ ...post, user: "" })}\n`);
  return gzipSync(lines.join(""), { level: 1 });
}

async function executeRun(backend: Backend, request: RunRequest): Promise<void> {
  const { failure } = await (await backend.start(request)).waitForEnd();
  if (failure) throw new Error(failure);
}

/** The ids of each event's posts, by event id. */
async function readMemberIds(backend: Backend, date: string): Promise<Map<string, string[]>> {
  const idsByEvent = new Map<string, string[]>();
  const { items } = await listPosts(backend, { from: date, to: date, limit: Infinity });
  for (const { id, eventIds } of items) {
    for (const eventId of eventIds) {
      if (!idsByEvent.has(eventId)) idsByEvent.set(eventId, []);
      idsByEvent.get(eventId)?.push(id);
    }
  }
  return idsByEvent;
}

async function readPublishedEvents(backend: Backend, preset: Settings["preset"]): Promise<StreamEvent[]> {
  const events: StreamEvent[] = [];
  for (const { date, published: day, failure } of await listDayRecords(backend.table)) {
    if (!day) throw new Error(`${date} failed: ${failure?.cause}`);
    // A provisional day's features have no history behind them, and its events have no labels.
    if (day.daysLacking > 0) continue;
    const memberIds = preset === "default" ? await readMemberIds(backend, date) : undefined;
    const addPostIds = async ({ id, rank, terms, postCount, features, title, headline }: Event) => {
      const postIds = memberIds?.get(id) ?? (await readEventPosts(backend, { day, rank })).map((post) => post.id);
      return { id, date, terms, postCount, features, title, headline, postIds };
    };
    // Rank order comes from the model being replaced, and Winnow's weights depend on the order of its examples.
    const sortedEvents = (await readEvents(backend, day)).toSorted((a, b) =>
      a.terms.join() < b.terms.join() ? -1 : 1,
    );
    events.push(...(await pMap(sortedEvents, addPostIds, { concurrency: 8 })));
  }
  return events;
}

/** Runs the built workflow on a stream in a temporary store, and returns every event in the range. */
async function detectStream(
  directory: string,
  settings: Pick<Settings, "preset" | "languages">,
  { authors = true, ...range }: DateRange & { authors?: boolean } = {},
) {
  const store = await mkdtemp(join(tmpdir(), "burstline-models-"));
  const detect = async (backend: Backend) => {
    await changeSettings(backend.objects, settings);
    const uploads = createUploadsPrefix();
    for (const [index, name] of readdirSync(directory).entries()) {
      const file = readFileSync(join(directory, name));
      await backend.objects.put(buildUploadKey(uploads, index, name), authors ? file : removeAuthors(file));
    }
    await executeRun(backend, { uploads, ...range });
    return readPublishedEvents(backend, settings.preset);
  };
  try {
    return await withBackend({ store }, detect, { create: true });
  } finally {
    await rm(store, { recursive: true, force: true });
  }
}

const LANGUAGES: Record<string, string[]> = {
  timelines: ["en"],
  london: ["en"],
  congress: ["en"],
  french: ["fr"],
  dutch: ["nl"],
  campaigns: ["en"],
  multilingual: ["es", "pt", "ar", "tr"],
};

/** Returns no labels if the stream has none for `preset`. */
function readLabels(preset: Settings["preset"], stream: string): BundledLabel[] {
  const path = getBundledModelPath(`significance-labels/${preset}/${stream}.jsonl`);
  const lines = existsSync(path) ? readFileSync(path, "utf8").trim().split("\n") : [];
  return lines.map((line) => JSON.parse(line));
}

/** The paper preset's events overlap, so its labels are matched as a user's are, by sampled posts and terms. */
function createMatcher<E extends StreamEvent>(
  preset: Settings["preset"],
  directory: string,
  date: string,
  events: E[],
) {
  const posts = new Map(parsePosts(readFileSync(join(directory, `${date}.jsonl.gz`))).map((post) => [post.id, post]));
  if (preset === "paper") return createLabelMatcher(events, (id) => posts.get(id)?.text);
  const eventByPostId = new Map(events.flatMap((event) => event.postIds.map((id) => [id, event] as const)));
  // A label has the source's ids. Where the source rounded them, as for `timelines`, ingestion derives others.
  const findByDerivedId = (id: string) => {
    const post = posts.get(id);
    if (!post) return undefined;
    const content = { time: Date.parse(post.created_at), user: post.user, text: cleanText(post.text) };
    return eventByPostId.get(derivePostId({ id, revision: 0, ...content }, id));
  };
  return (label: BundledLabel) => matchLabel(label, (id) => eventByPostId.get(id) ?? findByDerivedId(id));
}

/** A stream's events under the default preset, as they would be if its posts had no author ids. */
export const detectWithoutAuthors = (streamsDirectory: string, name: string): Promise<StreamEvent[]> =>
  detectStream(join(streamsDirectory, name), { preset: "default", languages: LANGUAGES[name] }, { authors: false });

/** Detects all events of the labelled streams. An event that unites several labelled ones gets all of their labels. */
export async function loadLabelledEvents(streamsDirectory: string, preset: Settings["preset"]) {
  const allEvents: (StreamEvent & LabelledEvent)[][] = [];
  for (const [stream, languages] of Object.entries(LANGUAGES)) {
    const directory = join(streamsDirectory, stream);
    const labels = readLabels(preset, stream);
    if (labels.length === 0) continue;
    // The paper's method makes many more clusters, so only its few labelled days are detected.
    const range = preset === "paper" ? { from: labels[0].date, to: labels[labels.length - 1].date } : {};
    const detectedEvents = await detectStream(directory, { preset, languages }, range);
    const events = detectedEvents.map((event) => ({ ...event, stream, labels: [] as BundledLabel[] }));
    for (const date of new Set(labels.map((label) => label.date))) {
      const dayEvents = events.filter((event) => event.date === date);
      const findEvent = createMatcher(preset, directory, date, dayEvents);
      for (const label of labels.filter((other) => other.date === date)) findEvent(label)?.labels.push(label);
    }
    const matchedCount = events.reduce((sum, event) => sum + event.labels.length, 0);
    console.error(`${preset}, ${stream}: ${events.length} events; ${matchedCount} of ${labels.length} labels matched`);
    allEvents.push(events);
  }
  return allEvents.flat();
}
