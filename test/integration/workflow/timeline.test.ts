import { expect, it } from "vitest";
import { changeSettings } from "../../../src/storage/settings.ts";
import { createTestStore, readDaySnapshot, runRange, uploadFiles } from "../../support/harness.ts";
import { SyntheticStreamBuilder } from "../../support/synthetic-stream.ts";

const FLOOD = "flood river dyke evacuated sandbags pumps";

it.each(["default", "paper"])("the %s preset publishes an event's developments and first report", async (preset) => {
  const stream = new SyntheticStreamBuilder(6, 600).addEvent(5, 500, FLOOD, [14, 16]);
  const addTurn = (words, hour) =>
    stream.addPosts(5, 60, () => `${stream.generateEventText(FLOOD)} ${words}`, [hour, hour + 1 / 60]);
  addTurn("curfew", 14.75);
  addTurn("blackout", 15.5);
  stream.addPosts(5, 1, () => "a flood of tears would burst any river dyke lol", [3, 4]);
  const lines = stream.posts.map(({ time, ...post }) => `${JSON.stringify({ ...post, created_at: new Date(time) })}\n`);
  const store = await createTestStore();
  await changeSettings(store.objects, { preset });
  await runRange(store, await uploadFiles(store, lines));

  const { events } = await readDaySnapshot(store, stream.getDate(5));
  const { developments, firstPost } = events.find(({ terms }) => terms.includes("flood"));
  expect(firstPost.createdAt).toMatch(/T14:0[0-4]/);
  for (const [term, time] of [
    ["curfew", "14:45"],
    ["blackout", "15:30"],
  ]) {
    expect(developments.find(({ terms }) => terms[0] === term)).toMatchObject({
      time: `${stream.getDate(5)}T${time}:00.000Z`,
      headline: { text: expect.stringContaining(term) },
    });
  }
});
