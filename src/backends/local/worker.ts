// The entry point of a worker thread. Like a Lambda instance, it runs the deployed bundles, one task at a time.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { setFlagsFromString } from "node:v8";
import { workerData } from "node:worker_threads";
import { type Endpoint, expose, wrap } from "comlink";
import { FileSystemObjectStore } from "../../storage/objects/file-system-store.ts";
import type { Table } from "../../storage/table/table.ts";
import type { Handler } from "../../workflow/task.ts";
import { getDistPath, readManifest } from "../manifest.ts";

interface WorkerData {
  /** Carries tasks from the main thread, and table calls to it. */
  port: Endpoint;
  objectsDirectory: string;
  measureCpu: boolean;
}

export interface TaskRequest {
  name: string;
  payload: unknown;
}

export interface TaskResult {
  output: unknown;
  threadCpuMs?: number;
}

export type RunTask = typeof runTask;

// Disable V8's most expensive optimisations. A run lasts seconds and each worker compiles its own copy of the code, so
// they cost up to a fifth of a short run's CPU time with no measurable gain.
setFlagsFromString("--no-turbo-escape --no-turbo-loop-peeling --max-inlined-bytecode-size-cumulative=600");

const { port, objectsDirectory, measureCpu } = workerData as WorkerData;
const { functions } = readManifest();
const handlers = new Map<string, Handler>();

const resources = {
  objects: new FileSystemObjectStore(objectsDirectory),
  // A proxy to the main thread's DynamoDB client, so that no worker loads the SDK or has to find the table's leader.
  table: wrap<Table>(port),
};

async function loadHandler(name: string): Promise<Handler> {
  const { handler } = await import(pathToFileURL(getDistPath("functions", `${name}.mjs`)).href);
  handlers.set(name, handler);
  return handler;
}

/** Returns this thread's user plus system time. Linux reports both in hundredths of a second. */
function readThreadCpuMs(): number {
  const stat = readFileSync("/proc/thread-self/stat", "utf8");
  const [user, system] = stat.slice(stat.lastIndexOf(")")).split(" ").slice(12, 14);
  return (Number(user) + Number(system)) * 10;
}

async function runTask({ name, payload }: TaskRequest): Promise<TaskResult> {
  const cpuBefore = measureCpu ? readThreadCpuMs() : 0;
  const { memoryMb, timeoutSeconds } = functions[name];
  const deadline = Date.now() + timeoutSeconds * 1000;
  const handler = handlers.get(name) ?? (await loadHandler(name));
  const output = await handler(payload, {
    memoryLimitInMB: String(memoryMb),
    getRemainingTimeInMillis: () => deadline - Date.now(),
    host: { name, resources },
  });
  return { output, threadCpuMs: measureCpu ? readThreadCpuMs() - cpuBefore : undefined };
}

expose(runTask, port);
