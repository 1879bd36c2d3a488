// A stack that release 0.1.0 filled, before and after this release is deployed to it.
import { afterAll, expect, test } from "vitest";
import { runCli } from "../../support/executable.ts";
import { loadReleaseStore, RELEASE_ANSWERS } from "../../support/release-fixture.ts";
import { startCloud } from "../../support/servers/cloud.ts";
import { isAllowedByGrant } from "../../support/servers/iam.ts";

const cloud = await startCloud({ name: "news" });
afterAll(cloud.stop);

const { events, range, significanceLabels, salienceLabels } = RELEASE_ANSWERS;
const runCommand = (...args) => runCli([...args, "--stack", "news"], { env: cloud.environment });

async function readRows(...args) {
  const { code, stdout, stderr } = await runCommand(...args);
  expect(code, stderr).toBe(0);
  return stdout.split("\n").flatMap((line) => (line ? JSON.parse(line) : []));
}

async function expectReadable() {
  const dates = ["--from", range.from, "--to", range.to];
  expect(await readRows("events", "--all", ...dates, "--format", "jsonl")).toMatchObject(events);
  expect(await readRows("label", "export", "--kind", "significance")).toEqual(significanceLabels);
  expect(new Set(await readRows("label", "export", "--kind", "salience"))).toEqual(new Set(salienceLabels));
  expect(await readRows("settings", "--format", "jsonl")).toMatchObject([{ mutedTerms: ["lol"] }]);
}

const WRITE_COMMANDS = [
  ["label", "set", events[0].id, "yes", "--as", "new"],
  ["settings", "--mute-term", "extra"],
  ["models", "restore", "salience", "default"],
  ["erase", "--post", events[0].headline.id],
  ["reprocess", "--date", range.to],
];

test("before the deployment, commands read everything and writes are rejected", async () => {
  await loadReleaseStore(cloud);
  await expectReadable();
  for (const args of WRITE_COMMANDS) {
    expect(await runCommand(...args)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("burstline deploy news"),
    });
  }
  expect(
    cloud.recordedCalls.filter(({ permission: [action] }) => /Put|Delete|Write|StartExecution/.test(action)),
  ).toEqual([]);
});

test("the installer migrates the labels, and then writes succeed, all within each role's permissions", async () => {
  expect(await cloud.install("Update")).toMatchObject({ Status: "SUCCESS" });
  await cloud.table.deleteMany(await cloud.table.query({ pk: "LABEL" }));
  await expectReadable();
  for (const args of WRITE_COMMANDS) expect(await runCommand(...args)).toMatchObject({ code: 0 });
  const isAllowed = ({ caller, permission }) =>
    cloud.grants[caller].some((grant) => isAllowedByGrant(grant, permission));
  expect(cloud.recordedCalls.filter((call) => !isAllowed(call))).toEqual([]);
}, 600_000);
