// Times `tag`, `train` and `erase` through the executable on small and large inputs, and each bundle's load time.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { program } from "commander";
import { getDistPath, readManifest } from "../src/backends/manifest.ts";
import { addDays } from "../src/core/dates.ts";
import type { Event } from "../src/core/event.ts";
import { buildDemoDay, DEMO_DAY_COUNT } from "../src/demo/demo-stream.ts";
import { generateDay } from "../src/demo/generator.ts";
import { BENCHMARK_DATE, copyStore, DEFAULT_CACHE_DIRECTORY, prepareHistoryStore } from "./history-store.ts";
import { measureCommand } from "./measure.ts";

const { cache, reuse } = program
  .option("--cache <dir>", "where generated days and prepared stores are kept", DEFAULT_CACHE_DIRECTORY)
  .option("--reuse", "take a store that another build prepared")
  .parse()
  .opts();

const rows: Record<string, object> = {};
const formatJsonLines = (values: object[]) => values.map((value) => `${JSON.stringify(value)}\n`).join("");

function timeCommand(name: string, args: string[], input?: string): void {
  const { cpuMs, wallMs, peakRssBytes } = measureCommand(args, { input });
  const [cpu, wall] = [cpuMs, wallMs].map((ms) => Number((ms / 1000).toFixed(1)));
  rows[name] = { "CPU s": cpu, "wall s": wall, "peak MB": Math.round(peakRssBytes / 2 ** 20) };
}

function generateTexts(count: number): string[] {
  const texts: string[] = [];
  for (let day = 0; texts.length < count; day++) {
    for (const line of generateDay({ ...buildDemoDay(day % DEMO_DAY_COUNT), date: addDays(BENCHMARK_DATE, day) }))
      texts.push(JSON.parse(line).text);
  }
  return texts.slice(0, count);
}

function timeTagger(directory: string, store: string): void {
  for (const count of [1, 100_000]) timeCommand(`tag, ${count} posts`, ["tag"], `${generateTexts(count).join("\n")}\n`);
  for (const count of [100, 10_000]) {
    const file = join(directory, "salience.jsonl");
    const addSalienceLabel = (text: string) => ({ text, salient: /(?<= )[A-Z][a-z]+(?= )/.exec(text) ?? [] });
    writeFileSync(file, formatJsonLines(generateTexts(count).map(addSalienceLabel)));
    timeCommand(`train salience, ${count} posts`, ["train", "salience", file, "--store", store]);
  }
}

/** The verdicts are arbitrary, since only the time matters. */
function timeStore(name: string, directory: string, store: string): void {
  const listArguments = [
    "events",
    "--from",
    "2000-01-01",
    "--all",
    "--top",
    "1000",
    "--format",
    "jsonl",
    "--store",
    store,
  ];
  const lines = measureCommand(listArguments).output.trim().split("\n");
  const events = lines.map((line): Event => JSON.parse(line));
  const file = join(directory, "labels.jsonl");
  writeFileSync(file, formatJsonLines(events.map(({ id }, index) => ({ id, verdict: index % 2 ? "yes" : "no" }))));
  timeCommand(`label import, ${events.length} events`, ["label", "import", file, "--as", "bench", "--store", store]);
  timeCommand(`train significance, ${events.length} events`, ["train", "significance", "--store", store]);
  timeCommand(`erase a post, ${name}`, ["erase", "--post", events[events.length - 1].headline.id, "--store", store]);
}

/** Imports the bundle in a new process, as in a Lambda cold start. */
function measureLoadTimeMs(name: string): number {
  const url = JSON.stringify(pathToFileURL(getDistPath("functions", `${name}.mjs`)).href);
  const script = `const start = performance.now(); await import(${url}); console.log(performance.now() - start);`;
  return Math.round(Number(execFileSync(process.execPath, ["--input-type=module", "--eval", script])));
}

mkdirSync(cache, { recursive: true });
const historyStore = await prepareHistoryStore({
  cache,
  reuse,
  days: 7,
  postsPerDay: 1_000_000,
  preset: "default",
  lang: "en",
});
const directory = mkdtempSync(join(cache, "run-"));
try {
  const [smallStore, largeStore] = [join(directory, "small"), join(directory, "large")];
  measureCommand(["demo", "--store", smallStore]);
  copyStore(historyStore, largeStore);
  timeStore("the sample", directory, smallStore);
  timeStore("7 million posts", directory, largeStore);
  timeTagger(directory, smallStore);
} finally {
  rmSync(directory, { recursive: true, force: true });
}
console.table(rows);
const loadTimes = Object.keys(readManifest().functions).map((name) => `${name} ${measureLoadTimeMs(name)}`);
console.log(`Loading each handler's bundle, in ms: ${loadTimes.join(", ")}`);
console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.version}`);
