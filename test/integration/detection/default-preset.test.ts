import { describe, expect, test } from "vitest";
import { task as mergeCounts } from "../../../functions/merge-counts.ts";
import { buildCountsKey } from "../../../src/storage/keys.ts";
import { readPlan } from "../../../src/storage/runs/plan.ts";
import { readTermCount } from "../../../src/storage/terms/counts.ts";
import { readDayTerms } from "../../../src/storage/terms/shards.ts";
import { detectBursts } from "../../../src/workflow/detection.ts";
import { SyntheticStreamBuilder } from "../../support/synthetic-stream.ts";

const FLOOD = "flood river dyke evacuated sandbags pumps";
const FINAL = "final rovers penalty trophy keeper";
const ADVERT = "win free tickets today click amazing lottery prize draw enter lucky winner";

const listFirstTerms = ({ injectedEvents }) => injectedEvents.map(({ terms }) => terms[0]).sort();
const buildTwoEventStream = () => new SyntheticStreamBuilder(6).addEvent(5, 40, FLOOD, [14, 18]).addEvent(5, 25, FINAL);

describe("events", () => {
  test("each event is one candidate with its own terms, posts and hours", async () => {
    const { injectedEvents, coverage, postCount } = await buildTwoEventStream().detectDay(5);
    expect([injectedEvents.length, coverage, postCount]).toEqual([2, "full", 315]);
    const [flood, final] = injectedEvents;
    expect(flood.terms.toSorted()).toEqual(FLOOD.split(" ").sort());
    expect(final.terms.toSorted()).toEqual(FINAL.split(" ").sort());
    expect([flood.postCount, flood.posts.length]).toEqual([40, 30]);
    expect(flood.timeline.slice(14, 18).reduce((a, b) => a + b)).toBe(40);
    expect(Object.values(flood.features).every(Number.isFinite)).toBe(true);
  });

  test("are found with no author ids", async () => {
    const stream = buildTwoEventStream();
    for (const post of stream.posts) post.user = "";
    expect((await stream.detectDay(5)).injectedEvents.map(({ authorCount }) => authorCount)).toEqual([40, 25]);
  });

  test("a hashtag that concatenates an event's terms is merged into it", async () => {
    const stream = new SyntheticStreamBuilder(6)
      .addEvent(5, 40, "marlowe bridge collapse")
      .addEvent(5, 15, "#MarloweBridge #bridgecollapse");
    expect((await stream.detectDay(5)).injectedEvents.map(({ postCount }) => postCount > 45)).toEqual([true]);
  });

  test("one common stem does not merge two events", async () => {
    const stream = new SyntheticStreamBuilder(6)
      .addEvent(5, 30, "interview transport minister resigns")
      .addEvent(5, 30, "internet transplant surgeons kidney");
    expect((await stream.detectDay(5)).injectedEvents).toHaveLength(2);
  });

  test("an incoherent hashtag is bursty but forms no event", async () => {
    const stream = new SyntheticStreamBuilder(6);
    stream.addPosts(5, 200, () => `${stream.generateFiller(9)} #mood`);
    const { candidates, bursts } = await stream.detectDay(5);
    expect([bursts.has("mood"), candidates.filter(({ postCount }) => postCount > 20)]).toEqual([true, []]);
  });

  test("a block of hashtags on unrelated posts forms no event, even with no author ids", async () => {
    const stream = new SyntheticStreamBuilder(6).addEvent(5, 30, FLOOD);
    stream.addPosts(5, 60, () => `${stream.generateFiller(14)} #alpha #bravo #delta #echo #tango`);
    for (const post of stream.posts) post.user = "";
    expect((await stream.detectDay(5)).injectedEvents.map(({ terms }) => terms.includes("flood"))).toEqual([true]);
  });

  test("a term that joins one cluster by chance selects no posts of another", async () => {
    const stream = new SyntheticStreamBuilder(6);
    const generateUniqueWords = (post) => Array.from("pqrstuvw", (letter) => post + letter).join(" ");
    stream.addPosts(5, 40, (index) => `${FLOOD} ${generateUniqueWords(`a${index}`)} ${index < 6 ? "blimey" : ""}`);
    stream.addPosts(5, 25, (index) => `${FINAL} ${generateUniqueWords(`b${index}`)} ${index < 3 ? "blimey" : ""}`);
    expect((await stream.detectDay(5)).injectedEvents.map(({ postCount }) => postCount)).toEqual([40, 25]);
  });

  test("a small event in another language has none of its stop words as terms", async () => {
    const stream = new SyntheticStreamBuilder(6);
    const rareStopWords = ["nicht auf", "eine mit", "sich von", "auch aus", "nach bei", "wird zum"];
    stream.addPosts(5, 6, (index) => `kanzler haushalt der und ${rareStopWords[index]} ${stream.generateFiller(7)}`);
    const [{ terms }] = (await stream.detectDay(5)).injectedEvents;
    expect(terms.filter((term) => !/^w\d+x$/.test(term)).sort()).toEqual(["haushalt", "kanzler"]);
  });

  test("one inflection of a word is displayed, but both of two proper nouns with a common stem", async () => {
    const stream = new SyntheticStreamBuilder(6);
    const forms = ["evacuated", "evacuate", "évacuated"];
    stream.addPosts(
      5,
      42,
      (index) => `${stream.generateFiller(7)} in Niger and Nigeria ${forms[index % 2 && 1 + (index % 4 > 1)]}`,
    );
    const [{ terms }] = (await stream.detectDay(5)).injectedEvents;
    expect(terms.toSorted()).toEqual(["evacuated", "niger", "nigeria"]);
  });

  test("a term with low exclusivity is displayed only if the other terms have low recall", async () => {
    const displaysMayor = async (getWords) => {
      const stream = new SyntheticStreamBuilder(6);
      for (let day = 0; day < 6; day++) stream.addEvent(day, 60, "mayor");
      stream.addPosts(
        5,
        60,
        (index) => `flood ${getWords(index)} ${index % 4 > 1 ? "mayor" : ""} ${stream.generateFiller(7)}`,
      );
      return (await stream.detectDay(5)).injectedEvents[0].terms.includes("mayor");
    };
    expect(await displaysMayor(() => "river dyke pumps")).toBe(false);
    expect(await displaysMayor((index) => (index % 8 === 0 ? "river dyke pumps" : ""))).toBe(true);
  });

  test("a frequent term that two events share does not merge them", async () => {
    const stream = new SyntheticStreamBuilder(6).addEvent(5, 30, `${FLOOD} mayor`).addEvent(5, 30, `${FINAL} mayor`);
    for (let day = 0; day < 6; day++) stream.addEvent(day, 12, "mayor");
    expect((await stream.detectDay(5)).injectedEvents).toHaveLength(2);
  });

  test("the headline is not a reply or a repost, and samples have distinct authors", async () => {
    const stream = new SyntheticStreamBuilder(6);
    stream
      .addPosts(5, 15, () => `@ann ${stream.generateEventText(FLOOD)}`)
      .addPosts(5, 15, () => ({ user: "busy", text: stream.generateEventText("flood river") }))
      .addPosts(5, 20, () => `RT @desk: ${FLOOD}`)
      .addPosts(5, 1, () => `${FLOOD} ${stream.generateFiller(3)}`);
    const [{ posts }] = (await stream.detectDay(5, { taggedPostsPerEvent: 10 })).injectedEvents;
    expect(posts[0].text.startsWith(FLOOD)).toBe(true);
    expect(new Set(posts.map(({ user }) => user)).size).toBe(10);
  });

  test("reposts of texts that the stream lacks count once for each text", async () => {
    const stream = new SyntheticStreamBuilder(6);
    const texts = Array.from({ length: 12 }, () => `flood ${stream.generateEventText(FLOOD)}`);
    stream.addPosts(5, 60, (index) => `RT @desk${index % 12}: ${texts[index % 12]}`);
    const { bursts, injectedEvents } = await stream.detectDay(5);
    expect(bursts.get("flood")).toMatchObject({ count: 60, observed: 12 });
    expect(injectedEvents.map(({ postCount }) => postCount)).toEqual([60]);
  });

  test("a new pair of frequent words forms an event, and is not listed among the bursts", async () => {
    const stream = new SyntheticStreamBuilder(6, 1000);
    for (let day = 0; day < 6; day++) {
      for (const word of ["travel", "ban"]) stream.addPosts(day, 100, () => `${word} ${stream.generateFiller(8)}`);
    }
    stream.addPosts(5, 30, () => `travel ban ${stream.generateFiller(7)}`, [14, 16]);
    const { bursts, injectedEvents } = await stream.detectDay(5);
    expect([...bursts.keys()].filter((term) => !/^w\d+x$/.test(term))).toEqual([]);
    expect(injectedEvents.map(({ terms }) => terms.slice(0, 2).sort())).toEqual([["ban", "travel"]]);
  });

  test("a frequent term is bursty at less than twice its expected count", async () => {
    const stream = new SyntheticStreamBuilder(8);
    for (let day = 0; day < 8; day++)
      stream.addPosts(day, day === 7 ? 230 : 100, () => `harbour ${stream.generateFiller(8)}`);
    const { count, expected } = (await stream.detectDay(7)).bursts.get("harbour");
    expect(count / expected).toBeLessThan(1.8);
  });
});

