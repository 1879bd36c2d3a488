import { expect, it } from "vitest";
import { computeTaggingMetrics } from "../../../../src/core/entities/evaluation.ts";
import { labelText, parseLabelledPost } from "../../../../src/core/entities/labelled-post.ts";
import { computeSalienceAgreement, salienceAnnotationSchema } from "../../../../src/core/entities/salience-label.ts";

const parseTags = (letters) => [...letters].map((letter) => `${letter}-SNE`);

it("converts spans and names to tags", () => {
  const spans = [
    { start: 0, end: 9 },
    { start: 20, end: 22 },
    { start: 90, end: 99 },
  ];
  expect(labelText("Ada Okoye's win in Lagos", spans).sne).toEqual(parseTags("BIOOOB"));
  expect(parseLabelledPost({ text: "Nevada loves Ada (U.S.)", salient: ["ada", "U.S."] }).sne).toEqual(
    parseTags("OOBOBO"),
  );
  expect(parseLabelledPost({ tokens: ["a", "b"], sne: ["b", "O-SNE"], pos: ["N", "N"] })).toEqual({
    tokens: ["a", "b"],
    sne: parseTags("BO"),
  });
});

it.each([
  [{ tokens: ["a"], sne: [] }, /sne must have a tag for each token/],
  [{ tokens: ["a"], sne: ["B-PER"] }, /must be B-SNE/],
  [{ text: "Ada wins" }, /salient must list/],
  [{ text: "Ada wins", salient: ["Bo"] }, /"Bo" is not in the text/],
  [{}, /text is missing/],
])("rejects %j", (record, message) => expect(() => parseLabelledPost(record)).toThrow(message));

it("rejects spans that overlap or are empty", () => {
  const isValid = (...spans) =>
    salienceAnnotationSchema.safeParse({
      labeller: "a",
      spans: spans.map(([start, end]) => ({ start, end, salient: true })),
    }).success;
  expect([isValid([3, 5], [0, 3]), isValid([0, 4], [3, 5]), isValid([2, 2])]).toEqual([true, false, false]);
});

it("computes token-level metrics for tags and exact-match metrics for spans", () => {
  const metrics = computeTaggingMetrics([{ expected: parseTags("BIOBOI"), predicted: parseTags("BOOBOB") }]);
  expect(metrics["B-SNE"]).toEqual({ precision: 2 / 3, recall: 1, f: 0.8 });
  expect(metrics["I-SNE"]).toEqual({ precision: 0, recall: 0, f: 0 });
  expect(metrics.span).toEqual({ precision: 1 / 3, recall: 0.5, f: 0.4 });
});

it("measures agreement on the candidates that both labellers annotated", () => {
  const createLabel = (labeller, postId, verdicts) => ({
    labeller,
    postId,
    date: "2024-05-14",
    spans: verdicts.map((salient, start) => ({ start, end: start + 1, salient })),
  });
  const labels = [
    createLabel("a", "1", [true, true, false, false]),
    createLabel("b", "1", [true, false, false, false]),
    createLabel("b", "2", [true]),
  ];
  expect(computeSalienceAgreement(labels)).toEqual({
    pairs: [{ labellers: ["a", "b"], candidates: 4, agreed: 3, kappa: 0.5 }],
    meanKappa: 0.5,
  });
});
