// The key layout of the object store and the table. Stored data depends on it, so a change needs a migration.
import { randomUUID } from "node:crypto";
import { computeFingerprint } from "../core/fingerprint.ts";

// Primary data

/** Users' input files, which the nightly run reads. They are never modified or deleted. */
export const INCOMING_PREFIX = "incoming/";
/** Segments of post records. posts/segments.ts encodes each segment's metadata in the rest of its key. */
export const POSTS_PREFIX = "posts/";
export const ERASURES_PREFIX = "erasures/";
export const TOMBSTONE_LISTS_PREFIX = `${ERASURES_PREFIX}lists/`;
/** One document for each kind of label and each month of labelled days: `labels/KIND/YYYY-MM`. */
export const LABELS_PREFIX = "labels/";

const SETTINGS_PREFIX = "settings/";
/** The settings that the stack was deployed with. */
export const DEPLOYED_SETTINGS_KEY = `${SETTINGS_PREFIX}deployed`;
/** The settings that users have changed, which override the deployed ones. A document with revisions. */
export const CHOSEN_SETTINGS_KEY = `${SETTINGS_PREFIX}chosen`;
export const DEMO_FLAG_KEY = `${SETTINGS_PREFIX}demo`;

export const COLLECTOR_CURSOR_KEY = "collector/bluesky";

const MODELS_PREFIX = "models/";
/** The installed copy of the bundled significance model. */
export const DEFAULT_SIGNIFICANCE_KEY = `${MODELS_PREFIX}significance/default`;
/** Each build of a Wikipedia index writes under its own sub-prefix, which is not read until a manifest refers to it. */
export const WIKI_BUILDS_PREFIX = `${MODELS_PREFIX}wiki/parts/`;
export const buildModelKey = (kind: string, version: number): string => `${MODELS_PREFIX}${kind}/versions/${version}`;
export const buildModelCardsPrefix = (kind: string): string => `${MODELS_PREFIX}${kind}/cards/`;
export const buildActiveModelKey = (kind: string): string => `${MODELS_PREFIX}${kind}/active`;

// Markers: empty objects, of which only the keys are read

/** One marker for each file under `incoming/` that has been ingested or rejected. */
export const INGESTED_PREFIX = "ingested/";
/** One marker for each segment that has not yet been compared with those that could hold copies of its posts. */
export const UNRECONCILED_PREFIX = "unreconciled/";
/** One marker for each tombstone list that has been applied to all stored posts. */
export const APPLIED_LISTS_PREFIX = `${ERASURES_PREFIX}applied/`;
/** One marker for each finished migration. */
export const MIGRATIONS_PREFIX = "migrations/";
/** Written by release 0.1.0 only, and deleted by the segment migration. */
export const LOCAL_TIMES_PREFIX = "local-times/";

/** The key includes the file's `tag`, so a modified file is ingested again. */
export const buildIngestedKey = ({ key, tag }: { key: string; tag: string }): string =>
  INGESTED_PREFIX + computeFingerprint([key, tag]);

export const buildUnreconciledKey = ({ baseKey }: { baseKey: string }): string =>
  UNRECONCILED_PREFIX + baseKey.slice(POSTS_PREFIX.length);

// Derived data: `PREFIX/DATE/VERSION`, where the version is a fingerprint or a generation

/** Each day's term counts, which later days read as their history. */
export const COUNTS_PREFIX = "counts/";
/** Each day's tokenised posts. */
export const SHARDS_PREFIX = "shards/";
/** Each day's generations, which the API serves together with the table's items. */
export const DAYS_PREFIX = "days/";

export const parseKeyDate = (key: string): string => key.split("/")[1];
export const parseKeyVersion = (key: string): string => key.split("/")[2];

/** Identifies a day's counts and shards. */
export interface CountsRef {
  date: string;
  fingerprint: string;
}

export const buildCountsKey = ({ date, fingerprint }: CountsRef): string => `${COUNTS_PREFIX}${date}/${fingerprint}`;
export const buildShardsPrefix = ({ date, fingerprint }: CountsRef): string =>
  `${SHARDS_PREFIX}${date}/${fingerprint}/`;
export const buildShardKey = (day: CountsRef, shard: number): string => buildShardsPrefix(day) + shard;
export const buildDayTermsKey = (day: CountsRef): string => `${buildShardsPrefix(day)}terms`;

/** Identifies one run's result for one day. */
export interface Generation {
  date: string;
  generation: string;
}

export const buildGenerationPrefix = (date: string, generation: string): string =>
  `${DAYS_PREFIX}${date}/${generation}/`;
const buildGenerationKey = ({ date, generation }: Generation, name: string): string =>
  buildGenerationPrefix(date, generation) + name;

export const buildManifestKey = (day: Generation): string => buildGenerationKey(day, "outline");
export const buildEventIndexKey = (day: Generation): string => buildGenerationKey(day, "index");
export const buildBurstsKey = (date: string, generation: string): string =>
  buildGenerationKey({ date, generation }, "bursts");
