import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { getStoreLayout } from "../../../src/backends/local/layout.ts";
import { openSharedTable } from "../../../src/backends/local/shared-table.ts";
import { SECRET_HEADER } from "../../../src/backends/local/table-client.ts";
import { openBackend, withBackend } from "../../../src/backends/open-backend.ts";
import { InputError } from "../../../src/core/errors.ts";
import { writeDemoStream } from "../../../src/demo/demo-stream.ts";
import { listKeys } from "../../../src/storage/objects/object-store.ts";
import { listRuns } from "../../../src/storage/runs/run-records.ts";
import { runCliOrThrow, spawnCli } from "../../support/executable.ts";
import { createTemporaryDirectory } from "../../support/posts.ts";

async function createStore() {
  const store = createTemporaryDirectory();
  await withBackend({ store }, async () => {}, { create: true });
  return store;
}

async function openTestBackend(store) {
  const backend = await openBackend({ store });
  onTestFinished(backend.close);
  return backend;
}

function startCommand(...args) {
  const { child, ended } = spawnCli(args);
  const stop = (signal) => child.kill(signal) && ended;
  onTestFinished(() => stop("SIGKILL"));
  return { stdout: child.stdout, stop };
}

async function startLeader(store) {
  const leader = startCommand("serve", "--port", "0", "--store", store);
  await once(leader.stdout, "data");
  return leader;
}

const createItem = (index) => ({ pk: "test", sk: String(index).padStart(4, "0") });
const listFilePaths = (directory) =>
  readdirSync(directory, { recursive: true })
    .map((name) => join(directory, name))
    .filter((path) => statSync(path).isFile());

test("opening a missing store suggests a command, and creates nothing", async () => {
  const store = join(createTemporaryDirectory(), "none");
  await expect(openBackend({ store })).rejects.toThrow(/no store at .*burstline run/);
  expect(existsSync(store)).toBe(false);
  writeFileSync(store, "a file");
  await expect(openBackend({ store }, { create: true })).rejects.toThrow(InputError);
});

test("commands that create the same store concurrently share it", async () => {
  const store = join(createTemporaryDirectory(), "new");
  await Promise.all([1, 2, 3].map(() => runCliOrThrow(["settings", "--lang", "nl", "--store", store])));
  expect((await runCliOrThrow(["settings", "--store", store])).stdout).toContain("nl");
});

test.each(["SIGINT", "SIGKILL"])("a follower loses no write when the leader ends by %s", async (signal) => {
  const store = await createStore();
  const leader = await startLeader(store);
  const { table } = await openTestBackend(store);
  const items = Array.from({ length: 200 }, (_, index) => createItem(index));
  await table.putMany(items.slice(0, 50));

  const stopped = leader.stop(signal);
  for (const next of items.slice(50, 150)) await table.put(next);
  await stopped;
  await table.putMany(items.slice(150));
  expect(await table.query({ pk: "test" })).toEqual(items);
  await runCliOrThrow(["status", "--store", store]);
});

describe("the table's server", () => {
  const readLeaderRecord = (store) => JSON.parse(readFileSync(getStoreLayout(store).leaderRecord, "utf8"));

  test("rejects requests without the secret, such as a web page's", async () => {
    const store = await createStore();
    await openTestBackend(store);
    for (const method of ["OPTIONS", "GET", "POST"]) {
      const headers = { origin: "https://example.org", "x-amz-target": "DynamoDB_20120810.ListTables" };
      const response = await fetch(`http://127.0.0.1:${readLeaderRecord(store).port}`, { method, headers });
      expect([response.status, response.headers.get("access-control-allow-origin")]).toEqual([403, null]);
    }
    expect(statSync(getStoreLayout(store).leaderRecord).mode & 0o077).toBe(0);
  });

  test("survives a follower that disconnects during a request", async () => {
    const store = await createStore();
    const { table } = await openTestBackend(store);
    const { port, secret } = readLeaderRecord(store);
    const socket = connect(port, "127.0.0.1");
    socket.write(`POST / HTTP/1.1\r\nhost: a\r\n${SECRET_HEADER}: ${secret}\r\ncontent-length: 99\r\n\r\n{`);
    await table.put(createItem(1));
    await once(socket.destroy(), "close");
    expect(await table.get(createItem(1))).toEqual(createItem(1));
  });

  test("can remove deleted items from the disk", async () => {
    const layout = getStoreLayout(await createStore());
    const { table, compact, close } = await openSharedTable(layout);
    onTestFinished(close);
    const text = randomBytes(12).toString("base64url");
    const isOnDisk = () => listFilePaths(layout.table).some((path) => readFileSync(path).includes(text));
    await table.putMany([{ ...createItem(1), text }, createItem(2)]);
    // A query's snapshot must not outlive it, whether it reads to the end or not.
    for (const limit of [1, undefined]) await table.query({ pk: "test", limit });
    await table.deleteMany([createItem(1)]);
    expect(isOnDisk()).toBe(true);
    await compact();
    expect(isOnDisk()).toBe(false);
    expect(await table.query({ pk: "test" })).toEqual([createItem(2)]);
  });
});

test("a run killed by SIGKILL is marked interrupted and cleaned up while another process has the store open", async () => {
  const [store, posts] = [await createStore(), createTemporaryDirectory()];
  await writeDemoStream(posts);
  const files = listFilePaths(posts).sort().slice(-5);
  const server = await openTestBackend(store);

  const run = startCommand("run", ...files, "--store", store);
  await vi.waitUntil(async () => (await listKeys(server.objects, "shards/")).length > 0, {
    timeout: 100_000,
    interval: 5,
  });
  await run.stop("SIGKILL");
  await runCliOrThrow(["status", "--store", store]);
  expect((await listRuns(server.table)).map(({ state }) => state)).toEqual(["interrupted"]);
  expect([...(await listKeys(server.objects, "work/")), ...(await listKeys(server.objects, "uploads/"))]).toEqual([]);

  await runCliOrThrow(["run", ...files, "--store", store]);
  expect((await runCliOrThrow(["events", "--format", "jsonl", "--store", store])).stdout).toContain(
    '"date":"2024-05-14"',
  );
});
