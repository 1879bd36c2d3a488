// The tests that every ObjectStore implementation must pass.
import { randomBytes } from "node:crypto";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import pMap from "p-map";
import { beforeEach, expect, test } from "vitest";
import { buildModelKey } from "../../src/storage/keys.ts";
import { listLabels, saveLabels } from "../../src/storage/labels.ts";
import { listModels, saveModel } from "../../src/storage/models/registry.ts";
import { listKeys, type ObjectStore } from "../../src/storage/objects/object-store.ts";
import { changeSettings, readSettings } from "../../src/storage/settings.ts";

export function testObjectStoreContract(createObjectStore) {
  let objects: ObjectStore;
  beforeEach(async () => {
    objects = await createObjectStore();
  });
  const readText = async (key) => (await objects.get(key))?.toString();

  test("round-trips strings, bytes, chunks, views and empty bodies", async () => {
    const bytes = Uint8Array.from([0, 255, 1, 254]);
    const bodies = [
      ["héllo 世界", "héllo 世界"],
      [bytes, bytes],
      [
        [bytes, bytes],
        [...bytes, ...bytes],
      ],
      [bytes.subarray(1, 3), [255, 1]],
      ["", ""],
    ];
    for (const [body, expected] of bodies) {
      await objects.put("a/b", body);
      expect(await objects.get("a/b")).toEqual(Buffer.from(expected));
    }
  });

  test.each(["missing", "no/such/key", "a", "a/b/c"])("returns undefined for the missing key %s", async (key) => {
    await objects.put("a/b", "text");
    expect(await objects.get(key)).toBeUndefined();
    expect(await objects.getRange(key, 0, 2)).toBeUndefined();
    expect(await objects.getStream(key)).toBeUndefined();
    await objects.delete([key]);
    expect(await readText("a/b")).toBe("text");
  });

  test("reads a range, which may be empty or run past the end", async () => {
    await objects.put("k", "0123456789");
    expect(String(await objects.getRange("k", 2, 5))).toBe("234");
    expect(String(await objects.getRange("k", 7, 2 ** 40))).toBe("789");
    expect(String(await objects.getRange("k", 4, 4))).toBe("");
    const target = Buffer.from("......");
    expect(await objects.readInto("k", 7, target.subarray(1))).toBe(3);
    expect(String(target)).toBe(".789..");
    expect(await objects.readInto("absent", 0, target)).toBeUndefined();
  });

  test.each([
    [0, "0123"],
    [3, "3"],
    [4, ""],
  ])("streams from byte %i", async (start, expected) => {
    await objects.put("k", "0123");
    expect(String(await buffer(await objects.getStream("k", start)))).toBe(expected);
  });

  test("stores a stream that is empty, or longer than one part", async () => {
    const chunk = randomBytes(2 ** 20);
    for (const chunks of [[], Array(17).fill(chunk)]) {
      await objects.putStream("k", Readable.from(chunks));
      expect((await objects.get("k")).equals(Buffer.concat(chunks))).toBe(true);
    }
  });

  test("keeps the old object when a stream fails", async () => {
    await objects.put("k", "old");
    async function* generateFailingStream() {
      yield Buffer.from("new");
      throw new Error("stream interrupted");
    }
    await expect(objects.putStream("k", Readable.from(generateFailingStream()))).rejects.toThrow("stream interrupted");
    expect(await readText("k")).toBe("old");
    expect(await listKeys(objects, "")).toEqual(["k"]);
  });

  test("lets exactly one of several writers create an object", async () => {
    const created = await Promise.all(["0", "1", "2", "3"].map((body) => objects.create("k", body)));
    expect(created.filter(Boolean)).toHaveLength(1);
    expect(await readText("k")).toBe(String(created.indexOf(true)));
  });

  test("lists by prefix, in key order, with sizes", async () => {
    const keys = ["a-1", "a/1", "a/2/x", "ab", "b/1"];
    for (const key of keys.toReversed()) await objects.put(key, key);
    expect(await listKeys(objects, "")).toEqual(keys);
    expect(await listKeys(objects, "a")).toEqual(keys.slice(0, 4));
    expect(await listKeys(objects, "c/")).toEqual([]);
    expect(await objects.list("a/")).toMatchObject([
      { key: "a/1", size: 3 },
      { key: "a/2/x", size: 5 },
    ]);
  });

  test("changes an object's tag with its content", async () => {
    const putAndGetTag = async (body) => objects.put("k", body).then(async () => (await objects.list("k"))[0].tag);
    expect(new Set([await putAndGetTag("one"), await putAndGetTag("two"), await putAndGetTag("six")]).size).toBe(3);
  });

  test("accepts keys with spaces, punctuation and non-ASCII characters", async () => {
    const keys = ["in/50% + more.csv", "in/__proto__", "in/a&b=c?#.json", "in/été 日本.json"];
    for (const key of keys) await objects.put(key, key);
    expect(await listKeys(objects, "in/")).toEqual(keys);
    expect(await Promise.all(keys.map(readText))).toEqual(keys);
    await objects.delete(keys);
    expect(await listKeys(objects, "")).toEqual([]);
  });

  test("lists and deletes more than 1,000 keys", async () => {
    const keys = Array.from({ length: 1100 }, (_, index) => `many/${String(index).padStart(4, "0")}`);
    await pMap(keys, (key) => objects.put(key, ""), { concurrency: 8 });
    expect(await listKeys(objects, "many/")).toEqual(keys);
    await objects.delete([]);
    await objects.delete(keys.slice(1));
    expect(await listKeys(objects, "many/")).toEqual([keys[0]]);
  });

  test("concurrent read-modify-writes of settings, labels and models lose nothing", async () => {
    const names = Array.from({ length: 12 }, (_, index) => `name${String.fromCharCode(97 + index)}`);
    const label = { verdict: "doubtful", date: "2024-05-14", postIds: ["1"], labelledAt: "2024-05-15T00:00:00Z" };
    await Promise.all(
      names.flatMap((name) => [
        changeSettings(objects, ({ mutedTerms }) => ({ mutedTerms: [...new Set([...mutedTerms, name])].sort() })),
        saveLabels(objects, [{ ...label, labeller: name }]),
        saveModel(objects, "salience", name, name),
      ]),
    );
    expect((await readSettings(objects)).mutedTerms).toEqual(names);
    expect((await listLabels(objects)).map(({ labeller }) => labeller).sort()).toEqual(names);
    const cards = await listModels(objects, "salience");
    expect(cards.map(({ note }) => note).sort()).toEqual(names);
    for (const { version, note } of cards) expect(await readText(buildModelKey("salience", version))).toBe(note);
  });
}
