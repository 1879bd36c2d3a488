// A deployed stream on loopback stand-ins. The tests share state and run in order; the last two audit every request.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { afterAll, expect, test, vi } from "vitest";
import { addDays, DAY_MS } from "../../../src/core/dates.ts";
import { writeDemoStream } from "../../../src/demo/demo-stream.ts";
import { DEFAULT_SIGNIFICANCE_KEY } from "../../../src/storage/keys.ts";
import { listKeys } from "../../../src/storage/objects/object-store.ts";
import { changeSettings, readSettings } from "../../../src/storage/settings.ts";
import { runCli, runCliOrThrow } from "../../support/executable.ts";
import { buildLiveEvent, buildPostEvent, startJetstream } from "../../support/jetstream-server.ts";
import { createTemporaryDirectory } from "../../support/posts.ts";
import { startCloud } from "../../support/servers/cloud.ts";
import { isAllowedByGrant } from "../../support/servers/iam.ts";
import { buildIndexFromPages, buildMercuryPages } from "../../support/wiki-dumps.ts";

const cloud = await startCloud({ name: "news", retentionDays: 30, collect: "bluesky" });
afterAll(cloud.stop);

const yesterday = addDays(new Date().toISOString().slice(0, 10), -1);
const parseJsonLines = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const toLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");
const runCommand = (args, run = runCliOrThrow) => run([...args, "--stack", "news"], { env: cloud.environment });
const readEvents = async (date = yesterday) =>
  parseJsonLines((await runCommand(["events", "--date", date, "--format", "jsonl"])).stdout);

/** The demo's last days, shifted so that they end yesterday. */
async function generateRecentDays(count) {
  const directory = createTemporaryDirectory();
  await writeDemoStream(directory);
  const files = readdirSync(directory).sort().slice(-count);
  const shiftMs = Date.parse(yesterday) - Date.parse(files.at(-1).slice(0, 10));
  const shiftPost = (post) => ({ ...post, created_at: new Date(Date.parse(post.created_at) + shiftMs).toISOString() });
  return files.map((file) => parseJsonLines(String(gunzipSync(readFileSync(join(directory, file))))).map(shiftPost));
}

async function requestApi(method, target, body) {
  const { pathname, search } = new URL(target, "http://localhost");
  const response = await cloud.invoke("api", {
    version: "2.0",
    rawPath: pathname,
    rawQueryString: search.slice(1),
    pathParameters: method === "POST" ? undefined : { proxy: decodeURIComponent(pathname.slice(1)) },
    headers: { host: "localhost", "content-type": "application/json" },
    requestContext: { domainName: "localhost", http: { method, path: pathname } },
    body: body && JSON.stringify(body),
  });
  expect(response.statusCode, `${method} ${target}: ${response.body}`).toBeLessThan(300);
  return JSON.parse(response.body);
}

test("deployment installs the model and the settings, and deleting the stack removes nothing", async () => {
  await cloud.objects.put("incoming/", "");
  expect(await cloud.install("Create")).toMatchObject({ Status: "SUCCESS" });
  expect(await cloud.install("Delete")).toMatchObject({ Status: "SUCCESS" });
  expect(await listKeys(cloud.objects, "")).toEqual([
    "incoming/",
    "migrations/labels-to-object-store",
    DEFAULT_SIGNIFICANCE_KEY,
    "settings/deployed",
  ]);
  expect(await readSettings(cloud.objects)).toMatchObject({ retentionDays: 30 });
});

test("`run --stack` ingests history; the nightly run reads incoming/, drops expired days, and publishes the digest and metrics", async () => {
  const days = await generateRecentDays(8);
  const old = days[0].map((post) => ({
    ...post,
    id: `old${post.id}`,
    created_at: new Date(Date.parse(post.created_at) - 40 * DAY_MS).toISOString(),
  }));
  const file = join(createTemporaryDirectory(), "history.jsonl");
  writeFileSync(file, toLines([...old, ...days.slice(0, -1).flat()]));
  await runCommand(["run", file]);

  await buildIndexFromPages(buildMercuryPages(), { objects: cloud.objects });
  // Deleting a post that an event cites makes the run redact that day.
  const [{ headline }] = await readEvents(addDays(yesterday, -1));
  const deletion = { delete: { status: { id_str: headline.id, user_id_str: "1" } } };
  await cloud.objects.put("incoming/last night.jsonl", toLines(days.at(-1)));
  await cloud.objects.put("incoming/deleted.jsonl", toLines([deletion]));
  expect(await cloud.startRun("night", { nightly: true })).toMatchObject({ output: { failed: false } });

  const [top] = await readEvents();
  expect(cloud.publishedMessages).toMatchObject([
    { Subject: `Burstline: ${yesterday}`, Message: expect.stringContaining(top.entities[0].name) },
  ]);
  const { items: storedDays } = await requestApi("GET", "/days?order=asc");
  expect(storedDays.map(({ date, postCount }) => [date, postCount > 0])).toEqual(
    days.map((_, index) => [addDays(yesterday, index - 7), true]),
  );
  const logged = cloud.logs.map((line) => JSON.parse(line));
  expect(logged).toContainEqual(
    expect.objectContaining({ service: "news", task: "score", run: "night", date: yesterday }),
  );
  expect(logged).toContainEqual(expect.objectContaining({ service: "news", NightlyRuns: 1, DaysWithoutInput: 0 }));
}, 600_000);

