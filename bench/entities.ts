// Measures the bundled tagger's accuracy on out-of-domain text, and its throughput.
import { statSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { readJsonLines, readStreamTexts, readTaggedTokens } from "../scripts/models/entity-data.ts";
import { getDistPath } from "../src/backends/manifest.ts";
import { getBundledModelPath } from "../src/bundled-models.ts";
import { decodeSpans } from "../src/core/entities/evaluation.ts";
import { parseArkTag } from "../src/core/entities/parts-of-speech.ts";
import type { Mention } from "../src/core/event.ts";
import { loadRecognisers, MODEL_FILES } from "../src/storage/models/entity-tagger.ts";

const [dataDirectory, split = "test"] = process.argv.slice(2);
if (!dataDirectory) throw new Error("Usage: npm run bench:entities -- DATA_DIR [dev]");

const COLD_START_POST_COUNT = 20_000;

const formatPercentage = (flags: boolean[]) =>
  `${((100 * flags.filter(Boolean).length) / flags.length).toFixed(1)}% of ${flags.length}`;

function getCpuSeconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

// Import the built package, which is what users run.
const { loadTagger }: typeof import("../src/tagger.ts") = await import(
  pathToFileURL(getDistPath("exports", "tagger.mjs")).href
);
const loadStartSeconds = getCpuSeconds();
const tagger = await loadTagger();
const modelBytes = Object.values(MODEL_FILES).reduce((sum, file) => sum + statSync(getBundledModelPath(file)).size, 0);
console.log(
  `Models: ${(modelBytes / 1e6).toFixed(1)} MB, loaded in ${Math.round(1000 * (getCpuSeconds() - loadStartSeconds))} ms`,
);

function measureSpeed(name: string, texts: string[]): void {
  const startSeconds = getCpuSeconds();
  for (const text of texts) tagger.tag(text);
  const meanLength = Math.round(texts.reduce((sum, text) => sum + text.length, 0) / texts.length);
  const rate = Math.round(texts.length / (getCpuSeconds() - startSeconds));
  console.log(`  ${name}, ${meanLength} characters each: ${rate} for each CPU second`);
}

function reportSpeed(): void {
  console.log(`Speed (${cpus()[0].model}, Node ${process.version})`);
  const london = readStreamTexts(dataDirectory, "london");
  measureSpeed(
    `the first ${COLD_START_POST_COUNT} of london, from a cold start`,
    london.slice(0, COLD_START_POST_COUNT),
  );
  measureSpeed("the rest of london", london.slice(COLD_START_POST_COUNT));
  const cricket = readJsonLines<{ tokens: string[] }>(join(dataDirectory, "salience/cwc15.jsonl"));
  measureSpeed(
    "cwc15",
    cricket.map(({ tokens }) => tokens.join(" ")),
  );
  measureSpeed("french", readStreamTexts(dataDirectory, "french"));
}

function reportTweets(): void {
  const tweets = readTaggedTokens(dataDirectory, "entity", [`entities/btc-${split}`]).map(({ tokens, tags }) => {
    const isEntityToken = (index: number) => tags[index] !== "O";
    const isNameToken = (index: number) => isEntityToken(index) && !tokens[index].startsWith("@");
    const spans = decodeSpans(tagger.tagTokens(tokens).sne).map(({ start, end }) =>
      [...tokens.keys()].slice(start, end),
    );
    return {
      hasName: [...tokens.keys()].some(isNameToken),
      isNameTagged: spans.some((span) => span.some(isNameToken)),
      spanMatches: spans.map((span) => span.some(isEntityToken)),
    };
  });
  const tweetsWithName = tweets.filter(({ hasName }) => hasName);
  const tweetsWithoutName = tweets.filter(({ hasName }) => !hasName);
  console.log(`btc-${split}, tweets with an entity other than a handle`);
  console.log(
    `  such an entity is tagged salient: ${formatPercentage(tweetsWithName.map(({ isNameTagged }) => isNameTagged))}`,
  );
  console.log(
    `  tagged spans on a true entity: ${formatPercentage(tweetsWithName.flatMap(({ spanMatches }) => spanMatches))}`,
  );
  console.log(`  the same, over all tweets: ${formatPercentage(tweets.flatMap(({ spanMatches }) => spanMatches))}`);
  console.log(
    `  other tweets in which anything is tagged: ${formatPercentage(tweetsWithoutName.map(({ spanMatches }) => spanMatches.length > 0))}`,
  );
}

interface Headline {
  id: number;
  text: string;
  mentions: { mention: string; start: number; score: number }[];
}

function reportHeadlines(name: string, isSelected: (headline: Headline) => boolean): void {
  const headlines = readJsonLines<Headline>(join(dataDirectory, "salience/wikinews-headlines.jsonl"))
    .filter(isSelected)
    .map(({ text, mentions }) => {
      const findOverlappingLabels = ({ start, end }: Pick<Mention, "start" | "end">) =>
        mentions.filter((label) => label.start < end && start < label.start + label.mention.length);
      const maxScore = Math.max(...mentions.map(({ score }) => score));
      const isMostSalient = (entity?: Mention) =>
        entity !== undefined && findOverlappingLabels(entity).some(({ score }) => score === maxScore);
      const candidates = tagger.tag(text);
      const labelled = candidates.filter((entity) => findOverlappingLabels(entity).length > 0);
      const findTopEntity = (entities: Mention[]) => entities.toSorted((a, b) => b.salience - a.salience)[0];
      const firstStart = Math.min(...mentions.map(({ start }) => start));
      return {
        "the tagger's top entity": isMostSalient(findTopEntity(candidates)),
        "the tagger's first candidate": isMostSalient(candidates[0]),
        "its top entity among those labelled": isMostSalient(findTopEntity(labelled)),
        "its first candidate among those labelled": isMostSalient(labelled[0]),
        "the first labelled mention": mentions.some(({ start, score }) => start === firstStart && score === maxScore),
      };
    });
  console.log(`wikinews-headlines, ${name}: how often the pick is the most salient`);
  for (const strategy of Object.keys(headlines[0]) as (keyof (typeof headlines)[number])[]) {
    console.log(`  ${strategy}: ${formatPercentage(headlines.map((headline) => headline[strategy]))}`);
  }
}

async function reportPartsOfSpeech(): Promise<void> {
  const recognisers = await loadRecognisers();
  const tokenMatches = readTaggedTokens(dataDirectory, "pos", ["pos/ark-daily547"]).flatMap((tweet) =>
    recognisers.analyse(tweet).tags.map(({ pos }, index) => pos === parseArkTag(tweet.tags[index])),
  );
  console.log(`ark-daily547, tokens with the right part of speech: ${formatPercentage(tokenMatches)}`);
}

if (split === "test") reportSpeed();
reportTweets();
if (split === "dev") reportHeadlines("odd ids", ({ id }) => id % 2 === 1);
else {
  reportHeadlines("even ids", ({ id }) => id % 2 === 0);
  reportHeadlines("all", () => true);
  await reportPartsOfSpeech();
}
