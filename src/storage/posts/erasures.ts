// Stores tombstone lists, tracks which have been applied, and removes the posts that they match from a segment.
import pMap from "p-map";
import { computeFingerprint } from "../../core/fingerprint.ts";
import { hashText } from "../../core/hash.ts";
import type { Segment } from "../../core/planning.ts";
import { type Erasure, hashAuthor } from "../../core/posts/post.ts";
import { createColumnarCodec } from "../codecs/columnar.ts";
import { APPLIED_LISTS_PREFIX, ERASURES_PREFIX, TOMBSTONE_LISTS_PREFIX } from "../keys.ts";
import { listKeys, type ObjectStore, toBuffer } from "../objects/object-store.ts";
import type { PostRecords } from "./records.ts";
import { type LoadedSegment, loadSegment, type Removal, replaceSegment } from "./segments.ts";
import { addImpliedTombstones, matchRecord } from "./tombstone-matching.ts";
import { mergeTombstones, TombstoneBuilder, type Tombstones } from "./tombstones.ts";

const tombstonesCodec = createColumnarCodec<Partial<Tombstones>>("erasures", 2);

/** The name prefix of the lists that `addImpliedTombstones` produces. */
export const IMPLIED_LIST_PREFIX = "implied-";
const MAX_APPLIED_LISTS = 16;
const READ_CONCURRENCY = 32;
const WRITE_CONCURRENCY = 16;

/**
 * Stores a list permanently and returns its name. The next run removes the matching posts that are already stored, and
 * `PostWriter` drops later copies.
 */
export async function writeTombstones(objects: ObjectStore, list: Tombstones, prefix = ""): Promise<string> {
  const body = toBuffer(tombstonesCodec.encode(list));
  const name = prefix + computeFingerprint(body);
  await objects.put(TOMBSTONE_LISTS_PREFIX + name, body);
  return name;
}

/** Records a stream's deletion notices. */
export async function recordErasures(objects: ObjectStore, erasures: Erasure[]): Promise<void> {
  const builder = new TombstoneBuilder(true);
  for (const erasure of erasures) {
    if ("post" in erasure) builder.add("posts", hashText(erasure.post));
    else builder.add("authors", hashAuthor(erasure.author));
  }
  const list = builder.build();
  if (list) await writeTombstones(objects, list);
}

/** The names of the tombstone lists. */
interface ErasureListing {
  all: string[];
  pending: string[];
  applied: Set<string>;
}

export async function listErasures(objects: ObjectStore): Promise<ErasureListing> {
  const keys = await listKeys(objects, ERASURES_PREFIX);
  const listNames = (prefix: string) => keys.flatMap((key) => (key.startsWith(prefix) ? key.slice(prefix.length) : []));
  const all = listNames(TOMBSTONE_LISTS_PREFIX);
  const applied = new Set(listNames(APPLIED_LISTS_PREFIX));
  return { all, pending: all.filter((name) => !applied.has(name)), applied };
}

/** Undefined when the list has been merged into another. */
async function readList(objects: ObjectStore, name: string): Promise<Partial<Tombstones> | undefined> {
  const body = await objects.get(TOMBSTONE_LISTS_PREFIX + name);
  return body && tombstonesCodec.decode(body, TOMBSTONE_LISTS_PREFIX + name);
}

/**
 * Records that the lists `names` have been applied to every stored post. The collector adds lists continuously, so the
 * applied lists are merged into one when there are more than `MAX_APPLIED_LISTS`.
 */
export async function markApplied(objects: ObjectStore, names: string[]): Promise<void> {
  await pMap(names, (name) => objects.put(APPLIED_LISTS_PREFIX + name, ""), { concurrency: WRITE_CONCURRENCY });
  const { all, applied } = await listErasures(objects);
  const appliedNames = all.filter((name) => applied.has(name));
  if (appliedNames.length <= MAX_APPLIED_LISTS) return;
  const lists = await pMap(appliedNames, (name) => readList(objects, name), { concurrency: READ_CONCURRENCY });
  const merged = await writeTombstones(objects, mergeTombstones(lists.flatMap((list) => list ?? [])));
  await objects.put(APPLIED_LISTS_PREFIX + merged, "");
  const replaced = appliedNames.filter((name) => name !== merged);
  await objects.delete(replaced.flatMap((name) => [APPLIED_LISTS_PREFIX + name, TOMBSTONE_LISTS_PREFIX + name]));
}

/** An in-memory copy of the tombstone lists that `selectNames` selects. Lists are immutable, so each is read once. */
export class ErasureSet {
  /** At most three lists that together match the same posts as all loaded ones. Requests come before notices. */
  mergedLists: Tombstones[] = [];
  private readonly lists = new Map<string, Partial<Tombstones>>();

