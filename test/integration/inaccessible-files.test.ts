import { once } from "node:events";
import { chmodSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { S3Client } from "@aws-sdk/client-s3";
import { expect, onTestFinished, test } from "vitest";
import { ingestBatch } from "../../src/ingest/ingest-batch.ts";
import { buildBatchKey } from "../../src/storage/keys.ts";
import { FileSystemObjectStore } from "../../src/storage/objects/file-system-store.ts";
import { S3ObjectStore } from "../../src/storage/objects/s3-store.ts";
import { batchCodec } from "../../src/storage/runs/input-files.ts";
import { listFilesToIngest } from "../../src/workflow/run-lifecycle.ts";
import { buildRunReport } from "../../src/workflow/run-report.ts";
import { buildPlainPost, formatJsonLines } from "../support/ingest.ts";
import { createTemporaryDirectory, createTemporaryObjectStore, readStoredPosts } from "../support/posts.ts";

const BLOCKED_KEY = "incoming/b";
/** Files over 1 MB are streamed, and smaller ones are prefetched. */
const STREAMED_FILE_PADDING = "\n".repeat(2 ** 20);

async function putFiles(objects, padding = "") {
  await objects.put("incoming/a", formatJsonLines(buildPlainPost("a")));
  await objects.put(BLOCKED_KEY, formatJsonLines(buildPlainPost("b")) + padding);
  await objects.put("incoming/c", formatJsonLines(buildPlainPost("c")));
}

/** Returns a store that reads `incoming/` through the S3 client, from a loopback server that answers with `errors`. */
async function createS3Fixture(padding = "") {
  const backingStore = createTemporaryObjectStore();
  await putFiles(backingStore, padding);
  const errors = new Map();
  const server = createServer(async (request, response) => {
    const key = new URL(request.url, "http://127.0.0.1").pathname.slice("/bucket/".length);
    if (!errors.has(key)) return response.end(await backingStore.get(key));
    const [status, code] = errors.get(key);
    response.writeHead(status, { "content-type": "application/xml" });
    response.end(`<?xml version="1.0"?><Error><Code>${code}</Code><Message>Test error</Message></Error>`);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const client = new S3Client({
    endpoint: `http://127.0.0.1:${server.address().port}`,
    region: "us-east-1",
    credentials: { accessKeyId: "test", secretAccessKey: "test" },
    forcePathStyle: true,
    maxAttempts: 1,
  });
  onTestFinished(() => {
    client.destroy();
    server.close();
  });
  const s3Store = new S3ObjectStore(client, "bucket");
  const selectStore = (key) => (key.startsWith("incoming/") ? s3Store : backingStore);
  const objects = Object.assign(Object.create(backingStore), {
    get: (key) => selectStore(key).get(key),
    getStream: (key, start) => selectStore(key).getStream(key, start),
  });
  return { objects, errors };
}

/** Ingests the new files as one batch, with a checkpoint after each file, and returns the run's report. */
async function ingestNewFiles(objects, run) {
  const files = await listFilesToIngest(objects, { nightly: true });
  await batchCodec.write(objects, buildBatchKey(run, 0), { files, timezone: "UTC", read: {} });
  let resume = null;
  do resume = await ingestBatch(objects, { run, batch: 0, resume }, () => true);
  while (resume);
  return buildRunReport(objects, { id: run, request: {} }, undefined);
}

const listStoredIds = async (objects) =>
  Object.values(await readStoredPosts(objects))
    .flatMap((posts) => posts.map(({ id }) => id))
    .sort();

async function expectRetryUntilReadable(objects, cause, restoreAccess) {
  const filesWithErrors = [{ name: BLOCKED_KEY, error: expect.stringContaining(cause) }];
  expect(await ingestNewFiles(objects, "first")).toMatchObject({
    state: "failed",
    input: { files: 3, troubled: filesWithErrors },
  });
  expect(await listStoredIds(objects)).toEqual(["a", "c"]);
  expect((await ingestNewFiles(objects, "second")).input).toMatchObject({ files: 1, troubled: filesWithErrors });
  restoreAccess();
  expect(await ingestNewFiles(objects, "third")).toMatchObject({ state: "succeeded", input: { files: 1, posts: 1 } });
  expect(await listStoredIds(objects)).toEqual(["a", "b", "c"]);
  expect(await listFilesToIngest(objects, { nightly: true })).toEqual([]);
}

test.each([
  [403, "InvalidObjectState", "archived; restore it (InvalidObjectState)", ""],
  [403, "InvalidObjectState", "archived", STREAMED_FILE_PADDING],
  [403, "AccessDenied", "KMS key (AccessDenied)", ""],
  [400, "KMS.DisabledException", "(KMS.DisabledException)", ""],
  [400, "KMS.KMSInvalidStateException", "(KMS.KMSInvalidStateException)", ""],
  [400, "InvalidRequest", "customer-provided key", ""],
  [404, "NoSuchKey", "removed", ""],
])("an object that gives %d %s is reported and retried, and blocks no other", async (status, code, cause, padding) => {
  const { objects, errors } = await createS3Fixture(padding);
  errors.set(BLOCKED_KEY, [status, code]);
  await expectRetryUntilReadable(objects, cause, () => errors.clear());
});

test.each([
  [503, "SlowDown"],
  [500, "InternalError"],
  [400, "ExpiredToken"],
  [400, "KMS.ThrottlingException"],
  [500, "KMS.KMSInternalException"],
])("%d %s fails the task, and marks no file", async (status, code) => {
  const { objects, errors } = await createS3Fixture();
  errors.set(BLOCKED_KEY, [status, code]);
  await expect(ingestNewFiles(objects, "first")).rejects.toMatchObject({ name: code });
  expect(await listFilesToIngest(objects, { nightly: true })).toHaveLength(3);
});

test("a local file with no read permission is reported and retried, and blocks no other", async () => {
  // File permissions do not apply to root.
  if (process.geteuid() === 0) {
    process.seteuid("nobody");
    onTestFinished(() => process.seteuid(0));
  }
  const directory = createTemporaryDirectory();
  const objects = new FileSystemObjectStore(directory);
  await putFiles(objects);
  chmodSync(join(directory, BLOCKED_KEY), 0);
  await expectRetryUntilReadable(objects, "(EACCES)", () => chmodSync(join(directory, BLOCKED_KEY), 0o600));
});
