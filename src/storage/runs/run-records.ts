// The table's record of each run: its request, its state and, once it has ended, its report.
import { z } from "zod";
import { DAY_MS } from "../../core/dates.ts";
import { createItemCodec } from "../codecs/json.ts";
import { RUN_PARTITION_KEY } from "../keys.ts";
import type { Table } from "../table/table.ts";
import { fileReportSchema } from "./input-files.ts";
import { runRequestSchema } from "./request.ts";
import { usageSchema } from "./usage.ts";

const countSchema = z.number().int().nonnegative();

export const runSchema = z.object({
  id: z.string(),
  state: z.enum(["running", "succeeded", "failed", "interrupted"]),
  request: runRequestSchema,
  startedAt: z.string(),
  endedAt: z.string().optional(),
  error: z.string().optional().describe("What stopped the run as a whole"),
  input: z
    .object({
      files: countSchema,
      posts: countSchema.describe("As read, with duplicates"),
      deletions: countSchema,
      skipped: z.record(z.string(), countSchema).describe("Records by the reason that they were skipped"),
      formats: z.record(z.string(), countSchema).describe("Files by format"),
      refusedFiles: countSchema,
      troubled: z.array(fileReportSchema).describe("The first files that were refused or had broken records"),
      from: z.string().optional(),
      to: z.string().optional(),
    })
    .optional(),
  erasedPosts: countSchema.optional(),
  sameTextPosts: z
    .array(z.object({ id: z.string(), createdAt: z.string() }))
    .optional()
    .describe("The first posts that were not erased and have the same text as one that was"),
  sameTextCount: countSchema.optional().describe("How many such posts were found, up to 50 in each stored batch"),
  days: z
    .object({
      published: z.array(z.string()),
      superseded: z.array(z.string()).describe("A later run had already published these"),
      failed: z.array(z.object({ date: z.string(), cause: z.string() })),
      continueFrom: z.string().optional().describe("The first date that was due but did not fit in this run"),
    })
    .optional(),
  usage: usageSchema.optional(),
});

export type Run = z.infer<typeof runSchema>;

const RUN_RETENTION_DAYS = 90;
const runCodec = createItemCodec<Run>("run", 1);

function toItem(run: Run) {
  const expiresAt = Math.floor((Date.parse(run.startedAt) + RUN_RETENTION_DAYS * DAY_MS) / 1000);
  return { ...runCodec.encode({ pk: RUN_PARTITION_KEY, sk: run.id }, run), state: run.state, expiresAt };
}

/** Does nothing if the run is already recorded. */
export async function beginRun(table: Table, id: string, request: Run["request"]): Promise<void> {
  await table.put(toItem({ id, state: "running", request, startedAt: new Date().toISOString() }), { absent: "pk" });
}

export async function saveRun(table: Table, run: Run): Promise<void> {
  await table.put(toItem(run));
}

/** Does nothing if the run has ended since `run` was read. */
export async function markRunInterrupted(table: Table, run: Run): Promise<void> {
  await table.put(toItem({ ...run, state: "interrupted" }), { attribute: "state", equals: "running" });
}

export async function findRun(table: Table, id: string): Promise<Run | undefined> {
  const item = await table.get({ pk: RUN_PARTITION_KEY, sk: id });
  return item && runCodec.decode(item);
}

/** Newest first. */
export async function listRuns(table: Table): Promise<Run[]> {
  const runs = (await table.query({ pk: RUN_PARTITION_KEY })).map(runCodec.decode);
  return runs.sort((a, b) => b.startedAt.localeCompare(a.startedAt));
}
