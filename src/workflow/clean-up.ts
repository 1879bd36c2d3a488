// Deletes the temporary objects of runs that have ended or were interrupted.

import { buildRunPrefix, getTemporaryPrefix, UPLOADS_PREFIX, WORK_PREFIX } from "../storage/keys.ts";
import { deletePrefix, listKeys, type ObjectStore } from "../storage/objects/object-store.ts";
import { listRuns, markRunInterrupted, type Run } from "../storage/runs/run-records.ts";
import type { Table } from "../storage/table/table.ts";

/**
 * Whether a live process uses `work/RUN/` or `uploads/ID/`. It is called after the listing, so it includes new runs.
 */
type IsInUse = (prefix: string) => boolean;

/** Intermediates and uploads contain post text, so they must not outlive their run. */
export async function deleteRunTemporaryObjects(objects: ObjectStore, { id, request }: Run): Promise<void> {
  if (request.uploads) await deletePrefix(objects, request.uploads);
  await deletePrefix(objects, buildRunPrefix(id));
}

/** Deletes the intermediates and uploads that are not in use, and returns whether there were any. */
export async function deleteAbandonedObjects(objects: ObjectStore, isInUse: IsInUse): Promise<boolean> {
  const keys = [...(await listKeys(objects, WORK_PREFIX)), ...(await listKeys(objects, UPLOADS_PREFIX))];
  const abandoned = new Set([...new Set(keys.map(getTemporaryPrefix))].filter((prefix) => !isInUse(prefix)));
  await objects.delete(keys.filter((key) => abandoned.has(getTemporaryPrefix(key))));
  return abandoned.size > 0;
}

export async function interruptAbandonedRuns(table: Table, isInUse: IsInUse): Promise<void> {
  for (const run of await listRuns(table)) {
    if (run.state === "running" && !isInUse(buildRunPrefix(run.id))) await markRunInterrupted(table, run);
  }
}
