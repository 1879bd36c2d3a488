import { join, resolve } from "node:path";

/** Returns the absolute paths of the entries in a local store's directory. */
export function getStoreLayout(store: string) {
  const resolveEntry = (name: string) => join(resolve(store), name);
  return {
    /** The object store, which is the S3 bucket on AWS. */
    objects: resolveEntry("objects"),
    /** dynalite's database. */
    table: resolveEntry("table"),
    /** Locked by the leader: the process that serves the table. */
    lock: resolveEntry("lock"),
    /** The leader's port and secret. */
    leaderRecord: resolveEntry("holder.json"),
    /** A claim file for each run or upload in progress. */
    sessions: resolveEntry("visits"),
  };
}

export type StoreLayout = ReturnType<typeof getStoreLayout>;
