// The API's request and response bodies. The dashboard imports their types.
import { z } from "zod";
import { salienceAgreementSchema, salienceAnnotationSchema } from "../core/entities/salience-label.ts";
import { eventSchema } from "../core/event.ts";
import { settingsSchema } from "../core/settings.ts";
import { agreementSchema } from "../core/significance/agreement.ts";
import { labellerSchema, verdictSchema } from "../core/significance/labels.ts";
import { runProgressSchema } from "../queries/runs.ts";
import { entityDaySchema, termDaySchema } from "../queries/schemas.ts";
import { runSchema } from "../storage/runs/run-records.ts";

export type { Page } from "../queries/pagination.ts";
export type * from "../queries/schemas.ts";

const countSchema = z.number().int().nonnegative();
const nextCursorSchema = z.string().nullable().describe("Pass it as `cursor` for the next page; null on the last");

export const dateSchema = z.iso.date("expected a day of the calendar as YYYY-MM-DD");

export const createPageSchema = <Item extends z.ZodType>(item: Item) =>
  z.object({ items: z.array(item), next: nextCursorSchema });

export const problemSchema = z
  .object({ error: z.string().describe("A code, such as not-found"), message: z.string() })
  .meta({ id: "Problem" });

/** The id makes it a named component of the OpenAPI description. */
export const namedEventSchema = eventSchema.meta({ id: "Event" });

export const storySchema = createPageSchema(namedEventSchema).extend({ id: z.string() });

export const termHistorySchema = z.object({
  term: z.string().describe("The normalised term"),
  days: z.array(termDaySchema).describe("Oldest first. The next page has the days before these."),
  events: z.array(namedEventSchema).describe("Those days' events that have the term"),
  next: nextCursorSchema,
});

export const entityHistorySchema = z.object({
  name: z.string(),
  days: z.array(entityDaySchema).describe("Oldest first. The next page has the days before these."),
  next: nextCursorSchema,
});

export const streamSettingsSchema = settingsSchema.extend({
  synthetic: z.boolean().describe("Whether the posts are the demo's generated sample"),
});

export const runViewSchema = runSchema
  .extend({ progress: runProgressSchema.optional().describe("While it is running") })
  .meta({ id: "Run" });

export const startRunBodySchema = z
  .strictObject({
    from: dateSchema.optional().describe("The first day to detect again"),
    to: dateSchema.optional().describe("The last day to detect again"),
    resume: z.literal(true).optional().describe("In place of a range: the days that are waiting or have failed"),
  })
  .refine(({ from, to, resume }) => (resume ? !from && !to : from && to), "give both from and to, or only resume");

export const annotationSchema = z.object({ labeller: labellerSchema, verdict: verdictSchema });

export const labelledEventSchema = eventSchema.extend({ labels: z.array(annotationSchema) });

export const salienceLabelBodySchema = salienceAnnotationSchema.extend({ postId: z.string().min(1) });

const labellersSchema = z.array(z.object({ labeller: z.string(), labels: countSchema }));

export const significanceSummarySchema = z.object({
  events: countSchema.describe("Events that have a label"),
  unmatched: countSchema.describe("Labels that match no published event"),
  labellers: labellersSchema,
  agreement: agreementSchema,
});

export const salienceSummarySchema = z.object({
  posts: countSchema.describe("Posts that have a label"),
  labellers: labellersSchema,
  agreement: salienceAgreementSchema,
});

export type Problem = z.infer<typeof problemSchema>;
export type TermHistory = z.infer<typeof termHistorySchema>;
export type EntityHistory = z.infer<typeof entityHistorySchema>;
export type StreamSettings = z.infer<typeof streamSettingsSchema>;
export type RunView = z.infer<typeof runViewSchema>;
export type StartRunBody = z.infer<typeof startRunBodySchema>;
export type LabelledEvent = z.infer<typeof labelledEventSchema>;
export type SalienceLabelBody = z.infer<typeof salienceLabelBodySchema>;
export type SignificanceSummary = z.infer<typeof significanceSummarySchema>;
export type SalienceSummary = z.infer<typeof salienceSummarySchema>;
