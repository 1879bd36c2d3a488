// Codecs for JSON values, stored as objects or as table items.

import { type ObjectStore, requireObject } from "../objects/object-store.ts";
import type { Item, Key } from "../table/table.ts";
import { checkFormat, type FormatHeader, parseStoredJson } from "./format.ts";

/** A versioned table item whose value is one JSON attribute: nested attributes cost far more to send and parse. */
export function createItemCodec<T>(name: string, version: number) {
  const format: FormatHeader = { name, version };
  return {
    encode: (key: Key, value: T): Item => ({ ...key, format: name, version, body: JSON.stringify(value) }),
    decode(item: Item): T {
      checkFormat(format, { name: String(item.format), version: Number(item.version) }, `${item.pk} ${item.sk}`);
      return JSON.parse(String(item.body));
    },
  };
}

/** For a missing object, `find` returns undefined and `read` throws MissingObjectError. */
export function createJsonCodec<T>(name: string, version: number) {
  const format: FormatHeader = { name, version };
  const encode = (value: T) => JSON.stringify({ format, value });
  const decode = (bytes: Buffer, key = name): T => {
    const stored = parseStoredJson<{ format: FormatHeader; value: T }>(bytes.toString(), key);
    checkFormat(format, stored?.format, key);
    return stored.value;
  };
  const find = async (objects: ObjectStore, key: string): Promise<T | undefined> => {
    const bytes = await objects.get(key);
    return bytes && decode(bytes, key);
  };
  return {
    encode,
    decode,
    find,
    read: async (objects: ObjectStore, key: string): Promise<T> => requireObject(await find(objects, key), key),
    write: (objects: ObjectStore, key: string, value: T) => objects.put(key, encode(value)),
  };
}
