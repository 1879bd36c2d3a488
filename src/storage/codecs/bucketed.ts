// Codecs for objects that are grouped into hash buckets, so that part of an object can be read with ranged requests.
import pMap from "p-map";
import { BUCKET_COUNT, getHashBucket, hashText } from "../../core/hash.ts";
import { type ByteRange, type ObjectInfo, type ObjectStore, requireObject, toBuffer } from "../objects/object-store.ts";
import { alignToEightBytes } from "./columnar.ts";
import { checkFormat, DamagedObjectError, type FormatHeader, parseStoredJson } from "./format.ts";

const NAME_BYTES = 20;
const DIRECTORY_START = NAME_BYTES + 4;
const HEADER_BYTES = DIRECTORY_START + 4 * BUCKET_COUNT;
const READ_CONCURRENCY = 16;

/** Returns a buffer of at least `size` bytes. */
export type Allocator = (size: number) => Buffer;

/** Reads `size` bytes from offset `start` into `buffer`. Returns undefined if the object does not exist. */
async function readExactly(objects: ObjectStore, key: string, start: number, buffer: Buffer, size: number) {
  const target: Uint8Array = buffer.subarray(0, size);
  const bytesRead = size === 0 ? 0 : await objects.readInto(key, start, target);
  if (bytesRead === undefined) return undefined;
  if (bytesRead < size) throw new DamagedObjectError(key);
  return target;
}

/**
 * A versioned object whose body is grouped by hash bucket, so that any range of buckets takes two ranged reads. Layout:
 * the format's name (20 bytes), its version (4), each bucket's end offset in the body (256 × 4), the body, and an
 * optional trailer.
 */
