// Cursor-based pagination. A cursor is base64url-encoded JSON, and is opaque to clients.
import { z } from "zod";
import { InputError } from "../core/errors.ts";
import { computeFingerprint } from "../core/fingerprint.ts";
import type { PublishedDay } from "../storage/days/day-records.ts";
import { StaleCursorError } from "./errors.ts";

export interface Page<Item> {
  items: Item[];
  /** The cursor of the next page, or null on the last. */
  next: string | null;
}

export interface PageOptions {
  limit: number;
  cursor?: string;
}

const INVALID_CURSOR_MESSAGE = "cursor: expected the `next` of an earlier page of the same list";

/** The start of a page: the start of `date`, or the offset `skip` within one `version` of that day. */
const cursorPositionSchema = z.object({
  date: z.iso.date(),
  skip: z.number().int().positive().optional(),
  version: z.string().optional(),
});

type CursorPosition = z.infer<typeof cursorPositionSchema>;

const computeDayVersion = ({ generation, stories }: PublishedDay) => computeFingerprint([generation, stories]);

export const encodeCursor = (position: object): string => Buffer.from(JSON.stringify(position)).toString("base64url");

export function decodeCursor<T>(cursor: string, schema: z.ZodType<T>): T {
  try {
    return schema.parse(JSON.parse(Buffer.from(cursor, "base64url").toString()));
  } catch {
    throw new InputError(INVALID_CURSOR_MESSAGE);
  }
}

export const createDayCursor = (day: PublishedDay, skip: number): string =>
  encodeCursor(skip === 0 ? { date: day.date } : { date: day.date, skip, version: computeDayVersion(day) });

export const parseDayCursor = (cursor: string | undefined): CursorPosition | undefined =>
  cursor === undefined ? undefined : decodeCursor(cursor, cursorPositionSchema);

/** Returns the number of `day`'s items on earlier pages. Throws StaleCursorError if the day has changed since. */
export function getCursorOffset(day: PublishedDay | undefined, position: CursorPosition | undefined): number {
  if (!position?.skip) return 0;
  if (day?.date === position.date && computeDayVersion(day) === position.version) return position.skip;
  throw new StaleCursorError(`${position.date} has changed since the first page was read. Start again with no cursor.`);
}

/** Returns the page's index range [start, end) within one day's `itemCount` items, and the next page's cursor. */
export function getPageBounds(day: PublishedDay, itemCount: number, { limit, cursor }: PageOptions) {
  const position = parseDayCursor(cursor);
  if (position && (position.date !== day.date || !position.skip)) throw new InputError(INVALID_CURSOR_MESSAGE);
  const start = getCursorOffset(day, position);
  const end = Math.min(start + limit, itemCount);
  return { start, end, next: end < itemCount ? createDayCursor(day, end) : null };
}

export function paginateItems<Item>(day: PublishedDay, items: Item[], options: PageOptions): Page<Item> {
  const { start, end, next } = getPageBounds(day, items.length, options);
  return { items: items.slice(start, end), next };
}

/** Follows the cursors from the first page to the last, yielding each page's items. */
export async function* iteratePages<Item>(readPage: (cursor?: string) => Promise<Page<Item>>): AsyncGenerator<Item[]> {
  for (let cursor: string | undefined | null; cursor !== null; ) {
    const page: Page<Item> = await readPage(cursor);
    yield page.items;
    cursor = page.next;
  }
}
