// Several processes on one store, some of them killed.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { getStoreLayout } from "../../../src/backends/local/layout.ts";
import { openBackend, withBackend } from "../../../src/backends/open-backend.ts";
import { listKeys } from "../../../src/storage/objects/object-store.ts";
import { listRuns } from "../../../src/storage/runs/run-records.ts";
import { runCli, runCliForJsonLines, runCliOrThrow, spawnCli, startServer } from "../../support/executable.ts";
import { sendRequest } from "../../support/http.ts";
import { createTemporaryDirectory } from "../../support/posts.ts";
import { extractReleaseStore, RELEASE_ANSWERS } from "../../support/release-fixture.ts";
import { hashFiles, listFiles } from "../../support/store-files.ts";

const { range, events } = RELEASE_ANSWERS;
const POLL_OPTIONS = { timeout: 100_000, interval: 5 };

async function startTestServer(store) {
  const { url, stop } = await startServer(["--store", store]);
  onTestFinished(stop);
  return url;
}

function startCommand(...args) {
  const { child, ended } = spawnCli(args);
  const kill = () => child.kill("SIGKILL") && ended;
  onTestFinished(kill);
  return { child, kill };
}

/** Starts reprocessing, and suspends the command once its run is recorded. */
async function startSuspendedRun(store, url) {
  const command = startCommand("reprocess", "--from", range.from, "--to", range.to, "--store", store);
  await vi.waitUntil(async () => (await readNewestRunState(url)) === "running", POLL_OPTIONS);
  command.child.kill("SIGSTOP");
  return command;
}

const readNewestRunState = async (url) => (await sendRequest(`${url}/runs`)).body.items[0].state;

test("commands on a copy made while serve and a run are active do not touch the original", async () => {
  const store = extractReleaseStore();
  const url = await startTestServer(store);
  await startSuspendedRun(store, url);
  const runsBefore = (await sendRequest(`${url}/runs`)).body;
  const copy = join(createTemporaryDirectory(), "copy");
  execFileSync("cp", ["-a", store, copy]);
  const objectsBefore = hashFiles(getStoreLayout(store).objects);

  await withBackend({ store: copy }, async ({ objects, table }) => {
    expect((await listRuns(table))[0].state).toBe("interrupted");
    expect(await listKeys(objects, "work/")).toEqual([]);
  });
  await runCliOrThrow(["erase", "--post", events[0].headline.id, "--store", copy]);
  expect((await sendRequest(`${url}/runs`)).body).toEqual(runsBefore);
  expect((await sendRequest(`${url}/events/${events[0].id}`)).body).toMatchObject(events[0]);
  expect(hashFiles(getStoreLayout(store).objects)).toEqual(objectsBefore);
});

test("a killed run is reported as interrupted by a serve that keeps running", async () => {
  const store = extractReleaseStore();
  const url = await startTestServer(store);
  const command = await startSuspendedRun(store, url);
  expect(await readNewestRunState(url)).toBe("running");
  await command.kill();
  expect(await readNewestRunState(url)).toBe("interrupted");
  expect(listFiles(store).filter((name) => /^(objects\/(work|\.unfinished)|visits)/.test(name))).toEqual([]);
});

test("a killed run is interrupted even if another process now has its process id", async () => {
  const store = extractReleaseStore();
  const url = await startTestServer(store);
  const command = await startSuspendedRun(store, url);
  await command.kill();
  const { sessions } = getStoreLayout(store);
  const [name] = readdirSync(sessions);
  execFileSync("mv", [join(sessions, name), join(sessions, name.replace(/^\d+/, process.pid))]);
  expect(await readNewestRunState(url)).toBe("interrupted");
});

test("with serve running, the uploads of a command killed before its run are deleted, and a live one's are kept", async () => {
  const store = extractReleaseStore();
  await startTestServer(store);
  const file = join(createTemporaryDirectory(), "posts.jsonl");
  writeFileSync(file, JSON.stringify(RELEASE_ANSWERS.erasedPost));
  // Standard input stays open, so the command stays in its upload.
  const command = startCommand("run", file, "-", "--store", store);
  const listTemporaryFiles = () => listFiles(store).filter((name) => /^objects\/(uploads|\.unfinished)/.test(name));
  await vi.waitUntil(
    () => listTemporaryFiles().length === 2 && listTemporaryFiles().some((name) => name.includes("uploads")),
    POLL_OPTIONS,
  );
  await runCliOrThrow(["status", "--store", store]);
  expect(listTemporaryFiles()).toHaveLength(2);
  await command.kill();
  await runCliOrThrow(["status", "--store", store]);
  expect(listTemporaryFiles()).toEqual([]);
});

test("a store that release 0.1.0 is serving is not migrated", async () => {
  const store = extractReleaseStore();
  onTestFinished((await openBackend({ store })).close);
  const { leaderRecord } = getStoreLayout(store);
  const { version, port, secret } = JSON.parse(readFileSync(leaderRecord, "utf8"));
  writeFileSync(leaderRecord, JSON.stringify({ version, port, secret }));
  expect(await runCli(["status", "--store", store])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/earlier release.*Stop that command/),
  });
});

test("concurrent settings commands lose no change, and each reports only its own", async () => {
  const store = extractReleaseStore();
  const terms = ["ash", "beech", "cedar", "elm", "fir", "oak"];
  const results = await Promise.all([
    ...terms.map((term) => runCliOrThrow(["settings", "--mute-term", term, "--store", store])),
    runCliOrThrow(["settings", "--unmute-term", "lol", "--store", store]),
  ]);
  expect(await runCliForJsonLines(["settings", "--store", store])).toMatchObject([{ mutedTerms: terms }]);
  for (const [index, term] of terms.entries()) {
    const [, before, after] = /Changed mutedTerms from (.*) to (.*)\./.exec(results[index].stderr);
    expect(after.split(", ").filter((entry) => !before.split(", ").includes(entry))).toEqual([term]);
  }
});
