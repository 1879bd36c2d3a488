import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { unqualifyId } from "../../../src/core/posts/identity.ts";
import { listErasures, recordErasures } from "../../../src/storage/posts/erasures.ts";
import { readPostsById } from "../../../src/storage/posts/post-reader.ts";
import { listSegments } from "../../../src/storage/posts/segments.ts";
import { Journal } from "../../../src/storage/runs/journal.ts";
import { applyErasures } from "../../../src/workflow/erasure/purge.ts";
import { createTemporaryObjectStore, readStoredPosts, storePosts } from "../../support/posts.ts";

const NOON = Date.parse("2024-03-30T12:00:00Z");
const HOUR_MS = 3_600_000;
const buildPost = (id, fields = {}) => ({ id, time: NOON, user: "ann", text: `post ${id}`, ...fields });
const listIdsByDate = (days) =>
  Object.fromEntries(Object.entries(days).map(([date, posts]) => [date, posts.map(({ id }) => id).sort()]));

describe("stored posts", () => {
  const postArbitrary = fc.record({
    id: fc.oneof(fc.nat(20).map(String), fc.string({ unit: "grapheme", minLength: 1 })),
    time: fc.integer({ min: NOON, max: NOON + HOUR_MS }),
    user: fc.string({ unit: "grapheme", maxLength: 3 }),
    text: fc.string({ unit: "grapheme" }),
    revision: fc.nat(2),
  });

  it("are the same whatever the files, their order and the number of shards, and have distinct ids", async () => {
    const property = async (files, postsPerShard) => {
      const [singleBatch, separateBatches] = [createTemporaryObjectStore(), createTemporaryObjectStore()];
      await storePosts(singleBatch, files.flat());
      for (const file of [...files.toReversed(), ...files]) await storePosts(separateBatches, file.toReversed());
      const days = await readStoredPosts(singleBatch);

      expect(await readStoredPosts(separateBatches, { postsPerShard })).toEqual(days);
      const ids = Object.values(days).flatMap((posts) => posts.map(({ id }) => id));
      expect(new Set(ids).size).toBe(ids.length);
      expect(new Set(ids.map(unqualifyId))).toEqual(new Set(files.flat().map(({ id }) => id)));
    };
    const files = fc.array(fc.array(postArbitrary, { maxLength: 30 }), { maxLength: 4 });
    await fc.assert(fc.asyncProperty(files, fc.integer({ min: 1, max: 20 }), property), { numRuns: 30 });
  });

  const TWEET_ID = "1790000000000000001";
  it.each([
    ["a truncated copy", "7", { text: "The harbour bridge is…" }, 1],
    ["an edit", "7", { text: "The harbour bridge is shut tonight" }, 1],
    ["a marked edit that rewrites everything", "7", { text: "Never mind", revision: 1 }, 1],
    ["a copy under the author's account id", "7", { user: "1234" }, 1],
    ["a copy with no author", "7", { user: "" }, 1],
    ["another author's row", "7", { user: "bob" }, 2],
    [
      "the same author's row in another file",
      "7",
      { time: NOON + HOUR_MS, text: "The harbour bridge is open tonight" },
      2,
    ],
    ["another text at the same time", "7", { text: "Lost my cat" }, 2],
    ["a tweet under a renamed author", TWEET_ID, { user: "bob" }, 1],
    ["a tweet at another time", TWEET_ID, { time: NOON + HOUR_MS, text: "The harbour bridge is shut tonight" }, 1],
    ["another post under a long id", TWEET_ID, { time: NOON + HOUR_MS, text: "Lost my cat" }, 2],
  ])("with one id: %s", async (_, id, changes, expectedCount) => {
    const objects = createTemporaryObjectStore();
    const first = buildPost(id, { text: "The harbour bridge is closed tonight" });
    await storePosts(objects, [first, { ...first, ...changes }]);
    expect((await readStoredPosts(objects))["2024-03-30"]).toHaveLength(expectedCount);
  });

  it("are not merged when a constant column was used as the id", async () => {
    const objects = createTemporaryObjectStore();
    const rows = Array.from({ length: 20_000 }, (_, row) =>
      buildPost("1", { time: NOON + row * 1000, text: `word${row}.` }),
    );
    await storePosts(objects, [...rows, ...rows]);
    expect((await readStoredPosts(objects))["2024-03-30"]).toHaveLength(rows.length);
  });

  it("keep the whole text rather than a truncated copy", async () => {
    const objects = createTemporaryObjectStore();
    await storePosts(objects, [
      buildPost("1", { text: "the whole of the text" }),
      buildPost("1", { text: "the whole…" }),
    ]);
    expect((await readPostsById(objects, "2024-03-30", ["1", "2"])).get("1").text).toBe("the whole of the text");
  });

  it("fail with the object's key when a segment is damaged", async () => {
    const objects = createTemporaryObjectStore();
    await storePosts(objects, [buildPost("1"), buildPost("2")]);
    const [{ key }] = await listSegments(objects);
    for (const body of [(await objects.get(key)).subarray(0, 1100), "damaged"]) {
      await objects.put(key, body);
      await expect(readStoredPosts(objects)).rejects.toThrow(`The stored object ${key} is damaged`);
    }
  });

  it("are stored once when a file is ingested twice", async () => {
    const objects = createTemporaryObjectStore();
    await storePosts(objects, [buildPost("1"), buildPost("2")]);
    await storePosts(objects, [buildPost("1"), buildPost("2")]);
    expect(await listSegments(objects)).toHaveLength(1);
  });

  it("are grouped into the days of a time zone that is set later, including a 23-hour day", async () => {
    const objects = createTemporaryObjectStore();
    const times = ["30T22:59:59", "30T23:00:00", "31T21:59:59", "31T22:00:00"];
    await storePosts(
      objects,
      times.map((time) => buildPost(time, { time: Date.parse(`2024-03-${time}Z`) })),
    );
    expect(listIdsByDate(await readStoredPosts(objects, { timezone: "Europe/Amsterdam" }))).toEqual({
      "2024-03-30": ["30T22:59:59"],
      "2024-03-31": ["30T23:00:00", "31T21:59:59"],
      "2024-04-01": ["31T22:00:00"],
    });
  });
});

