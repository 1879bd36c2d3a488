import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { openBackend } from "../../../src/backends/open-backend.ts";
import { addDays } from "../../../src/core/dates.ts";
import { buildEventId, buildStoryId } from "../../../src/core/events/ids.ts";
import { MAX_SEARCHED_DAYS } from "../../../src/queries/days.ts";
import { listEntityEvents } from "../../../src/queries/entities.ts";
import { listStoryEvents } from "../../../src/queries/events.ts";
import { iteratePages } from "../../../src/queries/pagination.ts";
import { swapDayRecord } from "../../../src/storage/days/day-records.ts";
import { storiesCodec, writeGeneration } from "../../../src/storage/days/generation.ts";
import { buildMembership } from "../../../src/storage/days/membership.ts";
import { buildStoriesKey } from "../../../src/storage/keys.ts";
import { createTemporaryDirectory } from "../../support/posts.ts";

const DAY_COUNT = 2 * MAX_SEARCHED_DAYS + 10;
const getDate = (index) => addDays("2023-01-01", index);
const STORY_ID = buildStoryId(buildEventId(getDate(0), ["0"]));

/** Publishes one story about Ann on every third day, then a gap longer than MAX_SEARCHED_DAYS, then more events. */
async function publishDays(store) {
  const allEvents = [];
  for (let index = 0; index < DAY_COUNT; index++) {
    const date = getDate(index);
    const eventCount =
      index % 3 === 0 && (index < MAX_SEARCHED_DAYS + 5 || index > DAY_COUNT - 4) ? 1 + (index % 2) : 0;
    const day = { date, generation: `long-${index}`, stories: "1", eventCount };
    const events = Array.from({ length: eventCount }, (_, eventIndex) => ({
      id: buildEventId(date, [`${eventIndex}`]),
      date,
      rank: eventIndex + 1,
    }));
    const stories = events.map(({ id }) => ({
      id,
      storyId: index < MAX_SEARCHED_DAYS + 5 ? STORY_ID : buildStoryId(id),
    }));
    const toStoredEvent = (event) => ({ event, posts: [], profile: {}, termKeys: [], entityKeys: [["ann"]] });
    await writeGeneration(store, day, events.map(toStoredEvent), buildMembership([]));
    await storiesCodec.write(store.objects, buildStoriesKey(day), stories);
    await swapDayRecord(store.table, undefined, { date, published: day });
    allEvents.push(
      ...events.map((event, eventIndex) => ({
        ...event,
        ...stories[eventIndex],
        isContinuing: index > 0 && stories[eventIndex].storyId === STORY_ID,
      })),
    );
  }
  return allEvents;
}

test("pages across many days give each event once, and each page reads a bounded number of days", async () => {
  const backend = await openBackend({ store: join(createTemporaryDirectory(), "store") }, { create: true });
  onTestFinished(() => backend.close());
  const events = await publishDays(backend);
  let [requestCount, itemCount] = [0, 0];
  const createCountingProxy = (method) => async (argument) => {
    const results = await backend.table[method](argument);
    [requestCount, itemCount] = [requestCount + 1, itemCount + results.length];
    return results;
  };
  const store = {
    objects: backend.objects,
    table: { query: createCountingProxy("query"), getMany: createCountingProxy("getMany") },
  };

  async function readAllPages(limit, read) {
    const events = [];
    for await (const page of iteratePages(read)) {
      expect(requestCount).toBeLessThanOrEqual(2);
      expect(itemCount).toBeLessThanOrEqual(MAX_SEARCHED_DAYS + 1 + limit);
      [requestCount, itemCount] = [0, 0];
      events.push(...page);
    }
    return events;
  }

  const dateArbitrary = fc.option(fc.nat(DAY_COUNT).map(getDate), { nil: undefined, freq: 2 });
  const optionsArbitrary = fc.record({
    from: dateArbitrary,
    to: dateArbitrary,
    order: fc.constantFrom("asc", "desc"),
    limit: fc.integer({ min: 7, max: 60 }),
  });
  await fc.assert(
    fc.asyncProperty(optionsArbitrary, async (options) => {
      const { from = "", to = "~", order, limit } = options;
      const expected = events.filter(({ date }) => date >= from && date <= to);
      if (order === "desc") expected.sort((a, b) => b.date.localeCompare(a.date));
      expect(await readAllPages(limit, (cursor) => listEntityEvents(store, "Ann", { ...options, cursor }))).toEqual(
        expected,
      );
    }),
    { numRuns: 15 },
  );
  for (const limit of [7, 100]) {
    const story = await readAllPages(limit, (cursor) => listStoryEvents(store, STORY_ID, { limit, cursor }));
    expect(story).toEqual(events.filter(({ storyId }) => storyId === STORY_ID));
  }
});
