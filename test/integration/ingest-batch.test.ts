import { Readable } from "node:stream";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { FORMAT_WRITERS } from "../../bench/format-writers.ts";
import { task as ingest } from "../../functions/ingest.ts";
import { buildBatchKey, buildBatchReportsPrefix, buildIngestedKey } from "../../src/storage/keys.ts";
import { batchCodec, batchReportCodec } from "../../src/storage/runs/input-files.ts";
import { buildRunReport } from "../../src/workflow/run-report.ts";
import { buildPlainPost, buildPosts, formatJsonLines } from "../support/ingest.ts";
import { createTemporaryObjectStore, readStoredPosts } from "../support/posts.ts";

const FIRST_TASK = { run: "run", batch: 0, resume: null };

async function createBatch(contents, timezone = "UTC") {
  const objects = createTemporaryObjectStore();
  for (const [name, content] of Object.entries(contents)) await objects.put(`incoming/${name}`, content);
  const files = (await objects.list("incoming/")).map((file) => ({ ...file, name: file.key }));
  await batchCodec.write(objects, buildBatchKey("run", 0), { files, timezone, read: {} });
  return {
    objects,
    files,
    services: { objects, isTimeToYield: () => false },
    readReport: () => batchReportCodec.read(objects, `${buildBatchReportsPrefix("run")}0`),
    readPosts: async () => Object.values(await readStoredPosts(objects, { timezone })).flat(),
  };
}

const compareIds = (a, b) => (a.id < b.id ? -1 : 1);

test("the same posts in several files, formats and orders count once", async () => {
  const posts = buildPosts(50);
  const batch = await createBatch({
    "a.gz": gzipSync(FORMAT_WRITERS["Twitter v1.1"].write([...posts, ...posts.slice(10, 20)])),
    "b.csv": FORMAT_WRITERS.CSV.write(posts.toReversed()),
    "c.jsonl": FORMAT_WRITERS.snscrape.write(posts),
  });
  expect(await ingest(FIRST_TASK, batch.services)).toEqual({ more: false, resume: null });
  expect((await batch.readPosts()).sort(compareIds)).toEqual(posts);
});

test("rejected and ignored files do not stop the others, and all are marked as ingested", async () => {
  const batch = await createBatch(
    { ".DS_Store": "\0\0", "a.csv": "%PDF-1.7", "b.jsonl": formatJsonLines(buildPlainPost(1)) },
    "Asia/Seoul",
  );
  await ingest(FIRST_TASK, batch.services);
  expect(await batch.readReport()).toMatchObject({
    dates: ["2024-03-05"],
    files: [
      { skipped: { "not a data file": 1 } },
      { name: "incoming/a.csv", error: expect.stringContaining("PDF") },
      { posts: 1, format: "plain posts" },
    ],
  });
  for (const file of batch.files) expect(await batch.objects.get(buildIngestedKey(file))).toBeDefined();
});

test("a deletion notice erases its post in either order, and an edit replaces its original", async () => {
  const buildDeletion = (id_str) => ({ delete: { status: { id_str } } });
  const edit = { ...buildPlainPost(5, "fixed"), user: undefined, edit_history_tweet_ids: ["4", "5"] };
  const batch = await createBatch({
    a: formatJsonLines(
      buildDeletion("1"),
      edit,
      buildPlainPost(1),
      buildPlainPost(2),
      buildPlainPost(3),
      buildPlainPost(4),
      buildDeletion("2"),
    ),
  });
  await ingest(FIRST_TASK, batch.services);
  expect((await batch.readPosts()).sort(compareIds).map(({ text }) => text)).toEqual(["post 3", "fixed"]);
});

test("posts that an erasure covers are counted in the run's report, across tasks", async () => {
  const buildDeletion = (id_str) => ({ delete: { status: { id_str } } });
  const batch = await createBatch({
    a: formatJsonLines(buildDeletion("1"), buildDeletion("2"), buildPlainPost(1)),
    b: formatJsonLines(buildPlainPost(2), buildPlainPost(3)),
  });
  const services = { ...batch.services, isTimeToYield: () => true };
  let resume = null;
  do ({ resume } = await ingest({ ...FIRST_TASK, resume }, services));
  while (resume);
  const { input } = await buildRunReport(batch.objects, { id: "run", request: {} }, undefined);
  expect([input.posts, input.skipped]).toEqual([3, { "erased post": 2 }]);
});

test("tasks that yield, each run twice, store every post and write one correct report", async () => {
  const posts = buildPosts(2000);
  const content = FORMAT_WRITERS.plain.write(posts.slice(1));
  const batch = await createBatch({
    "a.gz": gzipSync(`${content}oops\n`),
    b: FORMAT_WRITERS.CSV.write(posts.slice(0, 1)),
  });
  const services = { ...batch.services, isTimeToYield: () => true };
  let state = { more: true, resume: null };
  let taskCount = 0;
  for (; state.more; taskCount++) {
    expect(await batch.objects.get(buildIngestedKey(batch.files[0]))).toBeUndefined();
    const input = { ...FIRST_TASK, resume: state.resume };
    state = await ingest(input, services);
    expect(await ingest(input, services)).toEqual(state);
  }
  expect(taskCount).toBeGreaterThan(3);
  expect((await batch.readPosts()).sort(compareIds)).toEqual(posts);
  expect(await batch.readReport()).toMatchObject({
    dates: ["2024-03-05", "2024-03-06"],
    files: [{ posts: 1999, problems: [{ line: 2000, reason: "not valid JSON" }] }, { posts: 1 }],
  });
});

test("a store that fails while a large file is read, or while posts are written, fails the task", async () => {
  const batch = await createBatch({ a: formatJsonLines(buildPlainPost(1)).repeat(20_000) });
  const createFailingServices = (method, replacement) => ({
    ...batch.services,
    objects: Object.assign(Object.create(batch.objects), { [method]: replacement }),
  });
  async function* generateInterruptedStream() {
    yield gzipSync(formatJsonLines(buildPlainPost(1))).subarray(0, 30);
    throw new Error("connection reset");
  }
  await expect(
    ingest(
      FIRST_TASK,
      createFailingServices("getStream", async () => Readable.from(generateInterruptedStream())),
    ),
  ).rejects.toThrow("reset");
  await expect(
    ingest(
      FIRST_TASK,
      createFailingServices("put", () => Promise.reject(new Error("disk full"))),
    ),
  ).rejects.toThrow("disk full");
  expect(await batch.objects.get(buildIngestedKey(batch.files[0]))).toBeUndefined();
});
