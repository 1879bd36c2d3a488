// Each schedule applies one scenario to a store under seeded faults, and must end as a run with no faults does.
// BURSTLINE_FAULT_SCHEDULES sets the total number of schedules.
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { createSeededRandom } from "../../../src/core/random.ts";
import { pickRandom } from "../../../src/demo/generator.ts";
import { listDayRecords } from "../../../src/storage/days/day-records.ts";
import { buildEventPartitionKey, buildGenerationPrefix } from "../../../src/storage/keys.ts";
import { listLabels, listSalienceLabels } from "../../../src/storage/labels.ts";
import { listPendingMigrations } from "../../../src/storage/migrations.ts";
import { installDefaultModel } from "../../../src/storage/models/registry.ts";
import { listKeys } from "../../../src/storage/objects/object-store.ts";
import { recordErasureRequest } from "../../../src/workflow/erasure/request.ts";
import { createFaultyInvoker } from "../../support/fault-injection.ts";
import {
  copyStore,
  createTestStore,
  findKeysContaining,
  generateSmallDay,
  readDaySnapshot,
  readDaySnapshots,
  runRange,
  scanItems,
  uploadFiles,
} from "../../support/harness.ts";
import { readStoredPosts } from "../../support/posts.ts";
import { loadReleaseStore, RELEASE_ANSWERS } from "../../support/release-fixture.ts";

const SCHEDULE_COUNT = Number(process.env.BURSTLINE_FAULT_SCHEDULES ?? 200);
const TIMEOUT_MS = 5000 * SCHEDULE_COUNT;
const CHANGED_DATES = ["2024-05-13", "2024-05-14"];
const ERASED_WORD = /zyzzogeton/i;

const toLine = (record) => `${JSON.stringify(record)}\n`;
const isLate = (_, index) => index % 3 === 0;
const historyLines = [
  ...[8, 9, 10, 11].flatMap((day) => generateSmallDay(day)),
  ...generateSmallDay(12).filter((...line) => !isLate(...line)),
];
const nightLines = [...generateSmallDay(12).filter(isLate), ...generateSmallDay(13)];

async function createHistoryStore(lines = historyLines) {
  const store = await createTestStore();
  await runRange(store, await uploadFiles(store, lines));
  return store;
}

