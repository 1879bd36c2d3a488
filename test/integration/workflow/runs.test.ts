import { afterEach, describe, expect, it, vi } from "vitest";
import { addDays } from "../../../src/core/dates.ts";
import { listDayRecords, readDayRecord } from "../../../src/storage/days/day-records.ts";
import { recordErasures } from "../../../src/storage/posts/erasures.ts";
import { changeSettings } from "../../../src/storage/settings.ts";
import { computeDayStatuses, findOutdatedRange } from "../../../src/storage/store-status.ts";
import { recordErasureRequest } from "../../../src/workflow/erasure/request.ts";
import {
  createTestStore,
  findKeysContaining,
  generateSmallDay,
  readDaySnapshots,
  runRange,
  runTask,
  scanItems,
  uploadFiles,
} from "../../support/harness.ts";

const getDate = (index) => addDays("2024-05-01", index);
const listRange = (from, to) => Array.from({ length: to - from + 1 }, (_, offset) => from + offset);
const formatPostLine = (fields) =>
  `${JSON.stringify({ id: "late", user: "someone", text: "a late post", ...fields })}\n`;

async function createStoreWithDays(days) {
  const store = await createTestStore();
  await runRange(store, await uploadFiles(store, ...days.map((day) => generateSmallDay(day))));
  return store;
}

/** An `invoke` that awaits `beforeTask`, with which a test can inspect, delay or fail each task. */
const createObservedInvoker = (store, beforeTask) => async (name, payload) => {
  await beforeTask(name, payload);
  return runTask(name, payload, store);
};

afterEach(() => vi.useRealTimers());

it("gives identical events, ids and stories night by night, as one range, reprocessed and in many shards", async () => {
  const singleRangeStore = await createStoreWithDays(listRange(6, 13));
  const expected = await readDaySnapshots(singleRangeStore);
  const stories = Object.values(expected).flatMap(({ events }) => events.map(({ storyId }) => storyId));
  expect(new Set(stories).size).toBeLessThan(stories.length);

  const nightly = await createTestStore();
  await changeSettings(nightly.objects, { postsPerShard: 60, termsPerShard: 5 });
  for (const day of listRange(6, 13))
    await runRange(nightly, await uploadFiles(nightly, generateSmallDay(day).toReversed()));
  expect(await readDaySnapshots(nightly)).toEqual(expected);

  await runRange(singleRangeStore, { from: getDate(10), to: getDate(12) });
  expect(await readDaySnapshots(singleRangeStore)).toEqual(expected);
});

it("links later days' stories again when an earlier day is detected after them", async () => {
  const store = await createTestStore();
  await runRange(store, {
    ...(await uploadFiles(store, ...listRange(8, 13).map((day) => generateSmallDay(day)))),
    ingestOnly: true,
  });
  await runRange(store, { from: getDate(12), to: getDate(13) });
  await runRange(store, { from: getDate(8), to: getDate(11) });
  expect(await readDaySnapshots(store)).toEqual(await readDaySnapshots(await createStoreWithDays(listRange(8, 13))));
});

it("after a late post, recounts only its day, redetects the last week, and reports older days as outdated", async () => {
  const store = await createStoreWithDays(listRange(0, 13));
  const countedDates = [];
  const invoke = createObservedInvoker(store, (name, { date }) => name === "merge-counts" && countedDates.push(date));
  const uploadLatePost = (day) => uploadFiles(store, [formatPostLine({ created_at: `${getDate(day)}T12:00:00Z` })]);

  expect((await runRange(store, await uploadLatePost(11), invoke)).days.published).toEqual(
    listRange(11, 13).map(getDate),
  );
  expect(countedDates).toEqual([getDate(11)]);
  expect(findOutdatedRange(await computeDayStatuses(store))).toBeUndefined();

  expect((await runRange(store, await uploadLatePost(3))).days.published).toEqual(
    [3, ...listRange(6, 13)].map(getDate),
  );
  expect(findOutdatedRange(await computeDayStatuses(store))).toEqual({ from: getDate(4), to: getDate(5) });
});

