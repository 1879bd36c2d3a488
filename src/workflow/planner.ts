// The Plan stage: decides which days a run counts and detects.
import pMap from "p-map";
import { addDays, listDatesInRange } from "../core/dates.ts";
import { WINDOW_DAYS } from "../core/day-selection.ts";
import { differsOnlyInDeletions, isDayDue, type PlannedDay } from "../core/planning.ts";
import { PRESETS } from "../core/presets.ts";
import { MAX_STORY_GAP_DAYS } from "../core/stories/link-stories.ts";
import { Journal } from "../storage/runs/journal.ts";
import { type Plan, writePlan } from "../storage/runs/plan.ts";
import type { RunRequest } from "../storage/runs/request.ts";
import type { Store } from "../storage/store.ts";
import { type AssessedDay, computeDayStatuses, type StoreStatus } from "../storage/store-status.ts";
import { DerivedData, hasRemovalsNear } from "./derived-data.ts";
import { readDeletedPosts } from "./erasure/redaction.ts";
import { listIndices, type RunInput, type Services } from "./task.ts";

/** Two years. The history events of that many days, with counting and failures, fit within one execution's limit. */
export const MAX_DAYS_PER_RUN = 732;

const CHECK_CONCURRENCY = 16;

/** Stores the days, segments, settings and model versions that the run works from, and returns its Map items. */
export async function planRun({ run }: RunInput, store: Services) {
  const journal = new Journal(store.objects, run);
  const ingestedDates = new Set((await journal.readBatchReports()).flatMap(({ dates }) => dates));
  const { plan, daysToCount } = await buildPlan(store, run, await journal.readRequest(), ingestedDates);
  const { generation, continueFrom } = plan;
  const detect = Object.keys(plan.bases);

  await writePlan(store.objects, run, plan);
  await journal.write("planned", generation, { count: daysToCount.map(({ date }) => date), detect, continueFrom });
  return {
    generation,
    detect,
    count: daysToCount.map(({ date, shardCount }) => ({ date, shards: listIndices(shardCount) })),
  };
}

interface PlanEntry {
  day: PlannedDay;
  isCounted: boolean;
}

/** Adds each due day and its window to the plan, in date order, until the run is full. */
async function buildPlan(store: Store, run: string, request: RunRequest, ingestedDates: Set<string>) {
  const derived = await DerivedData.list(store.objects);
  const now = new Date();
  const status = await computeDayStatuses(store, request.nightly ? now.getTime() : Infinity);
  const { settings, models, segments } = status;
  const storedDays = status.days.map((assessed) => ({ ...assessed, date: assessed.day.date }));
  const dueDays = await selectDueDays(status, derived, request, ingestedDates);
  const generation = `${now.toISOString().replace(/\D/g, "")}-${run}`;
  const plan: Plan = { generation, settings, models, days: [], bases: {} };

  const entriesByDate = new Map<string, PlanEntry>();
  for (const [index, { day, dependencyHash }] of dueDays.entries()) {
    const window = PRESETS[settings.preset].selectWindow(day.date, storedDays);
    const windowEntries = await pMap(
      window.filter(({ date }) => date !== day.date && !entriesByDate.has(date)),
      (other) => planHistoryDay(derived, other),
      { concurrency: CHECK_CONCURRENCY },
    );
    // Assume that `day` must be counted too.
    const uncountedDayCount =
      [...entriesByDate.values(), ...windowEntries].filter(({ isCounted }) => !isCounted).length + 1;
    if (index === MAX_DAYS_PER_RUN || uncountedDayCount >= MAX_DAYS_PER_RUN + WINDOW_DAYS) {
      plan.continueFrom = day.date;
      break;
    }
    for (const entry of windowEntries) entriesByDate.set(entry.day.date, entry);
    // Detection also reads the day's shards, which expire, and are deleted when posts are erased.
    const isCounted = (await derived.hasCounts(day)) && (await derived.hasShards(day));
    const deletedPostCount = (await readDeletedPosts(store.objects, segments, day, settings)).countedKeys.size;
    entriesByDate.set(day.date, { day: { ...day, deletedPostCount }, isCounted });
    plan.bases[day.date] = dependencyHash;
  }
  const entries = storedDays.flatMap(({ date }) => entriesByDate.get(date) ?? []);
  plan.days = entries.map(({ day }) => day);
  return { plan, daysToCount: entries.flatMap(({ day, isCounted }) => (isCounted ? [] : day)) };
}

/** The days that `isDayDue` selects, those that may still contain erased text, and those whose result is damaged. */
async function selectDueDays(
  { days, segments }: StoreStatus,
  derived: DerivedData,
  request: RunRequest,
  ingestedDates: Set<string>,
): Promise<AssessedDay[]> {
  const dueDates = new Set<string>();
  for (const assessed of days) {
    const { date } = assessed.day;
    const published = assessed.record?.published;
    const isDue =
      (derived.hasUnpublishedGeneration(date, published) && hasRemovalsNear(segments, date)) ||
      (published && derived.lacksObjects(published)) ||
      isDayDue(assessed, request, ingestedDates, days[days.length - 1].day.date);
    if (isDue) dueDates.add(date);
  }
  // Publishing a day reads the stories of the days around it, so those must be readable too. Iterate newest first,
  // since adding a damaged day makes the days before it necessary.
  for (const { day, record } of days.toReversed()) {
    if (dueDates.has(day.date) || !record?.published) continue;
    const nearbyDates = listDatesInRange(addDays(day.date, -MAX_STORY_GAP_DAYS), addDays(day.date, MAX_STORY_GAP_DAYS));
    const isNearDueDay = nearbyDates.some((date) => dueDates.has(date));
    if (isNearDueDay && !(await derived.hasStories(record.published))) dueDates.add(day.date);
  }
  return days.filter(({ day }) => dueDates.has(day.date));
}

/**
 * Plans a day that is needed only as history. It uses the day's current counts or, if only deletion notices have
 * changed the day since it was published, the counts that it was published with. Otherwise it must be counted.
 */
async function planHistoryDay(derived: DerivedData, { day, record }: AssessedDay): Promise<PlanEntry> {
  if (await derived.hasCounts(day)) return { day, isCounted: true };
  const asPublished = { ...day, fingerprint: record?.published?.fingerprint ?? "" };
  const isReusable =
    differsOnlyInDeletions(asPublished.fingerprint, day.fingerprint) && (await derived.hasCounts(asPublished));
  return isReusable ? { day: asPublished, isCounted: true } : { day, isCounted: false };
}
