import { type ObjectStore, requireObject } from "./object-store.ts";

const MAX_FREE_BUFFERS = 2;
/** Pages that are never written use no physical memory, so the initial size can be large. */
const INITIAL_READ_BYTES = 64 * 2 ** 20;

const freeBuffers: Buffer[] = [];

/**
 * A shard-sized buffer that successive tasks reuse. A new allocation of that size costs a page fault for every 4 KB,
 * and triggers a full garbage collection.
 */
export class PooledBuffer {
  private buffer: Buffer | undefined;

  /** Returns a buffer of at least `size` bytes. It invalidates the result of any earlier call. */
  allocate(size: number): Buffer {
    this.buffer ??= freeBuffers.pop();
    if (!this.buffer || this.buffer.length < size) this.buffer = Buffer.allocUnsafeSlow(Math.ceil(1.1 * size));
    return this.buffer;
  }

  /** Reads a whole object, which must exist, into the buffer. */
  async readObject(objects: ObjectStore, key: string): Promise<Buffer> {
    for (let target = this.allocate(INITIAL_READ_BYTES); ; target = this.allocate(2 * target.length)) {
      const size = requireObject(await objects.readInto(key, 0, target), key);
      if (size < target.length) return target.subarray(0, size);
    }
  }

  /** Returns the buffer to the pool. Do not call it after an error: a pending read may still write to the buffer. */
  release(): void {
    if (this.buffer) freeBuffers.push(this.buffer);
    freeBuffers.sort((a, b) => a.length - b.length).splice(0, freeBuffers.length - MAX_FREE_BUFFERS);
    this.buffer = undefined;
  }
}
