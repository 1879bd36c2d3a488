import fc from "fast-check";
import { expect, it } from "vitest";
import { argsortHashes } from "../../../src/core/collections/typed-arrays.ts";
import { HASH_RANGE, hashBytes, hashText } from "../../../src/core/hash.ts";

it("hashes a text as its UTF-8 bytes", () => {
  fc.assert(
    fc.property(fc.oneof(fc.string(), fc.string({ unit: "grapheme" })), (text) => {
      expect(hashText(text)).toBe(hashBytes(Buffer.from(text)));
    }),
  );
});

it("keeps the values that stores depend on", () => {
  expect(["", "burstline", "日本語"].map(hashText)).toMatchInlineSnapshot(`
    [
      7724542193741382,
      1918262895757591,
      7658071628907718,
    ]
  `);
});

it("spreads consecutive ids evenly, with no collision", () => {
  const hashes = Array.from({ length: 200_000 }, (_, serial) =>
    hashText(String(1237362646300721154n + BigInt(serial))),
  );
  expect(new Set(hashes).size).toBe(hashes.length);
  const sizes = Array(16).fill(0);
  for (const hash of hashes) sizes[Math.floor((hash / HASH_RANGE) * 16)]++;
  expect(Math.max(...sizes) / Math.min(...sizes)).toBeLessThan(1.06);
});

it("orders hashes as a stable sort does, including clustered values", () => {
  const hash = fc.oneof(fc.maxSafeNat(), fc.nat(3));
  fc.assert(
    fc.property(fc.array(hash, { maxLength: 300, size: "max" }), (hashes) => {
      expect([...argsortHashes(Float64Array.from(hashes))]).toEqual(
        [...hashes.keys()].sort((a, b) => hashes[a] - hashes[b]),
      );
    }),
  );
});
