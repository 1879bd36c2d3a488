import pMap from "p-map";
import { QUARTER_HOUR_MS } from "../../core/dates.ts";
import { getLocalDay, type LocalDay } from "../../core/local-time.ts";
import type { Segment } from "../../core/planning.ts";
import type { Post, TimeAssumptions } from "../../core/posts/post.ts";
import type { ObjectStore } from "../objects/object-store.ts";
import { PooledBuffer } from "../objects/pooled-buffer.ts";
import { ErasureSet, purgeSegment } from "./erasures.ts";
import { PostRecords } from "./records.ts";
import { markUnreconciled, writeSegment } from "./segments.ts";

const FLUSH_THRESHOLD_BYTES = 48 * 2 ** 20;
const EMPTY_RECORDS = new PostRecords(new Uint8Array(0));

/** Buffers posts and stores them as one segment for each day, time reading and flush. Erased posts are dropped. */
export class PostWriter {
  /** The dates, in the stream's time zone, of the posts added so far. */
  readonly dates = new Set<string>();
  /** The number of flushed posts that were dropped because a tombstone matched. */
  erasedCount = 0;

  private records = EMPTY_RECORDS;
  private readonly buffer = new PooledBuffer();
  private size = 0;
  private readonly batches = new Map<TimeAssumptions | undefined, Map<string, number[]>>();
  private assumptions: TimeAssumptions | undefined;
  // Time zone conversion is slow, and every zone's midnight falls on a multiple of 15 minutes.
  private readonly dayByQuarterHour = new Map<number, LocalDay>();
  private day: LocalDay = { date: "", start: 0, end: 0 };
  private offsets: number[] | undefined;
  private readonly erasures: ErasureSet;

  constructor(
    private readonly objects: ObjectStore,
    private readonly timezone: string,
  ) {
    this.erasures = new ErasureSet(objects);
  }

  /** When true, the caller should await `flush` to keep memory bounded. */
  get isFull(): boolean {
    return this.size >= FLUSH_THRESHOLD_BYTES;
  }

  add(post: Post): void {
    // `writeSegment` uses the second half of the buffer.
    this.ensureCapacity(2 * (this.size + PostRecords.getMaxRecordSize(post)));
    this.getBatchOffsets(post).push(this.size);
    this.size = this.records.writePost(this.size, post);
  }

  /** Once it resolves, every post added so far is stored. */
  async flush(): Promise<void> {
    if (this.size === 0) return;
    await this.erasures.refresh();
    const segments: Segment[] = [];
    const readAt = Date.now();
    for (const [assumptions, offsetsByDate] of this.batches) {
      for (const offsets of offsetsByDate.values()) {
        const { kept } = await this.erasures.partition(this.records, offsets);
        this.erasedCount += offsets.length - kept.length;
        if (kept.length > 0)
          segments.push(await writeSegment(this.objects, this.records, kept, { assumptions, readAt }));
      }
    }
    await pMap(segments, (segment) => markUnreconciled(this.objects, segment), { concurrency: 16 });
    // A concurrent erasure may have searched the store before these segments were written.
    if (await this.erasures.refresh()) {
      for (const segment of segments)
        this.erasedCount += (await purgeSegment(this.objects, segment, this.erasures)) ?? 0;
    }
    this.batches.clear();
    this.offsets = undefined;
    this.size = 0;
    this.records = EMPTY_RECORDS;
    this.buffer.release();
  }

  private ensureCapacity(bytes: number): void {
    if (bytes <= this.records.bytes.length) return;
    // Pages that are never written use no physical memory, so allocate enough for a whole flush at once.
    const grown = this.buffer.allocate(Math.max(2 * FLUSH_THRESHOLD_BYTES, Math.ceil(1.5 * bytes)));
    this.records.bytes.copy(grown, 0, 0, this.size);
    this.records = new PostRecords(grown);
  }

  private getBatchOffsets({ time, timeAssumptions }: Post): number[] {
    const isSameDay = time >= this.day.start && time < this.day.end;
    if (isSameDay && timeAssumptions === this.assumptions && this.offsets) return this.offsets;
    const quarterHour = Math.floor(time / QUARTER_HOUR_MS);
    this.day = this.dayByQuarterHour.get(quarterHour) ?? getLocalDay(time, this.timezone);
    this.dayByQuarterHour.set(quarterHour, this.day);
    this.dates.add(this.day.date);
    this.assumptions = timeAssumptions;
    const offsetsByDate = this.batches.get(timeAssumptions) ?? new Map<string, number[]>();
    this.offsets = offsetsByDate.get(this.day.date) ?? [];
    this.batches.set(timeAssumptions, offsetsByDate.set(this.day.date, this.offsets));
    return this.offsets;
  }
}
