// moto interprets Amazon States Language independently of the local runtime. It cannot nest executions, so Range runs
// under it with local children, and a day's children run under it from a local Range.
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import {
  CreateStateMachineCommand,
  DescribeExecutionCommand,
  SFNClient,
  StartExecutionCommand,
} from "@aws-sdk/client-sfn";
import { afterAll, expect, test, vi } from "vitest";
import { executeStateMachine } from "../../../src/backends/local/interpreter.ts";
import { RUN_FAILED, readManifest } from "../../../src/backends/manifest.ts";
import { writeDemoStream } from "../../../src/demo/demo-stream.ts";
import { changeSettings } from "../../../src/storage/settings.ts";
import { CREDENTIALS } from "../../support/aws-gateway.ts";
import { runCliOrThrow } from "../../support/executable.ts";
import { createTemporaryDirectory } from "../../support/posts.ts";
import { startCloud } from "../../support/servers/cloud.ts";
import { startMoto } from "../../support/servers/external-servers.ts";

const LAST_DAY = "2024-05-14";
const { machines } = readManifest();
const buildFunctionArn = (name) => `arn:aws:lambda:us-east-1:123456789012:function:${name}`;

const cloud = await startCloud({ name: "news" });
const functionsCalledByMoto = [];

async function handleInvocation(name, payload) {
  functionsCalledByMoto.push(name);
  if (name !== "local-child") return cloud.invoke(name, payload);
  const machine = payload.StateMachineArn.split(":").at(-1);
  return executeStateMachine(machine, "child", payload.Input, { machines, invoke: cloud.invoke, retryWaitMs: 0 });
}

const lambda = createServer(async (request, response) => {
  const name = decodeURIComponent(request.url).match(/([\w-]+)\/invocations/)[1];
  await handleInvocation(name, await json(request)).then(
    (output) => response.end(JSON.stringify(output ?? null)),
    ({ name, message }) =>
      response
        .setHeader("x-amz-function-error", "Unhandled")
        .end(JSON.stringify({ errorType: name, errorMessage: message })),
  );
});
await once(lambda.listen(0, "127.0.0.1"), "listening");
const moto = await startMoto(lambda.address().port);
afterAll(() => Promise.all([moto.stop(), cloud.stop(), lambda.close()]));

async function executeOnMoto(definition, name, input) {
  await fetch(`${moto.endpoint}/moto-api/reset`, { method: "POST" });
  const config = JSON.stringify({ stepfunctions: { execute_state_machine: true } });
  await fetch(`${moto.endpoint}/moto-api/config`, {
    method: "POST",
    body: config,
    headers: { "content-type": "application/json" },
  });
  const client = new SFNClient({ endpoint: moto.endpoint, region: "us-east-1", credentials: CREDENTIALS });
  const { stateMachineArn } = await client.send(
    new CreateStateMachineCommand({ name: "machine", definition, roleArn: "arn:aws:iam::123456789012:role/any" }),
  );
  const { executionArn } = await client.send(
    new StartExecutionCommand({ stateMachineArn, name, input: JSON.stringify(input) }),
  );
  const describeExecution = () => client.send(new DescribeExecutionCommand({ executionArn }));
  await vi.waitUntil(async () => (await describeExecution()).status !== "RUNNING", { timeout: 170_000, interval: 250 });
  return describeExecution();
}

const rangeWithLocalChildren = JSON.stringify(machines.Range).replaceAll(
  "arn:aws:states:::states:startExecution.sync:2",
  buildFunctionArn("local-child"),
);
const readEvents = async (...target) =>
  (
    await runCliOrThrow(["events", "--date", LAST_DAY, "--all", "--format", "jsonl", ...target], {
      env: cloud.environment,
    })
  ).stdout;

test("Range, Count and Detect give the same events under moto as in a local store", async () => {
  const [posts, store] = [createTemporaryDirectory(), createTemporaryDirectory()];
  await writeDemoStream(posts);
  await runCliOrThrow(["run", posts, "--store", store]);
  const expected = await readEvents("--store", store);
  expect(expected.split("\n").length).toBeGreaterThan(5);

  await cloud.install("Create");
  for (const file of readdirSync(posts)) await cloud.objects.put(`incoming/${file}`, readFileSync(join(posts, file)));
  expect(await executeOnMoto(rangeWithLocalChildren, "night", { nightly: true })).toMatchObject({
    status: "SUCCEEDED",
  });
  expect(await readEvents("--stack", "news")).toBe(expected);

  // The last day is counted and detected again, now in several shards, and with moto running its children.
  await changeSettings(cloud.objects, { postsPerShard: 800, termsPerShard: 30 });
  const createDelegatingMachine = (machine) => ({
    StartAt: "Call",
    States: { Call: { Type: "Task", Resource: buildFunctionArn(machine), End: true } },
  });
  const invoke = async (name, payload) => {
    if (!(name in machines)) return cloud.invoke(name, payload);
    if (payload.date !== LAST_DAY)
      return executeStateMachine(name, "child", payload, { machines, invoke, retryWaitMs: 0 });
    expect(await executeOnMoto(JSON.stringify(machines[name]), name, payload)).toMatchObject({ status: "SUCCEEDED" });
  };
  functionsCalledByMoto.length = 0;
  const result = await executeStateMachine(
    "Range",
    "again",
    { from: LAST_DAY, to: LAST_DAY },
    {
      machines: {
        Range: machines.Range,
        Count: createDelegatingMachine("Count"),
        Detect: createDelegatingMachine("Detect"),
      },
      invoke,
      retryWaitMs: 0,
    },
  );
  expect(result).toMatchObject({ output: { failed: false } });
  expect([...new Set(functionsCalledByMoto)].join(" ")).toBe(
    "count-terms merge-counts mark-bursts similarity cluster score tag-posts tag-entities",
  );
  expect(functionsCalledByMoto.filter((name) => name === "similarity").length).toBeGreaterThan(1);
  expect(await readEvents("--stack", "news")).toBe(expected);
}, 600_000);

test("under moto too, an error is caught, reaches Finish and fails the execution", async () => {
  functionsCalledByMoto.length = 0;
  expect(await executeOnMoto(rangeWithLocalChildren, "bad", { from: "yesterday" })).toMatchObject({
    status: "FAILED",
    error: RUN_FAILED,
  });
  expect(functionsCalledByMoto.at(-1)).toBe("finish");
});
