import { describe, expect, test } from "vitest";
import { DetectionContext } from "../../../../src/core/clustering/detection-context.ts";
import { allocateCorpus } from "../../../../src/core/corpus/corpus.ts";
import { DevelopmentFinder } from "../../../../src/core/events/timeline/developments.ts";
import { findFirstPost } from "../../../../src/core/events/timeline/first-post.ts";
import { createSeededRandom } from "../../../../src/core/random.ts";
import { IS_REPOST } from "../../../../src/core/text/scanner.ts";

const SEEDS = [1, 2, 3];

/** Builds a day of background posts and one event. A post's record offset equals its index. */
class DayBuilder {
  posts = [];

  constructor(seed) {
    this.random = createSeededRandom(seed);
    this.addPosts(5000, "", [0, 1440], { isMember: false });
  }

  addPosts(count, text, [firstMinute, endMinute], fields = {}) {
    for (let index = 0; index < count; index++) {
      const filler = Array.from({ length: 4 }, () => `w${Math.floor(500 ** this.random())}`);
      const words = [...new Set([...text.split(" ").filter(Boolean), ...filler])];
      const time = Math.floor(60_000 * (firstMinute + this.random() * (endMinute - firstMinute)));
      this.posts.push({ words, time, author: this.posts.length, flags: 0, isMember: true, ...fields });
    }
    return this;
  }

  buildContext() {
    const { posts } = this;
    const allWords = posts.flatMap(({ words }) => words);
    const vocabulary = [...new Set(allWords)];
    const termByWord = new Map(vocabulary.map((word, term) => [word, term]));
    const corpus = { ...allocateCorpus(posts.length, 0), shardStarts: [0] };
    corpus.terms = Uint32Array.from(allWords, (word) => termByWord.get(word));
    for (const [index, { words, time, flags }] of posts.entries()) {
      corpus.starts[index + 1] = corpus.starts[index] + words.length;
      corpus.time[index] = time;
      corpus.flags[index] = flags;
      corpus.place[index] = index;
    }
    const postCounts = new Uint32Array(vocabulary.length);
    for (const term of corpus.terms) postCounts[term]++;
    const terms = {
      wordCount: vocabulary.length,
      postCounts,
      volume: { posts: posts.length },
      isOriginal: new Uint8Array(posts.length).fill(1),
      authors: Uint32Array.from(posts, ({ author }) => author),
      authorCount: posts.length,
    };
    const context = new DetectionContext(corpus, terms, {}, {});
    context.getTermText = (term) => vocabulary[term];
    return { context, members: Uint32Array.from(posts.keys()).filter((index) => posts[index].isMember) };
  }

  findDevelopments() {
    const { context, members } = this.buildContext();
    return new DevelopmentFinder(context).findDevelopments(members);
  }
}

const buildFlatEvent = (seed) => new DayBuilder(seed).addPosts(3000, "final", [600, 720]);
const listMinutes = (developments) => developments.map(({ secondOfDay }) => secondOfDay / 60);

describe.each(SEEDS)("developments, seed %d", (seed) => {
  test("each has its minute, terms, size and headline", () => {
    const day = buildFlatEvent(seed)
      .addPosts(120, "final penalty saved", [630, 632])
      .addPosts(90, "final floodlights fail", [632, 634])
      .addPosts(150, "final penalty scored", [690, 692]);
    const developments = day.findDevelopments().filter(({ terms }) => terms[0] !== "final");
    expect(listMinutes(developments)).toEqual([630, 632, 690]);
    expect(developments.map(({ terms }) => terms.slice(0, 2).sort())).toEqual([
      ["penalty", "saved"],
      ["fail", "floodlights"],
      ["penalty", "scored"],
    ]);
    expect(developments.map(({ postCount }) => postCount)).toEqual([120, 90, 150]);
    expect(developments.map(({ headline }) => day.posts[headline[1]].words[2])).toEqual(["saved", "fail", "scored"]);
  });

  test("a flat event and a small event have none", () => {
    expect(buildFlatEvent(seed).findDevelopments()).toEqual([]);
    expect(new DayBuilder(seed).addPosts(60, "penalty saved", [630, 631]).findDevelopments()).toEqual([]);
  });

  test("neither one author nor reposts make one", () => {
    const day = buildFlatEvent(seed)
      .addPosts(600, "final free tickets", [630, 632], { author: 0 })
      .addPosts(600, "final viral photo", [660, 662], { flags: IS_REPOST });
    expect(day.findDevelopments()).toEqual([]);
  });

  test("only the 15 strongest are kept, oldest first, and a second call returns the same", () => {
    const day = buildFlatEvent(seed);
    const minutes = Array.from({ length: 20 }, (_, index) => 615 + 5 * index);
    for (const [index, minute] of minutes.entries()) {
      day.addPosts(index < 5 ? 30 : 100, `final turn${index}`, [minute, minute + 1]);
    }
    const { context, members } = day.buildContext();
    const finder = new DevelopmentFinder(context);
    const developments = finder.findDevelopments(members);
    expect(listMinutes(developments)).toEqual(minutes.slice(5));
    expect(finder.findDevelopments(members)).toEqual(developments);
  });
});

describe.each(SEEDS)("the first post, seed %d", (seed) => {
  test("is the first report, and not an earlier post with some or all of its words", () => {
    const report = "harbour bridge collapsed ship";
    const day = new DayBuilder(seed)
      .addPosts(1, report, [200, 201])
      .addPosts(20, "harbour bridge", [560, 600])
      .addPosts(1, report, [598, 599], { isFirstReport: true })
      .addPosts(200, report, [600, 660]);
    const { context, members } = day.buildContext();
    expect(day.posts[findFirstPost(context, members, [...members.slice(-10)])].isFirstReport).toBe(true);
  });

  test("of an event with one post is that post", () => {
    const { context, members } = new DayBuilder(seed).addPosts(1, "harbour bridge", [10, 20]).buildContext();
    expect(findFirstPost(context, members, [...members])).toBe(members[0]);
  });
});
