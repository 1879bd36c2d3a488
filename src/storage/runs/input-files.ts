// The batches of files that a run ingests, and the reports on them.
import { z } from "zod";
import type { ReadOptions } from "../../core/posts/read-options.ts";
import { createJsonCodec } from "../codecs/json.ts";
import type { ObjectInfo } from "../objects/object-store.ts";

export interface InputFile extends ObjectInfo {
  /** The name that reports show: the key of an incoming file, or the original path of an upload. */
  name: string;
}

/** The files that one Ingest task reads, written by Start. */
export interface FileBatch {
  files: InputFile[];
  timezone: string;
  read: ReadOptions;
}

/** The result of ingesting one file. */
export const fileReportSchema = z.object({
  name: z.string(),
  format: z.string().optional().describe("Absent when it was not recognised"),
  posts: z.number(),
  deletions: z.number().describe("Deletion notices"),
  skipped: z.record(z.string(), z.number()).describe("Records that are not posts, or are broken, counted by reason"),
  problems: z.array(z.object({ line: z.number(), reason: z.string() })).describe("The first few broken records"),
  error: z.string().optional().describe("Why the file as a whole was refused"),
});

export type FileReport = z.infer<typeof fileReportSchema>;

export interface BatchReport {
  files: FileReport[];
  /** The dates of the posts read, in the stream's time zone. */
  dates: string[];
  /** The number of posts read but not stored, because an erasure covers them. */
  erasedCount?: number;
}

/** The key of `BatchReport.erasedCount` in a run's `input.skipped`. Unlike other skipped records, these are in `input.posts`. */
export const ERASED_SKIP_REASON = "erased post";

export const batchCodec = createJsonCodec<FileBatch>("file-batch", 1);
export const batchReportCodec = createJsonCodec<BatchReport>("batch-report", 1);