describe("no event results from", () => {
  const cases = {
    reposts: () => `RT @shop: ${ADVERT}`,
    "reposts marked by their source": () => ({
      text: ADVERT,
      original: { id: "1", user: "shop" },
    }),
    copies: (_, index) => `@user${index} ${ADVERT} https://t.co/${index}`,
    "copies with a code": (_, index) => `${ADVERT} code${index} ref${index}`,
    "copies with words added": (stream) => `${ADVERT} ${stream.generateFiller(2)}`,
    "copies with a word removed": (_, index) =>
      ADVERT.split(" ")
        .toSpliced(index % 12, 1)
        .join(" "),
    "one high-volume account": (stream) => ({ user: "shop", text: stream.generateEventText(FINAL) }),
  };
  test.each(Object.entries(cases))("%s", async (_, generatePost) => {
    const stream = new SyntheticStreamBuilder(6).addEvent(5, 30, FLOOD);
    stream.addPosts(5, 300, (index) => generatePost(stream, index));
    const { injectedEvents } = await stream.detectDay(5);
    expect(injectedEvents.map(({ terms }) => terms.includes("flood"))).toEqual([true]);
  });

  test("a weekly recurring topic", async () => {
    const stream = new SyntheticStreamBuilder(22, 80).addEvent(21, 25, FLOOD);
    for (const day of [0, 7, 14, 21]) stream.addEvent(day, 30, "#motivation goals coffee");
    expect((await stream.detectDay(21)).injectedEvents.map(({ terms }) => terms.includes("flood"))).toEqual([true]);
  });

  test("a uniform increase in volume", async () => {
    const stream = new SyntheticStreamBuilder(6).addBackgroundPosts(5, 1500);
    for (let day = 0; day < 6; day++) stream.addEvent(day, day === 5 ? 70 : 10, "coffee train");
    expect(listFirstTerms(await stream.detectDay(5))).toEqual([]);
  });
});

