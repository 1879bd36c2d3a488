import { type ObjectInfo, type ObjectStore, requireObject, toBuffer } from "../objects/object-store.ts";
import { checkFormat, DamagedObjectError, type FormatHeader, parseStoredJson } from "./format.ts";

const ARRAY_TYPES = {
  Uint8Array,
  Int8Array,
  Uint16Array,
  Int16Array,
  Uint32Array,
  Int32Array,
  Float32Array,
  Float64Array,
};
type ArrayTypeName = keyof typeof ARRAY_TYPES;

export interface ColumnarHeader {
  format: FormatHeader;
  fields: Record<string, unknown>;
  columns: [name: string, type: ArrayTypeName, length: number][];
}

/** The number of bytes that `readHeader` fetches. It supports only formats whose JSON header is smaller. */
const HEADER_READ_BYTES = 2 ** 14;

const roundUpToEightBytes = (size: number) => Math.ceil(size / 8) * 8;

/** Copies `bytes` if it is unaligned: a typed array's byte offset must be a multiple of its element size. */
export function alignToEightBytes(bytes: Uint8Array): Uint8Array {
  return bytes.byteOffset % 8 === 0 ? bytes : new Uint8Array(bytes);
}

/**
 * A versioned object whose top-level typed arrays are stored as raw bytes and read back without copying.
 * Layout: the header's length (4 bytes), the JSON header with all other fields, then each array padded to 8 bytes.
 */
export function createColumnarCodec<T extends object>(name: string, version: number) {
  const format: FormatHeader = { name, version };

  function encode(value: T): Uint8Array[] {
    const header: ColumnarHeader = { format, fields: {}, columns: [] };
    const chunks: Uint8Array[] = [];
    for (const [field, fieldValue] of Object.entries(value)) {
      const type = (Object.keys(ARRAY_TYPES) as ArrayTypeName[]).find(
        (arrayName) => fieldValue instanceof ARRAY_TYPES[arrayName],
      );
      if (type) {
        header.columns.push([field, type, fieldValue.length]);
        chunks.push(new Uint8Array(fieldValue.buffer, fieldValue.byteOffset, fieldValue.byteLength));
        chunks.push(new Uint8Array(roundUpToEightBytes(fieldValue.byteLength) - fieldValue.byteLength));
      } else header.fields[field] = fieldValue;
    }
    const json = JSON.stringify(header);
    const headerBytes = Buffer.alloc(roundUpToEightBytes(4 + Buffer.byteLength(json)));
    headerBytes.writeUInt32LE(headerBytes.write(json, 4));
    return [headerBytes, ...chunks];
  }

  /** Parses the header, and checks that an object of `size` bytes is long enough for all of its columns. */
  function parseHeader(headerBytes: Buffer, size: number, key: string) {
    const headerEnd = 4 + (headerBytes.length < 4 ? 0 : headerBytes.readUInt32LE(0));
    const header = parseStoredJson<ColumnarHeader>(headerBytes.toString("utf8", 4, headerEnd), key);
    checkFormat(format, header?.format, key);
    const columnSizes = header.columns.map(([, type, length]) =>
      roundUpToEightBytes(length * ARRAY_TYPES[type].BYTES_PER_ELEMENT),
    );
    if (columnSizes.reduce((sum, bytes) => sum + bytes, roundUpToEightBytes(headerEnd)) > size)
      throw new DamagedObjectError(key);
    return { header, columnsStart: roundUpToEightBytes(headerEnd) };
  }

  /** Reads the header alone, to detect a truncated object. Undefined when the object does not exist. */
  async function readHeader(objects: ObjectStore, { key, size }: ObjectInfo): Promise<ColumnarHeader | undefined> {
    if (size === 0) throw new DamagedObjectError(key);
    const headerBytes = await objects.getRange(key, 0, HEADER_READ_BYTES);
    return headerBytes && parseHeader(headerBytes, size, key).header;
  }

  function decode(stored: Uint8Array, key = name): T {
    const { buffer, byteOffset } = alignToEightBytes(stored);
    const { header, columnsStart } = parseHeader(toBuffer(stored), stored.length, key);
    let offset = byteOffset + columnsStart;
    for (const [field, type, length] of header.columns) {
      header.fields[field] = new ARRAY_TYPES[type](buffer as ArrayBuffer, offset, length);
      offset += roundUpToEightBytes(length * ARRAY_TYPES[type].BYTES_PER_ELEMENT);
    }
    return header.fields as T;
  }

  return {
    encode,
    decode,
    readHeader,
    read: async (objects: ObjectStore, key: string): Promise<T> =>
      decode(requireObject(await objects.get(key), key), key),
    write: (objects: ObjectStore, key: string, value: T) => objects.put(key, encode(value)),
  };
}
