import fc from "fast-check";
import { expect, test } from "vitest";
import { HashIndex } from "../../../../src/core/collections/hash-index.ts";

test("the hash index assigns ids in insertion order, across resizes", () => {
  const keyHalf = fc.integer({ min: -20, max: 20 });
  fc.assert(
    fc.property(fc.array(fc.tuple(keyHalf, keyHalf), { maxLength: 1000, size: "max" }), (keys) => {
      const index = new HashIndex();
      const distinctKeys = [...new Set(keys.map(String))];
      expect(keys.map((key) => index.getOrAssignId(...key))).toEqual(
        keys.map((key) => distinctKeys.indexOf(String(key))),
      );
    }),
    { numRuns: 20 },
  );
});