describe("muting", () => {
  test("a term excludes it from bursts and events, in any written form", async () => {
    const { injectedEvents, bursts } = await buildTwoEventStream().detectDay(5, {
      mutedTerms: ["#Flood", "Rovers penalty"],
    });
    const terms = [...injectedEvents.flatMap((event) => event.terms), ...bursts.keys()];
    expect(["flood", "rovers", "penalty", "river"].filter((term) => terms.includes(term))).toEqual(["river"]);
  });

  test("an author excludes their posts and others' reposts of them", async () => {
    const stream = buildTwoEventStream();
    stream
      .addPosts(5, 9, () => ({ user: "Troll", text: stream.generateEventText(FLOOD) }))
      .addPosts(5, 9, () => `RT @troll: ${FLOOD}`);
    const { injectedEvents, postCount } = await stream.detectDay(5, { mutedAuthors: ["@troll"] });
    expect([postCount, injectedEvents[0].postCount]).toEqual([315, 40]);
    expect(injectedEvents[0].posts.filter(({ user, text }) => /troll/i.test(user + text))).toEqual([]);
  });

  test("every author leaves a day with no posts", async () => {
    const stream = new SyntheticStreamBuilder(5).addPosts(5, 5, () => ({ user: "troll", text: FLOOD }));
    for (const preset of ["default", "paper"]) {
      expect(await stream.detectDay(5, { preset, mutedAuthors: ["troll"] })).toMatchObject({
        postCount: 0,
        candidates: [],
      });
    }
  });
});

