import { LRUCache } from "lru-cache";
import { COUNTS_PREFIX, DAYS_PREFIX } from "../storage/keys.ts";
import type { ObjectStore } from "../storage/objects/object-store.ts";

const MAX_CACHE_BYTES = 32 * 2 ** 20;
const MAX_CACHED_RANGE_BYTES = 2 ** 16;
const ENTRY_OVERHEAD_BYTES = 300;

/**
 * Wraps `objects` with an LRU cache of small ranged reads under days/ and counts/, because every lookup in one of those
 * objects first reads the same directory. The cache cannot be stale: the objects are immutable, and each request takes
 * their keys from the day's current record in the table.
 */
export function createRangeCachingStore(objects: ObjectStore): ObjectStore {
  const cache = new LRUCache<string, Buffer>({
    maxSize: MAX_CACHE_BYTES,
    maxEntrySize: MAX_CACHED_RANGE_BYTES,
    sizeCalculation: ({ length }) => length + ENTRY_OVERHEAD_BYTES,
  });
  const getRange: ObjectStore["getRange"] = async (key, start, end) => {
    const cacheKey = `${key} ${start} ${end}`;
    const cachedBytes = cache.get(cacheKey);
    if (cachedBytes) return cachedBytes;
    const bytes = await objects.getRange(key, start, end);
    if (bytes && (key.startsWith(DAYS_PREFIX) || key.startsWith(COUNTS_PREFIX))) cache.set(cacheKey, bytes);
    return bytes;
  };
  return Object.assign(Object.create(objects), { getRange });
}
