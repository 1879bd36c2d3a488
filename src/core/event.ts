// The types of an event at each stage: a candidate, a scored candidate, and the published event with its schema.
import { z } from "zod";
import type { PostRef } from "./posts/post.ts";

const nonNegativeInteger = z.number().int().nonnegative();

export const entitySchema = z.object({
  name: z.string(),
  salience: z.number().describe("From 0 to 1"),
  link: z.string().nullable().describe("The address of its Wikipedia article; null with no index, or no sure match"),
});

export const mentionSchema = entitySchema.extend({
  salient: z.boolean(),
  start: nonNegativeInteger.describe("Where it starts in the text, in UTF-16 code units"),
  end: nonNegativeInteger,
});

export const postSchema = z.object({
  id: z.string(),
  createdAt: z.string(),
  user: z.string(),
  text: z.string(),
  url: z.string().nullable().describe("The original's address; null where the source gives none or its id was damaged"),
});

export const taggedPostSchema = postSchema.extend({
  entities: z.array(mentionSchema).describe("Every candidate entity, salient or not"),
});

export const developmentSchema = z.object({
  time: z.string().describe("The minute in which it began"),
  terms: z.array(z.string()).describe("The words that set it apart from the minutes before"),
  postCount: nonNegativeInteger,
  headline: postSchema,
});

export const eventSchema = z.object({
  id: z.string(),
  date: z.string(),
  rank: nonNegativeInteger.describe("1 is the day's most significant event"),
  score: z.number().describe("From 0 to 1, and at least 0.5 when significant"),
  significant: z.boolean(),
  terms: z.array(z.string()).describe("Lower-case, best first"),
  postCount: nonNegativeInteger,
  authorCount: nonNegativeInteger,
  title: z.string().describe("A line of about twelve words, taken from the posts"),
  headline: postSchema.describe("The post that best states the news; a long text is cut"),
  firstPost: postSchema.nullable().describe("The first post that reports the event"),
  topLinks: z
    .array(z.object({ url: z.string(), postCount: nonNegativeInteger }))
    .describe("The links that most authors shared. They come from the posts, and may lead anywhere"),
  developments: z
    .array(developmentSchema)
    .describe("Its turns within the day, oldest first; none if it is small or flat"),
  samples: z.array(taggedPostSchema).describe("A few varied posts, with their salient entities; long texts are cut"),
  storyId: z.string().describe("Shared by the events that continue one story over days"),
  isContinuing: z.boolean().describe("Whether its story began on an earlier day"),
  entities: z.array(entitySchema).describe("Most salient first"),
  features: z.record(z.string(), z.number()),
  reasons: z
    .array(z.object({ feature: z.string(), value: z.number(), weight: z.number() }))
    .describe("The features that moved the score most; a positive weight raised it"),
  timeline: z.array(nonNegativeInteger).describe("Posts in each of the 24 hours of the local clock"),
});

export type Entity = z.infer<typeof entitySchema>;
export type Mention = z.infer<typeof mentionSchema>;
export type PublicPost = z.infer<typeof postSchema>;
export type Development = z.infer<typeof developmentSchema>;
export type TaggedPost = z.infer<typeof taggedPostSchema>;
export type Event = z.infer<typeof eventSchema>;

/** A cluster of terms with its posts, before it is scored. */
export interface Candidate extends Pick<Event, "terms" | "postCount" | "authorCount" | "features" | "timeline"> {
  /** Up to `taggedPostsPerEvent` posts: the headline, then the samples. */
  posts: PostRef[];
  firstPost?: PostRef;
  developments?: (Omit<Development, "time" | "headline"> & { secondOfDay: number; headline: PostRef })[];
}

/** A candidate within the Cluster task. `members` has the index in the day's corpus of each of its posts. */
export type DetectedCandidate = Candidate & { members: Uint32Array };

/** A stored candidate. Its members are in row `memberRow` of a separate object, since JSON is too slow for them. */
export type StoredCandidate = Candidate & { memberRow: number };

export type Classification = Pick<Event, "score" | "significant" | "reasons">;

export type ScoredCandidate = StoredCandidate & Classification;

/** How completely a day was collected: "thin" has few posts, and "partial" has an outage. */
export type Coverage = "full" | "thin" | "partial";

/** The result of detection for one day. Scored candidates are in rank order. */
export interface DetectionResult<C extends Candidate = StoredCandidate> {
  /** The number of distinct posts. */
  postCount: number;
  coverage: Coverage;
  /** The number of days by which the history falls short of the preset's `minHistoryDays`. */
  daysLacking: number;
  candidates: C[];
}
