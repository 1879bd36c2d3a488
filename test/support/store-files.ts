import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";

/** Paths relative to `directory`. */
export const listFiles = (directory) =>
  readdirSync(directory, { recursive: true }).filter((name) =>
    statSync(join(directory, name), { throwIfNoEntry: false })?.isFile(),
  );

export function hashFiles(directory) {
  const hashFile = (name) =>
    createHash("sha256")
      .update(readFileSync(join(directory, name)))
      .digest("hex");
  return Object.fromEntries(listFiles(directory).map((name) => [name, hashFile(name)]));
}