/** The history, with `ERASED_WORD` in the headline of its last day's top event and in a repost of that. */
async function createErasureFixture() {
  const { id } = (await readDaySnapshot(await createHistoryStore(), CHANGED_DATES[0])).events[0].headline;
  const posts = historyLines.map((line) => JSON.parse(line));
  const post = posts.find((post) => post.id === id);
  post.text += " Zyzzogeton";
  const repost = {
    id: "repost",
    user: "bob",
    created_at: "2024-05-12T08:00:00Z",
    text: `RT @${post.user}: ${post.text}`,
  };
  const store = await createHistoryStore([...posts, repost].map(toLine));
  expect(await findKeysContaining(store, ERASED_WORD)).toContainEqual(expect.stringMatching(/^EVENTS#/));
  return { store, id };
}

/** A day's stories may be linked again just after it is published, when a racing run changes the day before. */
const omitStories = (day) => day && { ...day, events: day.events.map(({ storyId, isContinuing, ...event }) => event) };

async function expectNoGarbage(store) {
  const days = (await listDayRecords(store.table)).map(({ published }) => published);
  const isLive = (key) => days.some(({ date, generation }) => key.startsWith(buildGenerationPrefix(date, generation)));
  expect((await listKeys(store.objects, "days/")).filter((key) => !isLive(key))).toEqual([]);
  const partitions = new Set(["DAY", "RUN", "LABEL", "salience-labels", ...days.map(buildEventPartitionKey)]);
  expect((await scanItems(store)).filter(({ pk }) => !partitions.has(pk))).toEqual([]);
  for (const prefix of ["work/", "uploads/", "unreconciled/"])
    expect(await listKeys(store.objects, prefix)).toEqual([]);
}

const readState = async (store) => ({
  days: await readDaySnapshots(store),
  posts: await readStoredPosts(store.objects),
  labels: [await listLabels(store.objects), await listSalienceLabels(store.objects)],
  pendingMigrations: await listPendingMigrations(store.objects),
});

/**
 * Runs `scheduleFraction` of the schedules on copies of `base`, and returns the names of the faults and outcomes that occurred.
 * - prepare(store) gives the request, as a command would. It is called again when the user has to repeat the command.
 * - damage(store, random) runs first, in schedules with faults only.
 * - failingTasks: in some schedules one of these never succeeds, so that the run fails as a whole.
 * - concurrentRequests: in some schedules one of these runs at the same time.
 * - isReadWhileRunning: a reader must see each changed day whole, old or new, between any two writes.
 */
async function runSchedules(base, scheduleFraction, scenario) {
  const { prepare, damage, failingTasks, concurrentRequests = [], isReadWhileRunning = false, check } = scenario;
  const clean = await copyStore(base);
  expect((await runRange(clean, await prepare(clean))).state).toBe("succeeded");
  const [before, expected] = [await readDaySnapshots(base), await readState(clean)];
  expect(expected.days).not.toEqual(before);
  const observations = new Set();

  async function runSchedule(seed) {
    const random = createSeededRandom(seed);
    const store = await copyStore(base);
    await damage?.(store, random);
    const reads = [];
    const assertConsistentRead = async (date) => {
      const day = omitStories(await readDaySnapshot(store, date));
      expect([before[date], expected.days[date]].map(omitStories), `schedule ${seed}`).toContainEqual(day);
      observations.add(day?.postCount === expected.days[date]?.postCount ? "new day read" : "old day read");
    };
    // The read is not awaited, so that its requests interleave with the writes.
    const afterWrite = (task) => {
      if (!isReadWhileRunning || random() >= (task === "publish" ? 0.4 : 0.02)) return;
      reads.push(assertConsistentRead(pickRandom(CHANGED_DATES, random)).catch((error) => error));
    };
    const failingTask = seed % 4 === 1 ? failingTasks[Math.floor(seed / 4) % failingTasks.length] : undefined;
    const { invoke, close } = createFaultyInvoker(store, {
      random,
      observations,
      afterWrite,
      failingTask,
    });

    const concurrentRequest = seed % 4 === 0 && pickRandom(concurrentRequests, random);
    const startConcurrentRun = () => runRange(store, concurrentRequest, invoke);
    let concurrentRun = concurrentRequest && seed % 8 === 0 && sleep(random() * 80).then(startConcurrentRun);
    // In the other half, the concurrent run is planned later and publishes first.
    const invokeMain = async (name, payload) => {
      if (name === "publish" && concurrentRequest && seed % 8 === 4) {
        concurrentRun ||= startConcurrentRun();
        await concurrentRun;
      }
      return invoke(name, payload);
    };
    const run = await runRange(store, await prepare(store), invokeMain);
    await concurrentRun;
    // A failing task may be killed only after its last write, in which case its day still succeeds.
    if (!failingTask) expect(run, `schedule ${seed}`).toMatchObject({ state: "succeeded" });
    if (run.state === "failed") observations.add("failed run");
    if (run.days.superseded.length > 0) observations.add("superseded day");
    if (failingTask)
      expect(await runRange(store, await prepare(store)), `schedule ${seed}`).toMatchObject({ state: "succeeded" });

    for (const error of await Promise.all(reads)) if (error) throw error;
    expect(await readState(store), `schedule ${seed}`).toEqual(expected);
    await check?.(store, `schedule ${seed}`);
    await expectNoGarbage(store);
    close();
  }

  for (let seed = 0; seed < scheduleFraction * SCHEDULE_COUNT; seed++) await runSchedule(seed);
  return [...observations];
}

const expectNoErasedText = async (store, name) =>
  expect(await findKeysContaining(store, ERASED_WORD), name).toEqual([]);
const NIGHT_TASKS = ["ingest", "plan", "count-terms", "merge-counts", "similarity", "score", "tag-entities", "publish"];

it("readers see each day atomically during a run", { timeout: TIMEOUT_MS }, async () => {
  const [from, to] = CHANGED_DATES;
  const observations = await runSchedules(await createHistoryStore(), 0.4, {
    prepare: (store) => uploadFiles(store, nightLines),
    failingTasks: NIGHT_TASKS,
    concurrentRequests: [{}, { from, to }, { from: to, to }],
    isReadWhileRunning: true,
  });
  const faults = [
    "killed",
    "run twice",
    "ThrottlingException",
    "InternalServerError",
    "throttled invocation",
    "unprocessed items",
  ];
  const taskFaults = [...NIGHT_TASKS, "start", "mark-bursts", "cluster", "tag-posts", "finish"].map(
    (task) => `fault in ${task}`,
  );
  expect(observations).toEqual(
    expect.arrayContaining([...faults, ...taskFaults, "failed run", "superseded day", "old day read", "new day read"]),
  );
});

it("an erasure leaves no text, and completes when it is repeated", { timeout: TIMEOUT_MS }, async () => {
  const { store: base, id } = await createErasureFixture();
  const observations = await runSchedules(base, 0.15, {
    async prepare(store) {
      await recordErasureRequest(store.objects, { posts: [id], authors: [] });
      return { ingestOnly: true };
    },
    failingTasks: ["erase", "publish", "plan", "count-terms", "tag-entities"],
    isReadWhileRunning: true,
    check: expectNoErasedText,
  });
  expect(observations).toEqual(expect.arrayContaining(["fault in erase", "fault in publish", "failed run"]));
});

it("deletion notices leave no text", { timeout: TIMEOUT_MS }, async () => {
  const { store: base, id } = await createErasureFixture();
  const observations = await runSchedules(base, 0.15, {
    prepare: (store) => uploadFiles(store, [toLine({ delete: { status: { id_str: id } } })]),
    failingTasks: ["erase", "publish", "ingest"],
    isReadWhileRunning: true,
    check: expectNoErasedText,
  });
  expect(observations).toEqual(expect.arrayContaining(["fault in erase", "fault in publish", "failed run"]));
});

it("a stated time replaces a misread one, and no post is lost", { timeout: TIMEOUT_MS }, async () => {
  const misreadLines = nightLines.map((line) => {
    const post = JSON.parse(line);
    return toLine({
      ...post,
      created_at: new Date(Date.parse(post.created_at) + 9 * 3_600_000).toISOString().slice(0, 19),
    });
  });
  const observations = await runSchedules(await createHistoryStore([...historyLines, ...misreadLines]), 0.1, {
    prepare: (store) => uploadFiles(store, nightLines),
    failingTasks: ["erase", "ingest", "publish"],
    async check({ objects }, name) {
      expect(Object.values(await readStoredPosts(objects)).flat(), name).toHaveLength(
        historyLines.length + nightLines.length,
      );
    },
  });
  expect(observations).toEqual(expect.arrayContaining(["fault in erase", "failed run"]));
});

it("a store of release 0.1.0 migrates, and ingests a new day", { timeout: TIMEOUT_MS }, async () => {
  const base = await createTestStore();
  await loadReleaseStore(base);
  await installDefaultModel(base.objects);
  const observations = await runSchedules(base, 0.1, {
    prepare: (store) => uploadFiles(store, RELEASE_ANSWERS.nextDayPosts.map(toLine)),
    failingTasks: ["erase"],
    async check(store, name) {
      expect(await listLabels(store.objects), name).toHaveLength(RELEASE_ANSWERS.significanceLabels.length);
    },
  });
  expect(observations).toEqual(expect.arrayContaining(["fault in erase", "failed run"]));
});

it("damaged derived objects are rebuilt", { timeout: TIMEOUT_MS }, async () => {
  const damagedPrefixes = new Set();
  await runSchedules(await createHistoryStore(), 0.1, {
    async damage({ objects }, random) {
      for (const prefix of ["counts/", "shards/", "days/"].filter(() => random() < 0.7)) {
        const key = pickRandom(await listKeys(objects, prefix), random);
        const bytes = await objects.get(key);
        // A run reads only these of other days' results, so the rest is found only when it is empty.
        const isRead = prefix !== "days/" || /2024-05-1[0-3]\/.*\/(outline|stories)/.test(key);
        await objects.put(
          key,
          isRead ? pickRandom([bytes.subarray(0, bytes.length >> 1), "", Buffer.alloc(bytes.length)], random) : "",
        );
        damagedPrefixes.add(prefix);
      }
    },
    prepare: (store) => uploadFiles(store, nightLines),
    failingTasks: ["plan", "merge-counts", "publish"],
  });
  expect(damagedPrefixes.size).toBe(3);
});
