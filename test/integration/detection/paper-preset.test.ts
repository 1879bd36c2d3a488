// Conformance of the paper preset with reference bursts, clusters and features for a synthetic stream.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { FileSystemObjectStore } from "../../../src/storage/objects/file-system-store.ts";
import { detectAllDays } from "../../support/detection.ts";
import { storePosts } from "../../support/posts.ts";

const readFixture = (name) => readFileSync(new URL(`../../fixtures/conformance/${name}`, import.meta.url));
const parseJsonLines = (bytes) =>
  bytes
    .toString()
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const buildEventKey = ({ date, terms }) => `${date} ${terms.toSorted()}`;

const directory = mkdtempSync(join(tmpdir(), "burstline-conformance-"));
const objects = new FileSystemObjectStore(directory);

beforeAll(() => {
  const files = readdirSync(new URL("../../fixtures/conformance/posts", import.meta.url));
  const posts = files.flatMap((file) => parseJsonLines(gunzipSync(readFixture(`posts/${file}`))));
  return storePosts(
    objects,
    posts.map((post) => ({ ...post, time: Date.parse(post.created_at) })),
  );
});
afterAll(() => rmSync(directory, { recursive: true }));

describe.each([
  ["one shard", {}, false],
  ["many shards", { postsPerShard: 200, termsPerShard: 7 }, true],
])("the paper preset with %s", (_, shardSizes, isSharded) => {
  let days = [];
  beforeAll(async () => {
    days = await detectAllDays(objects, { preset: "paper", ...shardSizes });
    expect(days[0].termShards.length > 1).toBe(isSharded);
  });

  test("detects the reference bursts", () => {
    const actual = days.map(({ date, bursts }) => ({ date, terms: [...bursts.keys()].sort() }));
    expect(actual).toEqual(parseJsonLines(readFixture("bursts.jsonl")));
  });

  test("finds the reference clusters and their features", () => {
    const actual = new Map(
      days.flatMap(({ date, candidates }) =>
        candidates.map((candidate) => [buildEventKey({ date, ...candidate }), candidate]),
      ),
    );
    const reference = parseJsonLines(readFixture("events.jsonl"));
    expect([...actual.keys()].sort()).toEqual(reference.map(buildEventKey).sort());
    for (const event of reference) {
      const features = Object.entries(event.features).map(([name, value]) => [name, expect.closeTo(value, 4)]);
      const { postCount, features: computed } = actual.get(buildEventKey(event));
      expect([postCount, computed]).toEqual([event.postCount, Object.fromEntries(features)]);
    }
  });
});
