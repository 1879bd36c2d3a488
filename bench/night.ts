// Times one nightly run through the executable, by stage, relative to the cost of only reading its input.

import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import type { TaskTrace } from "../src/backends/local/task-trace.ts";
import { BENCHMARK_DATE, copyStore, DEFAULT_CACHE_DIRECTORY, prepareHistoryStore } from "./history-store.ts";
import { writeLargeDay } from "./large-stream.ts";
import { type Measurement, measureCommand, measureFloor } from "./measure.ts";

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
const max = (values: number[]) => values.reduce((result, value) => Math.max(result, value), 0);
const toSeconds = (ms: number) => Number((ms / 1000).toFixed(2));
const getCpuMs = (task: TaskTrace) => task.cpuMs ?? task.wallMs;

/** The time during which at least one of the tasks was running. */
function computeBusyMs(tasks: TaskTrace[]): number {
  let busyMs = 0;
  let busyUntilMs = 0;
  for (const { startMs, wallMs } of tasks.toSorted((a, b) => a.startMs - b.startMs)) {
    busyMs += Math.max(0, startMs + wallMs - Math.max(busyUntilMs, startMs));
    busyUntilMs = Math.max(busyUntilMs, startMs + wallMs);
  }
  return busyMs;
}

function printReport(run: Measurement, floor: { cpuMs: number; posts: number }): void {
  const buildCpuColumns = (cpuMs: number) => ({
    "CPU s": toSeconds(cpuMs),
    "× floor": Number((cpuMs / floor.cpuMs).toFixed(2)),
  });
  const toMegabytes = (bytes: number) => Math.round(bytes / 2 ** 20);
  const stages = [...new Set(run.tasks.map(({ task }) => task))].map((name) => ({
    name,
    tasks: run.tasks.filter(({ task }) => task === name),
  }));
  const stageRows = stages.map(({ name, tasks }) => [
    name,
    {
      tasks: tasks.length,
      ...buildCpuColumns(sum(tasks.map(getCpuMs))),
      "wall s": toSeconds(computeBusyMs(tasks)),
      "longest s": toSeconds(max(tasks.map(({ wallMs }) => wallMs))),
      "peak MB": toMegabytes(max(tasks.map(({ peakRssBytes }) => peakRssBytes))),
    },
  ]);
  console.table({
    ...Object.fromEntries(stageRows),
    "other threads": buildCpuColumns(run.cpuMs - sum(run.tasks.map(getCpuMs))),
    "whole command": {
      ...buildCpuColumns(run.cpuMs),
      "wall s": toSeconds(run.wallMs),
      "peak MB": toMegabytes(run.peakRssBytes),
    },
    floor: buildCpuColumns(floor.cpuMs),
  });
  const slowestPathMs = sum(stages.map(({ tasks }) => max(tasks.map(({ wallMs }) => wallMs))));
  console.log(`${floor.posts} posts, ${Math.round((floor.posts / run.cpuMs) * 1000)} for each CPU second`);
  console.log(`Wall time is ${(run.wallMs / run.cpuMs).toFixed(2)} of CPU time`);
  console.log(`Slowest path, were each Map fully parallel: ${toSeconds(slowestPathMs)} s`);
  console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.version}`);
}

const MILLION = 1_000_000;

const command = new Command("npm run bench --")
  .argument("[directory]", "real posts in the plain format, to run whole in place of a generated night")
  .option("--posts <n>", "posts in the night", Number, MILLION)
  .option("--events <n>", "events in the night, of eight terms each", Number, 500)
  .option("--giant <share>", "the share of the posts that the largest event holds", Number, 0)
  .option("--files <n>", "files that the night comes in", Number, 24)
  .option("--history <days>", "earlier days in the store, of up to a million posts each", Number, 7)
  .option("--preset <name>", "default or paper", "default")
  .option("--lang <codes>", "the stream's languages", "en")
  .option("--workers <n>", "tasks at once; with 1, a stage's peak memory is that of one function")
  .option("--runs <n>", "times to measure; the table is of the run with the median ratio to its floor", Number, 1)
  .option("--cache <dir>", "where generated days and prepared stores are kept", DEFAULT_CACHE_DIRECTORY)
  .option("--reuse", "take a store that another build prepared")
  .parse();
const options = command.opts();
const settings = ["--preset", options.preset, "--lang", options.lang];

function measureOnce(input: string, historyStore: string | undefined) {
  const store = mkdtempSync(join(options.cache, "run-"));
  try {
    if (historyStore) copyStore(historyStore, store);
    const floor = measureFloor(input);
    const run = measureCommand(["run", input, "--store", store, ...settings], {
      env: { BURSTLINE_WORKERS: options.workers },
    });
    return { run, floor, ratio: run.cpuMs / floor.cpuMs };
  } finally {
    rmSync(store, { recursive: true, force: true });
  }
}

mkdirSync(options.cache, { recursive: true });
const [inputDirectory] = command.args;
const shape = { posts: options.posts, events: options.events, giantShare: options.giant, files: options.files };
const input = inputDirectory ?? (await writeLargeDay(options.cache, BENCHMARK_DATE, shape));
const { cache, preset, lang, reuse } = options;
const historyOptions = {
  cache,
  preset,
  lang,
  reuse,
  days: options.history,
  postsPerDay: Math.min(options.posts, MILLION),
};
const historyStore = inputDirectory ? undefined : await prepareHistoryStore(historyOptions);
const results = Array.from({ length: options.runs }, () => measureOnce(input, historyStore));
const { run, floor } = results.sort((a, b) => a.ratio - b.ratio)[results.length >> 1];
console.error(run.messages);
printReport(run, floor);
if (results.length > 1) console.log(`All runs: ${results.map(({ ratio }) => ratio.toFixed(1)).join(", ")} × the floor`);
