import { expect, onTestFinished, test } from "vitest";
import { DEFAULT_PARAMETERS, PAPER_PARAMETERS } from "../../../src/core/parameters.ts";
import { assessDays } from "../../../src/core/planning.ts";
import { DEFAULT_SETTINGS } from "../../../src/core/settings.ts";

const time = Date.UTC(2024, 4, 14, 12);
const segment = { key: "a", inputKey: "a", firstTime: time, lastTime: time, count: 10, deletedCount: 0 };

const computeDependencyHash = (preset) =>
  assessDays([segment], [], { ...DEFAULT_SETTINGS, preset }, null, Infinity).days[0].dependencyHash;

test.each([
  ["minCoreCosine", DEFAULT_PARAMETERS.assignment, ["default"]],
  ["burstinessSlope", PAPER_PARAMETERS, ["paper"]],
  ["minCoveredShare", PAPER_PARAMETERS.coverage, ["default", "paper"]],
])("a change to %s alters the dependency hash under the presets that use it", (name, table, expectedPresets) => {
  const presets = ["default", "paper"];
  const originalHashes = presets.map(computeDependencyHash);
  const originalValue = table[name];
  onTestFinished(() => {
    table[name] = originalValue;
  });
  table[name] *= 2;
  const changedPresets = presets.filter((preset, index) => computeDependencyHash(preset) !== originalHashes[index]);
  expect(changedPresets).toEqual(expectedPresets);
});
