import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { groupSegmentsByDay } from "../../src/core/planning.ts";
import { DEFAULT_SETTINGS } from "../../src/core/settings.ts";
import { FileSystemObjectStore } from "../../src/storage/objects/file-system-store.ts";
import { decodePosts, readShardRecords } from "../../src/storage/posts/post-reader.ts";
import { PostWriter } from "../../src/storage/posts/post-writer.ts";
import { listSegments } from "../../src/storage/posts/segments.ts";

export function createTemporaryDirectory() {
  const directory = mkdtempSync(join(tmpdir(), "burstline-test-"));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

export const createTemporaryObjectStore = () =>
  new FileSystemObjectStore(createTemporaryDirectory(), { isDurable: false });

export async function storePosts(objects, posts, timezone = "UTC") {
  const writer = new PostWriter(objects, timezone);
  for (const post of posts) writer.add(post);
  await writer.flush();
  return writer;
}

/** Each date's posts as detection would read them. */
export async function readStoredPosts(objects, settings = {}) {
  const days = {};
  for (const day of groupSegmentsByDay(await listSegments(objects), { ...DEFAULT_SETTINGS, ...settings })) {
    days[day.date] = [];
    for (let shard = 0; shard < day.shardCount; shard++) {
      const records = await readShardRecords(objects, day, shard);
      for (const { sourceUrl, ...post } of decodePosts(records, day).values()) days[day.date].push(post);
    }
  }
  return days;
}