describe("erasures", () => {
  const posts = [
    buildPost("1"),
    buildPost("2", { user: "Bob" }),
    buildPost("3", { original: { id: "1", user: "ann" } }),
    buildPost("4", { original: { id: "", user: "bob" } }),
    buildPost("5", { user: "" }),
    buildPost("6", { user: "bob", time: NOON + 24 * HOUR_MS }),
  ];
  const erasures = [{ post: "1" }, { author: "@bob" }, { author: "" }];

  it("remove posts and their reposts, also when the search yields after every segment", async () => {
    const objects = createTemporaryObjectStore();
    await storePosts(objects, posts);
    await recordErasures(objects, erasures);
    const journal = new Journal(objects, "run");
    for (let after = ""; after !== undefined; ) after = await applyErasures(objects, journal, after, () => true);

    expect(listIdsByDate(await readStoredPosts(objects))).toEqual({ "2024-03-30": ["5"] });
    expect([...(await journal.read("erased")).values()].sort()).toEqual([1, 4]);
    expect((await listErasures(objects)).pending).toEqual([]);
  });

  it("drop copies that are ingested later", async () => {
    const objects = createTemporaryObjectStore();
    await recordErasures(objects, erasures);
    expect((await storePosts(objects, posts)).erasedCount).toBe(5);
    expect(listIdsByDate(await readStoredPosts(objects))).toEqual({ "2024-03-30": ["5"] });
  });

  it("still apply after their lists are merged into one", async () => {
    const objects = createTemporaryObjectStore();
    const manyPosts = Array.from({ length: 40 }, (_, id) => buildPost(String(id)));
    for (const { id } of manyPosts.slice(1)) await recordErasures(objects, [{ post: id }]);
    await applyErasures(objects, new Journal(objects, "run"), "", () => false);
    expect(await listErasures(objects)).toMatchObject({ all: [expect.any(String)], pending: [] });
    await storePosts(objects, manyPosts);
    expect(listIdsByDate(await readStoredPosts(objects))).toEqual({ "2024-03-30": ["0"] });
  });

  it("apply to a segment that is written concurrently", async () => {
    const objects = createTemporaryObjectStore();
    const put = objects.put.bind(objects);
    objects.put = async (key, body) => {
      objects.put = put;
      await recordErasures(objects, erasures);
      await put(key, body);
    };
    await storePosts(objects, posts);
    expect(Object.values(listIdsByDate(await readStoredPosts(objects))).flat()).toEqual(["5"]);
  });
});
