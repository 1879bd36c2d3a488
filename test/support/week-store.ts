// Six days of synthetic posts with known events, and a store that contains them.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll } from "vitest";
import { buildDemoDay, expandTemplate } from "../../src/demo/demo-stream.ts";
import { generateDay } from "../../src/demo/generator.ts";
import { runCliOrThrow } from "./executable.ts";

function createEvent(postCount, template) {
  const generateRandomWord = (random) => Math.floor(random() * 36 ** 5).toString(36);
  return {
    postCount,
    hour: 9,
    generateText: (random) =>
      `${expandTemplate(template, random)} ${Array.from({ length: 4 }, () => generateRandomWord(random)).join(" ")}`,
  };
}

const FERRY_TEMPLATE =
  "{Captain|Skipper|Pilot} Ingrid Solheim {steers|brings|guides} the stricken ferry {into|towards} harbour";
const CONTROL_CHARACTER_TEMPLATE =
  '=A1 Zoë {wins|takes|lands} {a|the} "pottery" {medal|prize|cup}\u001b\u009b \u202e\u0007\n{in|at} 東京';
const EVENTS_BY_DAY = {
  4: [createEvent(40, FERRY_TEMPLATE)],
  5: [
    createEvent(120, FERRY_TEMPLATE),
    createEvent(60, CONTROL_CHARACTER_TEMPLATE),
    createEvent(50, "زلزال قوي يضرب الساحل {صباحا|مساء|فجرا}"),
  ],
};

/** 2024-05-01 to 06. The last two days have the ferry event; the last also has control characters and Arabic text. */
export const generateWeekLines = (days = [0, 1, 2, 3, 4, 5]) =>
  days.flatMap((index) => {
    const day = buildDemoDay(index);
    return [
      ...generateDay({ ...day, background: { ...day.background, postCount: 400 }, events: EVENTS_BY_DAY[index] ?? [] }),
    ];
  });

/** Registers hooks that create the store before a file's tests and delete it afterwards. Returns its path. */
export function useWeekStore() {
  const directory = mkdtempSync(join(tmpdir(), "burstline-test-"));
  const store = join(directory, "store");
  beforeAll(async () => {
    writeFileSync(join(directory, "week.jsonl"), generateWeekLines().join(""));
    await runCliOrThrow(["run", join(directory, "week.jsonl"), "--store", store]);
  });
  afterAll(() => rmSync(directory, { recursive: true, force: true }));
  return store;
}
