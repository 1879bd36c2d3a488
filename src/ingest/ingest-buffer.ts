import type { Erasure } from "../core/posts/post.ts";
import type { ObjectStore } from "../storage/objects/object-store.ts";
import { recordErasures } from "../storage/posts/erasures.ts";
import { PostWriter } from "../storage/posts/post-writer.ts";
import type { ParsedBatch } from "./post-accumulator.ts";

const MAX_BUFFERED_ERASURES = 500_000;

/** Buffers posts and erasures for writing in bulk. The caller bounds memory by calling `flush` when `isFull`. */
export class IngestBuffer {
  private readonly writer: PostWriter;
  private erasures: Erasure[] = [];

  constructor(
    private readonly objects: ObjectStore,
    timezone: string,
  ) {
    this.writer = new PostWriter(objects, timezone);
  }

  get dates(): Set<string> {
    return this.writer.dates;
  }

  /** The number of flushed posts that were not stored because an erasure covers them. */
  get erasedCount(): number {
    return this.writer.erasedCount;
  }

  get isFull(): boolean {
    return this.writer.isFull || this.erasures.length >= MAX_BUFFERED_ERASURES;
  }

  add({ posts, erasures }: ParsedBatch): void {
    for (const post of posts) this.writer.add(post);
    for (const erasure of erasures) this.erasures.push(erasure);
  }

  /** Writes erasures before posts, so that a post deleted within the same batch is never stored. */
  async flush(): Promise<void> {
    await recordErasures(this.objects, this.erasures);
    this.erasures = [];
    await this.writer.flush();
  }
}
