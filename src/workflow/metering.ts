// Counts a task's calls as S3 and DynamoDB would bill them.

import type { ObjectStore } from "../storage/objects/object-store.ts";
import { createEmptyUsage, type TaskUsage } from "../storage/runs/usage.ts";
import type { Store } from "../storage/store.ts";
import { type Item, measureItemBytes, type Table } from "../storage/table/table.ts";

const KEYS_PER_LISTING = 1000;
const READ_UNIT_BYTES = 4096;
const WRITE_UNIT_BYTES = 1024;

/** Every request is billed at least one unit, even if its result is empty. */
const countUnits = (amount: number, perUnit: number) => Math.max(1, Math.ceil(amount / perUnit));
const sumItems = (items: Item[], measure: (item: Item) => number) =>
  items.reduce((total, item) => total + measure(item), 0);
const countReadUnits = (item: Item) => countUnits(measureItemBytes(item), READ_UNIT_BYTES);
const countWriteUnits = (item: Item) => countUnits(measureItemBytes(item), WRITE_UNIT_BYTES);

function createMeter(usage: TaskUsage) {
  return async <Result>(measure: keyof TaskUsage, call: Promise<Result>, getAmount = (_: Result) => 1) => {
    const result = await call;
    usage[measure] += getAmount(result);
    return result;
  };
}

function createMeteredObjectStore(objects: ObjectStore, usage: TaskUsage): ObjectStore {
  const bill = createMeter(usage);
  return {
    get: (key) => bill("s3Reads", objects.get(key)),
    getRange: (key, start, end) => bill("s3Reads", objects.getRange(key, start, end)),
    readInto: (key, start, target) => bill("s3Reads", objects.readInto(key, start, target)),
    getStream: (key, start) => bill("s3Reads", objects.getStream(key, start)),
    put: (key, body) => bill("s3Writes", objects.put(key, body)),
    create: (key, body) => bill("s3Writes", objects.create(key, body)),
    putStream: (key, body) => bill("s3Writes", objects.putStream(key, body)),
    list: (prefix) => bill("s3Writes", objects.list(prefix), (listing) => countUnits(listing.length, KEYS_PER_LISTING)),
    delete: (keys) => objects.delete(keys),
  };
}

/**
 * DynamoDB bills a delete or a projection by the whole item's size, which is unknown here, so those are lower bounds.
 */
function createMeteredTable(table: Table, usage: TaskUsage): Table {
  const bill = createMeter(usage);
  return {
    get: (key) => bill("readUnits", table.get(key), (item) => (item ? countReadUnits(item) : 1)),
    getMany: (keys, attributes) =>
      bill(
        "readUnits",
        table.getMany(keys, attributes),
        (items) => sumItems(items, countReadUnits) + keys.length - items.length,
      ),
    query: (query) =>
      bill("readUnits", table.query(query), (items) => countUnits(sumItems(items, measureItemBytes), READ_UNIT_BYTES)),
    put: (item, condition) => bill("writeUnits", table.put(item, condition), () => countWriteUnits(item)),
    putMany: (items) => bill("writeUnits", table.putMany(items), () => sumItems(items, countWriteUnits)),
    deleteMany: (keys) => bill("writeUnits", table.deleteMany(keys), () => keys.length),
  };
}

const meteredStores = new WeakMap<Store, Store & { usage: TaskUsage }>();

/**
 * Returns a metered wrapper of `store` with its usage reset to zero. Every task gets the same wrapper, since caches are
 * keyed by the object store's identity.
 */
export function startMetering(store: Store): Store & { usage: TaskUsage } {
  const cached = meteredStores.get(store);
  const usage = Object.assign(cached?.usage ?? {}, createEmptyUsage());
  const metered = cached ?? {
    objects: createMeteredObjectStore(store.objects, usage),
    table: createMeteredTable(store.table, usage),
    usage,
  };
  meteredStores.set(store, metered);
  return metered;
}
