// The local substitute for Lambda: a pool of worker threads that each run one task at a time.
import { availableParallelism } from "node:os";
import { MessageChannel, Worker } from "node:worker_threads";
import { type Endpoint, expose, type Remote, wrap } from "comlink";
import pLimit from "p-limit";
import { InputError } from "../../core/errors.ts";
import type { Table } from "../../storage/table/table.ts";
import { getDistPath } from "../manifest.ts";
import { traceTask } from "./task-trace.ts";
import type { RunTask, TaskRequest, TaskResult } from "./worker.ts";

/** Bounds memory use: each worker may hold a whole shard. */
const MAX_DEFAULT_WORKERS = 8;

function getPoolSize(): number {
  const { BURSTLINE_WORKERS } = process.env;
  const size = Number(BURSTLINE_WORKERS || Math.min(availableParallelism(), MAX_DEFAULT_WORKERS));
  if (Number.isInteger(size) && size >= 1) return size;
  throw new InputError(`BURSTLINE_WORKERS must be an integer of 1 or more, but is "${BURSTLINE_WORKERS}"`);
}

interface PooledWorker {
  thread: Worker;
  runTask: Remote<RunTask>;
  /** Rejects the task in progress, which would otherwise never settle if the thread exits. */
  rejectTask?(error: Error): void;
}

/** Starts workers on demand, and replaces any that exits. Errors keep their `name`, which the retry policy matches. */
export class WorkerPool {
  private readonly limit = pLimit(getPoolSize());
  private readonly traceFile = process.env.BURSTLINE_TRACE;
  private readonly workers = new Set<PooledWorker>();
  /** A stack, because the most recently used worker has the most code already optimised by V8. */
  private idleWorkers: PooledWorker[] = [];
  private isClosed = false;

  constructor(
    private readonly objectsDirectory: string,
    private readonly table: Table,
  ) {}

  readonly invoke = (name: string, payload: unknown): Promise<unknown> =>
    this.limit(async () => {
      if (this.isClosed) throw new Error(`Cannot run task ${name}: the worker pool is closed`);
      const request = { name, payload };
      const runTask = () => this.runOnIdleWorker(request);
      return (await (this.traceFile ? traceTask(this.traceFile, request, runTask) : runTask())).output;
    });

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all([...this.workers].map(({ thread }) => thread.terminate()));
  }

  private async runOnIdleWorker(request: TaskRequest): Promise<TaskResult> {
    const worker = this.idleWorkers.pop() ?? this.startWorker();
    try {
      return await new Promise((resolve, reject) => {
        worker.rejectTask = reject;
        worker.runTask(request).then(resolve, reject);
      });
    } finally {
      if (this.workers.has(worker)) this.idleWorkers.push(worker);
    }
  }

  private startWorker(): PooledWorker {
    const { port1, port2 } = new MessageChannel();
    const measureCpu = Boolean(this.traceFile) && process.platform === "linux";
    const workerData = { objectsDirectory: this.objectsDirectory, measureCpu, port: port2 };
    // A worker fails if it inherits an option of the calling program that is about its entry point, such as --input-type.
    const thread = new Worker(getDistPath("cli", "worker.mjs"), { execArgv: [], workerData, transferList: [port2] });
    // A MessagePort is an EventTarget at run time, but Node's types omit `addEventListener`.
    const endpoint = port1 as unknown as Endpoint;
    expose(this.table, endpoint);
    const worker: PooledWorker = { thread, runTask: wrap<RunTask>(endpoint) };
    const removeWorker = (error: Error) => {
      this.workers.delete(worker);
      this.idleWorkers = this.idleWorkers.filter((other) => other !== worker);
      worker.rejectTask?.(error);
    };
    thread.on("error", removeWorker);
    thread.on("exit", (code) => removeWorker(new Error(`The task's worker thread exited with code ${code}`)));
    this.workers.add(worker);
    return worker;
  }
}
