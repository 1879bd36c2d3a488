// A synthetic stream at the scale of the first paper's, with a Zipf-distributed vocabulary of generated words.
import { existsSync } from "node:fs";
import { mkdir, rename } from "node:fs/promises";
import { join } from "node:path";
import { hashText } from "../src/core/hash.ts";
import { createSeededRandom, type Random } from "../src/core/random.ts";
import {
  generateDay,
  pickRandom,
  type SyntheticDay,
  type SyntheticEvent,
  sampleZipf,
  writeLines,
} from "../src/demo/generator.ts";

export interface StreamShape {
  posts: number;
  events: number;
  /** The minimum share of the day's posts in its largest event. */
  giantShare: number;
  files: number;
}

const VOCABULARY_SIZE = 1_500_000;
const TERMS_PER_EVENT = 8;
const EVENT_SHARE = 0.1;
const REPOST_SHARE = 0.15;

const STOP_WORDS = "the to a and of in is for on that with it this at be are was have you from".split(" ");
const SYLLABLES = [..."bcdfghjklmnprstvwz"].flatMap((consonant) => [..."aeiou"].map((vowel) => consonant + vowel));
const ENDINGS = ["n", "r", "s", "t", "l", "nd", "st", "ck", "m", "ng", "x", "rt", "é"];
const EMOJI = ["😂", "🔥", "❤️", "🙏", "👀"];

/** Returns the word with frequency rank `rank`. Frequent words are short, as in natural language. */
function buildWord(rank: number): string {
  let word = "";
  for (let remainder = rank + 1; remainder > 0; remainder = Math.floor(remainder / SYLLABLES.length))
    word += SYLLABLES[remainder % SYLLABLES.length];
  return word + ENDINGS[rank % ENDINGS.length];
}

const capitalise = (word: string) => word[0].toUpperCase() + word.slice(1);

function sampleBackgroundWord(random: Random): string {
  const draw = random();
  if (draw < 0.35) return STOP_WORDS[sampleZipf(STOP_WORDS.length, random)];
  const word = buildWord(sampleZipf(VOCABULARY_SIZE, random, 10));
  if (draw < 0.37) return `#${word}`;
  if (draw < 0.43) return capitalise(word);
  return draw < 0.49 ? `${word},` : word;
}

/** Returns about 18 words, including `terms`. */
function generatePostText(random: Random, terms: string[]): string {
  const words = Array.from({ length: Math.max(1, 8 + Math.floor(random() * 19) - terms.length) }, () =>
    sampleBackgroundWord(random),
  );
  for (const term of terms) words.splice(Math.floor(random() * words.length), 0, term);
  const reply = random() < 0.2 ? `@user${sampleZipf(1e6, random)} ` : "";
  const emoji = random() < 0.15 ? ` ${pickRandom(EMOJI, random)}` : "";
  const link = random() < 0.3 ? ` https://t.co/${Math.floor(random() * 36 ** 10).toString(36)}` : "";
  return `${reply}${capitalise(words.join(" "))}.${emoji}${link}`;
}

function addReposts(generateText: SyntheticEvent["generateText"]): SyntheticEvent["generateText"] {
  const recentTexts: string[] = [];
  return (random) => {
    if (recentTexts.length > 0 && random() < REPOST_SHARE)
      return `RT @user${sampleZipf(1e6, random)}: ${pickRandom(recentTexts, random)}`;
    const text = generateText(random);
    recentTexts[recentTexts.length < 50 ? recentTexts.length : Math.floor(random() * 50)] = text;
    return text;
  };
}

function buildEvent(postCount: number, random: Random): SyntheticEvent {
  const terms = Array.from({ length: TERMS_PER_EVENT }, (_, index) => {
    const word = buildWord(20_000 + Math.floor(random() * VOCABULARY_SIZE));
    return index < 3 ? capitalise(word) : index === 3 ? `#${word}` : word;
  });
  const generateText = (postRandom: Random) =>
    generatePostText(
      postRandom,
      terms.filter((_, index) => postRandom() < 0.75 - 0.06 * index),
    );
  return { postCount, hour: random() * 21, generateText: addReposts(generateText) };
}

function buildLargeDay(date: string, { posts, events, giantShare }: StreamShape): SyntheticDay {
  const random = createSeededRandom(hashText(`events of ${date}`));
  const weights = Array.from({ length: events }, (_, rank) => (rank + 1) ** -0.7);
  const scale = (posts * EVENT_SHARE) / weights.reduce((sum, weight) => sum + weight, 0);
  const sizes = weights.map((weight, rank) => Math.ceil(Math.max(weight * scale, rank === 0 ? posts * giantShare : 0)));
  return {
    date,
    authorCount: Math.ceil(posts / 2),
    events: sizes.map((size) => buildEvent(size, random)),
    background: {
      postCount: sizes.reduce((remaining, size) => remaining - size, posts),
      generateText: addReposts((postRandom) => generatePostText(postRandom, [])),
    },
  };
}

/** Writes one day's files under `cacheDirectory` unless they already exist, and returns their directory. */
export async function writeLargeDay(cacheDirectory: string, date: string, shape: StreamShape): Promise<string> {
  const directory = join(cacheDirectory, [date, shape.posts, shape.events, shape.giantShare, shape.files].join("_"));
  if (existsSync(directory)) return directory;
  const temporaryDirectory = `${directory}.${process.pid}`;
  await mkdir(temporaryDirectory, { recursive: true });
  const lines = generateDay(buildLargeDay(date, shape));
  for (let file = 0; file < shape.files; file++) {
    await writeLines(
      join(temporaryDirectory, `${String(file).padStart(3, "0")}.jsonl.gz`),
      lines,
      Math.ceil(shape.posts / shape.files),
    );
  }
  await rename(temporaryDirectory, directory);
  return directory;
}
