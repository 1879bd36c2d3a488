// Seeded injection of the faults that AWS can cause in a task.
import { DynamoTable } from "../../src/storage/table/dynamo-table.ts";
import { createDynamoClient, runTask } from "./harness.ts";

const WRITE_METHODS = ["put", "create", "putStream", "delete", "putMany", "deleteMany"];
/** The workflow attempts a task four times, so it must recover from this many faults. */
const MAX_FAULTS_PER_TASK = 2;

const createInjectedError = (name) => Object.assign(new Error(`Injected ${name}`), { name });

/** Replaces each method of `target` by `interceptor(method, call)`. */
const interceptCalls = (target, interceptor) =>
  new Proxy(target, {
    get:
      (_, method) =>
      (...args) =>
        interceptor(method, () => target[method](...args)),
  });

/** A real client whose batch writes sometimes return `UnprocessedItems`. */
function createThrottledClient(random, observations) {
  const client = createDynamoClient();
  const truncateBatch = (next, context) => async (args) => {
    if (context.commandName !== "BatchWriteItemCommand" || random() > 0.4) return next(args);
    observations.add("unprocessed items");
    const [[table, requests]] = Object.entries(args.input.RequestItems);
    const processedCount = Math.floor(random() * requests.length);
    if (processedCount > 0) {
      await next({ ...args, input: { RequestItems: { [table]: requests.slice(0, processedCount) } } });
    }
    return { output: { $metadata: {}, UnprocessedItems: { [table]: requests.slice(processedCount) } } };
  };
  client.middlewareStack.add(truncateBatch, { step: "initialize" });
  return client;
}

/**
 * Returns an `invoke` whose tasks are throttled, get errors, are killed at a write, yield early or run twice.
 * @param options.observations A set that receives the name of each injected fault.
 * @param options.afterWrite Called after each write, so that a reader can run between any two.
 * @param options.failingTask The name of a task whose every attempt fails.
 */
export function createFaultyInvoker(store, { random, observations, afterWrite, failingTask }) {
  const client = createThrottledClient(random, observations);
  const table = new DynamoTable(client, store.tableName);
  const faultCountByTask = new Map();

  async function runAttempt(name, payload, fault) {
    let callsBeforeFault = Math.floor(random() ** 2 * 12);
    let isTerminated = false;
    const calls = [];
    const injectFault = async (method, call) => {
      if (isTerminated) throw createInjectedError("Sandbox.Timedout");
      const isWrite = WRITE_METHODS.includes(method);
      const faultInjected = fault && (isWrite || fault !== "killed") && callsBeforeFault-- === 0;
      if (faultInjected) isTerminated = fault === "killed";
      // Half of the failed calls take effect, since the caller of a failed write cannot know whether it did.
      const result = faultInjected && random() < 0.5 ? undefined : await calls[calls.push(call()) - 1];
      if (isWrite) await afterWrite(name);
      if (!faultInjected) return result;
      observations.add(fault).add(`fault in ${name}`);
      throw createInjectedError(fault === "killed" ? "Sandbox.Timedout" : fault);
    };
    const services = { objects: interceptCalls(store.objects, injectFault), table: interceptCalls(table, injectFault) };
    try {
      return await runTask(name, payload, { ...services, isTimeToYield: () => random() < 0.3 });
    } finally {
      isTerminated = true;
      await Promise.allSettled(calls);
    }
  }

  async function invoke(name, payload) {
    if (name === failingTask) {
      await runAttempt(name, payload, "killed").catch(() => {});
      throw createInjectedError("Sandbox.Timedout");
    }
    const taskKey = JSON.stringify([name, payload]);
    const faultCount = faultCountByTask.get(taskKey) ?? 0;
    const sample = faultCount < MAX_FAULTS_PER_TASK ? random() : 1;
    if (sample > 0.45) return runAttempt(name, payload);
    faultCountByTask.set(taskKey, faultCount + 1);
    if (sample < 0.04) {
      observations.add("throttled invocation");
      throw createInjectedError("Lambda.TooManyRequestsException");
    }
    if (sample < 0.12) {
      observations.add("run twice");
      await runAttempt(name, payload);
      return runAttempt(name, payload);
    }
    if (sample < 0.17) return runAttempt(name, payload, "ThrottlingException");
    return runAttempt(name, payload, sample < 0.22 ? "InternalServerError" : "killed");
  }

  return { invoke, close: () => client.destroy() };
}
