import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { getDeployedOptions, parseDeployFlags } from "../../src/backends/aws/deploy-options.ts";
import { OPTIONS_OUTPUT, STACK_DESCRIPTION } from "../../src/backends/aws/stack-outputs.ts";
import { parseStreamOptions } from "../../src/backends/aws/stream-options.ts";
import { createCloudFormationMock, startGateway } from "../support/aws-gateway.ts";
import { runCli, runCliOrThrow } from "../support/executable.ts";
import { createTemporaryDirectory } from "../support/posts.ts";

const foreignStacks = { shop: {}, "own-app": { outputs: {} }, "failed-shop": { status: "ROLLBACK_FAILED" } };
const stacks = { ...foreignStacks, failed: { status: "ROLLBACK_FAILED", description: STACK_DESCRIPTION } };
const calls = [];
const gateway = await startGateway({
  cloudformation: (call) => calls.push(call) && createCloudFormationMock(stacks)(call),
});
afterAll(gateway.close);

const env = gateway.createEnvironment("command");

async function runExpectingInputError(args, envOverrides = {}) {
  const { code, stderr } = await runCli(args, { env: { ...env, ...envOverrides } });
  expect(code, stderr).toBe(2);
  return stderr;
}

test("--synth writes the template and an asset of functions and models, with no request to AWS", async () => {
  const directory = createTemporaryDirectory();
  calls.length = 0;
  const { stdout, stderr } = await runCliOrThrow(
    ["deploy", "news", "--lang", "NL,en", "--retention-days", "90", "--synth", directory],
    { env },
  );
  expect(stderr).toBe("");
  const { Resources } = JSON.parse(readFileSync(stdout.trim(), "utf8"));
  const defaults = Object.values(Resources).find(({ Type }) => Type === "Custom::BurstlineDefaults");
  expect(JSON.parse(defaults.Properties.Settings)).toMatchObject({ languages: ["en", "nl"], retentionDays: 90 });

  const assets = readdirSync(directory).filter((name) => name.startsWith("asset."));
  expect(assets.map((asset) => readdirSync(join(directory, asset)))).toEqual([["functions", "models"]]);
  expect(existsSync(join(directory, assets[0], "functions", "score.mjs"))).toBe(true);
  expect(calls).toEqual([]);
});

test("all invalid options are reported before any request to AWS", async () => {
  calls.length = 0;
  expect(
    await runExpectingInputError(["deploy", "news", "--yes", "--timezone", "Mars", "--retention-days", "a year"]),
  ).toMatch(/timezone.*\n.*retentionDays/);
  expect(calls).toEqual([]);
});

test.each(Object.keys(foreignStacks))("deploy rejects the stack %s, which it did not create", async (name) => {
  expect(await runExpectingInputError(["deploy", name, "--yes"])).toContain("Choose another name");
});

test("a second deployment keeps the options that it is not given", () => {
  const first = parseStreamOptions({
    name: "news",
    timezone: "Asia/Tokyo",
    alarmEmail: "a@example.org",
    collect: "bluesky",
  });
  const stack = { Outputs: [{ OutputKey: OPTIONS_OUTPUT, OutputValue: JSON.stringify(first) }] };
  const flags = { schedule: "06:00", collect: "none", digestEmail: "b@example.org, c@example.org" };
  expect(parseStreamOptions({ ...getDeployedOptions(stack), ...parseDeployFlags(flags) })).toEqual({
    ...first,
    schedule: "06:00",
    collect: undefined,
    digestEmails: ["b@example.org", "c@example.org"],
  });
});

test.each(["ROLLBACK_FAILED", "ROLLBACK_COMPLETE", "CREATE_FAILED", "REVIEW_IN_PROGRESS"])(
  "a first deployment that ended in %s can be repeated",
  (StackStatus) => expect(getDeployedOptions({ StackStatus, Description: STACK_DESCRIPTION })).toEqual({}),
);

test.each([
  ["CREATE_IN_PROGRESS", "has an operation in progress"],
  ["ROLLBACK_IN_PROGRESS", "has an operation in progress"],
  ["DELETE_FAILED", "Complete its rollback or deletion"],
])("its own stack in %s is not reported as foreign", (StackStatus, message) => {
  expect(() => getDeployedOptions({ StackStatus, Description: STACK_DESCRIPTION })).toThrow(message);
});

test("--collect-endpoint enables the collector, persists, and is cleared by none", () => {
  const endpoints = ["wss://a.example.org", "wss://b.example.org"];
  const applyFlags = (saved, flags) => parseStreamOptions({ ...saved, ...parseDeployFlags(flags) });
  const first = applyFlags({ name: "news" }, { collectEndpoint: endpoints });
  expect(first).toMatchObject({ collect: "bluesky", collectEndpoints: endpoints });
  expect(applyFlags(first, { collect: "bluesky" })).toEqual(first);
  expect(applyFlags(first, { collectEndpoint: ["none"] })).toEqual({ ...first, collectEndpoints: undefined });
  expect(applyFlags(first, { collect: "none" })).toEqual(parseStreamOptions({ name: "news" }));
  expect(() => applyFlags(first, { collect: "none", collectEndpoint: endpoints })).toThrow("requires collect");
});

test.each([
  ["none", {}, "There is no stack"],
  ["failed", {}, "Run `burstline deploy failed` again"],
  ["shop", {}, "holds no Burstline stream"],
  ["shop", { AWS_REGION: undefined }, "No AWS region"],
  ["shop", { AWS_ACCESS_KEY_ID: undefined }, "No usable AWS credentials"],
])("--stack %s with %j reports the cause", async (name, envOverrides, message) => {
  expect(await runExpectingInputError(["status", "--stack", name], envOverrides)).toContain(message);
});
