// Applies pending tombstone lists to all stored segments.
import pMap from "p-map";
import { computeFingerprint } from "../../core/fingerprint.ts";
import type { Segment } from "../../core/planning.ts";
import { MIN_GLOBAL_ID_LENGTH, qualifyId } from "../../core/posts/identity.ts";
import type { ObjectStore } from "../../storage/objects/object-store.ts";
import {
  ErasureSet,
  IMPLIED_LIST_PREFIX,
  listErasures,
  markApplied,
  purgeSegment,
} from "../../storage/posts/erasures.ts";
import { listSegments, readSegmentIndex } from "../../storage/posts/segments.ts";
import { hasErasedText } from "../../storage/posts/tombstone-matching.ts";
import { createSegmentFilter } from "../../storage/posts/tombstones.ts";
import type { Journal } from "../../storage/runs/journal.ts";

const INDEX_READ_CONCURRENCY = 16;
const MAX_SAME_TEXT_POSTS = 50;

/** Calls `purgeSegment`, and journals the number of erased posts and the kept posts that have an erased text. */
async function purgeAndReport(objects: ObjectStore, segment: Segment, erasures: ErasureSet, journal: Journal) {
  let sameTextPosts: { id: string; createdAt: string }[] = [];
  const erasedCount = await purgeSegment(objects, segment, erasures, ({ records }, offsets) => {
    const requests = erasures.mergedLists.filter(({ isNotice }) => !isNotice);
    sameTextPosts = offsets
      .filter((offset) => requests.some((list) => hasErasedText(list, records, offset)))
      .slice(0, MAX_SAME_TEXT_POSTS)
      .map((offset) => records.readPost(offset))
      .map((post) => ({
        id: post.id.length >= MIN_GLOBAL_ID_LENGTH ? post.id : qualifyId(post),
        createdAt: new Date(post.time).toISOString(),
      }));
  });
  if (erasedCount) await journal.write("erased", computeFingerprint(segment.key), erasedCount);
  if (sameTextPosts.length > 0) await journal.write("same-text", computeFingerprint(segment.baseKey), sameTextPosts);
  return erasedCount;
}

/** Searches the segments whose keys sort after `after`. Returns the last key searched if it yielded. */
async function searchSegments(objects: ObjectStore, journal: Journal, after: string, isTimeToYield: () => boolean) {
  const erasures = await ErasureSet.loadPending(objects);
  const mayHoldErasedPost = createSegmentFilter(erasures.mergedLists);
  const searchedKeys = new Set<string>();
  let isAnyReplaced: boolean;
  // Another run may replace a segment between the listing and the read. Its replacement is in the next listing.
  do {
    isAnyReplaced = false;
    const segments = (await listSegments(objects)).filter(({ key }) => key > after && !searchedKeys.has(key));
    for (let start = 0; start < segments.length; start += INDEX_READ_CONCURRENCY) {
      const batch = segments.slice(start, start + INDEX_READ_CONCURRENCY);
      // null: the segment is empty. undefined: it has been replaced.
      const indexes = await pMap(batch, (segment) => (segment.count > 0 ? readSegmentIndex(objects, segment) : null));
      for (const [position, segment] of batch.entries()) {
        const index = indexes[position];
        if (index === undefined) isAnyReplaced = true;
        else if (index && mayHoldErasedPost(index)) {
          const erasedCount = await purgeAndReport(objects, segment, erasures, journal);
          if (erasedCount === undefined) isAnyReplaced = true;
        }
        searchedKeys.add(segment.key);
        // Do not yield after a replacement, whose key may sort before the cursor.
        if (!isAnyReplaced && isTimeToYield()) return segment.key;
      }
    }
  } while (isAnyReplaced);
  return undefined;
}

/**
 * Removes the posts that pending lists match, loading only the segments whose index contains a tombstone's key. It
 * makes further passes while the removed posts imply new tombstones.
 * @param after "" or the cursor that the previous call returned, `PASS_ID:LAST_KEY`.
 * @returns The next cursor if it yielded, and undefined once it has finished.
 */
export async function applyErasures(
  objects: ObjectStore,
  journal: Journal,
  after: string,
  isTimeToYield: () => boolean,
) {
  let { pending } = await listErasures(objects);
  for (let cursor = after; pending.length > 0; cursor = "") {
    // A pass applies to every segment only the lists that existed when it began. The journal keeps their names under
    // `passId`, so that a retried task does not mark a later pass's lists as applied.
    const [passId, lastKey = ""] = cursor === "" ? [computeFingerprint(pending)] : cursor.split(":");
    const listNames = cursor === "" ? pending : ((await journal.read("erasing")).get(passId) ?? []);
    const lastSearchedKey = await searchSegments(objects, journal, lastKey, isTimeToYield);
    if (lastSearchedKey !== undefined) {
      await journal.write("erasing", passId, listNames);
      return `${passId}:${lastSearchedKey}`;
    }
    await markApplied(objects, listNames);
    // Lists that the collector has added meanwhile are left to the next run, or this loop might never terminate.
    ({ pending } = await listErasures(objects));
    if (!pending.some((name) => name.startsWith(IMPLIED_LIST_PREFIX))) break;
  }
  return undefined;
}
