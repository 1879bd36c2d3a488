// Store wrappers for opening a store without modifying it.
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { InputError } from "../core/errors.ts";
import { computeFingerprint } from "../core/fingerprint.ts";
import { type Bytes, type ObjectStore, toBuffer } from "./objects/object-store.ts";
import type { Store } from "./store.ts";

/** A write to a store that can only be read. The message gives the cause and the remedy. */
export class ReadOnlyStoreError extends InputError {}

/** Reads through to `base`, and keeps writes in memory. Migrations run on it when `base` must not change. */
export class OverlayObjectStore implements ObjectStore {
  /** Undefined marks a deleted object. */
  private readonly changes = new Map<string, Buffer | undefined>();

  constructor(private readonly base: ObjectStore) {}

  async get(key: string) {
    return this.changes.has(key) ? this.changes.get(key) : this.base.get(key);
  }

  async getRange(key: string, start: number, end: number) {
    return this.changes.has(key) ? this.changes.get(key)?.subarray(start, end) : this.base.getRange(key, start, end);
  }

  async readInto(key: string, start: number, target: Uint8Array) {
    return this.changes.has(key)
      ? this.changes.get(key)?.copy(target, 0, start)
      : this.base.readInto(key, start, target);
  }

  async getStream(key: string, start = 0) {
    if (!this.changes.has(key)) return this.base.getStream(key, start);
    const body = this.changes.get(key);
    return body && Readable.from([body.subarray(start)]);
  }

  async put(key: string, body: Bytes) {
    this.changes.set(key, Buffer.from(toBuffer(body)));
  }

  async create(key: string, body: Bytes) {
    const isInBase = (await this.base.list(key)).some((object) => object.key === key);
    if (this.changes.has(key) ? this.changes.get(key) : isInBase) return false;
    await this.put(key, body);
    return true;
  }

  async putStream(key: string, body: Readable) {
    await this.put(key, await buffer(body));
  }

  async list(prefix: string) {
    const unchanged = (await this.base.list(prefix)).filter(({ key }) => !this.changes.has(key));
    const written = [...this.changes].flatMap(([key, body]) =>
      body && key.startsWith(prefix) ? { key, size: body.length, tag: computeFingerprint(body) } : [],
    );
    return [...unchanged, ...written].sort((a, b) => (a.key < b.key ? -1 : 1));
  }

  async delete(keys: string[]) {
    for (const key of keys) this.changes.set(key, undefined);
  }
}

/**
 * A store whose writes, and whose `start`, fail with a ReadOnlyStoreError.
 * @param withStore Runs one read on the underlying store, which may differ from call to call.
 */
export function createReadOnlyStore(
  withStore: <T>(read: (store: Store) => Promise<T>) => Promise<T>,
  message: string,
): Store & { start(): Promise<never> } {
  const rejectWrite = () => Promise.reject(new ReadOnlyStoreError(message));
  return {
    objects: {
      get: (key) => withStore(({ objects }) => objects.get(key)),
      getRange: (key, start, end) => withStore(({ objects }) => objects.getRange(key, start, end)),
      readInto: (key, start, target) => withStore(({ objects }) => objects.readInto(key, start, target)),
      getStream: (key, start) => withStore(({ objects }) => objects.getStream(key, start)),
      list: (prefix) => withStore(({ objects }) => objects.list(prefix)),
      put: rejectWrite,
      create: rejectWrite,
      putStream: rejectWrite,
      delete: rejectWrite,
    },
    table: {
      get: (key) => withStore(({ table }) => table.get(key)),
      getMany: (keys, attributes) => withStore(({ table }) => table.getMany(keys, attributes)),
      query: (query) => withStore(({ table }) => table.query(query)),
      put: rejectWrite,
      putMany: rejectWrite,
      deleteMany: rejectWrite,
    },
    start: rejectWrite,
  };
}
