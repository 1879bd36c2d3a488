// The operations that change a stream. The commands and the library both call these.
import { type DateRange, formatDateRange } from "../core/dates.ts";
import { InputError } from "../core/errors.ts";
import type { ReadOptions } from "../core/posts/read-options.ts";
import type { Settings } from "../core/settings.ts";
import { parsePostId, parseUser } from "../ingest/fields/identifiers.ts";
import type { Run } from "../storage/runs/run-records.ts";
import { computeDayStatuses } from "../storage/store-status.ts";
import { recordErasureRequest } from "../workflow/erasure/request.ts";
import type { Backend } from "./backend.ts";
import { type UploadOptions, uploadInputFiles } from "./input-files.ts";
import { type RunOptions, runToCompletion, runWithSettings } from "./runs.ts";

export interface FileRequest {
  /** Files, as `findInputFiles` returns them. */
  paths: string[];
  read: ReadOptions;
  /** Saved before the files are read. */
  settings: Partial<Settings>;
  ingestOnly?: boolean;
}

/** Stores the files' posts and, unless `ingestOnly` is set, detects every day that they touch. */
export async function runFiles(
  backend: Backend,
  { paths, read, settings, ingestOnly }: FileRequest,
  options: UploadOptions & Parameters<typeof runWithSettings>[3],
): Promise<Run[]> {
  const uploads = await uploadInputFiles(backend.objects, paths, options);
  return runWithSettings(backend, { uploads, read, ingestOnly }, settings, options);
}

/** Detects the stored days of `range` again or, with no range, the days that are waiting or have failed. */
export async function reprocessDays(backend: Backend, range: DateRange | undefined, options: RunOptions) {
  if (!range) return runToCompletion(backend, {}, options);
  const { from = "", to = "9999" } = range;
  const dates = (await computeDayStatuses(backend)).days.map(({ day }) => day.date);
  if (dates.length === 0) throw new InputError("The store has no posts yet.");
  const datesInRange = dates.filter((date) => date >= from && date <= to);
  if (datesInRange.length > 0)
    return runToCompletion(backend, { from: datesInRange[0], to: datesInRange.at(-1) }, options);
  throw new InputError(
    `Those days have no posts. The store has ${formatDateRange(dates[0], dates[dates.length - 1])}.`,
  );
}

/** Normalises each id as ingest does, so that an id copied from a spreadsheet matches the stored one. */
function parseIds(values: string[] | undefined, parseId: (value: string) => string): string[] {
  return (values ?? []).map((value) => {
    const id = parseId(value);
    const createError = (reason: string) => new InputError(`${reason}. Nothing was erased.`);
    if (/^@?$/.test(value.trim())) throw createError("An id is empty");
    if (id === "") throw createError(`"${value}" stands for no id, or for one that a spreadsheet has rounded`);
    if (/^\d+,[\d,]*$/.test(id)) throw createError(`"${value}" looks like several ids; put spaces between them`);
    return id;
  });
}

export const parseErasureRequest = (posts?: string[], authors?: string[]) => ({
  posts: parseIds(posts, parsePostId),
  authors: parseIds(authors, parseUser),
});

/** `unrecordedIds` are short ids that match no stored post. They are not remembered, since any file could use them. */
export async function erasePosts(
  backend: Backend,
  request: ReturnType<typeof parseErasureRequest>,
  options: RunOptions,
) {
  const unrecordedIds = await recordErasureRequest(backend.objects, request);
  return { runs: await runToCompletion(backend, { ingestOnly: true }, options), unrecordedIds };
}
