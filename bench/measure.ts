// Measures the CPU time, wall time and memory of the executable, and of the floor: only reading the same input.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import type { TaskTrace } from "../src/backends/local/task-trace.ts";
import { getDistPath } from "../src/backends/manifest.ts";

export interface Measurement {
  cpuMs: number;
  wallMs: number;
  peakRssBytes: number;
  tasks: TaskTrace[];
}

const FLOOR_RUNS = 3;
const PARSE_CHUNK_BYTES = 2 ** 16;

const USAGE_HOOK_SOURCE = `
  import { writeFileSync } from "node:fs";
  import { isMainThread } from "node:worker_threads";
  if (isMainThread) process.on("exit", () => writeFileSync(process.env.USAGE, JSON.stringify(process.resourceUsage())));`;

/** Runs the built executable. The figures cover the whole process: workers, zlib, garbage collection and dynalite. */
export function measureCommand(
  args: string[],
  { env, input }: { env?: NodeJS.ProcessEnv; input?: string } = {},
): Measurement & { output: string; messages: string } {
  const temporaryDirectory = mkdtempSync(join(tmpdir(), "burstline-measure-"));
  const [USAGE, BURSTLINE_TRACE] = [join(temporaryDirectory, "usage"), join(temporaryDirectory, "trace")];
  const hook = `data:text/javascript,${encodeURIComponent(USAGE_HOOK_SOURCE)}`;
  const startTime = performance.now();
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    ["--import", hook, getDistPath("cli", "burstline.mjs"), ...args],
    {
      env: { ...process.env, ...env, USAGE, BURSTLINE_TRACE },
      input,
      maxBuffer: Infinity,
      encoding: "utf8",
    },
  );
  const wallMs = performance.now() - startTime;
  if (status !== 0) throw new Error(`burstline ${args.join(" ")} failed:\n${stderr}`);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(readFileSync(USAGE, "utf8"));
  const trace = readFileSync(BURSTLINE_TRACE, { encoding: "utf8", flag: "a+" });
  rmSync(temporaryDirectory, { recursive: true });
  const tasks = trace.split("\n").flatMap((line) => (line ? JSON.parse(line) : []));
  return {
    cpuMs: (userCPUTime + systemCPUTime) / 1000,
    wallMs,
    peakRssBytes: maxRSS * 1024,
    tasks,
    output: stdout,
    messages: stderr,
  };
}

function parseLines(bytes: Buffer): number {
  let postCount = 0;
  for (let start = 0; start < bytes.length; ) {
    const end = bytes.indexOf(10, start + PARSE_CHUNK_BYTES) + 1 || bytes.length;
    for (const line of bytes.toString("utf8", start, end).split("\n")) if (line && JSON.parse(line)) postCount++;
    start = end;
  }
  return postCount;
}

/** Returns the minimum CPU time, over FLOOR_RUNS runs, to gunzip the files in `directory` and parse each line. */
export function measureFloor(directory: string): { cpuMs: number; posts: number } {
  let cpuMs = Infinity;
  let posts = 0;
  for (let run = 0; run < FLOOR_RUNS; run++) {
    const startUsage = process.cpuUsage();
    posts = 0;
    for (const name of readdirSync(directory)) {
      const bytes = readFileSync(join(directory, name));
      posts += parseLines(name.endsWith(".gz") ? gunzipSync(bytes) : bytes);
    }
    const { user, system } = process.cpuUsage(startUsage);
    cpuMs = Math.min(cpuMs, (user + system) / 1000);
  }
  return { cpuMs, posts };
}
