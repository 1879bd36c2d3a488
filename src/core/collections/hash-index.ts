import { prefaultPages } from "./typed-arrays.ts";

// A slot has four fields: the key's low and high halves, its id plus one (0 if empty), and its most recent group.
const ID_FIELD = 2;
const GROUP_FIELD = 3;
const SLOT_LENGTH = 4;
const MAX_LOAD_FACTOR = 0.6;

/** Assigns the ids 0, 1, 2... to 64-bit keys in insertion order. An open-addressing table with linear probing. */
export class HashIndex {
  size = 0;
  /** Written by the prefetch methods, so that the compiler does not eliminate their reads. */
  prefetchSink = 0;
  private slots: Int32Array;
  private shift: number;
  private maxSize: number;

  constructor(expectedSize = 0) {
    this.shift = Math.min(24, Math.clz32(expectedSize / MAX_LOAD_FACTOR));
    this.slots = prefaultPages(new Int32Array(SLOT_LENGTH << (32 - this.shift)));
    this.maxSize = Math.floor((MAX_LOAD_FACTOR * this.slots.length) / SLOT_LENGTH);
  }

  /** The key was new if the result equals the value of `size` before the call. */
  getOrAssignId(low: number, high: number): number {
    const slot = this.findOrInsertSlot(low, high);
    return this.slots[slot + ID_FIELD] - 1;
  }

  getOrAssignHashId(hash: number): number {
    return this.getOrAssignId(hash | 0, (hash / 2 ** 32) | 0);
  }

  hasAnyHash(hashes: Float64Array): boolean {
    for (let index = 0; index < hashes.length; index++) {
      if (this.slots[this.findSlot(hashes[index] | 0, (hashes[index] / 2 ** 32) | 0) + ID_FIELD] !== 0) return true;
    }
    return false;
  }

  /** Like `getOrAssignId`, but returns -1 if the key's previous lookup had the same `group`, which must not be 0. */
  getOrAssignIdOnce(low: number, high: number, group: number): number {
    const slot = this.findOrInsertSlot(low, high);
    const { slots } = this;
    if (slots[slot + GROUP_FIELD] === group) return -1;
    slots[slot + GROUP_FIELD] = group;
    return slots[slot + ID_FIELD] - 1;
  }

  /**
   * Reads the initial slots of many keys, so that their cache misses overlap. `keys` has a key's low and high halves at
   * each multiple of `stride` below `end`.
   */
  prefetchPairs(keys: Int32Array, end: number, stride: number): void {
    let checksum = 0;
    for (let offset = 0; offset < end; offset += stride)
      checksum ^= this.slots[this.getInitialSlot(keys[offset], keys[offset + 1])];
    this.prefetchSink = checksum & 1;
  }

  prefetchHashes(hashes: Float64Array, start: number, count: number): void {
    const end = Math.min(hashes.length, start + count);
    let checksum = 0;
    for (let index = start; index < end; index++)
      checksum ^= this.slots[this.getInitialSlot(hashes[index] | 0, (hashes[index] / 2 ** 32) | 0)];
    this.prefetchSink = checksum & 1;
  }

  private getInitialSlot(low: number, high: number): number {
    return (Math.imul(low ^ (high >>> 7), 0x9e3779b1) >>> this.shift) << 2;
  }

  private findSlot(low: number, high: number): number {
    const { slots } = this;
    let slot = this.getInitialSlot(low, high);
    while (slots[slot + ID_FIELD] !== 0 && (slots[slot] !== low || slots[slot + 1] !== high))
      slot = (slot + SLOT_LENGTH) & (slots.length - 1);
    return slot;
  }

  private findOrInsertSlot(low: number, high: number): number {
    const slot = this.findSlot(low, high);
    if (this.slots[slot + ID_FIELD] !== 0) return slot;
    this.slots[slot] = low;
    this.slots[slot + 1] = high;
    this.slots[slot + ID_FIELD] = ++this.size;
    if (this.size <= this.maxSize) return slot;
    this.grow();
    return this.findSlot(low, high);
  }

  private grow(): void {
    const oldSlots = this.slots;
    this.slots = prefaultPages(new Int32Array(2 * oldSlots.length));
    this.shift--;
    this.maxSize *= 2;
    for (let oldSlot = 0; oldSlot < oldSlots.length; oldSlot += SLOT_LENGTH) {
      if (oldSlots[oldSlot + ID_FIELD] === 0) continue;
      const newSlot = this.findSlot(oldSlots[oldSlot], oldSlots[oldSlot + 1]);
      for (let field = 0; field < SLOT_LENGTH; field++) this.slots[newSlot + field] = oldSlots[oldSlot + field];
    }
  }
}
