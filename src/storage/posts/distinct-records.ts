// Deduplication of the records that are copies of one post.

import { DisjointSets } from "../../core/collections/disjoint-sets.ts";
import { argsortHashes } from "../../core/collections/typed-arrays.ts";
import { isSamePost, qualifyId } from "../../core/posts/identity.ts";
import { ID_HASH, type PostRecords, REVISION, TIME } from "./records.ts";

/** The number of preceding records that each is compared with, so that many rows with one id take linear time. */
const MAX_COMPARISONS = 16;

/**
 * Positive when the record at `offsetA` is the better copy of a post: the higher revision, then the longer text, then
 * more URLs. The final byte comparison makes the result independent of the input order.
 */
export function compareCopies(a: PostRecords, offsetA: number, b: PostRecords, offsetB: number): number {
  return (
    a.readField(offsetA, REVISION) - b.readField(offsetB, REVISION) ||
    a.getEnd(offsetA) - a.getTextStart(offsetA) - (b.getEnd(offsetB) - b.getTextStart(offsetB)) ||
    a.getUrlBytes(offsetA) - b.getUrlBytes(offsetB) ||
    a.bytes.compare(b.bytes, offsetB, b.getEnd(offsetB), offsetA, a.getEnd(offsetA))
  );
}

/** Groups records that share an id hash by post. Each group has its best copy first, and omits identical records. */
export function groupCopies(records: PostRecords, offsets: number[]): number[][] {
  const compare = (a: number, b: number) => compareCopies(records, a, records, b);
  const unique = offsets
    .toSorted((a, b) => records.readField(a, TIME) - records.readField(b, TIME) || compare(a, b))
    .filter((offset, index, sorted) => index === 0 || compare(sorted[index - 1], offset) !== 0);
  if (unique.length === 1) return [unique];

  const copies = unique.map((offset) => records.readCopy(offset));
  const posts = new DisjointSets(copies.length);
  for (const [index, copy] of copies.entries()) {
    for (let other = Math.max(0, index - MAX_COMPARISONS); other < index; other++) {
      if (copies[other].id === copy.id && isSamePost(copies[other], copy)) posts.union(other, index);
    }
  }
  const groups = new Map<number, number[]>();
  for (const [index, offset] of unique.entries()) {
    const group = groups.get(posts.find(index));
    if (group) group.push(offset);
    else groups.set(posts.find(index), [offset]);
  }
  return [...groups.values()].map((group) => group.sort((a, b) => compare(b, a)));
}

/** The best copy of each post, in the order of the ids' hashes. */
export function selectDistinctRecords(records: PostRecords, offsets: number[]): Uint32Array {
  const hashes = new Float64Array(offsets.length);
  for (let index = 0; index < offsets.length; index++) hashes[index] = records.readField(offsets[index], ID_HASH);
  const order = argsortHashes(hashes);
  const distinct = new Uint32Array(offsets.length);
  let count = 0;
  for (let start = 0, end = 1; start < order.length; start = end++) {
    while (end < order.length && hashes[order[end]] === hashes[order[start]]) end++;
    if (end - start === 1) distinct[count++] = offsets[order[start]];
    else {
      const copies = Array.from(order.subarray(start, end), (index) => offsets[index]);
      for (const [best] of groupCopies(records, copies)) distinct[count++] = best;
    }
  }
  return distinct.subarray(0, count);
}

/** Whether another post has the id of the one at `distinct[index]`. `distinct` is a result of `selectDistinctRecords`. */
export function hasSharedId(records: PostRecords, distinct: Uint32Array, index: number): boolean {
  const hash = records.readField(distinct[index], ID_HASH);
  const hasHash = (other: number | undefined) => other !== undefined && records.readField(other, ID_HASH) === hash;
  return hasHash(distinct[index - 1]) || hasHash(distinct[index + 1]);
}

/** Reads a post under the id that readers see, which is qualified if other posts share it. */
export function readDisplayPost(records: PostRecords, offset: number, isIdShared: boolean) {
  const post = records.readPost(offset);
  return { ...post, id: isIdShared ? qualifyId(post) : post.id, sourceUrl: records.readSourceUrl(offset) };
}
