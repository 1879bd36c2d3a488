import { expect, test } from "vitest";
import { rankSearchMatches } from "../../../src/core/search.ts";

const buildIndex = (ranksByKey) => Object.entries(ranksByKey).map(([key, ranks]) => [key, { ranks }]);
const rankKeys = (days, query) => rankSearchMatches(days.map(buildIndex), "t:", query).map(({ key }) => key);

test("the exact match precedes prefix matches, which precede more prominent substring matches", () => {
  expect(
    rankKeys([{ "t:airport": [1], "t:porter": [3], "t:port": [9], "t:portal": [2], "t:ferry": [4] }], "port"),
  ).toEqual(["port", "portal", "porter", "airport"]);
});

test("keys with another prefix do not match, and neither does the prefix itself", () => {
  expect(rankKeys([{ "e:tram": [1], "t:bus": [2], "t:tram": [3] }], "t")).toEqual(["tram"]);
});

test("equally prominent keys are in alphabetical order", () => {
  expect(rankKeys([{ "t:b": [1], "t:a": [1] }], "")).toEqual(["a", "b"]);
});

test("a match sums its events and its age-discounted prominence over days, and keeps the newest day's entry", () => {
  const days = [{}, { "t:storm": [2, 5] }, {}, { "t:storm": [1] }];
  expect(rankSearchMatches(days.map(buildIndex), "t:", "storm")).toEqual([
    {
      key: "storm",
      dayIndex: 1,
      entry: { ranks: [2, 5] },
      eventCount: 3,
      prominence: expect.closeTo(1 / (2 * Math.SQRT2) + 1 / 2),
    },
  ]);
});
