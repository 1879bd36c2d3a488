// Runs the synthesised workflow and the real tasks in this process, on a temporary directory and an in-memory dynalite.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { CreateTableCommand, DynamoDBClient, paginateScan } from "@aws-sdk/client-dynamodb";
import dynalite from "dynalite";
import { afterAll, beforeAll } from "vitest";
import { executeStateMachine } from "../../src/backends/local/interpreter.ts";
import { readManifest } from "../../src/backends/manifest.ts";
import { getBundledModelPath } from "../../src/bundled-models.ts";
import { buildDemoDay } from "../../src/demo/demo-stream.ts";
import { generateDay } from "../../src/demo/generator.ts";
import { readBursts, readEventPosts, readEvents, retryOnMissingObject } from "../../src/storage/days/day-reader.ts";
import { listDayRecords, readDayRecord } from "../../src/storage/days/day-records.ts";
import { buildUploadKey, createUploadsPrefix, DEFAULT_SIGNIFICANCE_KEY } from "../../src/storage/keys.ts";
import { findRun } from "../../src/storage/runs/run-records.ts";
import { DynamoTable } from "../../src/storage/table/dynamo-table.ts";
import { createTemporaryObjectStore } from "./posts.ts";

const manifest = readManifest();
const server = dynalite({ createTableMs: 0 });
beforeAll(() => once(server.listen(0, "127.0.0.1"), "listening"));
afterAll(() => {
  server.closeAllConnections();
  server.close(() => {});
});

export const createDynamoClient = () =>
  new DynamoDBClient({
    endpoint: `http://127.0.0.1:${server.address().port}`,
    region: "us-east-1",
    credentials: { accessKeyId: "test", secretAccessKey: "test" },
  });

let client: DynamoDBClient;
let nextSequenceNumber = 0;

export async function createTestStore() {
  client ??= createDynamoClient();
  const tableName = `table-${nextSequenceNumber++}`;
  await client.send(new CreateTableCommand({ ...manifest.table, TableName: tableName }));
  const store = { objects: createTemporaryObjectStore(), table: new DynamoTable(client, tableName), tableName };
  // Poll until the new table is active.
  while (!(await listDayRecords(store.table).catch(() => false)));
  await store.objects.put(DEFAULT_SIGNIFICANCE_KEY, readFileSync(getBundledModelPath("significance.json")));
  return store;
}

export async function scanItems({ tableName }) {
  const items = [];
  for await (const { Items } of paginateScan({ client }, { TableName: tableName })) items.push(...Items);
  return items.map((item) =>
    Object.fromEntries(Object.entries(item).map(([name, { S, N }]) => [name, S ?? Number(N)])),
  );
}

export async function copyStore(store) {
  const copy = await createTestStore();
  for (const { key } of await store.objects.list("")) await copy.objects.put(key, await store.objects.get(key));
  await copy.table.putMany(await scanItems(store));
  return copy;
}

export async function runTask(name, payload, services) {
  const { task } = await import(`../../functions/${name}.ts`);
  return task(payload, {
    isTimeToYield: () => false,
    ...services,
  });
}

/** Executes the run state machine to completion, and returns the run's record. */
export async function runRange(store, request, invoke = (name, payload) => runTask(name, payload, store)) {
  const run = `run-${String(nextSequenceNumber++).padStart(6, "0")}`;
  await executeStateMachine("Range", run, request, { machines: manifest.machines, invoke, retryWaitMs: 0 });
  return findRun(store.table, run);
}

/** Uploads `files`, each a list of lines, and returns a request to ingest them and detect their days. */
export async function uploadFiles(store, ...files) {
  const uploads = createUploadsPrefix();
  for (const [index, lines] of files.entries()) {
    await store.objects.put(buildUploadKey(uploads, index, `${index}.jsonl`), lines.join(""));
  }
  return { uploads };
}

/** The JSON lines of demo day `index`, with a tenth of its background posts and a quarter of each event's. */
export function generateSmallDay(index) {
  const day = buildDemoDay(index);
  const scaleDown = (source, divisor) => ({ ...source, postCount: Math.ceil(source.postCount / divisor) });
  const events = day.events.map((event) => scaleDown(event, 4));
  return [...generateDay({ ...day, background: scaleDown(day.background, 10), events })];
}

/** Everything that a reader can see of a day, or undefined if it is not published. */
export function readDaySnapshot(store, date) {
  return retryOnMissingObject(async () => {
    const day = (await readDayRecord(store.table, date))?.published;
    if (!day) return undefined;
    const events = await readEvents(store, day);
    const posts = events.length > 0 ? await readEventPosts(store, { day, rank: 1 }) : [];
    return { postCount: day.postCount, events, posts, bursts: Object.fromEntries(await readBursts(store, day)) };
  });
}

export async function readDaySnapshots(store) {
  const days = {};
  for (const { date } of await listDayRecords(store.table)) days[date] = await readDaySnapshot(store, date);
  return days;
}

/** The keys of the objects and the partitions of the items that match `pattern`. */
export async function findKeysContaining(store, pattern) {
  const items = (await scanItems(store)).filter((item) => pattern.test(JSON.stringify(item)));
  const keys = items.map(({ pk }) => pk);
  for (const { key } of await store.objects.list("")) if (pattern.test(await store.objects.get(key))) keys.push(key);
  return keys;
}
