import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ClassicLevel } from "classic-level";
import { expect, onTestFinished, test, vi } from "vitest";
import { compactIfDue } from "../../../src/backends/local/compaction.ts";
import { getStoreLayout } from "../../../src/backends/local/layout.ts";
import { openSharedTable } from "../../../src/backends/local/shared-table.ts";
import { withBackend } from "../../../src/backends/open-backend.ts";
import { FileSystemObjectStore } from "../../../src/storage/objects/file-system-store.ts";
import { recordErasures } from "../../../src/storage/posts/erasures.ts";
import { runCliOrThrow, startServer } from "../../support/executable.ts";
import { runRange, runTask } from "../../support/harness.ts";
import { extractReleaseStore, RELEASE_ANSWERS } from "../../support/release-fixture.ts";
import { listFiles } from "../../support/store-files.ts";

const { events, range } = RELEASE_ANSWERS;
const [event] = events;

async function runToEnd(backend, request) {
  expect(await (await backend.start(request)).waitForEnd()).toEqual({});
}

/**
 * Adds text to the event's item. LevelDB compresses its files, and only random text can be searched for in them.
 * The item is deleted with its generation, as the erased post's text is.
 */
function addMarkerText(store) {
  return withBackend({ store }, async (backend) => {
    await runToEnd(backend, { from: event.date, to: event.date });
    const { generation } = JSON.parse((await backend.table.get({ pk: "DAY", sk: event.date })).body).published;
    const [item] = await backend.table.query({ pk: `EVENTS#${event.date}#${generation}` });
    const marker = randomBytes(30).toString("base64url");
    await backend.table.put({ ...item, tracer: marker });
    return marker;
  });
}

/** Compression can still split the marker at a chance match, so finding any third of it counts. */
const listFilesWithMarker = (store, marker) =>
  listFiles(store).filter(
    (name) =>
      !name.endsWith("LOCK") && marker.match(/.{13}/g).some((part) => readFileSync(join(store, name)).includes(part)),
  );

// From "plan" on, the posts are already purged, so the second run erases none.
test.each(
  ["plan", "publish", "finish", "nothing"].flatMap((task) => [
    [task, false],
    [task, true],
  ]),
)(
  "an erasure that stops before %s and is run again leaves no text (with serve running: %s)",
  async (stoppingTask, isServing) => {
    const store = extractReleaseStore();
    const marker = await addMarkerText(store);
    if (isServing) onTestFinished((await startServer(["--store", store])).stop);
    const layout = getStoreLayout(store);
    const { table, close } = await openSharedTable(layout);
    const services = { objects: new FileSystemObjectStore(layout.objects), table };
    await recordErasures(services.objects, [{ post: event.headline.id }]);
    let isKilled = false;
    await runRange(services, { ingestOnly: true }, (name, payload) => {
      isKilled ||= name === stoppingTask;
      return isKilled ? Promise.reject(new Error("Killed")) : runTask(name, payload, services);
    });
    await close();
    expect(listFilesWithMarker(store, marker)).not.toEqual([]);

    await runCliOrThrow(["erase", "--post", event.headline.id, "--store", store]);
    expect(listFilesWithMarker(store, marker)).toEqual([]);
    expect(listFiles(store).filter((name) => name.startsWith("objects/work/"))).toEqual([]);
  },
);

async function countCompactions(store, { hasActiveRuns = false, fails = false } = {}) {
  let compactionCount = 0;
  const compact = async () => {
    compactionCount++;
    if (fails) throw new Error("Killed");
  };
  await compactIfDue(store, compact, () => hasActiveRuns).catch((error) => expect(error.message).toBe("Killed"));
  return compactionCount;
}

test("a compaction stays due until one completes with no other run active", () =>
  withBackend({ store: extractReleaseStore() }, async (backend) => {
    expect(await countCompactions(backend, { fails: true })).toBe(1);
    expect(await countCompactions(backend, { hasActiveRuns: true })).toBe(1);
    expect(await countCompactions(backend)).toBe(1);
    expect(await countCompactions(backend)).toBe(0);
  }));

test("a compaction is due again when a generation that still held erased text is deleted", () =>
  withBackend({ store: extractReleaseStore() }, async (backend) => {
    const key = `days/${event.date}/20240101000000000-unpublished/posts`;
    await backend.objects.put(key, "");
    expect([await countCompactions(backend), await countCompactions(backend)]).toEqual([1, 0]);
    await backend.objects.delete([key]);
    expect([await countCompactions(backend), await countCompactions(backend)]).toEqual([1, 0]);
  }));

test("a run with no new erasure does not compact", async () => {
  const store = extractReleaseStore();
  const marker = await addMarkerText(store);
  await withBackend({ store }, (backend) => runToEnd(backend, range));
  expect(listFilesWithMarker(store, marker)).not.toEqual([]);
});

test("a read that began before a deletion does not keep the deleted text on disk", async () => {
  const store = extractReleaseStore();
  const { table, compact, close } = await openSharedTable(getStoreLayout(store));
  onTestFinished(close);
  const marker = randomBytes(30).toString("base64url");
  await table.put({ pk: "erased", sk: "1", tracer: marker });

  // The next iterator, which holds a snapshot, stalls until `canResume` is set.
  let canResume = false;
  const { values } = ClassicLevel.prototype;
  const spy = vi.spyOn(ClassicLevel.prototype, "values").mockImplementationOnce(async function* (range) {
    const iterator = values.call(this, range);
    await vi.waitUntil(() => canResume, 100_000);
    yield* iterator;
  });
  onTestFinished(() => spy.mockRestore());
  const read = table.query({ pk: "DAY" });
  await vi.waitUntil(() => spy.mock.calls.length > 0, 100_000);

  await table.deleteMany([{ pk: "erased", sk: "1" }]);
  const compaction = compact();
  // The delay only gives a compaction that does not wait for the read the time to finish.
  await Promise.race([compaction, sleep(500)]);
  canResume = true;
  await Promise.all([read, compaction]);
  expect(listFilesWithMarker(store, marker)).toEqual([]);
});
