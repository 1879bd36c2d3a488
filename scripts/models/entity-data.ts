// Readers for the entity models' training and evaluation data.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import type { TaggedTokens } from "../../src/core/entities/training.ts";

export function readJsonLines<T>(path: string): T[] {
  const bytes = readFileSync(path);
  const lines = (path.endsWith(".gz") ? gunzipSync(bytes) : bytes).toString().trim().split("\n");
  return lines.map((line) => JSON.parse(line));
}

export function readTaggedTokens(dataDirectory: string, column: "pos" | "entity", files: string[]): TaggedTokens[] {
  return files
    .flatMap((file) => readJsonLines<Record<"tokens" | typeof column, string[]>>(join(dataDirectory, `${file}.jsonl`)))
    .map((post) => ({ tokens: post.tokens, tags: post[column] }));
}

export function readStreamTexts(dataDirectory: string, stream: string): string[] {
  const streamDirectory = join(dataDirectory, "streams", stream);
  const files = readdirSync(streamDirectory).sort();
  return files.flatMap((file) => readJsonLines<{ text: string }>(join(streamDirectory, file)).map(({ text }) => text));
}

const LEXICON_STREAMS = ["campaigns", "congress", "dutch", "french", "london", "multilingual"];

/** Yields each stream's texts, so that only one stream is in memory at a time. */
export function* readAllStreamTexts(dataDirectory: string): Generator<string[]> {
  for (const stream of LEXICON_STREAMS) yield readStreamTexts(dataDirectory, stream);
}
