import fc from "fast-check";
import { expect, it } from "vitest";
import { createHashMapCodec } from "../../../src/storage/codecs/bucketed.ts";
import { createColumnarCodec } from "../../../src/storage/codecs/columnar.ts";
import { createItemCodec, createJsonCodec } from "../../../src/storage/codecs/json.ts";
import { buildUploadKey, createUploadsPrefix, parseUploadName } from "../../../src/storage/keys.ts";
import { groupIntoBatches } from "../../../src/workflow/run-lifecycle.ts";
import { createTemporaryObjectStore } from "../../support/posts.ts";

const anyText = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("__proto__", "constructor", "a,b", "../x"));

it("round-trips columns at any byte alignment", () => {
  const codec = createColumnarCodec("sample", 1);
  const sample = fc.record({ name: anyText, bytes: fc.uint8Array(), ids: fc.uint32Array(), times: fc.float64Array() });
  fc.assert(
    fc.property(sample, fc.nat(8), (value, byteOffset) => {
      const stored = Buffer.concat([Buffer.alloc(byteOffset), ...codec.encode(value)]).subarray(byteOffset);
      expect(codec.decode(stored)).toEqual({ ...value });
    }),
  );
});

it("finds every entry of a hash map object, and no other", async () => {
  const codec = createHashMapCodec("sample", 1);
  const objects = createTemporaryObjectStore();
  const property = async (entries, otherKey) => {
    const map = new Map(entries);
    await codec.write(objects, "map", map);
    expect(await codec.readAll(objects, "map")).toEqual(map);
    for (const key of [...map.keys(), otherKey]) expect(await codec.lookUp(objects, "map", key)).toBe(map.get(key));
  };
  await fc.assert(fc.asyncProperty(fc.array(fc.tuple(anyText, anyText)), anyText, property));
});

it("rejects a later version of any format, and names both versions", async () => {
  const objects = createTemporaryObjectStore();
  const message = /sample in version 2, and this Burstline reads version 1/;
  for (const createCodec of [createJsonCodec, createColumnarCodec]) {
    await createCodec("sample", 2).write(objects, "key", {});
    await expect(createCodec("sample", 1).read(objects, "key")).rejects.toThrow(message);
  }
  await createHashMapCodec("sample", 2).write(objects, "key", []);
  await expect(createHashMapCodec("sample", 1).lookUp(objects, "key", "a")).rejects.toThrow(message);
  expect(() => createItemCodec("sample", 1).decode(createItemCodec("sample", 2).encode({}, {}))).toThrow(message);
});

it("names the key of an object that is truncated or zero-filled, in any format", async () => {
  const objects = createTemporaryObjectStore();
  const value = { text: "some text", numbers: Float64Array.of(1, 2, 3) };
  const hashMapCodec = createHashMapCodec("sample", 1);
  const codecs = [
    createJsonCodec("sample", 1),
    createColumnarCodec("sample", 1),
    { write: (objects, key) => hashMapCodec.write(objects, key, Object.entries(value)), read: hashMapCodec.readAll },
  ];
  const property = async (codec, keptRatio, isZeroFilled) => {
    await codec.write(objects, "counts/2024-05-01/a", value);
    const bytes = await objects.get("counts/2024-05-01/a");
    const truncated = bytes.subarray(0, Math.floor(keptRatio * bytes.length));
    await objects.put("counts/2024-05-01/a", isZeroFilled ? bytes.fill(0) : truncated);
    await expect(codec.read(objects, "counts/2024-05-01/a")).rejects.toThrow(
      "The stored object counts/2024-05-01/a is damaged. To rebuild it, run: burstline reprocess --date 2024-05-01",
    );
  };
  const keptRatios = fc.integer({ min: 0, max: 99 }).map((percent) => percent / 100);
  await fc.assert(fc.asyncProperty(fc.constantFrom(...codecs), keptRatios, fc.boolean(), property));
});

it("round-trips any file name through an upload's key", async () => {
  const objects = createTemporaryObjectStore();
  const prefix = createUploadsPrefix();
  const names = ["../../up.csv", "C:\\data\\日本語.jsonl", "long/".repeat(100)];
  for (const [index, name] of names.entries()) await objects.put(buildUploadKey(prefix, index, name), "");
  expect((await objects.list(prefix)).map(({ key }) => parseUploadName(prefix, key))).toEqual(names);
});

it("divides any files into at most 200 batches, in order", () => {
  const sizes = fc.array(fc.nat(2 ** 30), { maxLength: 1000, size: "max" });
  fc.assert(
    fc.property(sizes, (list) => {
      const batches = groupIntoBatches(list.map((size) => ({ size })));
      expect(batches.length).toBeLessThanOrEqual(200);
      expect(batches.flat().map(({ size }) => size)).toEqual(list);
    }),
    { numRuns: 20 },
  );
});
