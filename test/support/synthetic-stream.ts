// Builds small synthetic streams: seeded background posts, into which a test injects events and noise.
import { readFileSync } from "node:fs";
import { getBundledModelPath } from "../../src/bundled-models.ts";
import { addDays } from "../../src/core/dates.ts";
import { createSeededRandom } from "../../src/core/random.ts";
import { rankCandidates } from "../../src/core/significance/ranker.ts";
import { planRun } from "./detection.ts";
import { createTemporaryObjectStore, storePosts } from "./posts.ts";

const HOUR_MS = 3_600_000;

/** Scores and sorts the default preset's `candidates` with the bundled model. */
export const rankWithBundledModel = (candidates) =>
  rankCandidates(JSON.parse(readFileSync(getBundledModelPath("significance.json"), "utf8")).value.default, candidates);

export class SyntheticStreamBuilder {
  posts = [];
  random = createSeededRandom(7);

  constructor(dayCount, postsPerDay = 250) {
    for (let day = 0; day < dayCount; day++) this.addBackgroundPosts(day, postsPerDay);
  }

  getDate = (day) => addDays("2024-04-01", day);
  generateFiller = (count) => Array.from({ length: count }, () => `w${Math.floor(2000 ** this.random())}x`).join(" ");

  /** `generatePost` returns a post's text, or an object with some of its fields. */
  addPosts(day, count, generatePost, [firstHour, endHour] = [0, 24]) {
    for (let index = 0; index < count; index++) {
      const hour = firstHour + this.random() * (endHour - firstHour);
      const time = Date.parse(this.getDate(day)) + Math.floor(hour * HOUR_MS);
      const generated = generatePost(index);
      const post = { id: `${this.posts.length}-${time}`, time, user: `user${Math.floor(this.random() * 5000)}` };
      this.posts.push({ ...post, ...(typeof generated === "string" ? { text: generated } : generated) });
    }
    return this;
  }

  addBackgroundPosts(day, count, hours) {
    return this.addPosts(day, count, () => this.generateFiller(9), hours);
  }

  /** Returns a random subset of `words`, favouring the first ones, followed by filler. */
  generateEventText = (words) =>
    `${words
      .split(" ")
      .filter((_, index) => this.random() < 0.9 - 0.08 * index)
      .join(" ")} ${this.generateFiller(7)}`;

  addEvent(day, count, words, hours) {
    return this.addPosts(day, count, () => this.generateEventText(words), hours);
  }

  async countDays(settings) {
    const objects = createTemporaryObjectStore();
    await storePosts(objects, this.posts);
    const run = await planRun(objects, settings);
    for (const day of run.days) await run.countDay(day);
    return { ...run, objects };
  }

  /** Returns the detection result of `day`. `injectedEvents` are the candidates that have a term other than filler. */
  async detectDay(day, settings) {
    const { days, detectDay } = await this.countDays(settings);
    const result = await detectDay(days.find(({ date }) => date === this.getDate(day)));
    const injectedEvents = result.candidates.filter(({ terms }) => terms.some((term) => !/^w\d+x$/.test(term)));
    return { ...result, injectedEvents };
  }
}
