// Reads the state of a store and assesses which of its days are up to date.

import { computeFingerprint } from "../core/fingerprint.ts";
import { assessDays, type DayAssessment, type PlannedDay, type Segment } from "../core/planning.ts";
import { type DayRecord, listDayRecords } from "./days/day-records.ts";
import { DEFAULT_SIGNIFICANCE_KEY } from "./keys.ts";
import { MODEL_KINDS, readActiveModelVersion } from "./models/registry.ts";
import { listSegments } from "./posts/segments.ts";
import type { Plan } from "./runs/plan.ts";
import { readSettings } from "./settings.ts";
import type { Store } from "./store.ts";

export type AssessedDay = DayAssessment<DayRecord>;

export interface StoreStatus extends Pick<Plan, "settings" | "models"> {
  segments: Segment[];
  days: AssessedDay[];
  /**
   * Days excluded because their dates are far from all others. Their posts stay stored, and are included once nearby
   * dates have posts.
   */
  outlierDays: PlannedDay[];
}

/**
 * Derives each day's freshness from stored data alone, so there is no work queue that a crash or a missed run could
 * lose. Unpublished days that end after `until` are omitted.
 */
export async function computeDayStatuses({ objects, table }: Store, until = Infinity): Promise<StoreStatus> {
  const [settings, segments, records, defaultModel, versions] = await Promise.all([
    readSettings(objects),
    listSegments(objects),
    listDayRecords(table),
    objects.get(DEFAULT_SIGNIFICANCE_KEY),
    Promise.all(MODEL_KINDS.map(async (kind) => [kind, await readActiveModelVersion(objects, kind)])),
  ]);
  const models: Plan["models"] = Object.fromEntries(versions);
  const modelVersions = [models, computeFingerprint(defaultModel ?? "")];
  return { settings, models, segments, ...assessDays(segments, records, settings, modelVersions, until) };
}

/** The smallest date range that contains every day that is not current, or undefined if all are. */
export function findOutdatedRange({ days }: StoreStatus): { from: string; to: string } | undefined {
  const dates = days.flatMap(({ day, freshness }) => (freshness === "current" ? [] : day.date));
  return dates.length > 0 ? { from: dates[0], to: dates[dates.length - 1] } : undefined;
}
