// Runs the synthesised state machines with stub functions.
import { setImmediate as tick } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { caughtErrorSchema } from "../../../functions/runtime/handler.ts";
import { executeStateMachine, listStates } from "../../../src/backends/local/interpreter.ts";
import { RUN_FAILED, readManifest } from "../../../src/backends/manifest.ts";
import { addDays } from "../../../src/core/dates.ts";
import { createEmptyUsage, recordUsage } from "../../../src/storage/runs/usage.ts";
import { readUsage } from "../../../src/workflow/cost.ts";
import { createTemporaryObjectStore } from "../../support/posts.ts";

const { machines } = readManifest();
const createRange = (count) => Array.from({ length: count }, (_, index) => index);
const createDates = (count) => createRange(count).map((index) => addDays("2024-01-01", index));
const rejectWith = (name, message) => Promise.reject(Object.assign(new Error(message), { name }));

async function runRange({ batches = 2, count = 2, detect = 2, shards = 2, ...overrides } = {}) {
  const defaultStubs = {
    start: () => ({ batches: createRange(batches) }),
    ingest: () => ({ more: false, resume: null }),
    erase: () => ({ more: false, after: "" }),
    plan: () => ({
      generation: "g",
      count: createDates(count).map((date) => ({ date, shards: createRange(shards) })),
      detect: createDates(detect),
    }),
    "mark-bursts": () => ({ termShards: createRange(shards), postShards: createRange(shards) }),
    publish: () => ({ more: false, next: 0 }),
    finish: ({ error }) => ({ failed: error !== undefined }),
  };
  const observed = { calls: [], states: [], activeCount: 0, maxConcurrency: 0 };
  const invoke = async (name, payload) => {
    observed.calls.push({ name, ...payload });
    observed.maxConcurrency = Math.max(observed.maxConcurrency, ++observed.activeCount);
    await tick();
    observed.activeCount--;
    return (overrides[name] ?? defaultStubs[name])?.(payload);
  };
  const onState = (name) => observed.states.push(name);
  const result = await executeStateMachine(
    "Range",
    "r",
    { nightly: true },
    { machines, invoke, retryWaitMs: 0, onState },
  );
  return { result, ...observed, listCallsTo: (name) => observed.calls.filter((call) => call.name === name) };
}

test("a day goes through every step, in order", async () => {
  const { result, calls } = await runRange({ batches: 1, count: 1, detect: 1, shards: 1 });
  expect(result).toEqual({ output: { failed: false } });
  expect(calls.map(({ name }) => name).join(" ")).toBe(
    "start ingest erase plan count-terms merge-counts mark-bursts similarity cluster score tag-posts tag-entities publish finish",
  );
  expect(calls[0]).toEqual({ name: "start", run: "r", request: { nightly: true } });
  expect(calls[7]).toEqual({ name: "similarity", run: "r", generation: "g", date: "2024-01-01", shard: 0 });
});

test("a run with nothing to do succeeds", async () => {
  const { calls } = await runRange({ batches: 0, count: 0, detect: 0 });
  expect(calls.map(({ name }) => name)).toEqual(["start", "erase", "plan", "publish", "finish"]);
});

test("a task that runs for an hour does not time out, as on AWS", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => vi.useRealTimers());
  const cluster = () => vi.advanceTimersByTimeAsync(3_600_000).then(() => ({}));
  const { listCallsTo } = await runRange({ detect: 1, cluster });
  expect([
    listCallsTo("cluster").length,
    listCallsTo("tag-entities").length,
    listCallsTo("record-failure").length,
  ]).toEqual([1, 1, 0]);
});

test("a long task is called again with its cursor", async () => {
  const { listCallsTo } = await runRange({
    batches: 1,
    ingest: ({ resume }) => ({ more: resume === null, resume: "here" }),
    publish: ({ next }) => ({ more: next < 20, next: next + 10 }),
  });
  expect(listCallsTo("ingest").map(({ resume }) => resume)).toEqual([null, "here"]);
  expect(listCallsTo("publish").map(({ next }) => next)).toEqual([0, 10, 20]);
});

test("a run uses at most 9 of a new account's 10 concurrent Lambdas", async () => {
  expect((await runRange({ batches: 30, count: 12, detect: 12, shards: 12 })).maxConcurrency).toBe(9);
});

test("a failed day is recorded with its cause, its queued shards never run, and other days continue", async () => {
  const { listCallsTo } = await runRange({
    shards: 30,
    similarity: ({ date }) => (date === "2024-01-01" ? rejectWith("FormatError", "damaged") : {}),
  });
  expect(listCallsTo("record-failure").map(({ date, error }) => [date, caughtErrorSchema.parse(error)])).toEqual([
    ["2024-01-01", "damaged"],
  ]);
  expect(listCallsTo("similarity").filter(({ date }) => date === "2024-01-01").length).toBeLessThan(10);
  expect(listCallsTo("tag-entities").map(({ date }) => date)).toEqual(["2024-01-02"]);
});

test.each([
  ["InputError", 1],
  ["TypeError", 4],
  ["Lambda.TooManyRequestsException", 21],
])("%s is tried %i times, and then reaches Finish", async (name, attempts) => {
  const { result, listCallsTo } = await runRange({ plan: () => rejectWith(name, "no") });
  expect(listCallsTo("plan")).toHaveLength(attempts);
  expect(listCallsTo("finish")[0].error.Error).toBe(name);
  expect(result.error.Error).toBe(RUN_FAILED);
});

test("a payload is limited to 256 KiB, counted in bytes", async () => {
  const { listCallsTo } = await runRange({ erase: () => ({ more: false, after: "é".repeat(140_000) }) });
  expect(listCallsTo("finish")[0].error.Error).toBe("States.DataLimitExceeded");
});

test("the longest run fits the history limit, even when every batch and day fails", async () => {
  const fail = () => rejectWith("InputError", "no");
  const sizes = { batches: 200, count: 792, detect: 732, shards: 1 };
  const { states, listCallsTo } = await runRange({ ...sizes, ingest: fail, "count-terms": fail, "mark-bursts": fail });
  expect(listCallsTo("record-failure")).toHaveLength(200 + 792 + 732);

  // Each state logs 2 history events. A task adds 3 (scheduled, started, ended), a child 1 more, and a Map item 2.
  const rangeStates = new Map(listStates(machines.Range));
  const countHistoryEvents = ({ Type, Resource }) =>
    Type !== "Task" ? 2 : Resource.includes("startExecution") ? 6 : 5;
  const historyEventCount = states.reduce(
    (sum, name) => sum + (rangeStates.has(name) ? countHistoryEvents(rangeStates.get(name)) : 0),
    0,
  );
  expect(historyEventCount + 2 * listCallsTo("record-failure").length).toBeLessThan(24_000);
});

test.each([{}, { batches: 7, count: 3, detect: 5, shards: 4 }])(
  "a run's transitions are metered exactly: %j",
  async (sizes) => {
    const { calls, states } = await runRange(sizes);
    const objects = createTemporaryObjectStore();
    for (const { name } of calls.slice(0, -1)) await recordUsage(objects, "r", name, createEmptyUsage());
    expect((await readUsage(objects, "r")).transitions).toBe(states.length);
  },
);
