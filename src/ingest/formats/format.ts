import type { ParsedRecord } from "../records.ts";

/** Parsed JSON of unknown shape. A format only extracts values from it; `normalisePost` validates them. */
// biome-ignore lint/suspicious/noExplicitAny: nothing is known about a user's JSON
export type Json = any;

/** The JSON schema in which one tool or API writes posts. To add one, implement this and add it to `JSON_FORMATS`. */
export interface JsonFormat {
  name: string;
  matches(record: Json): boolean;
  read(record: Json): ParsedRecord | ParsedRecord[];
}

export const isObject = (value: unknown): boolean => typeof value === "object" && value !== null;

/** Returns the objects in an array. A single object is treated as an array of one. */
export const toObjectArray = (value: unknown): Json[] => (Array.isArray(value) ? value : [value]).filter(isObject);
