// Significance labels: their schema, conversion to training examples, matching to events, and what to label next.
import { z } from "zod";
import type { Features } from "./bins.ts";
import type { Example } from "./train.ts";

export const VERDICTS = ["significant", "insignificant", "doubtful"] as const;

/** The number of post ids that a label stores, by which its event is identified after reprocessing. */
export const MAX_LABEL_POSTS = 30;

export const verdictSchema = z.enum(VERDICTS).describe("Significant means that the media might discuss it");

export const labellerSchema = z
  .string()
  .trim()
  .min(1)
  .max(100)
  .regex(/^\P{Cc}*$/u, "holds a control character")
  .describe("Who gave the verdict");

/** A label stores post ids, because an event and its id can change when its day is detected again. */
export const labelSchema = z.object({
  labeller: labellerSchema,
  verdict: verdictSchema,
  date: z.iso.date(),
  eventId: z.string().optional().describe("The event's id when it was labelled"),
  postIds: z.array(z.string().min(1)).min(1).max(MAX_LABEL_POSTS).describe("A sample of the event's posts"),
  postCount: z.number().int().positive().describe("How many posts the event had"),
  labelledAt: z.iso.datetime().describe("Of one person's labels for one event, the latest counts"),
});

export type Label = z.infer<typeof labelSchema>;
export type LabelVerdict = Label["verdict"];

export interface Annotation {
  labeller: string;
  verdict: LabelVerdict;
}

/** An event with one verdict from each person who has labelled it. */
export type Labelled<E> = E & { labels: Annotation[] };

export const LABEL_SETS = ["strict", "lax"] as const;
export type LabelSet = (typeof LABEL_SETS)[number];

export type LabelledFeatures = Labelled<{ date: string; features: Features }>;

/**
 * Converts labelled events to training examples. In the strict set an event is significant if all its labellers say so,
 * and in the lax set if any does. In both, it is doubtful if all its labellers say so.
 */
export function buildExamples<E extends LabelledFeatures>(events: E[], labelSet: LabelSet): (E & Example)[] {
  return events
    .filter(({ labels }) => labels.length > 0)
    .map((event) => {
      const significantVoteCount = event.labels.filter(({ verdict }) => verdict === "significant").length;
      const doubtful = event.labels.every(({ verdict }) => verdict === "doubtful");
      return {
        ...event,
        doubtful,
        significant: labelSet === "strict" ? significantVoteCount === event.labels.length : significantVoteCount > 0,
      };
    });
}

export interface MatchableEvent {
  terms: string[];
  postCount: number;
  /** The ids of its sample posts. */
  postIds: string[];
}

type LabelPosts = Pick<Label, "postIds" | "postCount">;

/** The minimum Jaccard overlap between the posts of a labelled event and those of a current one. */
const MIN_JACCARD_OVERLAP = 0.25;

const splitWords = (text: string) => text.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];

/**
 * Returns a function that finds the event in `events` that a label refers to. Only samples of both post sets are known,
 * so a post also counts as a member of an event if it contains two of the event's terms. Matching uses the estimated
 * Jaccard overlap, so that the label of a small fragment does not transfer to a large event that has absorbed it.
 */
export function createLabelMatcher<E extends MatchableEvent>(
  events: E[],
  getPostText: (postId: string) => string | undefined,
) {
  const indexedEvents = events.map((event) => ({
    event,
    ids: new Set(event.postIds),
    terms: event.terms.map(splitWords),
  }));

  return (label: LabelPosts): E | undefined => {
    const posts = label.postIds.map((id) => ({ id, words: new Set(splitWords(getPostText(id) ?? "")) }));
    let best: { event?: E; score: number } = { score: 0 };
    for (const { event, ids, terms } of indexedEvents) {
      const hasTerms = (words: Set<string>) =>
        terms.filter((term) => term.length > 0 && term.every((word) => words.has(word))).length >=
        Math.min(2, terms.length);
      const sampledShare = posts.filter(({ id }) => ids.has(id)).length / posts.length;
      const memberShare = posts.filter(({ id, words }) => ids.has(id) || hasTerms(words)).length / posts.length;
      const sharedPostCount = Math.min(memberShare * label.postCount, event.postCount);
      const overlap = sharedPostCount / (label.postCount + event.postCount - sharedPostCount);
      // `sampledShare` decides between events that overlap each other.
      if (overlap >= MIN_JACCARD_OVERLAP && overlap + sampledShare > best.score)
        best = { event, score: overlap + sampledShare };
    }
    return best.event;
  };
}

/** Returns each labeller's latest verdict, sorted by labeller. */
export function selectLatestAnnotations(labels: Label[]): Annotation[] {
  const oldestFirst = labels.toSorted((a, b) => Date.parse(a.labelledAt) - Date.parse(b.labelledAt));
  const latest = new Map(oldestFirst.map(({ labeller, verdict }) => [labeller, { labeller, verdict }]));
  return [...latest.values()].sort((a, b) => (a.labeller < b.labeller ? -1 : 1));
}

interface RankedEvent {
  date: string;
  rank: number;
  score: number;
}

/** An event's priority is multiplied by this for each event of the same day that has a higher priority. */
const SAME_DAY_DISCOUNT = 0.7;
/** Gives confidently scored events a non-zero priority, since the model can be confidently wrong. */
const MIN_UNCERTAINTY = 0.15;

function computeLabellingPriority({ rank, score, labels }: Labelled<RankedEvent>): number {
  const uncertainty = Math.max(MIN_UNCERTAINTY, 4 * score * (1 - score));
  const verdicts = new Set(labels.map(({ verdict }) => verdict));
  const isDisputed = verdicts.size > 1 || verdicts.has("doubtful");
  return (isDisputed ? 1 : uncertainty / (1 + labels.length)) / Math.log2(1 + rank);
}

/**
 * Active learning: returns the `count` events that are most informative to label, best first. Prefers uncertain scores,
 * disputed labels, high ranks and distinct days. Excludes events that `labeller` has labelled or, if `labeller` is
 * undefined, that anyone has.
 */
export function selectEventsToLabel<E extends Labelled<RankedEvent>>(
  events: E[],
  count: number,
  labeller?: string,
): E[] {
  const selectedCountByDate = new Map<string, number>();
  return events
    .filter(({ labels }) => !labels.some((label) => labeller === undefined || label.labeller === labeller))
    .map((event) => ({ event, priority: computeLabellingPriority(event) }))
    .sort((a, b) => b.priority - a.priority)
    .map(({ event, priority }) => {
      const selectedCount = selectedCountByDate.get(event.date) ?? 0;
      selectedCountByDate.set(event.date, selectedCount + 1);
      return { event, priority: priority * SAME_DAY_DISCOUNT ** selectedCount };
    })
    .sort((a, b) => b.priority - a.priority)
    .slice(0, count)
    .map(({ event }) => event);
}
