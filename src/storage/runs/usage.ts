// The AWS usage that each task of a run records. Local runs are metered in the same way.
import { randomUUID } from "node:crypto";
import { z } from "zod";
import { buildUsagePrefix } from "../keys.ts";
import { listKeys, type ObjectStore } from "../objects/object-store.ts";

export const usageSchema = z.object({
  requests: z.object({
    lambda: z.number().describe("Lambda invocations"),
    s3Reads: z.number().describe("S3 reads"),
    s3Writes: z.number().describe("S3 writes and listings"),
    readUnits: z.number().describe("DynamoDB read units"),
    writeUnits: z.number().describe("DynamoDB write units"),
  }),
  transitions: z.number().describe("Step Functions state transitions"),
  gbSeconds: z.number().describe("Lambda memory multiplied by time"),
  costUsd: z.number().describe("What all this costs at list prices in us-east-1, in US dollars"),
});

export type Usage = z.infer<typeof usageSchema>;

const MEASURES = ["mbMilliseconds", "s3Reads", "s3Writes", "readUnits", "writeUnits"] as const;
export type TaskUsage = Record<(typeof MEASURES)[number], number>;

export const createEmptyUsage = (): TaskUsage => ({
  mbMilliseconds: 0,
  s3Reads: 0,
  s3Writes: 0,
  readUnits: 0,
  writeUnits: 0,
});

/** Encodes the values in the key of an empty object, so that one listing reads 1,000 records. */
export function recordUsage(objects: ObjectStore, run: string, task: string, usage: TaskUsage): Promise<void> {
  const values = MEASURES.map((measure) => Math.ceil(usage[measure]));
  return objects.put(buildUsagePrefix(run) + [task, randomUUID(), ...values].join("_"), "");
}

/** Returns one record for each task invocation of the run that has ended. */
export async function listUsageRecords(objects: ObjectStore, run: string) {
  const prefix = buildUsagePrefix(run);
  return (await listKeys(objects, prefix)).map((key) => {
    const [task, , ...values] = key.slice(prefix.length).split("_");
    const usage = Object.fromEntries(MEASURES.map((measure, index) => [measure, Number(values[index])])) as TaskUsage;
    return { task, usage };
  });
}
