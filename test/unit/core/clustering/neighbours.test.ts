import fc from "fast-check";
import { expect, test } from "vitest";
import { findConnectedComponents, findMutualNeighbourEdges } from "../../../../src/core/clustering/jarvis-patrick.ts";
import { findNeighbours } from "../../../../src/core/clustering/nearest-neighbours.ts";
import { buildInvertedIndex, SparseMatrixBuilder } from "../../../../src/core/clustering/term-vectors.ts";
import { createSeededRandom } from "../../../../src/core/random.ts";

test("the pruned search finds the same neighbours as comparing all pairs", () => {
  const columnCount = 200;
  fc.assert(
    fc.property(
      fc.integer(),
      fc.integer({ min: 1, max: 120 }),
      fc.constantFrom(0.01, 0.3, 1),
      (seed, count, frequentWeight) => {
        const random = createSeededRandom(seed);
        // As with real terms, the first columns are frequent and have small weights. Some rows are duplicates, to
        // create ties.
        const generateWeight = (column) =>
          random() < 8 / (8 + column) ** 1.1 + (column < 30 ? 0.5 : 0) ? random() : 0;
        const rows = [];
        while (rows.length < count) {
          const newRow = Float32Array.from(
            { length: columnCount },
            (_, index) => generateWeight(index) * (index < 30 ? frequentWeight : 1),
          );
          rows.push(random() < 0.1 ? (rows.at(-1) ?? newRow) : newRow);
        }
        const builder = new SparseMatrixBuilder();
        for (const row of rows) {
          for (const [column, weight] of row.entries()) if (weight > 0) builder.add(column, weight);
          builder.endRow();
        }
        const computeDotProduct = (a, b) => Math.fround(a.reduce((sum, weight, column) => sum + weight * b[column], 0));
        const expectedNeighbours = rows.flatMap((row, self) => {
          const scored = rows.map((other, index) => [index, index === self ? 0 : computeDotProduct(row, other)]);
          const expected = scored.filter(([, score]) => score > 0).sort((a, b) => b[1] - a[1]);
          return [0, 1, 2].map((rank) => expected[rank]?.[0] ?? -1);
        });
        expect([...findNeighbours(buildInvertedIndex(builder.build(), columnCount), 0, count).nearest]).toEqual(
          expectedNeighbours,
        );
      },
    ),
    { numRuns: 15 },
  );
});

test("Jarvis-Patrick connects mutual neighbours that share at least l neighbours", () => {
  const nearest = Int32Array.of(1, 2, -1, 0, 2, -1, 0, 1, -1, 4, 0, -1, 3, -1, -1);
  const neighbours = { nearest, similarities: new Float32Array(nearest.length) };
  const findClusters = (minSharedCount) =>
    findConnectedComponents(5, findMutualNeighbourEdges(neighbours, minSharedCount)).map(String);
  expect(findClusters(0)).toEqual(["0,1,2", "3,4"]);
  expect(findClusters(1)).toEqual(["0,1,2", "3", "4"]);
});
