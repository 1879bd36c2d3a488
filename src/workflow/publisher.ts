// The Publish stage: points each day's record to its new generation, and links its events into stories.
import { LRUCache } from "lru-cache";
import pMap from "p-map";
import { addDays, listDatesInRange } from "../core/dates.ts";
import { computeFingerprint } from "../core/fingerprint.ts";
import { linkStories, MAX_STORY_GAP_DAYS } from "../core/stories/link-stories.ts";
import {
  type DayRecord,
  type DayResult,
  listDayRecords,
  type PublishedDay,
  swapDayRecord,
} from "../storage/days/day-records.ts";
import {
  deleteGenerations,
  type GenerationManifest,
  manifestCodec,
  readStories,
  storiesCodec,
} from "../storage/days/generation.ts";
import { buildManifestKey, buildStoriesKey, type Generation } from "../storage/keys.ts";
import { MissingObjectError, requireObject } from "../storage/objects/object-store.ts";
import { Journal, type PublishOutcome, UNKNOWN_CAUSE } from "../storage/runs/journal.ts";
import { readPlan } from "../storage/runs/plan.ts";
import type { Store } from "../storage/store.ts";
import { deleteObsoleteData } from "./derived-data.ts";
import type { PlanInput, Services } from "./task.ts";

const MAX_ATTEMPTS = 20;
const READ_CONCURRENCY = 8;

type RecordsByDate = Map<string, DayRecord>;

/**
 * Publishes the plan's days from index `input.next`, each atomically, in date order so that stories can continue. After
 * the last day, it deletes obsolete data and relinks later days. While `more` is true, the workflow calls it again.
 */
export async function publishDays(input: PlanInput & { next: number }, services: Services) {
  const { run, generation } = input;
  const dates = Object.keys((await readPlan(services.objects, input)).bases);
  const journal = new Journal(services.objects, run);
  const failures = await journal.read("failures");
  const publisher = new Publisher(services, dates[0]);
  const outcomes: Record<string, PublishOutcome> = {};
  let next = input.next;
  while (next < dates.length) {
    const date = dates[next++];
    outcomes[date] = await publisher.publish({ date, generation }, { run, cause: failures.get(date) ?? UNKNOWN_CAUSE });
    if (services.isTimeToYield()) break;
  }
  if (next === dates.length) {
    const unpublishedDates = await deleteObsoleteData(services);
    const [firstChangedDate] = [...dates, ...unpublishedDates].sort();
    if (firstChangedDate) await new Publisher(services, firstChangedDate).relinkStaleStories();
  }
  await journal.write("outcomes", String(input.next), outcomes);
  return { more: next < dates.length, next };
}

/** The published days whose stories the events of `date` can continue. */
function listPrecedingDays(date: string, records: RecordsByDate): PublishedDay[] {
  const dates = listDatesInRange(addDays(date, -MAX_STORY_GAP_DAYS), addDays(date, -1));
  return dates.flatMap((earlierDate) => records.get(earlierDate)?.published ?? []);
}

function computeStoryDependencyHash(date: string, records: RecordsByDate): string {
  return computeFingerprint(listPrecedingDays(date, records).map((day) => [day.date, day.stories]));
}

/** Updates the day records from `firstDate` on. It uses compare-and-swap, since other runs may update them too. */
class Publisher {
  private records: RecordsByDate | undefined;
  private readonly manifestCache = new LRUCache<string, GenerationManifest>({
    max: MAX_STORY_GAP_DAYS + 2 * READ_CONCURRENCY,
  });

  constructor(
    private readonly store: Store,
    private readonly firstDate: string,
  ) {}