it("under the paper's preset, detects only the new day, and reports earlier days whose window includes it as outdated", async () => {
  const store = await createTestStore();
  await changeSettings(store.objects, { preset: "paper" });
  await runRange(store, await uploadFiles(store, ...listRange(8, 12).map((day) => generateSmallDay(day))));
  expect((await runRange(store, await uploadFiles(store, generateSmallDay(13)))).days.published).toEqual([getDate(13)]);
  expect(findOutdatedRange(await computeDayStatuses(store))).toEqual({ from: getDate(8), to: getDate(12) });

  const late = await uploadFiles(store, [formatPostLine({ created_at: `${getDate(11)}T12:00:00Z` })]);
  expect((await runRange(store, late)).days.published).toEqual(listRange(11, 13).map(getDate));
  await runRange(store, { from: getDate(8), to: getDate(10) });
  expect(findOutdatedRange(await computeDayStatuses(store))).toBeUndefined();
});

it("continues after a failed day, reports the cause, and completes it in the next run", async () => {
  const store = await createTestStore();
  const invoke = createObservedInvoker(store, (name, { date }) => {
    if (name === "count-terms" && date === getDate(11)) throw new Error("The disk is full");
  });
  const run = await runRange(
    store,
    await uploadFiles(store, ...listRange(8, 13).map((day) => generateSmallDay(day))),
    invoke,
  );
  expect(run).toMatchObject({ state: "failed", days: { failed: [{ date: getDate(11), cause: "The disk is full" }] } });
  expect(run.days.published).toHaveLength(5);

  expect((await runRange(store, {})).days.published).toEqual(listRange(11, 13).map(getDate));
  expect(await readDaySnapshots(store)).toEqual(await readDaySnapshots(await createStoreWithDays(listRange(8, 13))));
});

it("never lets an older run overwrite a newer result", async () => {
  const store = await createStoreWithDays(listRange(9, 13));
  const late = [formatPostLine({ created_at: `${getDate(13)}T12:00:00Z` })];
  const { postCount } = (await readDayRecord(store.table, getDate(13))).published;
  const invokeAfterNewerRun = createObservedInvoker(
    store,
    async (name) => name === "publish" && runRange(store, await uploadFiles(store, late)),
  );

  const older = await runRange(store, { from: getDate(13), to: getDate(13) }, invokeAfterNewerRun);
  expect(older).toMatchObject({ state: "succeeded", days: { published: [], superseded: [getDate(13)] } });
  expect((await readDayRecord(store.table, getDate(13))).published.postCount).toBe(postCount + 1);
});

it("drops a date that a change of time zone leaves without posts", async () => {
  const store = await createTestStore();
  await changeSettings(store.objects, { timezone: "Asia/Tokyo" });
  await runRange(store, await uploadFiles(store, ...listRange(9, 13).map((day) => generateSmallDay(day))));
  expect(Object.keys(await readDaySnapshots(store))).toContain(getDate(14));

  await changeSettings(store.objects, { timezone: "UTC" });
  await runRange(store, {});
  expect(await readDaySnapshots(store)).toEqual(await readDaySnapshots(await createStoreWithDays(listRange(9, 13))));
});

it("excludes a day with an outlier date", async () => {
  const store = await createStoreWithDays(listRange(9, 13));
  const expected = await readDaySnapshots(store);
  await runRange(store, await uploadFiles(store, [formatPostLine({ created_at: "2025-11-01T00:00:00Z" })]));
  expect(await readDaySnapshots(store)).toEqual(expected);
  expect((await computeDayStatuses(store)).outlierDays.map(({ date }) => date)).toEqual(["2025-11-01"]);
});

