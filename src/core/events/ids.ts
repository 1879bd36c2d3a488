// Event and story ids. An id contains its date, so that it can be looked up without an index.
import { hashText } from "../hash.ts";

/** The id depends only on `date` and the set of `terms`, so it is the same in every run. */
export function buildEventId(date: string, terms: string[]): string {
  const hash = hashText([...terms].sort().join("\n"));
  return `${date.replaceAll("-", "")}-${hash.toString(36).padStart(11, "0")}`;
}

/** A story's id derives from that of its first event. */
export const buildStoryId = (firstEventId: string): string => `s${firstEventId}`;

/** Returns the date of an event or of a story's first event, or undefined if `id` is malformed. */
export function parseIdDate(id: string): string | undefined {
  const date = /^s?(\d{4})(\d\d)(\d\d)-[0-9a-z]{11}$/.exec(id)?.slice(1).join("-");
  return date && !Number.isNaN(Date.parse(date)) ? date : undefined;
}
