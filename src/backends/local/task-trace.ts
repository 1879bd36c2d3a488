// Records each task's time and memory use for the benchmarks.
import { appendFileSync } from "node:fs";
import type { TaskRequest, TaskResult } from "./worker.ts";

/** One line of the file that BURSTLINE_TRACE names. */
export interface TaskTrace {
  task: string;
  date?: string;
  shard?: number;
  /** Relative to the start of the process. */
  startMs: number;
  wallMs: number;
  /** CPU time of the task's thread, excluding zlib, garbage collection and the table on other threads. Linux only. */
  cpuMs?: number;
  /** CPU time of the whole process during the task. With one worker, this is the task's full cost. */
  processCpuMs: number;
  /** Peak resident set size of the whole process during the task. */
  peakRssBytes: number;
}

const RSS_SAMPLE_INTERVAL_MS = 20;

export async function traceTask(traceFile: string, { name, payload }: TaskRequest, runTask: () => Promise<TaskResult>) {
  let peakRssBytes = 0;
  const sampleRss = () => {
    peakRssBytes = Math.max(peakRssBytes, process.memoryUsage.rss());
  };
  const timer = setInterval(sampleRss, RSS_SAMPLE_INTERVAL_MS);
  const [startMs, cpuBefore] = [performance.now(), process.cpuUsage()];
  const result = await runTask().finally(() => clearInterval(timer));
  sampleRss();
  const { user, system } = process.cpuUsage(cpuBefore);
  const { date, shard } = payload as Pick<TaskTrace, "date" | "shard">;
  const times = { startMs, wallMs: performance.now() - startMs, cpuMs: result.threadCpuMs };
  const trace: TaskTrace = { task: name, date, shard, ...times, processCpuMs: (user + system) / 1000, peakRssBytes };
  appendFileSync(traceFile, `${JSON.stringify(trace)}\n`);
  return result;
}