describe("history", () => {
  test.each([0, 1, 2])(
    "with %i earlier days, a burst within the day is an event, and steady terms are not",
    async (day) => {
      const stream = new SyntheticStreamBuilder(day + 1).addEvent(day, 40, FLOOD, [14, 16]);
      for (let index = 0; index <= day; index++) stream.addEvent(index, 40, "coffee train", [0, 24]);
      const { daysLacking, injectedEvents } = await stream.detectDay(day);
      expect(daysLacking).toBe(3 - day);
      expect(injectedEvents.map(({ terms }) => terms.includes("flood"))).toEqual([true]);
    },
  );

  test("one earlier day reveals an event that lasts all day, and discounts a daily routine", async () => {
    const stream = new SyntheticStreamBuilder(2).addEvent(1, 40, FLOOD, [0, 24]);
    for (const day of [0, 1]) stream.addEvent(day, 30, "sunrise breakfast", [4, 6]);
    const { injectedEvents } = await stream.detectDay(1);
    expect(injectedEvents.map(({ terms }) => terms.includes("flood"))).toEqual([true]);
  });

  test("a two-hour collection on one subject is one event with most of its posts", async () => {
    const { candidates } = await new SyntheticStreamBuilder(0).addEvent(0, 300, FLOOD, [14, 16]).detectDay(0);
    expect(Math.max(...candidates.map(({ postCount }) => postCount))).toBeGreaterThan(150);
  });

  test.each([
    [49, false],
    [50, true],
  ])("a first day of %i posts has events: %s", async (postCount, hasEvents) => {
    const { candidates } = await new SyntheticStreamBuilder(0).addEvent(0, postCount, FLOOD, [14, 16]).detectDay(0);
    expect(candidates.length > 0).toBe(hasEvents);
  });

  const addBackdatedPosts = (stream) =>
    stream.addBackgroundPosts(-3, 10, [0, 1]).addBackgroundPosts(-2, 10, [0, 1]).addBackgroundPosts(-1, 10, [0, 1]);

  test("backdated posts do not end the warm-up", async () => {
    expect(await addBackdatedPosts(new SyntheticStreamBuilder(1)).detectDay(0)).toMatchObject({ daysLacking: 3 });
  });

  test("backdated posts change no baseline, coverage or median size, except under the paper preset", async () => {
    const computeStatistics = async (stream, preset) => {
      const { objects, days, run } = await stream.countDays({ preset });
      const countedDay = await readDayTerms(objects, days.at(-1));
      return detectBursts(objects, await readPlan(objects, run), days.at(-1).date, countedDay);
    };
    const buildStream = () => new SyntheticStreamBuilder(3, 1200).addBackgroundPosts(3, 220).addEvent(3, 40, FLOOD);
    const buildBackdatedStream = () => addBackdatedPosts(buildStream()).addBackgroundPosts(-4, 10);
    const expected = await computeStatistics(buildStream(), "default");
    expect(expected).toMatchObject({ daysLacking: 0, coverage: "thin", usualPosts: 1200 });
    expect(await computeStatistics(buildBackdatedStream(), "default")).toEqual(expected);
    expect((await computeStatistics(buildBackdatedStream(), "paper")).usualPosts).toBe(260);
  });

  test("a small stream keeps its history on a day with 40 times the posts", async () => {
    const { daysLacking, injectedEvents } = await new SyntheticStreamBuilder(4, 60)
      .addBackgroundPosts(4, 2000)
      .addEvent(4, 400, FLOOD)
      .detectDay(4);
    expect(daysLacking).toBe(0);
    expect(injectedEvents.flatMap(({ terms }) => terms)).toContain("flood");
  });

  test("a day with only six covered hours is partial, and the terms typical of those hours are not bursty", async () => {
    const stream = new SyntheticStreamBuilder(5, 400).addBackgroundPosts(5, 100, [0, 6]).addEvent(5, 20, FLOOD, [0, 6]);
    for (let day = 0; day < 6; day++) stream.addEvent(day, 30, "sunrise breakfast", [4, 6]);
    const { coverage, injectedEvents } = await stream.detectDay(5);
    expect([coverage, injectedEvents.map(({ terms }) => terms.includes("flood"))]).toEqual(["partial", [true]]);
  });

  test("thin and missing days do not lower the next day's baselines", async () => {
    const stream = new SyntheticStreamBuilder(3)
      .addBackgroundPosts(8, 30)
      .addBackgroundPosts(9, 30)
      .addBackgroundPosts(10, 250);
    for (const day of [0, 1, 2, 10]) stream.addEvent(day, 25, "coffee train");
    expect((await stream.detectDay(9)).coverage).toBe("thin");
    expect(listFirstTerms(await stream.detectDay(10))).toEqual([]);
  });

  test("a day that has no counts is omitted from the history", async () => {
    const { objects, days, detectDay } = await new SyntheticStreamBuilder(4).countDays({
      timezone: "UTC",
      languages: ["de"],
    });
    await objects.delete([buildCountsKey(days[1])]);
    expect((await detectDay(days[3])).daysLacking).toBe(1);
    expect(await readTermCount(objects, days[1], "w1x")).toBeUndefined();
  });

  test.each(["default", "paper"])(
    "read in ranges of hashes gives the same burst statistics under %s",
    async (preset) => {
      const { objects, days, run } = await buildTwoEventStream().countDays({ preset });
      const [plan, countedDay] = [await readPlan(objects, run), await readDayTerms(objects, days[5])];
      const detectInRanges = (maxCellCount) => detectBursts(objects, plan, days[5].date, countedDay, maxCellCount);
      const expectedStatistics = await detectInRanges();
      expect(expectedStatistics.bursty.length).toBeGreaterThan(10);
      expect(await detectInRanges(100)).toEqual(expectedStatistics);
    },
  );

  test("a term's count is the number of posts that contain it, and counting is idempotent", async () => {
    const { objects, days, run } = await new SyntheticStreamBuilder(1).addPosts(0, 7, () => "Flood #flood").countDays();
    const before = await objects.get(buildCountsKey(days[0]));
    await mergeCounts({ ...run, date: days[0].date }, { objects });
    expect((await objects.get(buildCountsKey(days[0]))).equals(before)).toBe(true);
    expect(await Promise.all(["flood", "drought"].map((term) => readTermCount(objects, days[0], term)))).toEqual([
      7, 0,
    ]);
  });
});

test("the result is independent of sharding, post order and later days", async () => {
  const stream = buildTwoEventStream()
    .addPosts(5, 20, () => `RT @desk: ${FLOOD}`)
    .addPosts(5, 20, () => FINAL);
  const { candidates, bursts } = await stream.detectDay(5);
  stream.addBackgroundPosts(6, 250).addEvent(6, 90, FLOOD).posts.reverse();
  const shardedResult = await stream.detectDay(5, { postsPerShard: 40, termsPerShard: 3 });
  expect(shardedResult.termShards.length).toBeGreaterThan(3);
  expect([shardedResult.candidates, shardedResult.bursts]).toEqual([candidates, bursts]);
});
