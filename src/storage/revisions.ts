// Atomic read-modify-write of a JSON document, built on `ObjectStore.create`. Revision 0 of a document is the object
// at its key, and revision N is at `KEY.N`. The highest revision is the current one, and only lower ones are deleted.
import { setTimeout as sleep } from "node:timers/promises";
import pMap from "p-map";
import type { createJsonCodec } from "./codecs/json.ts";
import { listKeys, type ObjectStore } from "./objects/object-store.ts";

type Codec<T> = ReturnType<typeof createJsonCodec<T>>;

const REVISION_DIGITS = 10;
const REVISION_SUFFIX = new RegExp(`\\.(\\d{${REVISION_DIGITS}})$`);
/** The previous revision is kept, so that deleting a damaged one loses a single update. */
const KEPT_REVISION_COUNT = 2;
const MAX_ATTEMPTS = 100;
const MAX_BACKOFF_MS = 500;
const READ_CONCURRENCY = 16;

const getDocumentKey = (revisionKey: string) => revisionKey.replace(REVISION_SUFFIX, "");

function buildNextRevisionKey(key: string, currentKey: string | undefined): string {
  if (currentKey === undefined) return key;
  const revision = Number(REVISION_SUFFIX.exec(currentKey)?.[1] ?? 0) + 1;
  return `${key}.${String(revision).padStart(REVISION_DIGITS, "0")}`;
}

/** Oldest first. */
async function listRevisionKeys(objects: ObjectStore, key: string): Promise<string[]> {
  return (await listKeys(objects, key)).filter((revisionKey) => getDocumentKey(revisionKey) === key);
}

/** The current value of each selected document under `prefix`, in key order. One listing, and one read for each. */
export async function readDocuments<T>(
  objects: ObjectStore,
  codec: Codec<T>,
  prefix: string,
  isSelected: (key: string) => boolean,
): Promise<T[]> {
  const currentKeys = new Map((await listKeys(objects, prefix)).map((key) => [getDocumentKey(key), key]));
  const selectedKeys = [...currentKeys].flatMap(([key, revisionKey]) => (isSelected(key) ? revisionKey : []));
  const values = await pMap(selectedKeys, (key) => codec.find(objects, key), { concurrency: READ_CONCURRENCY });
  // A revision that was deleted after the listing has a successor.
  return values.includes(undefined) ? readDocuments(objects, codec, prefix, isSelected) : (values as T[]);
}

export async function readDocument<T>(objects: ObjectStore, codec: Codec<T>, key: string): Promise<T | undefined> {
  return (await readDocuments(objects, codec, key, (other) => other === key)).at(0);
}

/**
 * Replaces the document by `update(current)` without losing a concurrent update, and returns the stored value.
 * `update` must be idempotent: after a conflict it is called again, possibly on a value that already has its effect.
 */
export async function updateDocument<T>(
  objects: ObjectStore,
  codec: Codec<T>,
  key: string,
  update: (current: T | undefined) => T,
): Promise<T> {
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    if (attempt > 0) await sleep(Math.random() * Math.min(2 ** attempt, MAX_BACKOFF_MS));
    const currentKey = (await listRevisionKeys(objects, key)).at(-1);
    const current = currentKey === undefined ? undefined : await codec.find(objects, currentKey);
    if (currentKey !== undefined && current === undefined) continue;

    const value = update(current);
    const body = codec.encode(value);
    const isUnchanged = current !== undefined && body === codec.encode(current);
    const revisionKey = isUnchanged ? currentKey : buildNextRevisionKey(key, currentKey);
    if (!isUnchanged && !(await objects.create(revisionKey as string, body))) continue;
    // `create` also succeeds on a revision number that was used and deleted while this writer was stalled.
    const revisionKeys = await listRevisionKeys(objects, key);
    if (revisionKeys.at(-1) !== revisionKey) continue;
    await objects.delete(revisionKeys.slice(0, -KEPT_REVISION_COUNT));
    return value;
  }
  throw new Error(`Could not update ${key}: other writers changed it during each of ${MAX_ATTEMPTS} attempts`);
}
