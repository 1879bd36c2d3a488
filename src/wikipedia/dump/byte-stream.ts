// Reads a dump's bytes synchronously, from plain XML or from single-stream or multistream bzip2.
import { readSync } from "node:fs";
import bunzip from "seek-bzip";
import { InputError } from "../../core/errors.ts";

const CHUNK_BYTES = 2 ** 16;
const BZIP2_MAGIC = "BZh";

export const createTruncatedDumpError = (): InputError => new InputError("The dump is truncated. Download it again.");

function readBlocking(descriptor: number, chunk: Buffer, offset: number): number {
  for (;;) {
    try {
      return readSync(descriptor, chunk, offset, chunk.length - offset, null);
    } catch (error) {
      // EAGAIN means an empty pipe that another process has set to non-blocking. Sleep for 2 ms and retry.
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    }
  }
}

/** A buffered reader of a file or pipe that implements seek-bzip's input stream interface. */
class BufferedReader {
  private readonly buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  private position = 0;
  private end = 0;

  constructor(private readonly descriptor: number) {}

  eof(): boolean {
    if (this.position < this.end) return false;
    this.position = this.end = 0;
    for (let size = 1; size > 0 && this.end < CHUNK_BYTES; this.end += size) {
      size = readBlocking(this.descriptor, this.buffer, this.end);
    }
    return this.end === 0;
  }

  startsWith(magic: string): boolean {
    return !this.eof() && this.buffer.toString("latin1", 0, Math.min(this.end, magic.length)) === magic;
  }

  readChunk(): Buffer {
    this.position = this.end;
    return this.buffer.subarray(0, this.end);
  }

  readByte(): number {
    if (this.eof()) throw createTruncatedDumpError();
    return this.buffer[this.position++];
  }

  read(target: Uint8Array, offset: number, length: number): number {
    for (let index = 0; index < length; index++) target[offset + index] = this.readByte();
    return length;
  }
}

function decompressBzip2(reader: BufferedReader, onChunk: (chunk: Buffer) => void): void {
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  let size = 0;
  const writeByte = (byte: number) => {
    chunk[size++] = byte;
    if (size < CHUNK_BYTES) return;
    onChunk(chunk);
    size = 0;
  };
  // seek-bzip calls the deprecated `new Buffer`. Node suppresses that warning in node_modules, but not in a bundle.
  const wasSuppressed = process.noDeprecation;
  if (!wasSuppressed) process.noDeprecation = true;
  try {
    bunzip.decode(reader, { writeByte }, true);
  } catch (error) {
    if (!(error instanceof TypeError && "errorCode" in error)) throw error;
    throw new InputError(`The dump's bzip2 data is corrupt (${error.message}). Download it again.`);
  } finally {
    if (!wasSuppressed) process.noDeprecation = false;
  }
  onChunk(chunk.subarray(0, size));
}

/** Passes the file's decompressed bytes to `onChunk`. The chunk's buffer is overwritten after each call. */
export function readDumpBytes(descriptor: number, onChunk: (chunk: Buffer) => void): void {
  const reader = new BufferedReader(descriptor);
  if (reader.startsWith(BZIP2_MAGIC)) decompressBzip2(reader, onChunk);
  else while (!reader.eof()) onChunk(reader.readChunk());
}
