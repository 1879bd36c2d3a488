import { expect, it } from "vitest";
import { addDays } from "../../../../src/core/dates.ts";
import { linkStories } from "../../../../src/core/stories/link-stories.ts";
import { createStoryProfiler } from "../../../../src/core/stories/profile.ts";

/** Links days given as [offset, ...texts], where a text is an event's words, and returns each day's story ids. */
function linkDays(...days) {
  const linkedDays = [];
  for (const [offset, ...texts] of days) {
    const events = texts.map((text) => ({
      id: text,
      profile: Object.fromEntries(text.split(" ").flatMap((word) => (word ? [[word, 1]] : []))),
    }));
    const day = { date: addDays("2024-01-01", offset), events };
    linkedDays.push({ ...day, storyIds: linkStories(day, linkedDays) });
  }
  return linkedDays.map(({ storyIds }) => storyIds.map((id) => id.slice(1)));
}

const [FLOOD, VOTE] = ["flood river dyke valley mayor", "vote council ballot turnout mayor"];

it("continues the most similar story after a long gap, and starts a new one for a single shared word", () => {
  const later = ["flood dyke valley repairs", "mayor wedding cake guests church", "constructor", ""];
  expect(linkDays([0, FLOOD], [1, VOTE], [80, ...later])[2]).toEqual([FLOOD, ...later.slice(1)]);
});

it("puts two events of one day in one story", () => {
  expect(linkDays([0, FLOOD, VOTE, "flood river dyke rescue boats"])).toEqual([[FLOOD, VOTE, FLOOD]]);
});

it("does not follow a chain of small changes to another subject", () => {
  const words = Array.from({ length: 60 }, (_, index) => `word${index}`);
  const days = Array.from({ length: 12 }, (_, day) => [day, words.slice(4 * day, 4 * day + 6).join(" ")]);
  const storyIds = linkDays(...days).flat();
  expect(storyIds[1]).toBe(storyIds[0]);
  expect(storyIds.at(-1)).not.toBe(storyIds[0]);
});

it("gives no weight to words that every event has", () => {
  const texts = Array.from({ length: 300 }, (_, index) => `virus lockdown a${index} b${index} c${index}`);
  expect(linkDays([0, ...texts.slice(0, 150)], [1, ...texts.slice(150)]).flat()).toEqual(texts);
});

it("builds a profile from terms, entities and the words of several posts", () => {
  const buildProfile = createStoryProfiler({ preset: "default", languages: ["en"] });
  const posts = [
    "The #HarbourBridge is shut https://a.example/x",
    "The Harbour Bridge, zyzzogeton https://a.example/x",
  ];
  const event = { rank: 1, terms: ["cracks"], entities: [{ name: "Odéssa", salience: 1 }] };
  const profile = buildProfile(
    event,
    posts.map((text) => ({ text })),
  );
  expect(Object.keys(profile).sort()).toEqual(["bridge", "cracks", "harbour", "odessa"]);
});
