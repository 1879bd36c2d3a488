// The schemas of query results, shared by the API and the commands.

import { z } from "zod";
import { eventSchema, postSchema, taggedPostSchema } from "../core/event.ts";
import { provenanceSchema } from "../core/settings.ts";

const countSchema = z.number().int().nonnegative();

export const daySchema = z.object({
  date: z.string(),
  state: z.enum(["ready", "warming-up", "failed"]).describe("A failed day keeps the result that it had before, if any"),
  coverage: z.enum(["full", "thin", "partial"]).nullable().describe("Null while the day has no result"),
  postCount: countSchema,
  eventCount: countSchema,
  significantCount: countSchema.describe("The significant events have ranks 1 to this"),
  daysLacking: countSchema.describe("The number of earlier days still missing. Above 0, the events are provisional"),
  provenance: provenanceSchema.optional().describe("What made the result; absent if release 0.1.0 did"),
  error: z.string().optional().describe("Why the last attempt failed"),
});

export const burstSchema = z.object({
  term: z.string(),
  count: countSchema.describe("The number of the day's posts that contain the term"),
  expected: z.number().describe("The value of `observed` on a normal day"),
  date: z.string(),
  observed: countSchema
    .nullable()
    .describe(
      "Distinct authors of original posts under the default preset, posts under the paper preset; " +
        "null for a day that release 0.1.0 detected",
    ),
});

export const termDaySchema = z.object({
  date: z.string(),
  count: countSchema.nullable().describe("Posts that contain the term; null while the day is being counted again"),
  postCount: countSchema.describe("All of the day's posts"),
  bursty: z.boolean(),
  observed: countSchema
    .nullable()
    .describe("The count that is compared with `expected`, as in a burst; known on bursty days"),
  expected: z
    .number()
    .nullable()
    .describe("A normal day's distinct authors (posts under the paper preset); known on bursty days"),
});

export const entityDaySchema = z.object({
  date: z.string(),
  events: countSchema.describe("Events in which the entity is salient"),
  posts: countSchema.describe("Tagged posts in which the entity is salient"),
});

export const datedPostSchema = taggedPostSchema.extend({ date: z.string() });

const matchSchema = z.object({
  name: z.string(),
  events: countSchema.describe("The number of matching events in the searched days"),
  lastDate: z.string().describe("The date of the newest matching event"),
});

export const searchResultSchema = z.object({ terms: z.array(matchSchema), entities: z.array(matchSchema) });

export const postToLabelSchema = z.object({
  date: z.string(),
  eventId: z.string(),
  terms: eventSchema.shape.terms,
  post: taggedPostSchema,
});

export type Day = z.infer<typeof daySchema>;
export type DayBurst = z.infer<typeof burstSchema>;
export type TermDay = z.infer<typeof termDaySchema>;
export type EntityDay = z.infer<typeof entityDaySchema>;
export type DatedPost = z.infer<typeof datedPostSchema>;
export type SearchResult = z.infer<typeof searchResultSchema>;
export type PostToLabel = z.infer<typeof postToLabelSchema>;

export const listedPostSchema = postSchema.extend({
  eventIds: z.array(z.string()).describe("The events that it belongs to, best first"),
});

export const dailyPostCountSchema = z.object({
  date: z.string(),
  count: z.int().describe("The posts that pass the filters"),
  postCount: z.int().describe("All of the day's stored posts"),
});

export type DailyPostCount = z.infer<typeof dailyPostCountSchema>;
export type ListedPost = z.infer<typeof listedPostSchema>;
