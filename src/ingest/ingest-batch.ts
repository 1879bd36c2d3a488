// The ingest task: opens each file of a batch, stores its posts, and writes a checkpoint before its timeout.
import pMap from "p-map";
import { InputError } from "../core/errors.ts";
import { computeFingerprint } from "../core/fingerprint.ts";
import { createJsonCodec } from "../storage/codecs/json.ts";
import {
  buildBatchKey,
  buildBatchReportsPrefix,
  buildCheckpointsPrefix,
  buildIngestedKey,
  INCOMING_PREFIX,
} from "../storage/keys.ts";
import type { ObjectInfo, ObjectStore } from "../storage/objects/object-store.ts";
import { type BatchReport, batchCodec, batchReportCodec, type InputFile } from "../storage/runs/input-files.ts";
import type { Chunks } from "./containers/decompress.ts";
import { InaccessibleFileError } from "./errors.ts";
import { isIgnoredPath } from "./ignored-paths.ts";
import { IngestBuffer } from "./ingest-buffer.ts";
import { MAX_FILE_BYTES } from "./limits.ts";
import type { ParsedBatch } from "./post-accumulator.ts";
import { type FileProgress, readFile } from "./read-file.ts";

const MAX_PREFETCH_BYTES = 2 ** 20;
const PREFETCH_FILE_COUNT = 16;

/** Error codes of S3 and of the file system that concern one object, and that a retry does not resolve. */
const CAUSES_BY_ERROR_CODE = new Map([
  ["InvalidObjectState", "it is archived; restore it"],
  ["AccessDenied", "the stack may not read it, or may not use its KMS key"],
  ["InvalidRequest", "S3 rejected the request, as it does for an object encrypted with a customer-provided key"],
  ["EACCES", "its permissions do not allow reading"],
  ["EPERM", "its permissions do not allow reading"],
]);
const PERMANENT_KMS_ERROR = /^KMS\.(?!.*(?:Throttl|LimitExceeded|Internal|Timeout))/;

/** Rethrows an error that is specific to the object as an InaccessibleFileError, and any other unchanged. */
function rethrowOpenError(error: NodeJS.ErrnoException): never {
  const code = error.code ?? error.name;
  const cause = PERMANENT_KMS_ERROR.test(code) ? "its KMS key cannot be used" : CAUSES_BY_ERROR_CODE.get(code);
  throw cause ? new InaccessibleFileError(`${cause} (${code})`, { cause: error }) : error;
}

/**
 * Returns a function that opens `files[index]`, for ascending indexes. Small files are prefetched to hide S3's latency.
 */
function createFileOpener(objects: ObjectStore, files: ObjectInfo[]): (index: number) => Promise<Chunks> {
  const prefetched = new Map<number, Promise<Buffer | undefined>>();
  return async (index) => {
    if (files[index].size > MAX_FILE_BYTES) throw new InputError(`it is over ${MAX_FILE_BYTES / 1e9} GB; split it`);
    for (const [offset, { key, size }] of files.slice(index, index + PREFETCH_FILE_COUNT).entries()) {
      if (size > MAX_PREFETCH_BYTES || prefetched.has(index + offset)) continue;
      const bytes = objects.get(key);
      // Prevent an unhandled rejection: the error is thrown when this file is opened.
      bytes.catch(() => {});
      prefetched.set(index + offset, bytes);
    }
    const prefetchedFile = prefetched.get(index);
    for (const prefetchedIndex of prefetched.keys()) if (prefetchedIndex <= index) prefetched.delete(prefetchedIndex);
    const content = await (prefetchedFile ?? objects.getStream(files[index].key)).catch(rethrowOpenError);
    if (!content) throw new InaccessibleFileError("it was removed before it could be read");
    return Buffer.isBuffer(content) ? [content] : content;
  };
}

/** The report so far, and the position within the next file. */
interface Checkpoint extends BatchReport {
  progress?: FileProgress;
  /** The files that could not be opened. They get no marker, so the next nightly run tries them again. */
  inaccessibleKeys?: string[];
}

/** A checkpoint is named by its content, so a retry never overwrites one. */
const checkpointFormat = createJsonCodec<Checkpoint>("ingest-checkpoint", 1);

const isIncoming = ({ key }: InputFile): boolean => key.startsWith(INCOMING_PREFIX);

export interface BatchTask {
  run: string;
  batch: number;
  /** The name of the checkpoint to resume from, or null to start at the first file. */
  resume: string | null;
}

/** Stores the posts of a batch of files. Returns the name of the checkpoint to resume from, or null when complete. */
export async function ingestBatch(
  objects: ObjectStore,
  { run, batch, resume }: BatchTask,
  isTimeToYield: () => boolean,
): Promise<string | null> {
  const checkpointPrefix = buildCheckpointsPrefix(run, batch);
  const { files, timezone, read: options } = await batchCodec.read(objects, buildBatchKey(run, batch));
  const checkpoint: Checkpoint = resume
    ? await checkpointFormat.read(objects, checkpointPrefix + resume)
    : { files: [], dates: [] };
  const buffer = new IngestBuffer(objects, timezone);
  const store = async (parsedBatch: ParsedBatch) => {
    buffer.add(parsedBatch);
    if (buffer.isFull) await buffer.flush();
  };

  const openFile = createFileOpener(objects, files);
  const open = (index: number) =>
    openFile(index).catch((error) => {
      if (error instanceof InaccessibleFileError) {
        checkpoint.inaccessibleKeys ??= [];
        checkpoint.inaccessibleKeys.push(files[index].key);
      }
      throw error;
    });

  for (let index = checkpoint.files.length; index < files.length; index++) {
    const file = files[index];
    if (isIncoming(file) && isIgnoredPath(file.key.slice(INCOMING_PREFIX.length))) {
      checkpoint.files.push({
        name: file.name,
        posts: 0,
        deletions: 0,
        skipped: { "not a data file": 1 },
        problems: [],
      });
      continue;
    }
    const context = { open: () => open(index), timezone, options, store, isTimeToYield };
    const result = await readFile(context, checkpoint.progress);
    checkpoint.progress = "progress" in result ? result.progress : undefined;
    if ("report" in result) checkpoint.files.push({ name: file.name, ...result.report });
    if (checkpoint.progress || isTimeToYield()) break;
  }
  await buffer.flush();
  checkpoint.dates = [...new Set([...checkpoint.dates, ...buffer.dates])].sort();
  checkpoint.erasedCount = (checkpoint.erasedCount ?? 0) + buffer.erasedCount;

  if (checkpoint.files.length < files.length) {
    const name = computeFingerprint(checkpoint);
    await checkpointFormat.write(objects, checkpointPrefix + name, checkpoint);
    return name;
  }
  await batchReportCodec.write(objects, buildBatchReportsPrefix(run) + batch, checkpoint);
  const inaccessibleKeys = new Set(checkpoint.inaccessibleKeys);
  const ingestedFiles = files.filter((file) => isIncoming(file) && !inaccessibleKeys.has(file.key));
  await pMap(ingestedFiles, (file) => objects.put(buildIngestedKey(file), ""), { concurrency: 16 });
  return null;
}
