// Salience labels from the dashboard, and inter-annotator agreement on them.
import { z } from "zod";
import { computeAgreement } from "../significance/agreement.ts";
import { type Annotation, labellerSchema } from "../significance/labels.ts";
import { MAX_TEXT_LENGTH } from "./tokenise.ts";

const MAX_SPANS = 200;
const offsetSchema = z.number().int().min(0).max(MAX_TEXT_LENGTH);

const spanSchema = z
  .object({
    start: offsetSchema.describe("Where it starts in the post's text, in UTF-16 code units"),
    end: offsetSchema,
    salient: z.boolean(),
    article: z.string().trim().min(1).max(500).optional().describe("Its Wikipedia article, by title or address"),
  })
  .refine(({ start, end }) => start < end, "must end after it starts");

/** One labeller's annotation of one post. */
export const salienceAnnotationSchema = z.object({
  labeller: labellerSchema,
  spans: z
    .array(spanSchema)
    .max(MAX_SPANS)
    .refine(
      (spans) => spans.every((a, index) => spans.slice(0, index).every((b) => a.end <= b.start || b.end <= a.start)),
      "must not overlap",
    )
    .describe("Every candidate that was shown, salient or not"),
});

/** A stored annotation. It holds offsets and no post text, so no text remains after the post is erased. */
export const salienceLabelSchema = salienceAnnotationSchema.extend({
  date: z.iso.date(),
  eventId: z.string().min(1).max(200).describe("The event in which the post was shown"),
  postId: z.string().min(1).max(1000),
  labelledAt: z.iso.datetime(),
});

export type SalienceLabel = z.infer<typeof salienceLabelSchema>;

const kappaSchema = z.number().nullable();

export const salienceAgreementSchema = z.object({
  pairs: z.array(
    z.object({
      labellers: z.array(z.string()).length(2),
      candidates: z.number().int().describe("How many both have judged"),
      agreed: z.number().int(),
      kappa: kappaSchema.describe("Cohen's kappa; null when both always gave one and the same verdict"),
    }),
  ),
  meanKappa: kappaSchema.describe("The mean over the pairs that have a kappa"),
});

/** Computes Cohen's kappa for each pair of labellers that annotated at least one common candidate. */
export function computeSalienceAgreement(labels: SalienceLabel[]): z.infer<typeof salienceAgreementSchema> {
  const candidates = new Map<string, { labels: Annotation[] }>();
  for (const { date, postId, labeller, spans } of labels) {
    for (const { start, end, salient } of spans) {
      const key = JSON.stringify([date, postId, start, end]);
      const candidate = candidates.get(key) ?? { labels: [] };
      candidate.labels.push({ labeller, verdict: salient ? "significant" : "insignificant" });
      candidates.set(key, candidate);
    }
  }
  const { pairs, meanKappa } = computeAgreement([...candidates.values()]);
  return { pairs: pairs.map(({ events, ...pair }) => ({ ...pair, candidates: events })), meanKappa };
}
