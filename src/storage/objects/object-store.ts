import type { Readable } from "node:stream";

export interface ObjectInfo {
  key: string;
  size: number;
  /** An entity tag, which changes whenever the object does. */
  tag: string;
}

export type ByteRange = [start: number, end: number];

export type Bytes = Uint8Array | Uint8Array[] | string;

/** S3 or a directory. Writes are atomic. Every read returns undefined if the object does not exist. */
export interface ObjectStore {
  get(key: string): Promise<Buffer | undefined>;
  /** Reads the bytes [start, end), truncated at the end of the object. `start` must be less than its size. */
  getRange(key: string, start: number, end: number): Promise<Buffer | undefined>;
  /** Reads up to `target.length` bytes from offset `start`, and returns the number read. */
  readInto(key: string, start: number, target: Uint8Array): Promise<number | undefined>;
  /** Streams the object from offset `start`. */
  getStream(key: string, start?: number): Promise<Readable | undefined>;
  put(key: string, body: Bytes): Promise<void>;
  /** Writes only if the object does not exist, and returns whether it did. */
  create(key: string, body: Bytes): Promise<boolean>;
  putStream(key: string, body: Readable): Promise<void>;
  /** Every object whose key starts with the prefix, in key order. */
  list(prefix: string): Promise<ObjectInfo[]>;
  /** Keys that do not exist are ignored. */
  delete(keys: string[]): Promise<void>;
}

export class MissingObjectError extends Error {
  override name = "MissingObjectError";

  constructor(key: string) {
    super(`The store has no object ${key}`);
  }
}

/** Returns `value`, the result of reading `key`, or throws MissingObjectError if it is undefined. */
export function requireObject<T>(value: T | undefined, key: string): T {
  if (value === undefined) throw new MissingObjectError(key);
  return value;
}

export function toBuffer(body: Bytes): Buffer {
  if (Array.isArray(body)) return Buffer.concat(body);
  return typeof body === "string" ? Buffer.from(body) : Buffer.from(body.buffer, body.byteOffset, body.length);
}

export async function listKeys(objects: ObjectStore, prefix: string): Promise<string[]> {
  return (await objects.list(prefix)).map(({ key }) => key);
}

export async function deletePrefix(objects: ObjectStore, prefix: string): Promise<void> {
  await objects.delete(await listKeys(objects, prefix));
}