  /** Publishes the generation if it is complete, and otherwise records `failure`. A later generation takes precedence. */
  async publish(day: Generation, failure: { run: string; cause: string }): Promise<PublishOutcome> {
    const { date, generation } = day;
    const manifest = await this.findManifest(day);
    const publishedGeneration = await this.retryOnConflict(async (records) => {
      const record = records.get(date);
      if (record?.published && record.published.generation >= generation) return record.published.generation;
      const laterFailure = record?.failure && record.failure.generation > generation ? record.failure : undefined;
      const next: DayRecord = manifest
        ? { date, published: await this.assignStories(manifest.result, records), failure: laterFailure }
        : { date, published: record?.published, failure: laterFailure ?? { ...failure, generation } };
      return (await this.swapRecord(records, next)) ? (next.published?.generation ?? "") : undefined;
    });
    if (publishedGeneration) await deleteGenerations(this.store, date, publishedGeneration);
    if (publishedGeneration === generation) return "published";
    return publishedGeneration > generation ? "superseded" : "failed";
  }

  /**
   * Relinks every day whose preceding days' stories have changed. It repeats until a fresh read of the records finds no
   * such day, so the last of several concurrent runs leaves the same stories as one run in date order would.
   */
  async relinkStaleStories(): Promise<void> {
    await this.retryOnConflict(async (records) => {
      let foundStaleDay = false;
      for (const record of [...records.values()]) {
        const { date, published } = record;
        if (date < this.firstDate || !published) continue;
        if (published.storyBasis === computeStoryDependencyHash(date, records)) continue;
        foundStaleDay = true;
        const relinked = { ...record, published: await this.assignStories(published, records) };
        if (!(await this.swapRecord(records, relinked))) break;
      }
      return foundStaleDay ? undefined : true;
    });
  }

  /** Reloads the records and calls `operation` again while it returns undefined or throws MissingObjectError. */
  private async retryOnConflict<T>(operation: (records: RecordsByDate) => Promise<T | undefined>): Promise<T> {
    for (let attempt = 1; ; attempt++) {
      const from = addDays(this.firstDate, -MAX_STORY_GAP_DAYS);
      this.records ??= new Map((await listDayRecords(this.store.table, { from })).map((day) => [day.date, day]));
      const result = await operation(this.records).catch((error) => {
        if (!(error instanceof MissingObjectError) || attempt === MAX_ATTEMPTS) throw error;
      });
      if (result !== undefined) return result;
      if (attempt === MAX_ATTEMPTS) {
        throw new Error(
          `Could not publish the days from ${this.firstDate}: other runs changed them during each of ` +
            `${MAX_ATTEMPTS} attempts. Start the run again.`,
        );
      }
      this.records = undefined;
    }
  }

  private async swapRecord(records: RecordsByDate, next: DayRecord): Promise<boolean> {
    const isSwapped = await swapDayRecord(this.store.table, records.get(next.date), next);
    if (isSwapped) records.set(next.date, next);
    return isSwapped;
  }

  private async findManifest(day: Generation): Promise<GenerationManifest | undefined> {
    const key = buildManifestKey(day);
    const manifest = this.manifestCache.get(key) ?? (await manifestCodec.find(this.store.objects, key));
    this.manifestCache.set(key, manifest);
    return manifest;
  }

  private async readManifestEvents(day: Generation) {
    return requireObject(await this.findManifest(day), buildManifestKey(day)).events;
  }

  /** Assigns each of the day's events to a story of the preceding days or to a new one, and stores the assignments. */
  private async assignStories(day: DayResult, records: RecordsByDate): Promise<PublishedDay> {
    const readLinkedDay = async (preceding: PublishedDay) => ({
      date: preceding.date,
      events: await this.readManifestEvents(preceding),
      storyIds: (await readStories(this.store.objects, preceding)).map(({ storyId }) => storyId),
    });
    const precedingDays = await pMap(listPrecedingDays(day.date, records), readLinkedDay, {
      concurrency: READ_CONCURRENCY,
    });
    const events = await this.readManifestEvents(day);
    const storyIds = linkStories({ date: day.date, events }, precedingDays);
    const stories = events.map(({ id, postCount }, index) => ({ id, storyId: storyIds[index], postCount }));
    const published = {
      ...day,
      stories: computeFingerprint([events, stories]),
      storyBasis: computeStoryDependencyHash(day.date, records),
    };
    await storiesCodec.write(this.store.objects, buildStoriesKey(published), stories);
    return published;
  }
}
