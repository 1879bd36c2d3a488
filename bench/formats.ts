// Ingest's CPU time for each input format, as a ratio to gunzip + JSON.parse of the same files in the same run.
// Usage: tsx bench/formats.ts [--posts N] [FORMAT...]
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { gunzipSync, gzipSync } from "node:zlib";
import type { Post } from "../src/core/posts/post.ts";
import { createSeededRandom } from "../src/core/random.ts";
import { ingestBatch } from "../src/ingest/ingest-batch.ts";
import { readFile } from "../src/ingest/read-file.ts";
import { buildBatchKey } from "../src/storage/keys.ts";
import { FileSystemObjectStore } from "../src/storage/objects/file-system-store.ts";
import { batchCodec } from "../src/storage/runs/input-files.ts";
import { FORMAT_WRITERS } from "./format-writers.ts";

const SMALL_FILE_POSTS = 700;
const ROUNDS = 3;
const SPECIAL_TOKENS = ["café", "Q&A", "🎉", "“so”", "#topic", "@someone", "https://example.com/a1b2c3", "one,\ntwo"];

function generatePosts(count: number, postsPerDay: number): Post[] {
  const random = createSeededRandom(1);
  const randomInteger = (limit: number) => Math.floor(random() * limit);
  const randomWord = () =>
    random() < 0.08
      ? SPECIAL_TOKENS[randomInteger(SPECIAL_TOKENS.length)]
      : Math.floor(1e4 * 1e5 ** (random() ** 3)).toString(36);
  return Array.from({ length: count }, (_, index) => ({
    id: String(1_740_000_000_000_000_001n + BigInt(index) * 4_194_311n),
    time: Date.UTC(2024, 0) + 1000 * Math.floor((index * 86_400) / postsPerDay),
    user: `user${randomInteger(50_000)}`,
    text: Array.from({ length: 10 + randomInteger(24) }, randomWord).join(" "),
  }));
}

async function measureCpuSeconds(operation: () => unknown): Promise<number> {
  const start = process.cpuUsage();
  await operation();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1e6;
}

function parseOnly(file: Buffer): void {
  const text = gunzipSync(file)
    .toString()
    .replace(/^window[^=]*=/, "");
  if (text[0] !== "{") JSON.parse(text);
  else for (const line of text.split("\n")) if (line) JSON.parse(line);
}

async function readWithoutStoring(files: Buffer[], expectedCount: number): Promise<void> {
  let count = 0;
  for (const file of files) {
    const store = async ({ posts }: { posts: Post[] }) => {
      count += posts.length;
    };
    await readFile({ open: async () => [file], timezone: "UTC", options: {}, store, isTimeToYield: () => false });
  }
  if (count !== expectedCount) throw new Error(`Read ${count} posts of ${expectedCount}`);
}

async function timeIngest(files: Buffer[]): Promise<number> {
  const directory = mkdtempSync(join(tmpdir(), "burstline-formats-"));
  try {
    const objects = new FileSystemObjectStore(directory);
    for (const [index, file] of files.entries()) await objects.put(`uploads/${index}`, file);
    const inputFiles = (await objects.list("uploads/")).map((file) => ({ ...file, name: file.key }));
    await batchCodec.write(objects, buildBatchKey("bench", 0), { files: inputFiles, timezone: "UTC", read: {} });
    return await measureCpuSeconds(() => ingestBatch(objects, { run: "bench", batch: 0, resume: null }, () => false));
  } finally {
    rmSync(directory, { recursive: true });
  }
}

async function measureFormat(format: string, posts: Post[], postsPerFile: number): Promise<string[]> {
  const buildFiles = (name: string) =>
    Array.from({ length: Math.ceil(posts.length / postsPerFile) }, (_, index) =>
      gzipSync(FORMAT_WRITERS[name].write(posts.slice(index * postsPerFile, (index + 1) * postsPerFile))),
    );
  const files = buildFiles(format);
  // A table is not JSON, so its floor is that of the same posts in the plain format.
  const floorFiles = format.endsWith("SV") ? buildFiles("plain") : files;
  let [floor, read, ingest] = [Infinity, Infinity, Infinity];
  for (let round = 0; round < ROUNDS; round++) {
    floor = Math.min(floor, await measureCpuSeconds(() => floorFiles.forEach(parseOnly)));
    read = Math.min(read, await measureCpuSeconds(() => readWithoutStoring(files, posts.length)));
    ingest = Math.min(ingest, await timeIngest(files));
  }
  const rate = Math.round(posts.length / ingest / 1000) * 1000;
  return [`${(read / floor).toFixed(1)}×`, `${(ingest / floor).toFixed(1)}×`, rate.toLocaleString("en")];
}

const { values, positionals } = parseArgs({
  options: { posts: { type: "string", default: "70000" } },
  allowPositionals: true,
});
const count = Number(values.posts);
const [large, small] = [generatePosts(count, count), generatePosts(count, SMALL_FILE_POSTS)];
const printRow = (cells: string[]) => console.log(`| ${cells.join(" | ")} |`);

console.log(`${count} posts, in one file and in files of ${SMALL_FILE_POSTS}; the best of ${ROUNDS} rounds\n`);
printRow(["Format", "One file: read", "and store", "posts/s", "Small files: read", "and store", "posts/s"]);
printRow(Array(7).fill("---"));
for (const format of positionals.length > 0 ? positionals : Object.keys(FORMAT_WRITERS)) {
  printRow([
    format,
    ...(await measureFormat(format, large, count)),
    ...(await measureFormat(format, small, SMALL_FILE_POSTS)),
  ]);
}