  constructor(
    private readonly objects: ObjectStore,
    private readonly selectNames = (listing: ErasureListing) => listing.all,
  ) {}

  /** The erasures that are pending now, and any that are recorded later. */
  static async loadPending(objects: ObjectStore): Promise<ErasureSet> {
    const { applied } = await listErasures(objects);
    const erasures = new ErasureSet(objects, ({ all }) => all.filter((name) => !applied.has(name)));
    await erasures.refresh();
    return erasures;
  }

  /** The erasures that another run records or applies from now on, and whose search may miss a new segment. */
  static async loadLater(objects: ObjectStore): Promise<ErasureSet> {
    const before = await listErasures(objects);
    const isLater = (name: string, { applied }: ErasureListing) =>
      !before.applied.has(name) && (applied.has(name) || !before.pending.includes(name));
    return new ErasureSet(objects, (listing) => listing.all.filter((name) => isLater(name, listing)));
  }

  /** Reads the lists that are not loaded yet, and returns whether there were any. */
  async refresh(): Promise<boolean> {
    const names = new Set(this.selectNames(await listErasures(this.objects)));
    const newNames = [...names].filter((name) => !this.lists.has(name));
    if (newNames.length === 0) return false;
    const newLists = await pMap(newNames, (name) => readList(this.objects, name), { concurrency: READ_CONCURRENCY });
    // A missing list was merged into one that the next listing includes.
    if (newLists.includes(undefined)) return this.refresh();
    for (const name of this.lists.keys()) if (!names.has(name)) this.lists.delete(name);
    for (const [index, name] of newNames.entries()) this.lists.set(name, newLists[index] as Tombstones);
    // The longest list can be far longer than all others together, so keep it separate to avoid sorting it again.
    const [longest, ...others] = [...this.lists.values()].sort(
      (a, b) => (b.posts?.length ?? 0) - (a.posts?.length ?? 0),
    );
    this.mergedLists = [
      [longest],
      others.filter(({ isNotice }) => isNotice),
      others.filter(({ isNotice }) => !isNotice),
    ]
      .filter((lists) => lists.length > 0)
      .map(mergeTombstones)
      .sort((a, b) => Number(a.isNotice) - Number(b.isNotice));
    return true;
  }

  /**
   * Partitions `offsets` into erased and kept records. It stores the tombstones that the erased records imply before it
   * returns, since they cannot be derived once the caller has discarded those records.
   */
  async partition(records: PostRecords, offsets: number[]): Promise<Removal & { kept: number[] }> {
    const { mergedLists } = this;
    if (mergedLists.length === 0) return { purged: [], deleted: [], kept: offsets };
    const result = { purged: [] as number[], deleted: [] as number[], kept: [] as number[] };
    const [requested, notices] = [false, true].map((isNotice) => new TombstoneBuilder(isNotice, mergedLists));
    for (const offset of offsets) {
      let firstMatch: Tombstones | undefined;
      for (const list of mergedLists) {
        if (matchRecord(list, records, offset) === 0) continue;
        firstMatch ??= list;
        addImpliedTombstones(list.isNotice ? notices : requested, list, records, offset);
      }
      (!firstMatch ? result.kept : firstMatch.isNotice ? result.deleted : result.purged).push(offset);
    }
    const implied = [requested, notices].flatMap((builder) => builder.build() ?? []);
    for (const list of implied) await writeTombstones(this.objects, list, IMPLIED_LIST_PREFIX);
    return result;
  }
}

/**
 * Replaces a segment by one without its erased posts. Returns their number, or undefined if the segment no longer
 * exists. `onKept` receives the remaining records' offsets before their buffer is compacted.
 */
export async function purgeSegment(
  objects: ObjectStore,
  segment: Segment,
  erasures: ErasureSet,
  onKept?: (loaded: LoadedSegment, offsets: number[]) => void,
): Promise<number | undefined> {
  const loaded = await loadSegment(objects, segment);
  if (!loaded) return undefined;
  const { kept, ...removal } = await erasures.partition(loaded.records, loaded.records.listOffsets());
  const erasedCount = removal.purged.length + removal.deleted.length;
  onKept?.(loaded, kept);
  if (erasedCount === 0) return 0;
  const replacement = await replaceSegment(objects, loaded, removal);
  // A concurrent erasure may have searched the store before the replacement was written.
  if (!(await erasures.refresh())) return erasedCount;
  return erasedCount + ((await purgeSegment(objects, replacement, erasures, onKept)) ?? 0);
}

/** Purges a segment that has just been written. `erasures` comes from `ErasureSet.loadLater`, called before the write. */
export async function purgeConcurrentErasures(objects: ObjectStore, segment: Segment, erasures: ErasureSet) {
  await erasures.refresh();
  if (erasures.mergedLists.length > 0) await purgeSegment(objects, segment, erasures);
}
