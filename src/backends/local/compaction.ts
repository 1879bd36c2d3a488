// LevelDB keeps a deleted item in its files until they are compacted, and event items hold post text. Whether a
// compaction is due is derived from the store, so an erasure that was interrupted at any point still gets one.
import { computeFingerprint } from "../../core/fingerprint.ts";
import { createItemCodec } from "../../storage/codecs/json.ts";
import { buildGenerationPrefix, DAYS_PREFIX, ERASURES_PREFIX } from "../../storage/keys.ts";
import { listKeys } from "../../storage/objects/object-store.ts";
import type { Store } from "../../storage/store.ts";
import { computeDayStatuses } from "../../storage/store-status.ts";

/** The state of the store just before its last completed compaction. */
interface CompactionRecord {
  /** The fingerprint of the keys under `erasures/`. */
  erasuresHash: string;
  /** The prefixes of the generations that could still hold erased text. Deleting one makes a compaction due. */
  suspectGenerations: string[];
}

/** The record is stored in the table, so that it is lost or restored together with the files that it describes. */
const RECORD_KEY = { pk: "LOCAL", sk: "compaction" };
const recordCodec = createItemCodec<CompactionRecord>("compaction", 1);

async function listGenerations({ objects }: Store): Promise<Set<string>> {
  return new Set((await listKeys(objects, DAYS_PREFIX)).map((key) => `${key.split("/", 3).join("/")}/`));
}

/** Lists every generation except those that are published and reflect all erasures. */
async function listSuspectGenerations(store: Store): Promise<string[]> {
  const generations = await listGenerations(store);
  for (const { record, freshness } of (await computeDayStatuses(store)).days) {
    if (record?.published && freshness !== "erased")
      generations.delete(buildGenerationPrefix(record.date, record.published.generation));
  }
  return [...generations];
}

/** The record to store after a compaction, or undefined if none is due. */
async function planCompaction(store: Store): Promise<CompactionRecord | undefined> {
  const erasureKeys = await listKeys(store.objects, ERASURES_PREFIX);
  if (erasureKeys.length === 0) return undefined;
  const erasuresHash = computeFingerprint(erasureKeys);
  const item = await store.table.get(RECORD_KEY);
  const previous = item && recordCodec.decode(item);
  if (previous?.erasuresHash !== erasuresHash) {
    return { erasuresHash, suspectGenerations: await listSuspectGenerations(store) };
  }
  if (previous.suspectGenerations.length === 0) return undefined;
  const generations = await listGenerations(store);
  const remaining = previous.suspectGenerations.filter((prefix) => generations.has(prefix));
  return remaining.length < previous.suspectGenerations.length
    ? { erasuresHash, suspectGenerations: remaining }
    : undefined;
}

/**
 * Compacts the table if erased text may remain in its files. Call it after each run.
 * @param hasActiveRuns If true, another run may still write or delete erased text, so the compaction remains due.
 */
export async function compactIfDue(store: Store, compact: () => Promise<void>, hasActiveRuns: () => boolean) {
  const isFinal = !hasActiveRuns();
  const record = await planCompaction(store);
  if (!record) return;
  await compact();
  if (isFinal) await store.table.put(recordCodec.encode(RECORD_KEY, record));
}
