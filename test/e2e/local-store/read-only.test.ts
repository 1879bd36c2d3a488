// Root ignores permissions, so these commands see the store through a read-only bind mount in their own namespace.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { getDistPath } from "../../../src/backends/manifest.ts";
import { runCliOrThrow } from "../../support/executable.ts";
import { sendRequest } from "../../support/http.ts";
import { createTemporaryDirectory } from "../../support/posts.ts";
import { expectReleaseAnswers, extractReleaseStore, RELEASE_ANSWERS } from "../../support/release-fixture.ts";
import { hashFiles } from "../../support/store-files.ts";

const { events, range } = RELEASE_ANSWERS;
const RANGE = ["--from", range.from, "--to", range.to];

/** Each runs the command that follows the store's path. Without its capabilities, root obeys permissions too. */
const RESTRICTIONS = {
  "a read-only mount": 'mount --bind "$0" "$0" && mount -o remount,bind,ro "$0" && exec "$@"',
  "no write permission":
    'chmod -R a-w "$0" && setpriv --bounding-set=-all "$@"; code=$?; chmod -R u+w "$0"; exit $code',
};

function spawnReadOnly(
  store,
  args,
  { restriction = "a read-only mount", temporaryDirectory = createTemporaryDirectory() } = {},
) {
  const command = [process.execPath, getDistPath("cli", "burstline.mjs"), ...args, "--store", store];
  const child = spawn(
    "unshare",
    ["--map-root-user", "--mount", "sh", "-c", RESTRICTIONS[restriction], store, ...command],
    {
      env: { ...process.env, COLUMNS: "100", TMPDIR: temporaryDirectory },
    },
  );
  child.stdin.end(RELEASE_ANSWERS.tag.input);
  return child;
}

async function runReadOnly(...args) {
  const child = spawnReadOnly(...args);
  const [[code], stdout, stderr] = await Promise.all([once(child, "close"), text(child.stdout), text(child.stderr)]);
  return { code, stdout, stderr };
}

async function serveReadOnly(store, options = {}) {
  const child = spawnReadOnly(store, ["serve", "--port", "0"], options);
  const closed = once(child, "close");
  const stop = (signal) => child.kill(signal) && closed;
  onTestFinished(() => stop("SIGINT"));
  const failed = text(child.stderr).then((stderr) => Promise.reject(new Error(`serve ended:\n${stderr}`)));
  return { url: String(await Promise.race([once(child.stdout, "data"), failed])).trim(), stop };
}

test("every read command prints the same for a read-only store as for a writable copy, and changes nothing", async () => {
  const [store, writable, temporaryDirectory] = [
    extractReleaseStore(),
    extractReleaseStore(),
    createTemporaryDirectory(),
  ];
  const before = hashFiles(store);
  for (const args of [
    ["status", "--format", "jsonl"],
    ["events", "--all", ...RANGE],
    ["bursts"],
    ["term", events[0].terms[0]],
    ["entity", events[0].entities[0].name],
    ["story", events[0].storyId],
    ["settings"],
    ["models"],
    ["tag"],
    ["label", "next", "--as", "new"],
    ["label", "export"],
    ["label", "agreement"],
    ["evaluate", "salience", "--as-is"],
  ]) {
    const [actual, { stdout }] = await Promise.all([
      runReadOnly(store, args, { temporaryDirectory }),
      runCliOrThrow([...args, "--store", writable], { input: RELEASE_ANSWERS.tag.input }),
    ]);
    expect(actual, args.join(" ")).toMatchObject({ code: 0, stdout: stdout.replaceAll(writable, store) });
  }
  expect(hashFiles(store)).toEqual(before);
  expect(readdirSync(temporaryDirectory)).toEqual([]);
});

test.each([
  ["a read-only mount", /Cannot change the store.*read-only file system/],
  ["no write permission", /Cannot change the store.*no write permission/],
])("with %s, reads succeed and writes fail with the cause", async (restriction, message) => {
  const store = extractReleaseStore();
  truncateSync(join(store, "table", "CURRENT"));
  const { stdout } = await runReadOnly(store, ["events", "--all", ...RANGE], { restriction });
  expect(stdout).toContain(events[0].terms[0]);
  for (const args of [
    ["run", "-"],
    ["reprocess", "--resume"],
    ["erase", "--post", "1"],
    ["settings", "--unmute-term", "lol"],
    ["label", "set", events[0].id, "yes", "--as", "new"],
    ["models", "restore", "salience", "default"],
  ]) {
    const result = await runReadOnly(store, args, { restriction });
    expect(result, args.join(" ")).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
  }
});

test("serve returns the release's responses, rejects writes, and reflects a writer's changes", async () => {
  const store = extractReleaseStore();
  const { url } = await serveReadOnly(store);
  await expectReleaseAnswers(url);
  const rejection = { status: 403, body: { message: expect.stringContaining("read-only") } };
  const body = { labeller: "new", verdict: "doubtful" };
  expect(await sendRequest(`${url}/events/${events[0].id}/label`, { method: "PUT", body })).toMatchObject(rejection);
  expect(await sendRequest(`${url}/runs`, { method: "POST", body: { resume: true } })).toMatchObject(rejection);

  const erasedId = events[0].headline.id;
  await runCliOrThrow(["erase", "--post", erasedId, "--store", store]);
  const response = await sendRequest(`${url}/days/${events[0].date}/events`);
  expect(response.status).toBe(200);
  expect(JSON.stringify(response.body)).not.toContain(erasedId);
});

test("the snapshot of a killed reader is deleted by the next erasure", async () => {
  const [store, temporaryDirectory] = [extractReleaseStore(), createTemporaryDirectory()];
  await (await serveReadOnly(store, { temporaryDirectory })).stop("SIGKILL");
  expect(readdirSync(temporaryDirectory)).toHaveLength(1);
  await runCliOrThrow(["erase", "--post", events[0].headline.id, "--store", store], {
    env: { TMPDIR: temporaryDirectory },
  });
  expect(readdirSync(temporaryDirectory)).toEqual([]);
});
