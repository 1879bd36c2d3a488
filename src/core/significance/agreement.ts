// Agreement between labellers, measured by Cohen's kappa.
import { z } from "zod";
import { type Annotation, type LabelVerdict, VERDICTS } from "./labels.ts";

const kappaSchema = z.number().nullable();

export const agreementSchema = z.object({
  pairs: z.array(
    z.object({
      labellers: z.array(z.string()).length(2),
      events: z.number().int().describe("How many both have labelled"),
      agreed: z.number().int(),
      kappa: kappaSchema.describe("Cohen's kappa; null when both always gave one and the same verdict"),
    }),
  ),
  meanKappa: kappaSchema.describe("The mean over the pairs that have a kappa"),
});

export type Agreement = z.infer<typeof agreementSchema>;

type VerdictPair = [LabelVerdict, LabelVerdict];

const countAgreements = (pairs: VerdictPair[]) => pairs.filter(([a, b]) => a === b).length;

/** κ = (pₒ − pₑ) / (1 − pₑ), where pₒ is the observed agreement and pₑ the chance agreement. Null if pₑ = 1. */
export function computeCohensKappa(pairs: VerdictPair[]): number | null {
  const computeVerdictRate = (side: 0 | 1, verdict: LabelVerdict) =>
    pairs.filter((pair) => pair[side] === verdict).length / pairs.length;
  const chanceAgreement = VERDICTS.reduce(
    (sum, verdict) => sum + computeVerdictRate(0, verdict) * computeVerdictRate(1, verdict),
    0,
  );
  return chanceAgreement < 1 ? (countAgreements(pairs) / pairs.length - chanceAgreement) / (1 - chanceAgreement) : null;
}

/** Computes kappa for every pair of labellers who have labelled at least one event in common. */
export function computeAgreement(events: { labels: Annotation[] }[]): Agreement {
  const verdictsByPair = new Map<string, { labellers: string[]; verdicts: VerdictPair[] }>();
  for (const { labels } of events) {
    for (const a of labels) {
      for (const b of labels.filter(({ labeller }) => labeller > a.labeller)) {
        const labellers = [a.labeller, b.labeller];
        const entry = verdictsByPair.get(JSON.stringify(labellers)) ?? { labellers, verdicts: [] };
        entry.verdicts.push([a.verdict, b.verdict]);
        verdictsByPair.set(JSON.stringify(labellers), entry);
      }
    }
  }
  const pairs = [...verdictsByPair]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, { labellers, verdicts }]) => ({
      labellers,
      events: verdicts.length,
      agreed: countAgreements(verdicts),
      kappa: computeCohensKappa(verdicts),
    }));
  const kappas = pairs.flatMap(({ kappa }) => kappa ?? []);
  return { pairs, meanKappa: kappas.length > 0 ? kappas.reduce((sum, kappa) => sum + kappa) / kappas.length : null };
}
