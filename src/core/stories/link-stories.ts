// Links a day's events to stories, by the cosine between their profiles under inverse document frequency.
import { countDaysBetween } from "../dates.ts";
import { buildStoryId } from "../events/ids.ts";
import { SHARED_PARAMETERS } from "../parameters.ts";
import type { StoryProfile } from "./profile.ts";

export const MAX_STORY_GAP_DAYS = SHARED_PARAMETERS.stories.maxGapDays;

/** One day's events, in rank order. */
export interface ProfiledDay {
  date: string;
  events: { id: string; profile: StoryProfile }[];
}

export interface LinkedDay extends ProfiledDay {
  storyIds: string[];
}

/** Every event of the last few days, and the leading events of those before, so that the cost is bounded. */
function listEarlierEvents(date: string, earlierDays: LinkedDay[]) {
  const { maxLongTermRank, maxShortGapDays } = SHARED_PARAMETERS.stories;
  return earlierDays.flatMap(({ date: earlierDate, events, storyIds }) => {
    const age = countDaysBetween(earlierDate, date);
    const remembered = age <= maxShortGapDays ? events : events.slice(0, maxLongTermRank);
    return remembered.map(({ profile }, index) => ({ profile, storyId: storyIds[index], age }));
  });
}

/** Returns a function that gives a profile's unit vector, with each word weighted by its rarity among `profiles`. */
function createVectoriser(profiles: StoryProfile[]) {
  const frequencies = new Map<string, number>();
  for (const profile of profiles) for (const word in profile) frequencies.set(word, (frequencies.get(word) ?? 0) + 1);
  const documentCount = profiles.length + SHARED_PARAMETERS.stories.priorEventCount;
  return (profile: StoryProfile) => {
    const words = Object.keys(profile);
    const weights = words.map((word) => profile[word] * Math.log(documentCount / (frequencies.get(word) as number)));
    const norm = Math.hypot(...weights) || 1;
    return { words, weights: weights.map((weight) => weight / norm) };
  };
}

/**
 * Returns the story id of each of the day's events. An event joins the story, of `earlierDays` or of a higher-ranked
 * event of its own day, with the best mean of two cosines: to the story's nearest event, and to its events on average.
 * The second keeps a story from drifting. The score that a story needs rises with the days since its last event.
 */
export function linkStories(day: ProfiledDay, earlierDays: LinkedDay[]): string[] {
  const { minScore, minScoreAtMaxGap, minSameDayScore, nearestWeight } = SHARED_PARAMETERS.stories;
  const earlierEvents = listEarlierEvents(day.date, earlierDays);
  const toVector = createVectoriser([...earlierEvents, ...day.events].map(({ profile }) => profile));
  const stories = new Map<string, { id: string; eventCount: number; minAge: number; maxAge: number }>();
  const storyByEvent: NonNullable<ReturnType<typeof stories.get>>[] = [];
  const postingsByWord = new Map(
    day.events.flatMap(({ profile }) => Object.keys(profile).map((word): [string, number[]] => [word, []])),
  );

  function addEvent({ words, weights }: ReturnType<typeof toVector>, storyId: string, age: number): void {
    const story = stories.get(storyId) ?? { id: storyId, eventCount: 0, minAge: age, maxAge: age };
    story.eventCount++;
    story.minAge = Math.min(story.minAge, age);
    stories.set(storyId, story);
    for (const [index, word] of words.entries()) postingsByWord.get(word)?.push(storyByEvent.length, weights[index]);
    storyByEvent.push(story);
  }

  function findStory({ words, weights }: ReturnType<typeof toVector>): string | undefined {
    const cosines = new Float64Array(storyByEvent.length);
    for (const [index, word] of words.entries()) {
      const postings = postingsByWord.get(word) as number[];
      for (let offset = 0; offset < postings.length; offset += 2) {
        cosines[postings[offset]] += weights[index] * postings[offset + 1];
      }
    }
    // A story's score is at most its nearest cosine, so only those above the lowest threshold need their mean.
    const totals = new Map<(typeof storyByEvent)[number], { nearest: number; sum: number }>();
    for (let event = 0; event < cosines.length; event++) {
      if (cosines[event] >= minScore) totals.set(storyByEvent[event], { nearest: 0, sum: 0 });
    }
    for (let event = 0; totals.size > 0 && event < cosines.length; event++) {
      const total = cosines[event] > 0 && totals.get(storyByEvent[event]);
      if (!total) continue;
      total.nearest = Math.max(total.nearest, cosines[event]);
      total.sum += cosines[event];
    }
    let best: { id?: string; score: number } = { score: 0 };
    for (const [{ id, eventCount, minAge, maxAge }, { nearest, sum }] of totals) {
      const score = nearestWeight * nearest + ((1 - nearestWeight) * sum) / eventCount;
      const threshold =
        maxAge === 0 ? minSameDayScore : minScore + ((minScoreAtMaxGap - minScore) * minAge) / MAX_STORY_GAP_DAYS;
      if (score >= threshold && score > best.score) best = { id, score };
    }
    return best.id;
  }

  for (const { profile, storyId, age } of earlierEvents) addEvent(toVector(profile), storyId, age);
  return day.events.map(({ id, profile }) => {
    const vector = toVector(profile);
    const storyId = findStory(vector) ?? buildStoryId(id);
    addEvent(vector, storyId, 0);
    return storyId;
  });
}
