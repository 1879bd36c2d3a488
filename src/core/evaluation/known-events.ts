// Scores detected events against a user's answer key. docs/quality.md defines each measure.
import { z } from "zod";
import type { Event } from "../event.ts";

const patternSchema = z.string().transform((source, context) => {
  try {
    return new RegExp(source, "i");
  } catch {
    context.addIssue("not a regular expression");
    return z.NEVER;
  }
});
const timeSchema = z.iso.datetime({ offset: true }).transform(Date.parse);
const entry = { name: z.string(), pattern: patternSchema };

export const knownEventSchema = z.object({
  ...entry,
  date: z.iso.date(),
  importance: z.int().min(1).max(3).default(1),
  entities: z.array(z.object({ pattern: patternSchema })).default([]),
  firstReport: timeSchema.nullish(),
});
export const knownStorySchema = z.object({ ...entry, from: z.iso.date(), to: z.iso.date() });
export const knownMomentSchema = z.object({ ...entry, time: timeSchema });

export type KnownEvent = z.output<typeof knownEventSchema>;
export type KnownStory = z.output<typeof knownStorySchema>;
export type KnownMoment = z.output<typeof knownMomentSchema>;

const LEAD_IMPORTANCE = 3;
const MAX_LEAD_RANK = 5;
/** A known event is a part of an entry when it alone accounts for this share of the entry's posts. */
const MIN_PART_SHARE = 0.15;
const MAX_FIRST_REPORT_ERROR_MS = 600_000;
const MIN_STORY_EVENTS = 3;
const MIN_MOMENT_DELAY_MS = -60_000;
const MAX_MOMENT_DELAY_MS = 180_000;

/** Null for no values. */
function computeMean(values: (number | boolean)[]): number | null {
  const sum = values.reduce<number>((total, value) => total + Number(value), 0);
  return values.length > 0 ? Number((sum / values.length).toFixed(3)) : null;
}

/** Matches one day's known events with its list, and then counts the day's posts towards both. */
export class DayEvaluation {
  /** The most important first. `event` is the best-ranked entry that reports it. */
  readonly results: { known: KnownEvent; event?: Event; postCount: number; coveredCount: number }[];
  repeatCount = 0;
  /** For each entry, its posts, and those of them that match one known event alone. */
  private readonly composition: Map<string, { postCount: number; exclusiveCounts: number[] }>;

  constructor(knownEvents: KnownEvent[], events: Event[]) {
    this.results = knownEvents
      .toSorted((a, b) => b.importance - a.importance)
      .map((known) => ({ known, postCount: 0, coveredCount: 0 }));
    this.composition = new Map(
      events.map(({ id }) => [id, { postCount: 0, exclusiveCounts: knownEvents.map(() => 0) }]),
    );
    for (const event of events) {
      const matches = this.results.filter(({ known }) => known.pattern.test(event.headline.text));
      const unreported = matches.find((result) => !result.event);
      if (unreported) unreported.event = event;
      else if (matches.length > 0) this.repeatCount++;
    }
  }

  addPost({ text, eventIds }: { text: string; eventIds: string[] }): void {
    const matches = this.results.filter(({ known }) => known.pattern.test(text));
    for (const result of matches) {
      result.postCount++;
      if (result.event && eventIds.includes(result.event.id)) result.coveredCount++;
    }
    for (const counts of eventIds.flatMap((id) => this.composition.get(id) ?? [])) {
      counts.postCount++;
      if (matches.length === 1) counts.exclusiveCounts[this.results.indexOf(matches[0])]++;
    }
  }

  /** For each entry, how many known events are a part of it. */
  countParts(): number[] {
    return [...this.composition.values()].map(
      ({ postCount, exclusiveCounts }) =>
        exclusiveCounts.filter((count) => count > 0 && count >= MIN_PART_SHARE * postCount).length,
    );
  }

  /** DCG = Σ (2^importance − 1) / log2(rank + 1), divided by that of the ideal list of `maxRank` entries. */
  computeNdcg(maxRank: number): number {
    const computeGain = ({ importance }: KnownEvent, rank: number) => (2 ** importance - 1) / Math.log2(rank + 1);
    let [actual, ideal] = [0, 0];
    for (const [index, { known, event }] of this.results.entries()) {
      if (event) actual += computeGain(known, event.rank);
      if (index < maxRank) ideal += computeGain(known, index + 1);
    }
    return actual / ideal;
  }
}

