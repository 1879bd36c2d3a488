import type { RunRequest } from "../../storage/runs/request.ts";
import type { Table } from "../../storage/table/table.ts";
import { readManifest } from "../manifest.ts";
import { executeStateMachine } from "./interpreter.ts";
import { WorkerPool } from "./worker-pool.ts";

/** Local tasks are never throttled, so retries need no backoff. */
const RETRY_INTERVAL_MS = 20;

/** Runs the workflow locally: the interpreter on the main thread, and the functions in worker threads. */
export class LocalRuntime {
  private readonly pool: WorkerPool;
  private readonly abortController = new AbortController();

  constructor(objectsDirectory: string, table: Table) {
    this.pool = new WorkerPool(objectsDirectory, table);
  }

  async executeRun(run: string, request: RunRequest): Promise<{ failure?: string }> {
    const result = await executeStateMachine("Range", run, request, {
      machines: readManifest().machines,
      invoke: this.pool.invoke,
      retryWaitMs: RETRY_INTERVAL_MS,
      signal: this.abortController.signal,
    });
    return "error" in result ? { failure: result.error.Cause } : {};
  }

  close(): Promise<void> {
    this.abortController.abort();
    return this.pool.close();
  }
}
