// Totals a run's AWS usage and estimates its cost.
import type { ObjectStore } from "../storage/objects/object-store.ts";
import { listUsageRecords, type TaskUsage, type Usage } from "../storage/runs/usage.ts";

/** List prices in us-east-1. */
const UNIT_PRICES_USD = {
  lambda: 0.2 / 1e6,
  gbSeconds: 0.0000133334,
  transitions: 0.025 / 1e3,
  s3Reads: 0.0004 / 1e3,
  s3Writes: 0.005 / 1e3,
  readUnits: 0.125 / 1e6,
  writeUnits: 0.625 / 1e6,
};

/**
 * The state transitions that each invocation of a task implies besides its own: its loop's Choice and Pass states, its
 * Map states, and the start of its child execution. A test compares these counts with the workflow's.
 */
const EXTRA_TRANSITIONS_BY_TASK: Record<string, number> = {
  start: 8,
  ingest: 3,
  erase: 1,
  plan: 3,
  "merge-counts": 2,
  "mark-bursts": 3,
  publish: 1,
};

/** The total usage and cost of the run's task invocations that have ended. */
export async function readUsage(objects: ObjectStore, run: string): Promise<Usage> {
  const records = await listUsageRecords(objects, run);
  const sumMeasure = (measure: keyof TaskUsage) => records.reduce((total, { usage }) => total + usage[measure], 0);
  const requests = {
    lambda: records.length,
    s3Reads: sumMeasure("s3Reads"),
    // Each usage record is itself one write.
    s3Writes: sumMeasure("s3Writes") + records.length,
    readUnits: sumMeasure("readUnits"),
    writeUnits: sumMeasure("writeUnits"),
  };
  const transitions = records.reduce((total, { task }) => total + 1 + (EXTRA_TRANSITIONS_BY_TASK[task] ?? 0), 0);
  const gbSeconds = sumMeasure("mbMilliseconds") / 1024 / 1000;
  const costUsd = Object.entries({ ...requests, transitions, gbSeconds }).reduce(
    (total, [item, amount]) => total + amount * UNIT_PRICES_USD[item as keyof typeof UNIT_PRICES_USD],
    0,
  );
  return { requests, transitions, gbSeconds: Number(gbSeconds.toFixed(3)), costUsd: Number(costUsd.toFixed(6)) };
}
