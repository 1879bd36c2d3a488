// Migrations of data that earlier releases stored. A marker under `migrations/` records each finished one.

import { addDays, formatUtcDate } from "../core/dates.ts";
import type { SalienceLabel } from "../core/entities/salience-label.ts";
import type { Label } from "../core/significance/labels.ts";
import { FormatError } from "./codecs/format.ts";
import { createItemCodec, createJsonCodec } from "./codecs/json.ts";
import { LOCAL_TIMES_PREFIX, MIGRATIONS_PREFIX } from "./keys.ts";
import { mergeLabels, mergeSalienceLabels } from "./labels.ts";
import { listKeys, type ObjectStore } from "./objects/object-store.ts";
import { ErasureSet, purgeConcurrentErasures } from "./posts/erasures.ts";
import { listSegments, loadSegment, markUnreconciled, overwriteSegment, readStoredIndex } from "./posts/segments.ts";
import type { Store } from "./store.ts";

/** A change to stored data. It must be idempotent, safe to interrupt at any write, and safe to run concurrently. */
export interface Migration {
  /** The marker's key under `migrations/`. It must never change. */
  name: string;
  /**
   * Whether readers need its result. Such a migration runs whenever a store is opened, before earlier ones that are
   * not required for reads, so it must be fast and must not depend on them. It must write only objects: on a
   * read-only store it runs against an in-memory overlay.
   */
  isRequiredForReads: boolean;
  /** Returns false if it stopped because `isTimeToYield` returned true. Each call must make progress. */
  run(store: Store, isTimeToYield: () => boolean): Promise<boolean>;
}

const legacySignificanceCodec = createItemCodec<Label>("label", 1);
const legacySalienceCodec = createJsonCodec<SalienceLabel>("salience-label", 1);

/**
 * Copies the labels that release 0.1.0 kept in the table. The items are not deleted, since CloudFormation may roll
 * a stack back to functions that read them.
 */
export const labelMigration: Migration = {
  name: "labels-to-object-store",
  isRequiredForReads: true,
  async run({ objects, table }) {
    const [significanceItems, salienceItems] = await Promise.all([
      table.query({ pk: "LABEL" }),
      table.query({ pk: "salience-labels" }),
    ]);
    await mergeLabels(objects, significanceItems.map(legacySignificanceCodec.decode));
    await mergeSalienceLabels(
      objects,
      salienceItems.map(({ label }) => legacySalienceCodec.decode(Buffer.from(String(label)))),
    );
    return true;
  },
};

/** Differs from every real time zone and date order, so that any later reading takes precedence. */
const UNKNOWN_ASSUMPTION = "unknown";

/**
 * Appends an index to each version 1 segment under the same key, so that no day has to be detected again. Version 1
 * recorded only the dates on which it read zoneless times, as markers under `local-times/`. Segments within a day of
 * those dates may contain such times, and any segment may have been read in the wrong date order.
 */
async function indexSegments({ objects }: Store, isTimeToYield: () => boolean): Promise<boolean> {
  const markers = await listKeys(objects, LOCAL_TIMES_PREFIX);
  const localDates = new Set(markers.map((key) => key.slice(LOCAL_TIMES_PREFIX.length).split("_")[0]));
  const erasures = await ErasureSet.loadLater(objects);
  for (const segment of await listSegments(objects)) {
    const loaded = (await readStoredIndex(objects, segment)) ? undefined : await loadSegment(objects, segment);
    if (!loaded) continue;
    const date = formatUtcDate(segment.firstTime);
    const mayBeLocal = [-1, 0, 1].some((days) => localDates.has(addDays(date, days)));
    const assumptions = { timezone: mayBeLocal ? UNKNOWN_ASSUMPTION : undefined, dateOrder: UNKNOWN_ASSUMPTION };
    // Version 1 could store a post on two days when one of its times was zoneless.
    if (mayBeLocal) await markUnreconciled(objects, segment);
    const indexed = await overwriteSegment(objects, { ...loaded, index: { ...loaded.index, assumptions } });
    // A concurrent run may have finished the migration and purged this segment, which the write above restored.
    await purgeConcurrentErasures(objects, indexed, erasures);
    if (isTimeToYield()) return false;
  }
  await objects.delete(markers);
  return true;
}

/** In the order in which they run. Append only: a store that has the marker of a removed entry is rejected. */
export const MIGRATION_LIST: readonly Migration[] = [
  labelMigration,
  { name: "index-segments", isRequiredForReads: false, run: indexSegments },
];

export interface MigrateOptions {
  isTimeToYield?: () => boolean;
  onlyRequiredForReads?: boolean;
  /** Replaces `MIGRATION_LIST`. */
  migrations?: readonly Migration[];
}

/**
 * The migrations that have no marker, in order. Costs one listing.
 * @throws FormatError if the store has a marker that this release does not know.
 */
export async function listPendingMigrations(
  objects: ObjectStore,
  { onlyRequiredForReads = false, migrations = MIGRATION_LIST }: MigrateOptions = {},
): Promise<Migration[]> {
  const finishedNames = (await listKeys(objects, MIGRATIONS_PREFIX))
    .map((key) => key.slice(MIGRATIONS_PREFIX.length))
    // File managers leave hidden files such as .DS_Store in directories.
    .filter((name) => !name.startsWith("."));
  const unknownNames = finishedNames.filter((name) => !migrations.some((migration) => migration.name === name));
  if (unknownNames.length > 0) {
    throw new FormatError(
      `A later release of Burstline has migrated this store (${unknownNames.map((name) => MIGRATIONS_PREFIX + name).join(", ")}), ` +
        "and this release cannot read the result. Upgrade Burstline.",
    );
  }
  return migrations.filter(
    ({ name, isRequiredForReads }) => !finishedNames.includes(name) && (isRequiredForReads || !onlyRequiredForReads),
  );
}

/** Runs the pending migrations. Returns false if one yielded: call it again to continue. */
export async function migrateStore(store: Store, options: MigrateOptions = {}): Promise<boolean> {
  const { isTimeToYield = () => false } = options;
  for (const migration of await listPendingMigrations(store.objects, options)) {
    if (!(await migration.run(store, isTimeToYield))) return false;
    await store.objects.put(MIGRATIONS_PREFIX + migration.name, "");
  }
  return true;
}
