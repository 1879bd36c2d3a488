// If a change is meant to alter these results, increment the preset's version in src/core/presets.ts, so that stored days
// show as outdated, and commit the new snapshot in place of the old one.
import { expect, it } from "vitest";
import { PRESETS } from "../../../src/core/presets.ts";
import { changeSettings } from "../../../src/storage/settings.ts";
import { createTestStore, generateSmallDay, readDaySnapshot, runRange, uploadFiles } from "../../support/harness.ts";

const SIGNIFICANT_DIGITS = 8;
const roundNumber = (_, value) => (typeof value === "number" ? Number(value.toPrecision(SIGNIFICANT_DIGITS)) : value);

it.each(Object.entries(PRESETS).map(([name, { version }]) => [name, version]))(
  "the %s preset gives the results of its version, %d",
  async (preset, version) => {
    const store = await createTestStore();
    await changeSettings(store.objects, { preset });
    await runRange(
      store,
      await uploadFiles(store, ...[5, 6, 7, 8, 9, 10, 11, 12, 13].map((day) => generateSmallDay(day))),
    );
    const { events } = await readDaySnapshot(store, "2024-05-14");
    expect(events.length).toBeGreaterThan(2);
    const lines = events.map(({ samples, ...event }) =>
      JSON.stringify({ ...event, samples: samples.map(({ id }) => id) }, roundNumber),
    );
    await expect(`${lines.join("\n")}\n`).toMatchFileSnapshot(
      `../../fixtures/pinned-results/${preset}-${version}.jsonl`,
    );
  },
);