export function createBucketedCodec(name: string, version: number) {
  const format: FormatHeader = { name, version };

  /** The byte range of buckets [firstBucket, endBucket) in the object that starts with `header`. */
  function locateBuckets(header: Buffer, key: string, firstBucket: number, endBucket: number): ByteRange {
    if (header.length < HEADER_BYTES) throw new DamagedObjectError(key);
    const storedName = header.toString("latin1", 0, NAME_BYTES).trimEnd();
    checkFormat(format, { name: storedName, version: header.readUInt32LE(NAME_BYTES) }, key);
    const getBucketStart = (bucket: number) =>
      HEADER_BYTES + (bucket === 0 ? 0 : header.readUInt32LE(DIRECTORY_START + 4 * (bucket - 1)));
    return [getBucketStart(firstBucket), getBucketStart(endBucket)];
  }

  /** The offset at which the body ends. Throws if the object is truncated; undefined when it does not exist. */
  async function readBodyEnd(objects: ObjectStore, { key, size }: Pick<ObjectInfo, "key" | "size">) {
    if (size < HEADER_BYTES) throw new DamagedObjectError(key);
    const header = await objects.getRange(key, 0, HEADER_BYTES);
    const end = header && locateBuckets(header, key, 0, BUCKET_COUNT)[1];
    if (end && end > size) throw new DamagedObjectError(key);
    return end;
  }

  return {
    readBodyEnd,

    /** Reads the whole body and the trailer. Returns undefined if the object does not exist. */
    async readWithTrailer(objects: ObjectStore, key: string) {
      const bytes = await objects.get(key);
      if (!bytes) return undefined;
      const [start, end] = locateBuckets(bytes, key, 0, BUCKET_COUNT);
      if (bytes.length < end) throw new DamagedObjectError(key);
      return { body: bytes.subarray(start, end), trailer: bytes.subarray(end) };
    },

    /** `body` is the concatenation of the buckets, and `sizes` has the byte length of each. */
    encode(sizes: ArrayLike<number>, body: Uint8Array[]): Uint8Array[] {
      const header = Buffer.alloc(HEADER_BYTES);
      header.write(name.padEnd(NAME_BYTES), "latin1");
      header.writeUInt32LE(version, NAME_BYTES);
      for (let bucket = 0, end = 0; bucket < BUCKET_COUNT; bucket++) {
        end += sizes[bucket];
        header.writeUInt32LE(end, DIRECTORY_START + 4 * bucket);
      }
      return [header, ...body];
    },

    /**
     * Reads buckets [firstBucket, endBucket), aligned to 8 bytes, into memory from `allocate` if that is passed.
     * Returns undefined if the object does not exist.
     */
    async read(objects: ObjectStore, key: string, firstBucket = 0, endBucket = BUCKET_COUNT, allocate?: Allocator) {
      const isWhole = firstBucket === 0 && endBucket === BUCKET_COUNT && !allocate;
      const bytes = await (isWhole ? objects.get(key) : objects.getRange(key, 0, HEADER_BYTES));
      if (!bytes) return undefined;
      const [start, end] = locateBuckets(bytes, key, firstBucket, endBucket);
      const size = end - start;
      if (!isWhole) return readExactly(objects, key, start, (allocate ?? Buffer.allocUnsafeSlow)(size), size);
      if (bytes.length < end) throw new DamagedObjectError(key);
      return alignToEightBytes(bytes.subarray(start, end));
    },

    /**
     * Concatenates the same range of buckets from each of `keys`, which must exist, in memory from `allocate`.
     * `ranges[i]` of `keys[i]` is at `offsets[i]` of the result.
     */
    async readConcatenated(
      objects: ObjectStore,
      keys: string[],
      [firstBucket, endBucket]: [number, number],
      allocate: Allocator,
    ) {
      const readByteRange = async (key: string) =>
        locateBuckets(requireObject(await objects.getRange(key, 0, HEADER_BYTES), key), key, firstBucket, endBucket);
      const ranges = await pMap(keys, readByteRange, { concurrency: READ_CONCURRENCY });
      const offsets = [0];
      for (const [start, end] of ranges) offsets.push(offsets[offsets.length - 1] + end - start);
      const bytes = allocate(offsets[keys.length]).subarray(0, offsets[keys.length]);
      const readObjectRange = async (key: string, index: number) => {
        const [start, end] = ranges[index];
        requireObject(await readExactly(objects, key, start, bytes.subarray(offsets[index]), end - start), key);
      };
      await pMap(keys, readObjectRange, { concurrency: READ_CONCURRENCY });
      return { bytes, ranges, offsets };
    },
  };
}

/** A versioned map from strings to JSON values. A lookup reads only one bucket. */
export function createHashMapCodec<T>(name: string, version: number) {
  const buckets = createBucketedCodec(name, version);
  const parseEntries = (body: Uint8Array, key: string) =>
    parseStoredJson<[string, T][]>(`[${toBuffer(body).toString().slice(0, -1)}]`, key);

  return {
    write(objects: ObjectStore, key: string, entries: Iterable<[string, T]>): Promise<void> {
      const texts: string[] = new Array(BUCKET_COUNT).fill("");
      for (const entry of entries) texts[getHashBucket(hashText(entry[0]))] += `${JSON.stringify(entry)},`;
      const sizes = texts.map((text) => Buffer.byteLength(text));
      return objects.put(key, buckets.encode(sizes, [Buffer.from(texts.join(""))]));
    },

    /** Returns undefined if the map has no such entry, and throws MissingObjectError if the map does not exist. */
    async lookUp(objects: ObjectStore, key: string, entryKey: string): Promise<T | undefined> {
      const bucket = getHashBucket(hashText(entryKey));
      const body = requireObject(await buckets.read(objects, key, bucket, bucket + 1), key);
      return parseEntries(body, key).find(([storedKey]) => storedKey === entryKey)?.[1];
    },

    async readAll(objects: ObjectStore, key: string): Promise<Map<string, T>> {
      return new Map(parseEntries(requireObject(await buckets.read(objects, key), key), key));
    },
  };
}
