// Which posts belong to each of a day's events. A post is named by `PostRecords.computePostKey`, and has no text here.
import { LRUCache } from "lru-cache";
import { argsortHashes, findUpperBound } from "../../core/collections/typed-arrays.ts";
import { createColumnarCodec } from "../codecs/columnar.ts";
import { buildMembershipKey, type Generation } from "../keys.ts";
import type { ObjectStore } from "../objects/object-store.ts";

/** One row for each post of each event, sorted by key and then by rank. */
export interface Membership {
  keys: Float64Array;
  ranks: Uint32Array;
}

const membershipCodec = createColumnarCodec<Membership>("membership", 1);

/** `keysByEvent` is in rank order. */
export function buildMembership(keysByEvent: ArrayLike<number>[]): Membership {
  const rowCount = keysByEvent.reduce((total, { length }) => total + length, 0);
  const [keys, ranks] = [new Float64Array(rowCount), new Uint32Array(rowCount)];
  let start = 0;
  for (const [index, eventKeys] of keysByEvent.entries()) {
    keys.set(eventKeys, start);
    ranks.fill(index + 1, start, start + eventKeys.length);
    start += eventKeys.length;
  }
  const order = argsortHashes(keys);
  return { keys: Float64Array.from(order, (row) => keys[row]), ranks: order.map((row) => ranks[row]) };
}

export const writeMembership = (objects: ObjectStore, day: Generation, membership: Membership): Promise<void> =>
  membershipCodec.write(objects, buildMembershipKey(day), membership);

const membershipCache = new LRUCache<string, Membership>({
  maxSize: 4_000_000,
  sizeCalculation: ({ keys }) => keys.length + 1,
});

export async function readMembership(objects: ObjectStore, day: Generation): Promise<Membership> {
  const key = buildMembershipKey(day);
  const membership = membershipCache.get(key) ?? (await membershipCodec.read(objects, key));
  membershipCache.set(key, membership);
  return membership;
}

/** The ranks of the events that have the post, best first. */
export function findPostRanks({ keys, ranks }: Membership, postKey: number): number[] {
  return Array.from(ranks.subarray(findUpperBound(keys, postKey - 1), findUpperBound(keys, postKey)));
}

export const listEventKeys = ({ keys, ranks }: Membership, rank: number): Float64Array =>
  keys.filter((_, row) => ranks[row] === rank);

export function removePosts({ keys, ranks }: Membership, postKeys: { has(key: number): boolean }): Membership {
  const isKept = (_: number, row: number) => !postKeys.has(keys[row]);
  return { keys: keys.filter(isKept), ranks: ranks.filter(isKept) };
}