export const buildStoriesKey = (day: Generation & { stories: string }): string =>
  buildGenerationKey(day, `stories-${day.stories}`);
export const buildPostIndexPrefix = (day: Generation): string => buildGenerationKey(day, "search-");
export const buildMembershipKey = (day: Generation): string => buildGenerationKey(day, "members");
export const buildEventPostFileKey = (day: Generation): string => buildGenerationKey(day, "posts");
export const buildShardPostFileKey = (day: Generation, shard: number): string =>
  buildGenerationKey(day, `posts-${shard}`);
export const buildEntityIndexKey = (postFileKey: string): string => `${postFileKey}-entities`;

// Temporary data, deleted when its run ends

/** A run's plan, journal and intermediates. */
export const WORK_PREFIX = "work/";
/** Copies of the files that were passed to a command. */
export const UPLOADS_PREFIX = "uploads/";

/** `work/RUN/` or `uploads/ID/`. */
export const getTemporaryPrefix = (key: string): string => `${key.split("/", 2).join("/")}/`;

export interface PlanRef {
  run: string;
  generation: string;
}

/** Identifies one day's detection within a run. */
export interface DayTaskRef extends PlanRef, Generation {}

export const buildRunPrefix = (run: string): string => `${WORK_PREFIX}${run}/`;
export const buildPlanKey = ({ run, generation }: PlanRef): string => `${buildRunPrefix(run)}plans/${generation}`;
export const buildJournalPrefix = (run: string, kind: string): string => `${buildRunPrefix(run)}${kind}/`;
export const buildUsagePrefix = (run: string): string => `${buildRunPrefix(run)}usage/1/`;
export const buildBatchesPrefix = (run: string): string => `${buildRunPrefix(run)}batches/`;
export const buildBatchKey = (run: string, batch: number): string => buildBatchesPrefix(run) + batch;
export const buildBatchReportsPrefix = (run: string): string => `${buildRunPrefix(run)}batch-reports/`;
export const buildCheckpointsPrefix = (run: string, batch: number): string =>
  `${buildRunPrefix(run)}ingest-checkpoints/${batch}/`;
export const buildDayWorkKey = ({ run, generation, date }: DayTaskRef, name: string): string =>
  `${buildRunPrefix(run)}days/${generation}/${date}/${name}`;

const MAX_UPLOAD_NAME_BYTES = 700;
const MAX_PATH_COMPONENT_LENGTH = 200;

export const createUploadsPrefix = (): string => `${UPLOADS_PREFIX}${randomUUID()}/`;

/** Encodes the file's `name`, which reports show, as base64url path components that any file system accepts. */
export function buildUploadKey(prefix: string, index: number, name: string): string {
  const encoded = Buffer.from(name).subarray(-MAX_UPLOAD_NAME_BYTES).toString("base64url");
  const components = [String(index).padStart(7, "0")];
  for (let start = 0; start < encoded.length; start += MAX_PATH_COMPONENT_LENGTH) {
    components.push(encoded.slice(start, start + MAX_PATH_COMPONENT_LENGTH));
  }
  return prefix + components.join("/");
}

export function parseUploadName(prefix: string, key: string): string {
  return Buffer.from(key.slice(prefix.length).split("/").slice(1).join(""), "base64url").toString();
}

// Table keys

/** One item for each date, which is its sort key. */
export const DAY_PARTITION_KEY = "DAY";
/** One item for each run, whose id is its sort key. */
export const RUN_PARTITION_KEY = "RUN";

export const buildEventPartitionKey = ({ date, generation }: Generation): string => `EVENTS#${date}#${generation}`;
export const buildRankSortKey = (rank: number): string => String(rank).padStart(6, "0");
export const buildEventKey = (day: Generation, rank: number) => ({
  pk: buildEventPartitionKey(day),
  sk: buildRankSortKey(rank),
});

/** The instruction that an error gives the user when the object at `key` is damaged. */
export function describeRemedy(key: string): string {
  const [directory, subdirectory] = key.split("/");
  if (key === DEPLOYED_SETTINGS_KEY) {
    return "Restore it from a backup, or deploy the stack again with a changed setting.";
  }
  switch (`${directory}/`) {
    case COUNTS_PREFIX:
    case SHARDS_PREFIX:
    case DAYS_PREFIX:
      return `To rebuild it, run: burstline reprocess --date ${subdirectory}`;
    case WORK_PREFIX:
      return "Start the run again.";
    case POSTS_PREFIX:
      return "Restore it from a backup, or delete it and ingest that day's files again.";
    case ERASURES_PREFIX:
      return "Restore it from a backup, or delete it and repeat the erasures that it recorded.";
    case SETTINGS_PREFIX:
    case LABELS_PREFIX:
      return "Restore it from a backup, or delete it and repeat the last change that it recorded.";
    case MODELS_PREFIX:
      return `Restore it from a backup, or run: burstline models restore ${subdirectory} default`;
    default:
      return "Restore it from a backup.";
  }
}
