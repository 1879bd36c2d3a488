import fc from "fast-check";
import { DateTime } from "luxon";
import { describe, expect, it } from "vitest";
import { listDayRecords } from "../../../src/storage/days/day-records.ts";
import { listKeys } from "../../../src/storage/objects/object-store.ts";
import { changeSettings } from "../../../src/storage/settings.ts";
import { recordErasureRequest } from "../../../src/workflow/erasure/request.ts";
import { createTestStore, runRange, uploadFiles } from "../../support/harness.ts";
import { readStoredPosts } from "../../support/posts.ts";

const START = Date.parse("2024-03-01T00:00:00Z");
const ID_STYLES = {
  "tweet ids": (index) => String(1790000000000000001n + BigInt(index)),
  "row numbers": (index) => String(index + 1),
  "no ids": () => "",
};

/** About 20 posts a day. */
const buildPosts = (count, buildId) =>
  Array.from({ length: count }, (_, index) => ({
    id: buildId(index),
    time: START + index * 4_321_000,
    user: `user${index % 9}`,
    text: `Report ${index} from the harbour`,
  }));

const toJsonLines = (posts) =>
  posts.map(({ time, ...post }) => `${JSON.stringify({ ...post, created_at: new Date(time).toISOString() })}\n`);

const toCsv = (posts, zone = "UTC", format = "yyyy-MM-dd HH:mm:ss") => [
  "id,created_at,user,text\n",
  ...posts.map(
    ({ id, time, user, text }) => `${id},${DateTime.fromMillis(time, { zone }).toFormat(format)},${user},${text}\n`,
  ),
];

async function ingest(store, files, { timezone = "UTC", dateOrder = undefined, ingestOnly = true } = {}) {
  await changeSettings(store.objects, { timezone });
  const run = await runRange(store, { ...(await uploadFiles(store, ...files)), read: { dateOrder }, ingestOnly });
  expect(run.state, JSON.stringify(run)).toBe("succeeded");
  return run;
}

const summarisePosts = (posts) =>
  posts.map(({ time, user, text }) => `${new Date(time).toISOString()} ${user} ${text}`).sort();
const readAllPosts = async ({ objects }) => Object.values(await readStoredPosts(objects)).flat();

async function expectPosts(store, expected) {
  expect(summarisePosts(await readAllPosts(store))).toEqual(summarisePosts(expected));
  expect(await listKeys(store.objects, "unreconciled/")).toEqual([]);
}

describe("files that number their rows from 1", () => {
  const files = [0, 1, 2, 3].map((file) =>
    Array.from({ length: 100 }, (_, row) => ({
      id: String(row + 1),
      time: START + file * 12 * 3_600_000 + row * 60_000,
      user: `user${row % 9}`,
      text: `Message ${row} of export ${file}`,
    })),
  );

  it("keep every post, also when they are ingested twice", async () => {
    const store = await createTestStore();
    await ingest(
      store,
      files.map((posts) => toCsv(posts)),
      { ingestOnly: false },
    );
    await ingest(store, [toCsv(files[1].toReversed())], { ingestOnly: false });
    expect((await listDayRecords(store.table)).map(({ published }) => published.postCount)).toEqual([200, 200]);
  });

  it("make `erase` reject an ambiguous id, and keep the other posts with that id, including later ones", async () => {
    const store = await createTestStore();
    await ingest(
      store,
      files.slice(0, 3).map((posts) => toCsv(posts)),
    );
    const error = await recordErasureRequest(store.objects, { posts: ["7"], authors: [] }).catch((error) => error);
    expect(error.message).toContain("3 different posts have the id 7. Nothing was erased.");
    const [, second] = error.message.match(/7~\w+/g);
    expect((await readAllPosts(store)).map(({ id }) => id)).toContain(second);

    for (const _ of ["first attempt", "repeated"]) {
      await recordErasureRequest(store.objects, { posts: [second], authors: [] });
      await ingest(
        store,
        files.map((posts) => toCsv(posts)),
      );
      await expectPosts(
        store,
        files.flat().filter((post) => post !== files[1][6]),
      );
    }
  });

  it("lose only the one post that had the number when it was erased", async () => {
    const store = await createTestStore();
    await ingest(store, [toCsv(files[0])]);
    await recordErasureRequest(store.objects, { posts: ["7"], authors: [] });
    await runRange(store, { ingestOnly: true });
    expect(await recordErasureRequest(store.objects, { posts: ["7"], authors: [] })).toEqual(["7"]);
    await ingest(
      store,
      files.map((posts) => toCsv(posts)),
    );
    await expectPosts(
      store,
      files.flat().filter((post) => post !== files[0][6]),
    );
  });
});

