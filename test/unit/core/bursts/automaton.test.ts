import fc from "fast-check";
import { expect, test } from "vitest";
import { isBurstyOnDay } from "../../../../src/core/bursts/automaton.ts";

test("the automaton finds the most likely state sequence, as exhaustive search does", () => {
  const transition = [
    [0.9, 0.1],
    [0.4, 0.6],
  ];
  const day = fc.tuple(
    fc.nat(20),
    fc.integer({ min: 1, max: 90 }).map((tenths) => tenths / 10),
  );
  fc.assert(
    fc.property(fc.array(day, { minLength: 1, maxLength: 8 }), (days) => {
      const paths = Array.from({ length: 2 ** days.length }, (_, bits) => days.map((_, index) => (bits >> index) & 1));
      const likelihoods = paths.map((path) =>
        days.reduce((sum, [count, normalMeans], index) => {
          const mean = path[index] ? 3 * normalMeans : normalMeans;
          return (
            sum + count * Math.log(mean) - mean + (index > 0 ? Math.log(transition[path[index - 1]][path[index]]) : 0)
          );
        }, 0),
      );
      const expected = paths[likelihoods.indexOf(Math.max(...likelihoods))];
      const [counts, normalMeans] = [0, 1].map((field) => Float64Array.from(days, (pair) => pair[field]));
      expect(days.map((_, index) => +isBurstyOnDay(index, counts, normalMeans))).toEqual(expected);
    }),
  );
});

test("the automaton does not underflow on a huge burst", () => {
  expect(isBurstyOnDay(2, Float64Array.of(10, 10, 900_000, 10), new Float64Array(4).fill(225_000))).toBe(true);
});
