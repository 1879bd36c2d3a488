// Streaming gzip decompression with limits on the output size.
import { createGunzip } from "node:zlib";
import { InputError } from "../../core/errors.ts";
import { EXPANSION_CHECK_MIN_BYTES, MAX_COMPRESSION_RATIO, MAX_EXPANDED_BYTES } from "../limits.ts";

/** Bounds memory: at gzip's maximum ratio, one slice decompresses to 64 MB. */
const INPUT_SLICE_BYTES = 2 ** 16;
/** V8 allocates and collects strings of this size cheaply. Chunks of 256 KB take 25% more time. */
const OUTPUT_CHUNK_BYTES = 2 ** 15;

export type Chunks = AsyncIterable<Buffer> | Iterable<Buffer>;

const isGzip = (head: Buffer): boolean => head[0] === 0x1f && (head[1] ?? 0x8b) === 0x8b;

function* splitBuffer(bytes: Buffer, size: number): Generator<Buffer> {
  for (let start = 0; start < bytes.length; start += size) yield bytes.subarray(start, start + size);
}

/** Wraps a gunzip stream. Unlike `pipeline`, it returns all output that precedes an error. */
class Decompressor {
  error: NodeJS.ErrnoException | undefined;

  private readonly gunzip = createGunzip({ chunkSize: 4 * INPUT_SLICE_BYTES });
  private readonly output: Buffer[] = [];
  private resolvePending = () => {};

  constructor() {
    this.gunzip.on("data", (bytes) => this.output.push(bytes));
    this.gunzip.on("close", () => this.resolvePending());
    this.gunzip.on("error", (error) => {
      this.error = error;
    });
  }

  /** Returns the output for `slice`. Without `slice`, ends the stream and returns the remaining output. */
  async decompressSlice(slice?: Buffer): Promise<Buffer[]> {
    if (this.gunzip.closed) return [];
    await new Promise<void>((resolve) => {
      this.resolvePending = resolve;
      if (slice) this.gunzip.write(slice, (error) => error || resolve());
      else this.gunzip.end();
    });
    return this.output.splice(0);
  }

  close(): void {
    this.gunzip.destroy();
  }
}

function assertSizeWithinLimits(inputBytes: number, outputBytes: number): void {
  if (outputBytes > MAX_EXPANDED_BYTES)
    throw new InputError(`it expands to over ${MAX_EXPANDED_BYTES / 1e9} GB; split it`);
  if (outputBytes > EXPANSION_CHECK_MIN_BYTES && outputBytes > MAX_COMPRESSION_RATIO * inputBytes) {
    throw new InputError(
      `it expands to over ${MAX_COMPRESSION_RATIO} times its size, the limit for gzip; decompress it first`,
    );
  }
}

/**
 * Yields a file's content in small chunks, decompressed if it starts with gzip's magic number. If the gzip data is
 * corrupt, yields the readable part and calls `onCorruption`.
 */
export async function* decompressChunks(
  chunks: Chunks,
  onCorruption: (reason: string) => void,
): AsyncGenerator<Buffer> {
  let decompressor: Decompressor | undefined;
  let inputBytes = 0;
  let outputBytes = 0;
  try {
    for await (const chunk of chunks) {
      if (inputBytes === 0 && isGzip(chunk)) decompressor = new Decompressor();
      for (const slice of splitBuffer(chunk, INPUT_SLICE_BYTES)) {
        inputBytes += slice.length;
        for (const bytes of (await decompressor?.decompressSlice(slice)) ?? [slice]) {
          outputBytes += bytes.length;
          assertSizeWithinLimits(inputBytes, outputBytes);
          yield* splitBuffer(bytes, OUTPUT_CHUNK_BYTES);
        }
      }
      if (decompressor?.error) break;
    }
    yield* (await decompressor?.decompressSlice()) ?? [];
    const code = decompressor?.error?.code;
    if (code) onCorruption(`the gzip data is ${code === "Z_BUF_ERROR" ? "cut short" : "damaged"}`);
  } finally {
    decompressor?.close();
  }
}
