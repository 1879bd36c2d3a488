import { LRUCache } from "lru-cache";
import type { PlannedDay } from "../../core/planning.ts";
import type { Settings } from "../../core/settings.ts";
import { createJsonCodec } from "../codecs/json.ts";
import { buildPlanKey, type DayTaskRef, type PlanRef } from "../keys.ts";
import type { ModelKind } from "../models/registry.ts";
import type { ObjectStore } from "../objects/object-store.ts";

/** An immutable snapshot of a run's inputs, so that its tasks agree even if the store changes during the run. */
export interface Plan {
  /** The generation of every day that the run writes. Generations sort by the time of their plan. */
  generation: string;
  settings: Settings;
  /** The version of each model; null for the bundled one, or for no Wikipedia index. */
  models: Record<ModelKind, number | null>;
  /** The days to detect and the days in their windows, in date order. */
  days: PlannedDay[];
  /** For each date to detect, the fingerprint of everything that its events depend on. */
  bases: Record<string, string>;
  /** The first date that was due but did not fit in this run. */
  continueFrom?: string;
}

const planCodec = createJsonCodec<Plan>("plan", 1);
const planCache = new LRUCache<string, Plan>({ max: 2 });

export function writePlan(objects: ObjectStore, run: string, plan: Plan): Promise<void> {
  return planCodec.write(objects, buildPlanKey({ run, generation: plan.generation }), plan);
}

export async function readPlan(objects: ObjectStore, ref: PlanRef): Promise<Plan> {
  const key = buildPlanKey(ref);
  const plan = planCache.get(key) ?? (await planCodec.read(objects, key));
  planCache.set(key, plan);
  return plan;
}

export async function readPlannedDay(objects: ObjectStore, task: DayTaskRef) {
  const plan = await readPlan(objects, task);
  const day = plan.days.find(({ date }) => date === task.date);
  if (!day) throw new Error(`${task.date} is not in the plan of run ${task.run}`);
  return { plan, day };
}
