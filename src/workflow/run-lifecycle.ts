// The Start and Finish stages of a run, and the task that records a failure within it.

import pMap from "p-map";
import { z } from "zod";
import { InputError } from "../core/errors.ts";
import { buildBatchKey, buildIngestedKey, INCOMING_PREFIX, INGESTED_PREFIX, parseUploadName } from "../storage/keys.ts";
import { listKeys, type ObjectStore } from "../storage/objects/object-store.ts";
import { batchCodec, type InputFile } from "../storage/runs/input-files.ts";
import { Journal } from "../storage/runs/journal.ts";
import { type RunRequest, runRequestSchema } from "../storage/runs/request.ts";
import { beginRun, findRun, saveRun } from "../storage/runs/run-records.ts";
import { readSettings } from "../storage/settings.ts";
import { deleteRunTemporaryObjects } from "./clean-up.ts";
import { buildNightlyDigest } from "./notifications.ts";
import { buildRunReport } from "./run-report.ts";
import { listIndices, type RunInput, type Services } from "./task.ts";

const MAX_BATCH_COUNT = 200;
const MIN_BATCH_BYTES = 6 * 2 ** 20;
/** The overhead of opening a file, as the number of bytes that could be read in the same time. */
const FILE_OVERHEAD_BYTES = 2 ** 14;
const WRITE_CONCURRENCY = 16;

/** Validates the request, records the run, and divides its input files among the Ingest tasks. */
export async function startWorkflowRun(input: RunInput & { request?: unknown }, { objects, table }: Services) {
  const { data: request, error } = runRequestSchema.safeParse(input.request);
  if (!request) throw new InputError(`Invalid run request: ${z.prettifyError(error)}`);
  await new Journal(objects, input.run).writeRequest(request);
  await beginRun(table, input.run, request);

  const { timezone } = await readSettings(objects);
  const batches = groupIntoBatches(await listFilesToIngest(objects, request));
  const writeBatch = (files: InputFile[], batch: number) =>
    batchCodec.write(objects, buildBatchKey(input.run, batch), { files, timezone, read: request.read ?? {} });
  await pMap(batches, writeBatch, { concurrency: WRITE_CONCURRENCY });
  return { batches: listIndices(batches.length) };
}

/** Stores the run's report, sends a nightly run's digest, and deletes the run's temporary objects. */
export async function finishRun({ run: id, error }: RunInput & { error?: string }, services: Services) {
  // The run has no record if the Start task failed.
  const defaultRecord = { id, state: "running", request: {}, startedAt: new Date().toISOString() } as const;
  const record = (await findRun(services.table, id)) ?? defaultRecord;
  const isFirstAttempt = record.state === "running";
  const run = isFirstAttempt ? await buildRunReport(services.objects, record, error) : record;
  const digest = run.request.nightly ? await buildNightlyDigest(services, run) : undefined;
  if (isFirstAttempt) {
    // Send before saving, so that a crash between the two duplicates the email rather than loses it.
    if (digest?.mail) await services.mailer?.send(digest.mail.subject, digest.mail.body);
    await saveRun(services.table, run);
  }
  await deleteRunTemporaryObjects(services.objects, run);
  return {
    failed: run.state === "failed",
    nightly: digest !== undefined,
    posts: run.input?.posts ?? 0,
    daysWithoutInput: digest && !digest.hadInput ? 1 : 0,
  };
}

/** Journals the error of one day or one batch of files, so that the run can continue with the others. */
export async function recordFailure(
  { run, date, batch, error }: RunInput & { date?: string; batch?: number; error: string },
  { objects }: Services,
) {
  // A day whose counting failed also fails in detection. Keep the first error, which is the root cause.
  await new Journal(objects, run).writeOnce("failures", date ?? String(batch), error);
  return {};
}

export async function listFilesToIngest(objects: ObjectStore, { nightly, uploads }: RunRequest): Promise<InputFile[]> {
  return [
    ...(nightly ? await listNewIncomingFiles(objects) : []),
    ...(uploads ? await listUploadedFiles(objects, uploads) : []),
  ];
}

async function listNewIncomingFiles(objects: ObjectStore): Promise<InputFile[]> {
  const markers = new Set(await listKeys(objects, INGESTED_PREFIX));
  return (await objects.list(INCOMING_PREFIX))
    .filter((file) => !file.key.endsWith("/") && !markers.has(buildIngestedKey(file)))
    .map((file) => ({ ...file, name: file.key }));
}

async function listUploadedFiles(objects: ObjectStore, prefix: string): Promise<InputFile[]> {
  return (await objects.list(prefix)).map((file) => ({ ...file, name: parseUploadName(prefix, file.key) }));
}

/** Groups consecutive files by size. `MAX_BATCH_COUNT` keeps the execution within Step Functions' history limit. */
export function groupIntoBatches(files: InputFile[]): InputFile[][] {
  const getWeight = (file: InputFile) => file.size + FILE_OVERHEAD_BYTES;
  const totalWeight = files.reduce((total, file) => total + getWeight(file), 0);
  const targetWeight = Math.max(MIN_BATCH_BYTES, totalWeight / (MAX_BATCH_COUNT - 1));
  const batches: InputFile[][] = [];
  let batchWeight = Infinity;
  for (const file of files) {
    if (batchWeight >= targetWeight) {
      batches.push([]);
      batchWeight = 0;
    }
    batches.at(-1)?.push(file);
    batchWeight += getWeight(file);
  }
  return batches;
}