it("erases text permanently from every object and item", async () => {
  const store = await createStoreWithDays(listRange(9, 12));
  const lines = generateSmallDay(13).map((line) => JSON.parse(line));
  const { headline } = await runRange(store, await uploadFiles(store, generateSmallDay(13))).then(
    async () => (await readDaySnapshots(store))[getDate(13)].events[0],
  );
  const edited = lines.map((post) => (post.id === headline.id ? { ...post, text: `${post.text} Zyzzogeton` } : post));
  const uploadEdited = () => uploadFiles(store, edited.map(formatPostLine));
  const listPrefixesWithText = async () =>
    (await findKeysContaining(store, /zyzzogeton/i)).map((key) => key.split(/[/#]/)[0]);
  await runRange(store, await uploadEdited());
  expect(await listPrefixesWithText()).toEqual(expect.arrayContaining(["posts", "shards", "days"]));

  await recordErasureRequest(store.objects, { posts: [headline.id], authors: [] });
  expect((await runRange(store, { ingestOnly: true })).days.published).toEqual([getDate(13)]);
  expect(await listPrefixesWithText()).toEqual([]);
  await runRange(store, await uploadEdited());
  await runRange(store, { from: getDate(13), to: getDate(13) });
  expect(await listPrefixesWithText()).toEqual([]);
  expect((await readDaySnapshots(store))[getDate(13)].postCount).toBe(lines.length - 1);
});

it("removes a day whose every post is erased", async () => {
  const store = await createStoreWithDays(listRange(8, 13));
  await recordErasures(
    store.objects,
    generateSmallDay(12).map((line) => ({ post: JSON.parse(line).id })),
  );
  expect((await runRange(store, {})).state).toBe("succeeded");
  expect(await readDaySnapshots(store)).toEqual(
    await readDaySnapshots(await createStoreWithDays([...listRange(8, 11), 13])),
  );
});

describe("the nightly run", () => {
  async function runNightly(store, day) {
    vi.useFakeTimers({ toFake: ["Date"], now: Date.parse(`${getDate(day)}T02:00:00Z`), shouldAdvanceTime: true });
    const mails = [];
    let lastOutput = {};
    const mailer = { send: async (subject, body) => mails.push({ subject, body }) };
    const run = await runRange(store, { nightly: true }, async (name, payload) => {
      lastOutput = await runTask(name, payload, { ...store, mailer });
      return lastOutput;
    });
    return { ...run, mails, daysWithoutInput: lastOutput.daysWithoutInput };
  }
  const putIncomingDays = (store, days) =>
    Promise.all(days.map((day) => store.objects.put(`incoming/${day}.jsonl`, generateSmallDay(day).join(""))));

  it("processes missed days, ingests each file once, skips today, and emails yesterday's digest", async () => {
    const store = await createTestStore();
    await putIncomingDays(store, listRange(8, 12));
    await store.objects.put("incoming/early.jsonl", formatPostLine({ created_at: `${getDate(13)}T00:30:00Z` }));
    const first = await runNightly(store, 13);
    expect(first).toMatchObject({
      input: { files: 6 },
      days: { published: listRange(8, 12).map(getDate) },
      daysWithoutInput: 0,
    });
    expect(first.mails).toEqual([
      { subject: "Burstline: 2024-05-13", body: expect.stringContaining("Harbour Bridge") },
    ]);

    await putIncomingDays(store, [13]);
    expect(await runNightly(store, 14)).toMatchObject({ input: { files: 1 }, days: { published: [getDate(13)] } });
    expect(await runNightly(store, 15)).toMatchObject({ state: "succeeded", mails: [], daysWithoutInput: 1 });
  });

  it("deletes every object and item of the days older than retentionDays", async () => {
    const store = await createStoreWithDays(listRange(8, 13));
    await changeSettings(store.objects, { retentionDays: 4 });
    await runNightly(store, 14);
    expect((await listDayRecords(store.table)).map(({ date }) => date)).toEqual(listRange(10, 13).map(getDate));
    const keys = [
      ...(await store.objects.list("")).map(({ key }) => key),
      ...(await scanItems(store)).map(({ pk }) => pk),
    ];
    expect(keys.filter((key) => key.includes(getDate(8)) || key.includes(getDate(9)))).toEqual([]);
  });
});
