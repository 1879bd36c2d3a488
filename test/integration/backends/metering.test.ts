import { expect, test } from "vitest";
import { createLambdaHandler } from "../../../functions/runtime/handler.ts";
import { withBackend } from "../../../src/backends/open-backend.ts";
import { readUsage } from "../../../src/workflow/cost.ts";
import { createTemporaryDirectory } from "../../support/posts.ts";

const withTaskRunner = (action) =>
  withBackend(
    { store: createTemporaryDirectory() },
    (resources) => {
      const context = {
        memoryLimitInMB: "1024",
        getRemainingTimeInMillis: () => 900_000,
        host: { name: "score", resources },
      };
      return action((task) => createLambdaHandler(task)({ run: "r" }, context), resources);
    },
    { create: true },
  );

test("requests are counted as AWS bills them, for a task that fails too", () =>
  withTaskRunner(async (runTask, { objects }) => {
    await runTask(async (_, { objects, table }) => {
      await objects.put("a", "text");
      await objects.get("a");
      await objects.list("");
      await table.putMany([
        { pk: "p", sk: "1", text: "é".repeat(2500) },
        { pk: "p", sk: "2" },
      ]);
      await table.query({ pk: "p" });
    });
    await expect(
      runTask((_, { objects }) => objects.get("a").then(() => Promise.reject(new Error("no")))),
    ).rejects.toThrow("no");

    const usage = await readUsage(objects, "r");
    expect(usage.requests).toEqual({ lambda: 2, s3Reads: 2, s3Writes: 2 + 2, readUnits: 2, writeUnits: 5 + 1 });
    expect(usage.gbSeconds).toBeGreaterThan(0);
    expect(usage.costUsd).toBeCloseTo(2 * 25e-6 + 4 * 5e-6 + 6 * 0.625e-6 + 1.45e-6 + usage.gbSeconds * 13.3334e-6, 5);
  }));

test("every task sees the same object store, since models are cached by it", () =>
  withTaskRunner(async (runTask) => {
    const getTaskObjectStore = () => runTask(async (_, { objects }) => objects);
    expect(await getTaskObjectStore()).toBe(await getTaskObjectStore());
  }));
