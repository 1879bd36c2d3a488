// Reads an answer key: JSON Lines of known events, stories or moments.
import { createReadStream } from "node:fs";
import { getErrorMessage, InputError } from "../core/errors.ts";
import { readLineBatches } from "./line-batches.ts";

/** Returns each non-blank line's value, with its `FILE:LINE`. */
export async function readAnswerKey(path: string): Promise<{ location: string; value: unknown }[]> {
  let lines: string[] = [];
  try {
    for await (const batch of readLineBatches(createReadStream(path))) lines = lines.concat(batch);
  } catch (error) {
    throw new InputError(`Cannot read ${path}: ${getErrorMessage(error)}`);
  }
  const entries = lines.flatMap((line, index) => {
    const location = `${path}:${index + 1}`;
    try {
      return line.trim() === "" ? [] : { location, value: JSON.parse(line) as unknown };
    } catch {
      throw new InputError(`${location}: expected one JSON object a line, such as {"date", "name", "pattern"}`);
    }
  });
  if (entries.length === 0) throw new InputError(`${path} has no known events`);
  return entries;
}
