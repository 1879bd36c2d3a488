// Runs the built `start` function in real worker threads, against a stub table.
import { Worker } from "node:worker_threads";
import { expect, onTestFinished, test, vi } from "vitest";
import { WorkerPool } from "../../../src/backends/local/worker-pool.ts";
import { createRunId } from "../../../src/storage/runs/request.ts";
import { createTemporaryDirectory } from "../../support/posts.ts";

/** Every table method calls `onTableCall`. `listThreads` returns the workers that the pool has started. */
function createPool(onTableCall) {
  const listenerSpy = vi.spyOn(Worker.prototype, "on");
  const pool = new WorkerPool(createTemporaryDirectory(), { get: onTableCall, put: onTableCall, query: onTableCall });
  onTestFinished(() => pool.close().finally(() => listenerSpy.mockRestore()));
  return {
    invokeStart: () => pool.invoke("start", { run: createRunId(), request: {} }),
    listThreads: () => [...new Set(listenerSpy.mock.contexts)].filter((emitter) => emitter instanceof Worker),
  };
}

const rejectWithNamedError = () => Promise.reject(Object.assign(new Error("throttled"), { name: "TableError" }));

test("an error keeps its name from the table to the worker and back, and the worker is reused", async () => {
  const { invokeStart, listThreads } = createPool(rejectWithNamedError);
  expect(listThreads()).toHaveLength(0);
  for (let attempt = 0; attempt < 2; attempt++) {
    await expect(invokeStart()).rejects.toMatchObject({ name: "TableError", message: "throttled" });
  }
  expect(listThreads()).toHaveLength(1);
});

test("a worker that exits fails its task, and is replaced", async () => {
  const onTableCall = vi.fn(rejectWithNamedError);
  const { invokeStart, listThreads } = createPool(onTableCall);
  onTableCall.mockImplementationOnce(() => listThreads()[0].terminate());
  await expect(invokeStart()).rejects.toThrow("worker thread exited");
  await expect(invokeStart()).rejects.toMatchObject({ name: "TableError" });
  expect(listThreads()).toHaveLength(2);
});
