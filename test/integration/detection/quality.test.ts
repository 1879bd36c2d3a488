// Guards the default preset's quality on a seeded stream of invented posts with the cases that detectors get wrong.
import { expect, test } from "vitest";
import { rankWithBundledModel, SyntheticStreamBuilder } from "../../support/synthetic-stream.ts";

/** Each kind of post lists its phrases. A post has the first and, with probability 0.6, each of the others. */
const HAPPENINGS = {
  // These two share a surname.
  endorsement: {
    hours: [9, 12],
    postKinds: [["Senator Orla Venn", "endorses", "Tomas Brandt", "for governor", "campaign rally"]],
  },
  match: {
    hours: [20, 23],
    postKinds: [["Striker Davi Venn", "scores", "hat-trick", "against Rovers", "cup semifinal"]],
  },
  // These two share a verb, and half of the first's posts are reactions.
  ferry: {
    hours: [5, 9],
    postKinds: [
      ["Velmar ferry", "suspends service", "after collision", "harbour pilots", "passengers stranded"],
      ["Velmar ferry", "I am so scared", "my commute", "passengers stranded", "after collision"],
    ],
  },
  league: {
    hours: [15, 18],
    postKinds: [["Polo league", "suspends season", "referees strike", "playoffs delayed"]],
  },
  // Only names tie the two languages.
  eruption: {
    hours: [12, 16],
    postKinds: [
      ["Mount Kessara", "erupts", "ash cloud", "villages evacuated", "near Lodrin"],
      ["Kessara", "erupción", "ceniza", "pueblos evacuados", "Lodrin"],
    ],
  },
  greeting: {
    hours: [0, 24],
    postKinds: [["Happy Lantern Day!", "wishing you joy", "celebrate", "with my family"]],
  },
};

function buildStream(backgroundPostCount, postsPerHappening, hasAuthors) {
  const stream = new SyntheticStreamBuilder(5, backgroundPostCount);
  for (const [name, { hours, postKinds }] of Object.entries(HAPPENINGS)) {
    const generatePost = (index) => {
      const phrases = postKinds[index % postKinds.length].filter((_, phrase) => phrase === 0 || stream.random() < 0.6);
      return { id: `${name}-${index}`, text: [...phrases, stream.generateFiller(4)].join(" ") };
    };
    stream.addPosts(4, postsPerHappening, generatePost, hours);
  }
  if (!hasAuthors) for (const post of stream.posts) post.user = "";
  return stream;
}

test.each([
  [300, 20, true],
  [3000, 60, true],
  [3000, 60, false],
  [20_000, 500, true],
])(
  "each happening is one event among %i background posts, with %i posts each and author ids %s",
  async (backgroundPostCount, postsPerHappening, hasAuthors) => {
    const { candidates, memberIds } = await buildStream(backgroundPostCount, postsPerHappening, hasAuthors).detectDay(
      4,
    );
    const events = rankWithBundledModel(candidates);
    for (const name of Object.keys(HAPPENINGS)) {
      const countMembers = ({ memberRow }) => memberIds[memberRow].filter((id) => id.startsWith(`${name}-`)).length;
      const matches = events.filter((event) => 2 * countMembers(event) > event.postCount);
      expect(matches, name).toHaveLength(1);
      const [event] = matches;
      expect(countMembers(event) / postsPerHappening, `recall of ${name}`).toBeGreaterThanOrEqual(0.85);
      expect(countMembers(event) / event.postCount, `precision of ${name}`).toBeGreaterThanOrEqual(0.9);
      expect(event.significant, `significance of ${name}`).toBe(name !== "greeting");
      expect(event.posts[0].text, `headline of ${name}`).not.toMatch(/scared|my commute/);
    }
    const allMemberIds = memberIds.flat();
    expect(new Set(allMemberIds).size).toBe(allMemberIds.length);
  },
);

const FLOOD = "flood river dyke evacuated sandbags pumps";

test("a hashtag block that one feed pastes under its news does not join two happenings", async () => {
  const stream = new SyntheticStreamBuilder(6, 1000);
  for (const words of [FLOOD, "final rovers penalty trophy keeper"]) {
    stream.addPosts(5, 30, () => `${stream.generateEventText(words)} #alpha #bravo #delta #echo #tango #zulu`);
  }
  const { injectedEvents } = await stream.detectDay(5);
  const listSubjects = ({ terms }) => terms.filter((term) => ["flood", "final"].includes(term));
  expect(injectedEvents.map(listSubjects).sort()).toEqual([["final"], ["flood"]]);
});

test("the headline is not a roundup of several events", async () => {
  const stream = new SyntheticStreamBuilder(6, 1000).addEvent(5, 30, FLOOD).addEvent(5, 60, "rovers penalty trophy");
  stream.addPosts(5, 1, () => `BREAKING: ${FLOOD}; rovers trophy`, [0, 1]);
  const flood = (await stream.detectDay(5)).injectedEvents.find(({ terms }) => terms.includes("flood"));
  expect(flood.posts[0].text).not.toMatch(/rovers/);
});

test("a word that news also uses weighs less in RITE than a greeting", async () => {
  const stream = new SyntheticStreamBuilder(6, 1000);
  stream.addPosts(5, 30, () => `festival ${stream.generateEventText("lodrin cancelled organisers refunds")}`);
  stream.addPosts(5, 30, () => `birthday ${stream.generateEventText("orla venn cake candles")}`);
  const { injectedEvents } = await stream.detectDay(5);
  const getRite = (term) => injectedEvents.find(({ terms }) => terms.includes(term)).features.RITE;
  expect(getRite("festival")).toBeCloseTo(0.4, 1);
  expect(getRite("birthday")).toBeCloseTo(1, 1);
});
