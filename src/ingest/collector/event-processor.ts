import { hashText } from "../../core/hash.ts";
import { type Cursor, saveCursor } from "../../storage/collector-cursor.ts";
import type { ObjectStore } from "../../storage/objects/object-store.ts";
import { TimeReader } from "../fields/time.ts";
import { jetstreamFormat } from "../formats/bluesky.ts";
import { isObject, type Json } from "../formats/format.ts";
import { IngestBuffer } from "../ingest-buffer.ts";
import { createParseStatistics, PostAccumulator } from "../post-accumulator.ts";
import { Deletion, InvalidRecord, type ParsedRecord, SkippedRecord } from "../records.ts";

/** A subscription starts this long before the cursor, because servers differ slightly in clock and event order. */
const REWIND_US = 30e6;
const MAX_LATENESS_US = 900e6;

const NOT_AN_EVENT = new InvalidRecord("not a Jetstream event");
const OTHER_LANGUAGE = new SkippedRecord("post in another language");
const NO_LANGUAGE = new SkippedRecord("post that names no language");
const REPLAYED = new SkippedRecord("event sent again");

/** Maps alternative and deprecated language codes, which some apps write, to one code. */
const LANGUAGE_ALIASES = new Map(Object.entries({ nb: "no", nn: "no", fil: "tl", iw: "he", in: "id" }));

function getBaseLanguage(tag: unknown): string {
  const language = typeof tag === "string" ? tag.split("-")[0].toLowerCase() : "";
  return LANGUAGE_ALIASES.get(language) ?? language;
}

function parseEvent(message: string): Json {
  try {
    const event = JSON.parse(message);
    return isObject(event) && jetstreamFormat.matches(event) ? event : undefined;
  } catch {
    return undefined;
  }
}

/** The event's time in microseconds, at most `now`: a cursor in the future would make the server skip to its live end. */
const getEventTime = (event: Json, now: number): number | undefined =>
  Number.isSafeInteger(event?.time_us) ? Math.min(event.time_us, now) : undefined;

/** Identifies an event on any server. Each server assigns its own `time_us`, so that is excluded. */
const hashEvent = ({ did, commit }: Json): number =>
  hashText(JSON.stringify([did, commit?.operation, commit?.rkey, commit?.rev, commit?.record?.text]));

/** The time of the first event in `messages` that is later than `time`. */
export function findNextEventTime(messages: string[], time: number): number | undefined {
  const now = Date.now() * 1000;
  for (const message of messages) {
    const eventTime = getEventTime(parseEvent(message), now);
    if (eventTime !== undefined && eventTime > time) return eventTime;
  }
  return undefined;
}

/** Stores each post of a Jetstream once, even if messages are reordered or replayed. */
export class JetstreamEventProcessor {
  readonly statistics = createParseStatistics();
  /** The time of the newest event received, in microseconds. */
  time: number | undefined;

  private readonly buffer: IngestBuffer;
  private readonly accumulator: PostAccumulator;
  private readonly languages: Set<string>;
  /** The times of recent events by hash, for detecting replays. */
  private readonly recentEventTimes: Map<number, number>;
  /** The longest delay of an event behind a later one that has been observed. */
  private latenessUs: number;
  /** The time of the newest event on this connection. */
  private newestConnectionTime = 0;
  private savedTime: number | undefined;

  /** An empty `languages` keeps every post. */
  constructor(
    private readonly objects: ObjectStore,
    timezone: string,
    languages: string[],
    cursor: Cursor | undefined,
  ) {
    this.buffer = new IngestBuffer(objects, timezone);
    this.accumulator = new PostAccumulator(new TimeReader(timezone), this.statistics);
    this.languages = new Set(languages.map(getBaseLanguage));
    this.recentEventTimes = new Map(cursor?.recent);
    this.time = cursor?.time;
    this.latenessUs = cursor?.lateness ?? 0;
  }

  /**
   * Returns the cursor for a new connection, rewound so that no event is missed. `stallCount` is the number of recent
   * connections that closed during their replay. Each divides the rewind by 4; otherwise a server that always
   * disconnects during the replay would prevent all progress.
   */
  startConnection(stallCount: number): number | undefined {
    this.newestConnectionTime = 0;
    const rewindUs = Math.floor((REWIND_US + this.latenessUs) / 4 ** stallCount);
    return this.time === undefined ? undefined : Math.max(1, this.time - rewindUs);
  }

  get isFull(): boolean {
    return this.buffer.isFull;
  }

  processMessages(messages: string[]): void {
    const now = Date.now() * 1000;
    for (const message of messages) {
      const event = parseEvent(message);
      const time = getEventTime(event, now);
      if (time !== undefined) this.advanceTime(time);
      this.accumulator.addRecord(event ? this.parseRecord(event, time ?? 0) : NOT_AN_EVENT, 0, jetstreamFormat.name);
    }
    this.buffer.add(this.accumulator.drain());
  }

  /** Stores the buffered posts and then the cursor, so that a failure between the two loses no post. */
  async save(): Promise<void> {
    await this.buffer.flush();
    const { time } = this;
    if (time === undefined || time === this.savedTime) return;
    for (const [hash, eventTime] of this.recentEventTimes)
      if (eventTime < time - REWIND_US - this.latenessUs) this.recentEventTimes.delete(hash);
    await saveCursor(this.objects, { time, lateness: this.latenessUs, recent: [...this.recentEventTimes] });
    this.savedTime = time;
  }

  private advanceTime(time: number): void {
    this.newestConnectionTime = Math.max(this.newestConnectionTime, time);
    this.time = Math.max(this.time ?? 0, time);
  }

  private parseRecord(event: Json, time: number): ParsedRecord {
    const record = jetstreamFormat.read(event) as ParsedRecord;
    if (record instanceof SkippedRecord) return record;
    if (!(record instanceof Deletion) && this.languages.size > 0) {
      const tags = [event.commit.record.langs ?? []].flat();
      if (!tags.some((tag) => this.languages.has(getBaseLanguage(tag))))
        return tags.length ? OTHER_LANGUAGE : NO_LANGUAGE;
    }
    const hash = hashEvent(event);
    if (this.recentEventTimes.has(hash)) return REPLAYED;
    this.recentEventTimes.set(hash, time);
    this.latenessUs = Math.max(this.latenessUs, Math.min(this.newestConnectionTime - time, MAX_LATENESS_US));
    return record;
  }
}
