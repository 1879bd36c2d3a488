import { expect, it } from "vitest";
import { addDays } from "../../../src/core/dates.ts";
import { formatReview } from "../../../src/core/stories/review.ts";
import { listStoryEvents } from "../../../src/queries/events.ts";
import { listStories } from "../../../src/queries/stories.ts";
import { createTestStore, generateSmallDay, readDaySnapshots, runRange, uploadFiles } from "../../support/harness.ts";
import { loadReleaseStore, RELEASE_ANSWERS } from "../../support/release-fixture.ts";

const DATE = "2024-05-14";
const GAP_DAYS = 40;
const generateDays = () => [9, 10, 11, 12, 13].map((day) => generateSmallDay(day));
const sumPosts = (events) => events.reduce((sum, { postCount }) => sum + postCount, 0);

function shiftLine(line) {
  const { id, created_at, ...post } = JSON.parse(line);
  const time = addDays(created_at.slice(0, 10), GAP_DAYS) + created_at.slice(10);
  return `${JSON.stringify({ ...post, id: `later-${id}`, created_at: time })}\n`;
}

it("continues stories after weeks, in any order of runs, and lists the largest with their turns", async () => {
  const [earlier, later] = [generateDays().flat(), generateDays().flat().map(shiftLine)];
  const [store, reversedStore] = [await createTestStore(), await createTestStore()];
  for (const lines of [earlier, later]) await runRange(store, await uploadFiles(store, lines));
  for (const lines of [later, earlier]) await runRange(reversedStore, await uploadFiles(reversedStore, lines));
  await runRange(reversedStore, { from: "2024-05-01", to: "2024-07-01" });
  const days = await readDaySnapshots(store);
  expect(await readDaySnapshots(reversedStore)).toEqual(days);

  const findWhale = (date) => days[date].events.find(({ terms }) => terms.includes("whale"));
  const [first, second] = [findWhale(DATE), findWhale(addDays(DATE, GAP_DAYS))];
  expect([first.isContinuing, second.isContinuing, second.storyId]).toEqual([false, true, first.storyId]);

  const { items: stories } = await listStories(store, { limit: 100 });
  expect(stories.map(({ postCount }) => postCount)).toEqual(
    stories.map(({ events }) => sumPosts(events)).sort((a, b) => b - a),
  );
  const story = stories.find(({ id }) => id === first.storyId);
  expect(story).toMatchObject({
    from: first.date,
    to: second.date,
    eventCount: 2,
    title: expect.stringMatching(/whale/),
  });
  expect(story.turns.map(({ id }) => id)).toEqual([first.id, second.id]);
  expect(story.entities.map(({ name }) => name)).toContain("Selkie Bay");
  expect((await listStoryEvents(store, story.id, { limit: 10 })).items).toEqual([first, second]);
  expect(formatReview({}, [story])).toContain(`\n- ${second.date}: `);

  const firstPage = await listStories(store, { limit: 2 });
  expect((await listStories(store, { limit: 2, cursor: firstPage.next })).items).toEqual(stories.slice(2, 4));
  const { items: mayStories } = await listStories(store, { to: DATE, limit: 100 });
  expect(mayStories.find(({ id }) => id === story.id)).toMatchObject({ to: DATE, postCount: first.postCount });
});

it("lists the stories of a store of release 0.1.0", async () => {
  const store = await createTestStore();
  await loadReleaseStore(store);
  const { items } = await listStories(store, { limit: 100 });
  const { events } = RELEASE_ANSWERS;
  expect(new Set(items.map(({ id }) => id))).toEqual(
    new Set(events.filter(({ significant }) => significant).map(({ storyId }) => storyId)),
  );
  expect(items[0].postCount).toBe(sumPosts(events.filter(({ storyId }) => storyId === items[0].id)));
});
