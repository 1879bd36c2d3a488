// Hash-partitioned temporary files, which let the index builder group more data than fits in memory.
import { randomUUID } from "node:crypto";
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { BUCKET_COUNT, getHashBucket } from "../../core/hash.ts";

const BUFFER_BYTES = 2 ** 15;
const NEWLINE = 10;

export const PARTITIONS = Array.from({ length: BUCKET_COUNT }, (_, partition) => partition);

/**
 * Lines of text, partitioned by hash. Each partition has a write buffer that is flushed to one shared temporary file.
 * The file is unlinked as soon as it is opened, so its disk space is released even if the process is killed.
 */
export class SpillFile {
  private buffers: Buffer[] = [];
  private readonly bufferedSizes = new Uint32Array(BUCKET_COUNT);
  /** For each partition, the file offset and length of each flushed buffer. */
  private readonly extents: number[][] = Array.from({ length: BUCKET_COUNT }, () => []);
  private descriptor?: number;
  private fileSize = 0;
  isEmpty = true;

  /** `line` must fit in `BUFFER_BYTES` at three UTF-8 bytes for each character. */
  add(hash: number, line: string): void {
    const partition = getHashBucket(hash);
    this.buffers[partition] ??= Buffer.allocUnsafeSlow(BUFFER_BYTES);
    if (this.bufferedSizes[partition] + 3 * line.length >= BUFFER_BYTES) this.flush(partition);
    const buffer = this.buffers[partition];
    const end = this.bufferedSizes[partition] + buffer.write(line, this.bufferedSizes[partition]);
    buffer[end] = NEWLINE;
    this.bufferedSizes[partition] = end + 1;
    this.isEmpty = false;
  }

  /** Yields a partition's lines in insertion order. */
  *readLines(partition: number): Generator<string> {
    const decodeLines = (bytes: Buffer, size: number) => bytes.toString("utf8", 0, size - 1).split("\n");
    const extents = this.extents[partition];
    for (let index = 0; index < extents.length; index += 2) {
      const bytes = Buffer.allocUnsafe(extents[index + 1]);
      yield* decodeLines(bytes, readSync(this.descriptor as number, bytes, 0, bytes.length, extents[index]));
    }
    if (this.bufferedSizes[partition] > 0) yield* decodeLines(this.buffers[partition], this.bufferedSizes[partition]);
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
    this.buffers = [];
  }

  private flush(partition: number): void {
    const size = this.bufferedSizes[partition];
    try {
      this.descriptor ??= openUnlinkedFile();
      writeFileSync(this.descriptor, this.buffers[partition].subarray(0, size));
    } catch (cause) {
      const { code } = cause as NodeJS.ErrnoException;
      throw new Error(
        `Cannot write temporary files in ${tmpdir()} (${code}). Set TMPDIR to a writable directory with free space.`,
        {
          cause,
        },
      );
    }
    this.extents[partition].push(this.fileSize, size);
    this.fileSize += size;
    this.bufferedSizes[partition] = 0;
  }
}

function openUnlinkedFile(): number {
  const path = join(tmpdir(), `burstline-${randomUUID()}`);
  const descriptor = openSync(path, "wx+", 0o600);
  unlinkSync(path);
  return descriptor;
}

/** Creates spill files, and closes those that are still open when a build ends or fails. */
export class SpillFileManager {
  private readonly files: SpillFile[] = [];

  createFile(): SpillFile {
    const file = new SpillFile();
    this.files.push(file);
    return file;
  }

  close(): void {
    for (const file of this.files) file.close();
  }
}
