import { type BatchTask, ingestBatch } from "../ingest/ingest-batch.ts";
import type { Services } from "./task.ts";

/** Stores the posts of one batch of files. While `more` is true, the workflow calls it again with `resume`. */
export async function ingestFiles(input: BatchTask, { objects, isTimeToYield }: Services) {
  const resume = await ingestBatch(objects, input, isTimeToYield);
  return { more: resume !== null, resume };
}
