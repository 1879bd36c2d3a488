// The Bluesky collector's main loop: connect, process events, save periodically, and reconnect after a failure.
import { setTimeout as sleep } from "node:timers/promises";
import { findCursor } from "../../storage/collector-cursor.ts";
import type { ObjectStore } from "../../storage/objects/object-store.ts";
import type { ParseStatistics } from "../post-accumulator.ts";
import { buildSubscriptionUrl, Connection } from "./connection.ts";
import { EndpointRotation } from "./endpoints.ts";
import { findNextEventTime, JetstreamEventProcessor } from "./event-processor.ts";

export const COLLECTOR_INTERVALS = {
  /** The interval at which an idle collector checks its timers and `shouldStop`. */
  pollMs: 200,
  /** A connection with no message for this long is treated as dead; the live stream has no such pauses. */
  idleTimeoutMs: 30_000,
  /** The save interval doubles from `firstSaveMs` up to `maxSaveMs`, because every save creates objects. */
  firstSaveMs: 500,
  maxSaveMs: 300_000,
  firstRetryMs: 250,
  maxRetryMs: 30_000,
};

/** Consecutive failed connections allowed after each endpoint has had one. */
const MAX_RETRIES = 4;
/** If the first new event is more than this after the cursor, the server no longer has the events in between. */
const MIN_GAP_US = 600e6;

export interface CollectorOptions {
  objects: ObjectStore;
  /** Jetstream servers, in the order in which they are tried. At least one. */
  endpoints: string[];
  timezone: string;
  /** The languages to keep. An empty list keeps every post. */
  languages: string[];
  /** Starts at this time, in milliseconds, rather than at the saved cursor. */
  since?: number;
  /** Whether to stop once the stream reaches the time at which the collector started. */
  untilLive: boolean;
  shouldStop(): boolean;
  warn(message: string): void;
  onSaved?(summary: CollectorSummary): void;
  intervals?: typeof COLLECTOR_INTERVALS;
}

export interface CollectorSummary extends Pick<ParseStatistics, "posts" | "deletions" | "skipped"> {
  /** The ISO time up to which the stream has been stored. */
  upTo: string | null;
}

const formatMicroseconds = (microseconds: number): string => new Date(microseconds / 1000).toISOString();

class Collector {
  private readonly startTimeMs = Date.now();
  private readonly intervals: typeof COLLECTOR_INTERVALS;
  private readonly rotation: EndpointRotation;
  private nextSaveTime = 0;
  private saveIntervalMs: number;
  private isLive = false;

  constructor(
    private readonly options: CollectorOptions,
    private readonly processor: JetstreamEventProcessor,
  ) {
    this.intervals = options.intervals ?? COLLECTOR_INTERVALS;
    this.rotation = new EndpointRotation(options.endpoints);
    this.saveIntervalMs = this.intervals.firstSaveMs;
  }

  async run(): Promise<CollectorSummary> {
    const { options, intervals, rotation, processor } = this;
    const endpointCount = rotation.endpoints.length;
    let hasConnected = false;
    while (!this.isDone()) {
      const { url, stallCount } = rotation.current;
      const startTime = processor.time;
      const connection = new Connection(buildSubscriptionUrl(url, processor.startConnection(stallCount)));
      const reason = await this.consumeConnection(connection).finally(() => connection.close());
      if (this.isDone()) break;
      hasConnected ||= connection.wasOpened;
      if (processor.time === startTime) rotation.recordFailure(reason, connection.hasDelivered);
      else rotation.recordProgress();
      await this.save();
      // If no endpoint ever accepted a connection, the configuration is probably wrong. Otherwise a continuous
      // collector retries indefinitely.
      if (rotation.failureCount >= endpointCount + MAX_RETRIES && (options.untilLive || !hasConnected)) {
        throw new Error(`Could not follow ${rotation.describeFailures()}`);
      }
      const nextUrl = rotation.current.url;
      options.warn(
        nextUrl === url ? `Connecting again: ${reason}` : `Switching from ${url.host} to ${nextUrl.host}: ${reason}`,
      );
      const roundCount = Math.floor(rotation.failureCount / endpointCount);
      const retryTime = Date.now() + Math.min(intervals.firstRetryMs * 2 ** roundCount, intervals.maxRetryMs);
      while (Date.now() < retryTime && !this.isDone()) await sleep(Math.min(intervals.pollMs, retryTime - Date.now()));
    }
    return this.save();
  }

  private isDone(): boolean {
    return this.options.shouldStop() || (this.options.untilLive && this.isLive);
  }

  /** Reads one connection until it ends or is abandoned, and returns the reason. */
  private async consumeConnection(connection: Connection): Promise<string> {
    const { processor, intervals } = this;
    const startTime = processor.time;
    let lastMessageTime = Date.now();
    while (!this.isDone() && !connection.isDrained) {
      const messages = await connection.readMessages(intervals.pollMs);
      if (messages.length > 0) lastMessageTime = Date.now();
      else if (Date.now() - lastMessageTime > intervals.idleTimeoutMs) break;
      if (startTime !== undefined && processor.time === startTime) {
        const nextTime = findNextEventTime(messages, startTime) ?? startTime;
        if (nextTime - startTime > MIN_GAP_US) {
          const gap = `from ${formatMicroseconds(startTime)} to ${formatMicroseconds(nextTime)}`;
          if (!this.rotation.recordGap(nextTime)) return `the server has no events ${gap}`;
          this.options.warn(`The server has nothing ${gap}`);
        }
      }
      processor.processMessages(messages);
      if (processor.time === undefined) continue;
      this.isLive = processor.time >= this.startTimeMs * 1000;
      if (processor.isFull || Date.now() >= this.nextSaveTime) await this.save();
    }
    return connection.closeReason ?? "the server went silent";
  }

  private async save(): Promise<CollectorSummary> {
    await this.processor.save();
    this.nextSaveTime = Date.now() + this.saveIntervalMs;
    this.saveIntervalMs = Math.min(2 * this.saveIntervalMs, this.intervals.maxSaveMs);
    const { time, statistics: tally } = this.processor;
    const { posts, deletions, skipped } = tally;
    const summary = { posts, deletions, skipped, upTo: time === undefined ? null : formatMicroseconds(time) };
    this.options.onSaved?.(summary);
    return summary;
  }
}

/** Stores the posts and deletions of Bluesky's Jetstream, starting at `since` or at the saved cursor. */
export async function collectBluesky(options: CollectorOptions): Promise<CollectorSummary> {
  const { objects, timezone, languages, since } = options;
  const cursor = since === undefined ? await findCursor(objects) : { time: since * 1000, lateness: 0, recent: [] };
  return new Collector(options, new JetstreamEventProcessor(objects, timezone, languages, cursor)).run();
}