describe.each(Object.entries(ID_STYLES))("a post with %s", (_, buildId) => {
  const posts = buildPosts(80, buildId);

  it("keeps its stated time, whether a local-time export of it comes before, after or with it", async () => {
    const [json, csv] = [toJsonLines(posts), toCsv(posts, "America/Los_Angeles")];
    for (const batches of [[[json], [csv]], [[csv], [json]], [[json, csv]]]) {
      const store = await createTestStore();
      for (const files of batches) await ingest(store, files);
      await expectPosts(store, posts);
    }
  });

  it("takes the time zone in which its file was last read", async () => {
    const zones = fc.constantFrom("UTC", "Asia/Kathmandu", "America/Los_Angeles", "Pacific/Auckland", "Asia/Tokyo");
    const property = async (earlierZones) => {
      const store = await createTestStore();
      for (const timezone of [...earlierZones, "Asia/Tokyo"])
        await ingest(store, [toCsv(posts, "Asia/Tokyo")], { timezone });
      await expectPosts(store, posts);
    };
    await fc.assert(fc.asyncProperty(fc.array(zones, { minLength: 1, maxLength: 3 }), property), { numRuns: 6 });
  });

  it.each([
    ["dd/MM/yyyy HH:mm:ss", "mdy", "dmy"],
    ["MM/dd/yyyy HH:mm:ss ZZ", "dmy", "mdy"],
    ["yy-MM-dd HH:mm:ss", "dmy", "ymd"],
  ])(
    "written %s moves from the days of %s to those of %s, and leaves no obsolete day",
    async (format, wrong, right) => {
      const store = await createTestStore();
      for (const dateOrder of [wrong, right]) {
        await ingest(store, [toCsv(posts, "UTC", format)], { dateOrder, ingestOnly: false });
      }
      await expectPosts(store, posts);
      const dates = Object.keys(await readStoredPosts(store.objects));
      expect((await listDayRecords(store.table)).map(({ date }) => date)).toEqual(dates);
    },
  );

  it("is counted once together with an export that has dropped its seconds, or its time of day", async () => {
    const store = await createTestStore();
    await ingest(store, [toCsv(posts, "Europe/Paris", "yyyy-MM-dd HH:mm"), toCsv(posts, "UTC", "yyyy-MM-dd")]);
    await ingest(store, [toJsonLines(posts)]);
    await expectPosts(store, posts);
  });
});

it("keeps the whole text from the copy whose time is wrong", async () => {
  const store = await createTestStore();
  const posts = buildPosts(40, ID_STYLES["tweet ids"]);
  const truncated = posts.map((post) => ({ ...post, text: `${post.text.slice(0, 14)}…` }));
  await ingest(store, [toJsonLines(truncated), toCsv(posts, "Asia/Tokyo")]);
  await expectPosts(store, posts);
});

it("counts a tweet once when two sources state times on different days, in either order", async () => {
  const posts = buildPosts(40, ID_STYLES["tweet ids"]);
  const files = [toJsonLines(posts), toJsonLines(posts.map((post) => ({ ...post, time: post.time + 9 * 3_600_000 })))];
  const results = [];
  for (const order of [files, files.toReversed()]) {
    const store = await createTestStore();
    for (const file of order) await ingest(store, [file]);
    results.push(summarisePosts(await readAllPosts(store)));
  }
  expect(results[0]).toHaveLength(posts.length);
  expect(results[1]).toEqual(results[0]);
});

it("keeps each post of an account that repeats one text every hour, in files that do not overlap", async () => {
  const store = await createTestStore();
  const hourly = Array.from({ length: 48 }, (_, hour) => ({
    id: "",
    time: START + hour * 3_600_000,
    user: "clock",
    text: "Bong",
  }));
  const twiceDaily = [18, 30].map((hour) => ({ ...hourly[hour], user: "tides", text: "High water" }));
  const posts = [...buildPosts(40, () => ""), ...hourly, ...twiceDaily];
  const isFirstDay = ({ time }) => time < START + 24 * 3_600_000;
  await ingest(store, [toJsonLines(posts.filter(isFirstDay)), toCsv(posts.filter((post) => !isFirstDay(post)))]);
  await expectPosts(store, posts);
});
