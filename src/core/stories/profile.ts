// The words by which an event is compared with those of other days.
import type { Event } from "../event.ts";
import { SHARED_PARAMETERS } from "../parameters.ts";
import { foldCase, stripAccents, type TextSettings } from "../text/normalise.ts";
import { listStopTerms } from "../text/stop-words.ts";

/** Weights by word, before inverse document frequency. */
export type StoryProfile = Record<string, number>;

type ProfiledEvent = Pick<Event, "rank" | "terms" | "entities">;

const LINK = /https?:\/\/\S+/g;
const WORD = /[\p{L}\p{N}][\p{L}\p{N}\p{M}]+/gu;
const CAMEL_CASE_BOUNDARY = /(?<=\p{Ll})(?=\p{Lu})/gu;

/** `#HarbourBridge` gives its two words, so that it matches the name written in full. */
const listWords = (text: string): Set<string> =>
  new Set(stripAccents(foldCase(text.replace(LINK, " ").replace(CAMEL_CASE_BOUNDARY, " "), false)).match(WORD));

/**
 * A word's weight is the share of the event's first `posts` that have it, plus a bonus as one of its terms and as part
 * of an entity's name. Words of a single post are left out.
 */
function buildStoryProfile(
  { rank, terms, entities }: ProfiledEvent,
  posts: { text: string }[],
  stopWords: ReadonlySet<string>,
): StoryProfile {
  const { maxProfileWords, profilePostCount, maxLongTermRank, termWeight, entityWeight } = SHARED_PARAMETERS.stories;
  const samples = rank <= maxLongTermRank ? posts.slice(0, profilePostCount) : [];
  const postCounts = new Map<string, number>();
  for (const { text } of samples)
    for (const word of listWords(text)) postCounts.set(word, (postCounts.get(word) ?? 0) + 1);

  const weights = new Map(
    [...postCounts].flatMap(([word, count]) => (count > 1 ? [[word, count / samples.length]] : [])),
  );
  const addWords = (text: string, weight: number) => {
    for (const word of listWords(text)) weights.set(word, (weights.get(word) ?? 0) + weight);
  };
  for (const [index, term] of terms.entries()) addWords(term, termWeight / Math.sqrt(index + 1));
  for (const { name, salience } of entities) addWords(name, entityWeight * salience);
  const entries = [...weights]
    .filter(([word]) => !stopWords.has(word))
    .sort(([a, x], [b, y]) => y - x || (a < b ? -1 : 1));
  return Object.fromEntries(
    entries.slice(0, maxProfileWords).map(([word, weight]) => [word, Number(weight.toPrecision(2))]),
  );
}

/** Returns a function that builds an event's profile from it and its tagged posts. */
export function createStoryProfiler(settings: TextSettings) {
  const stopWords = new Set(listStopTerms({ ...settings, preset: "default" }).flatMap((term) => [...listWords(term)]));
  return (event: ProfiledEvent, posts: { text: string }[]) => buildStoryProfile(event, posts, stopWords);
}