export function summariseEventEvaluation(days: DayEvaluation[], maxRank: number) {
  const results = days.flatMap((day) => day.results);
  const reported = results.flatMap(({ event, ...result }) => (event ? { ...result, event } : []));
  const repeatCount = days.reduce((total, day) => total + day.repeatCount, 0);
  const leads = results.filter(({ known }) => known.importance === LEAD_IMPORTANCE);
  const measures = {
    known: results.length,
    recall: computeMean(results.map(({ event }) => event !== undefined)),
    leadRecall: computeMean(leads.map(({ event }) => event !== undefined && event.rank <= MAX_LEAD_RANK)),
    ndcg: computeMean(days.map((day) => day.computeNdcg(maxRank))),
    meanReciprocalRank: computeMean(results.map(({ event }) => (event ? 1 / event.rank : 0))),
    repeats: reported.length > 0 ? computeMean([repeatCount / reported.length]) : null,
    mixed: computeMean(days.flatMap((day) => day.countParts()).flatMap((count) => (count > 0 ? count > 1 : []))),
    coverage: computeMean(reported.map(({ coveredCount, postCount }) => coveredCount / Math.max(1, postCount))),
    entityRecall: computeMean(
      reported.flatMap(({ known, event }) =>
        known.entities.map(({ pattern }) => event.entities.some(({ name }) => pattern.test(name))),
      ),
    ),
    firstReport: computeMean(
      reported.flatMap(({ known: { firstReport }, event }) =>
        firstReport
          ? Math.abs(Date.parse(event.firstPost?.createdAt ?? "") - firstReport) <= MAX_FIRST_REPORT_ERROR_MS
          : [],
      ),
    ),
  };
  const entries = results.map(({ known, event }) => ({
    date: known.date,
    name: known.name,
    eventId: event?.id ?? null,
    result: event ? `rank ${event.rank}` : "missed",
  }));
  return { measures, entries };
}

/** A known story is scored by the one `storyId` that has most of its events. Those with under three are not scored. */
export function evaluateStories(knownStories: KnownStory[], events: Event[]) {
  const results = knownStories.map(({ name, from, to, pattern }) => {
    const matches = events.filter(({ date, headline }) => date >= from && date <= to && pattern.test(headline.text));
    const countMatches = (storyId: string) => matches.filter((event) => event.storyId === storyId).length;
    const storyIds = [...new Set(matches.map(({ storyId }) => storyId))].sort(
      (a, b) => countMatches(b) - countMatches(a),
    );
    const story = events.filter(({ storyId }) => storyId === storyIds[0]);
    const isRelevant = ({ headline, samples }: Event) => [headline, ...samples].some(({ text }) => pattern.test(text));
    return {
      entry: {
        date: from,
        name,
        eventId: story[0]?.id ?? null,
        result: `${matches.length} events in ${storyIds.length} stories`,
      },
      isScored: matches.length >= MIN_STORY_EVENTS,
      completeness: countMatches(storyIds[0]) / matches.length,
      purity: story.filter(isRelevant).length / story.length,
    };
  });
  const scored = results.filter(({ isScored }) => isScored);
  const measures = {
    stories: scored.length,
    completeness: computeMean(scored.map(({ completeness }) => completeness)),
    purity: computeMean(scored.map(({ purity }) => purity)),
  };
  return { measures, entries: results.map(({ entry }) => entry) };
}

/** Each of the `maxCount` largest developments of a day can report one known moment. */
export function evaluateMoments(moments: KnownMoment[], events: Event[], maxCount: number) {
  const selectLargest = (date: string) =>
    events
      .filter((event) => event.date === date)
      .flatMap(({ id, developments }) => developments.map((development) => ({ ...development, eventId: id })))
      .sort((a, b) => b.postCount - a.postCount)
      .slice(0, maxCount);
  const unmatched = new Set([...new Set(events.map(({ date }) => date))].flatMap(selectLargest));
  const entries = moments.map(({ time, name, pattern }) => {
    const match = [...unmatched].find((development) => {
      const delayMs = Date.parse(development.time) - time;
      return (
        delayMs >= MIN_MOMENT_DELAY_MS && delayMs <= MAX_MOMENT_DELAY_MS && pattern.test(development.headline.text)
      );
    });
    if (match) unmatched.delete(match);
    return {
      date: new Date(time).toISOString(),
      name,
      eventId: match?.eventId ?? null,
      result: match?.time ?? "missed",
    };
  });
  return { measures: { known: moments.length, reported: entries.filter(({ eventId }) => eventId).length }, entries };
}
