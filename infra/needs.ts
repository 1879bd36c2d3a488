// Each function's memory, timeout and storage permissions. The server suite checks every request of complete runs
// against the roles built from them.
import {
  COUNTS_PREFIX,
  DAYS_PREFIX,
  DEFAULT_SIGNIFICANCE_KEY,
  DEPLOYED_SETTINGS_KEY,
  ERASURES_PREFIX,
  INCOMING_PREFIX,
  INGESTED_PREFIX,
  LABELS_PREFIX,
  LOCAL_TIMES_PREFIX,
  MIGRATIONS_PREFIX,
  POSTS_PREFIX,
  SHARDS_PREFIX,
  UNRECONCILED_PREFIX,
  UPLOADS_PREFIX,
  WORK_PREFIX,
} from "../src/storage/keys.ts";

export const TABLE_ACTIONS = ["GetItem", "BatchGetItem", "Query", "PutItem", "BatchWriteItem"] as const;

export interface FunctionSpec {
  memoryMb: number;
  timeoutSeconds?: number;
  /** The key prefixes that the function may read; likewise `write` and `delete`. */
  read?: string[];
  write?: string[];
  delete?: string[];
  table?: (typeof TABLE_ACTIONS)[number][];
}

const MODELS_PREFIX = "models/";
const SETTINGS_PREFIX = "settings/";
const COLLECTOR_PREFIX = "collector/";

/** Lambda gives one whole vCPU at this size, and the work is single-threaded. */
const ONE_VCPU_MB = 1769;
/** A new account's limit. For tasks that load a whole day, whose memory use grows with the day's volume. */
const WHOLE_DAY_MB = 3008;
/** For functions that are mostly I/O-bound. */
const IO_BOUND_MB = 1024;

/** Adds read and write access to the run's temporary objects, which workflow tasks exchange. */
const addWorkAccess = ({ read = [], write = [], ...spec }: FunctionSpec): FunctionSpec => ({
  ...spec,
  read: [WORK_PREFIX, ...read],
  write: [WORK_PREFIX, ...write],
});

export const FUNCTION_SPECS = {
  start: { memoryMb: IO_BOUND_MB, read: [SETTINGS_PREFIX], write: [WORK_PREFIX], table: ["PutItem"] },
  ingest: addWorkAccess({
    memoryMb: ONE_VCPU_MB,
    read: [INCOMING_PREFIX, UPLOADS_PREFIX, ERASURES_PREFIX, POSTS_PREFIX],
    write: [POSTS_PREFIX, UNRECONCILED_PREFIX, ERASURES_PREFIX, INGESTED_PREFIX],
    delete: [POSTS_PREFIX],
  }),
  erase: addWorkAccess({
    memoryMb: WHOLE_DAY_MB,
    read: [SETTINGS_PREFIX, POSTS_PREFIX, ERASURES_PREFIX, DAYS_PREFIX],
    write: [POSTS_PREFIX, UNRECONCILED_PREFIX, ERASURES_PREFIX, DAYS_PREFIX, MIGRATIONS_PREFIX],
    delete: [
      POSTS_PREFIX,
      UNRECONCILED_PREFIX,
      LOCAL_TIMES_PREFIX,
      ERASURES_PREFIX,
      COUNTS_PREFIX,
      SHARDS_PREFIX,
      DAYS_PREFIX,
    ],
    table: ["Query", "PutItem", "BatchWriteItem"],
  }),
  plan: addWorkAccess({
    memoryMb: IO_BOUND_MB,
    read: [SETTINGS_PREFIX, MODELS_PREFIX, POSTS_PREFIX, COUNTS_PREFIX, SHARDS_PREFIX, DAYS_PREFIX],
    table: ["Query"],
  }),
  "count-terms": addWorkAccess({ memoryMb: ONE_VCPU_MB, read: [POSTS_PREFIX], write: [SHARDS_PREFIX] }),
  "merge-counts": addWorkAccess({
    memoryMb: WHOLE_DAY_MB,
    read: [SHARDS_PREFIX],
    write: [SHARDS_PREFIX, COUNTS_PREFIX],
  }),
  "mark-bursts": addWorkAccess({ memoryMb: WHOLE_DAY_MB, read: [COUNTS_PREFIX, SHARDS_PREFIX], write: [DAYS_PREFIX] }),
  similarity: addWorkAccess({ memoryMb: WHOLE_DAY_MB }),
  cluster: addWorkAccess({ memoryMb: WHOLE_DAY_MB, read: [SHARDS_PREFIX, MODELS_PREFIX] }),
  score: addWorkAccess({ memoryMb: ONE_VCPU_MB, read: [MODELS_PREFIX] }),
  "tag-posts": addWorkAccess({ memoryMb: ONE_VCPU_MB, read: [POSTS_PREFIX, MODELS_PREFIX], write: [DAYS_PREFIX] }),
  "tag-entities": addWorkAccess({ memoryMb: WHOLE_DAY_MB, write: [DAYS_PREFIX], table: ["BatchWriteItem"] }),
  publish: addWorkAccess({
    memoryMb: IO_BOUND_MB,
    read: [SETTINGS_PREFIX, DAYS_PREFIX],
    write: [DAYS_PREFIX],
    delete: [DAYS_PREFIX, COUNTS_PREFIX, SHARDS_PREFIX],
    table: ["Query", "PutItem", "BatchWriteItem"],
  }),
  "record-failure": { memoryMb: IO_BOUND_MB, write: [WORK_PREFIX] },
  finish: {
    memoryMb: IO_BOUND_MB,
    read: [WORK_PREFIX, SETTINGS_PREFIX, DAYS_PREFIX],
    delete: [WORK_PREFIX, UPLOADS_PREFIX],
    table: ["GetItem", "Query", "PutItem"],
  },
  api: {
    memoryMb: IO_BOUND_MB,
    timeoutSeconds: 29,
    read: [SETTINGS_PREFIX, DAYS_PREFIX, COUNTS_PREFIX, POSTS_PREFIX, WORK_PREFIX, LABELS_PREFIX],
    write: [LABELS_PREFIX],
    delete: [LABELS_PREFIX],
    table: ["GetItem", "BatchGetItem", "Query", "PutItem"],
  },
  collect: {
    memoryMb: IO_BOUND_MB,
    read: [SETTINGS_PREFIX, COLLECTOR_PREFIX, ERASURES_PREFIX, POSTS_PREFIX],
    write: [COLLECTOR_PREFIX, POSTS_PREFIX, UNRECONCILED_PREFIX, ERASURES_PREFIX],
    delete: [POSTS_PREFIX],
  },
  install: {
    memoryMb: IO_BOUND_MB,
    timeoutSeconds: 120,
    read: [DEFAULT_SIGNIFICANCE_KEY, LABELS_PREFIX],
    write: [DEFAULT_SIGNIFICANCE_KEY, DEPLOYED_SETTINGS_KEY, LABELS_PREFIX, MIGRATIONS_PREFIX],
    delete: [LABELS_PREFIX],
    table: ["Query"],
  },
} satisfies Record<string, FunctionSpec>;

export type FunctionName = keyof typeof FUNCTION_SPECS;
