// A seeded generator of synthetic posts, used by the demo and, at a larger scale, by the benchmarks.
import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { hashText } from "../core/hash.ts";
import { createSeededRandom, type Random } from "../core/random.ts";

const LINES_PER_WRITE = 1000;

/** The relative volume of background posts in each hour of the day. */
const HOURLY_WEIGHTS = [3, 2, 1, 1, 1, 2, 4, 7, 9, 9, 9, 9, 10, 10, 9, 9, 9, 10, 11, 12, 12, 11, 9, 5];

export interface SyntheticEvent {
  postCount: number;
  /** The start time in hours. Its posts follow with exponentially distributed delays, of 2.5 hours on average. */
  hour: number;
  generateText(random: Random): string;
  /** If set, all of its posts come from this many accounts. */
  accountCount?: number;
}

export interface SyntheticDay {
  date: string;
  authorCount: number;
  background: Pick<SyntheticEvent, "postCount" | "generateText">;
  events: SyntheticEvent[];
}

export const pickRandom = <T>(items: readonly T[], random: Random): T => items[Math.floor(random() * items.length)];

/** Samples a rank r in [0, size) with probability approximately proportional to 1 / (r + offset). */
export const sampleZipf = (size: number, random: Random, offset = 1): number =>
  Math.floor(offset * ((size + offset) / offset) ** random() - offset);

const WEIGHTED_HOURS = HOURLY_WEIGHTS.flatMap((weight, hour) => Array<number>(weight).fill(hour));

function sampleHour(event: SyntheticEvent | undefined, random: Random): number {
  if (!event) return pickRandom(WEIGHTED_HOURS, random) + random();
  const delay = -2.5 * Math.log(1 - random());
  return event.hour + (delay % (24 - event.hour));
}

/** Yields the day's posts as lines in the plain format, in time order. The date seeds the generator. */
export function* generateDay(day: SyntheticDay): Generator<string> {
  const random = createSeededRandom(hashText(day.date));
  const eventsByPost = [
    ...Array<SyntheticEvent | undefined>(day.background.postCount).fill(undefined),
    ...day.events.flatMap((event) => Array<SyntheticEvent>(event.postCount).fill(event)),
  ];
  const hours = eventsByPost.map((event) => sampleHour(event, random));
  const order = Uint32Array.from(eventsByPost.keys()).sort((a, b) => hours[a] - hours[b]);
  const midnight = Date.parse(day.date);
  for (const [sequenceNumber, index] of order.entries()) {
    const event = eventsByPost[index];
    const time = midnight + Math.floor(hours[index] * 3600) * 1000;
    const user = event?.accountCount
      ? `promo${Math.floor(random() * event.accountCount)}`
      : `user${sampleZipf(day.authorCount, random, day.authorCount / 100)}`;
    const id = `${time}${String(sequenceNumber % 1e6).padStart(6, "0")}`;
    const created_at = `${new Date(time).toISOString().slice(0, 19)}Z`;
    yield `${JSON.stringify({ id, created_at, user, text: (event ?? day.background).generateText(random) })}\n`;
  }
}

/** Writes up to `maxLineCount` of `lines` to a gzipped file. The rest remain in the iterator. */
export function writeLines(path: string, lines: Iterator<string>, maxLineCount = Infinity): Promise<void> {
  function* generateChunks() {
    let chunk = "";
    for (let lineCount = 1; lineCount <= maxLineCount; lineCount++) {
      const { value, done } = lines.next();
      if (done) break;
      chunk += value;
      if (lineCount % LINES_PER_WRITE > 0) continue;
      yield chunk;
      chunk = "";
    }
    yield chunk;
  }
  return pipeline(generateChunks, createGzip(), createWriteStream(path));
}
