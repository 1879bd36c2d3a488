// Stores of generated history for the benchmarks. They are slow to create, so they are cached between runs.
import { cpSync, existsSync, linkSync, readdirSync, readFileSync, renameSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { getStoreLayout } from "../src/backends/local/layout.ts";
import { getDistPath } from "../src/backends/manifest.ts";
import { addDays, listDatesInRange } from "../src/core/dates.ts";
import { computeFingerprint } from "../src/core/fingerprint.ts";
import { writeLargeDay } from "./large-stream.ts";
import { measureCommand } from "./measure.ts";

export const BENCHMARK_DATE = "2024-03-08";
export const DEFAULT_CACHE_DIRECTORY = join(tmpdir(), "burstline-bench");

export interface HistoryOptions {
  cache: string;
  days: number;
  postsPerDay: number;
  preset: string;
  lang: string;
  /** Whether to accept a cached store that a different build created. */
  reuse?: boolean;
}

function computeBuildFingerprint(): string {
  const names = readdirSync(getDistPath("functions")).filter((name) => name.endsWith(".mjs"));
  return computeFingerprint(Buffer.concat(names.map((name) => readFileSync(getDistPath("functions", name)))));
}

/** Returns the path of a store in which the `days` days before BENCHMARK_DATE have been processed. */
export async function prepareHistoryStore({
  cache,
  days,
  postsPerDay,
  preset,
  lang,
  reuse,
}: HistoryOptions): Promise<string> {
  const shape = { posts: postsPerDay, events: 500, giantShare: 0, files: 24 };
  const prefix = `store_${preset}_${days}_${postsPerDay}_`;
  const cachedStores = readdirSync(cache).filter((name) => name.startsWith(prefix));
  const store = join(cache, (reuse && cachedStores[0]) || prefix + computeBuildFingerprint());
  if (existsSync(store)) return store;

  const temporaryStore = join(cache, "temporary");
  for (const staleName of [...cachedStores, "temporary"])
    rmSync(join(cache, staleName), { recursive: true, force: true });
  const dayDirectories: string[] = [];
  for (const date of listDatesInRange(addDays(BENCHMARK_DATE, -days), addDays(BENCHMARK_DATE, -1))) {
    console.error(`Generating ${date}`);
    dayDirectories.push(await writeLargeDay(cache, date, shape));
  }
  console.error("Running the earlier days");
  measureCommand(["run", ...dayDirectories, "--store", temporaryStore, "--preset", preset, "--lang", lang]);
  renameSync(temporaryStore, store);
  return store;
}

/** Copies a store. Objects are immutable, so they are hard-linked. */
export function copyStore(from: string, to: string): void {
  const copyOrLink = (source: string, target: string) => {
    const isObject = !relative(getStoreLayout(from).objects, source).startsWith("..");
    if (!isObject || statSync(source).isDirectory()) return true;
    linkSync(source, target);
    return false;
  };
  cpSync(from, to, { recursive: true, filter: copyOrLink });
}