test("every route of the API answers from its bundle", async () => {
  const [event] = await readEvents();
  const { id: postId } = (await requestApi("GET", `/events/${event.id}/posts`)).items[0];
  // The third write deletes the first revision.
  for (const labeller of ["a", "b", "c"])
    await requestApi("PUT", `/events/${event.id}/label`, { labeller, verdict: "significant" });
  await requestApi("PUT", `/events/${event.id}/salience`, {
    labeller: "a",
    postId,
    spans: [{ start: 0, end: 1, salient: true }],
  });
  await changeSettings(cloud.objects, { tagging: "all" });
  const run = await requestApi("POST", "/runs", { from: yesterday, to: yesterday });
  await vi.waitUntil(async () => (await requestApi("GET", `/runs/${run.id}`)).state === "succeeded", {
    timeout: 150_000,
    interval: 200,
  });

  const name = event.entities[0].name;
  const values = {
    date: yesterday,
    term: event.terms[0],
    name,
    events: event.id,
    stories: event.storyId,
    runs: run.id,
  };
  const { paths } = await requestApi("GET", "/openapi.json");
  for (const path of Object.keys(paths).filter((path) => paths[path].get)) {
    const filledPath = path.replace(/\{(\w+)\}/, (_, key) =>
      encodeURIComponent(values[key === "id" ? path.split("/")[1] : key]),
    );
    const required = (paths[path].get.parameters ?? []).filter(
      (parameter) => parameter.in === "query" && parameter.required,
    );
    await requestApi(
      "GET",
      `${filledPath}?${required.map((parameter) => `${parameter.name}=${event.terms[0]}`).join("&")}`,
    );
  }
});

test("a Lambda and a command both time out on a stalled S3 body, and retry it", async () => {
  const readBursts = () =>
    Promise.all([
      requestApi("GET", `/days/${yesterday}/bursts`),
      runCommand(["bursts", "--date", yesterday, "--format", "jsonl"]),
    ]);
  const expected = await readBursts();
  await cloud.restart("api");
  cloud.callersToStall.add("api").add("command");
  expect(await readBursts()).toEqual(expected);
  expect(cloud.callersToStall.size).toBe(0);
});

test("`erase --stack` removes a post, and runs leave no temporary objects", async () => {
  const [{ headline }] = await readEvents();
  await runCommand(["erase", "--post", headline.id]);
  expect((await readEvents()).map((event) => event.headline.id)).not.toContain(headline.id);
  expect(await listKeys(cloud.objects, "work/")).toEqual([]);
  expect(await listKeys(cloud.objects, "uploads/")).toEqual([]);
});

test("`reprocess --stack` reports a day that fails, and the day stays served", async () => {
  const before = await readEvents();
  await cloud.objects.put(DEFAULT_SIGNIFICANCE_KEY, "damaged");
  await cloud.restart("score");
  const failure = await runCommand(["reprocess", "--from", yesterday, "--to", yesterday], runCli);
  expect(failure).toMatchObject({ code: 1, stderr: expect.stringContaining(yesterday) });
  expect((await runCommand(["status"])).stdout).toContain("failed");
  expect(await readEvents()).toEqual(before);
});

test("the collector stores posts and deletions", async () => {
  const { commit, ...event } = buildPostEvent(1);
  const deletion = { ...event, commit: { operation: "delete", collection: commit.collection, rkey: commit.rkey } };
  const { endpoint } = await startJetstream([], ({ send }) => send([buildPostEvent(0), deletion, buildLiveEvent()]));
  expect(await cloud.invoke("collect", { endpoints: [endpoint] })).toMatchObject({ posts: 1 });
});

test("each call that was made is one that its caller's role allows", () => {
  expect(new Set(cloud.recordedCalls.map(({ caller }) => caller))).toEqual(new Set(Object.keys(cloud.grants)));
  const denied = cloud.recordedCalls.filter(
    ({ caller, permission }) => !cloud.grants[caller].some((grant) => isAllowedByGrant(grant, permission)),
  );
  const kinds = denied.map(
    ({ caller, permission }) => `${caller} ${permission.join(" ").split("/").slice(0, 2).join("/")}`,
  );
  expect([...new Set(kinds)].sort()).toEqual([]);
});

/** Permissions for code paths that the tests above do not reach. */
const UNEXERCISED_PERMISSIONS = [
  // An erasure that is recorded while posts are being written.
  ...["ingest", "collect"].flatMap((name) => [`${name} s3:GetObject posts/*`, `${name} s3:DeleteObject posts/*`]),
  // Merging many lists of erasures.
  "erase s3:DeleteObject erasures/*",
  // Matching a label whose event is gone.
  "api s3:GetObject posts/*",
  // Migrating a stack that has zoneless times and labels, which upgrade.test.ts covers.
  "erase s3:PutObject unreconciled/*",
  "erase s3:DeleteObject local-times/*",
  ...["Get", "Put", "Delete"].map((verb) => `install s3:${verb}Object labels/*`),
];

test("each permission of each function was used, or has a reason", () => {
  // Lambda itself writes the logs, and S3 requires s3:ListBucket to answer 404 for a missing key.
  const isImplicit = ([action]) => action.startsWith("logs:") || action === "s3:ListBucket";
  const { command: _, ...functions } = cloud.grants;
  const unused = Object.entries(functions).flatMap(([name, grants]) =>
    grants
      .filter((grant) => !isImplicit(grant))
      .filter(
        (grant) =>
          !cloud.recordedCalls.some(({ caller, permission }) => caller === name && isAllowedByGrant(grant, permission)),
      )
      .map((grant) => `${name} ${grant.join(" ").replace("arn:s3:stream/", "")}`),
  );
  expect(unused.filter((permission) => !UNEXERCISED_PERMISSIONS.includes(permission))).toEqual([]);
});
