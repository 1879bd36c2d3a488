import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { computeAgreement, computeCohensKappa } from "../../../../src/core/significance/agreement.ts";
import { splitFoldsByDay } from "../../../../src/core/significance/cross-validation.ts";
import {
  buildExamples,
  createLabelMatcher,
  selectEventsToLabel,
  selectLatestAnnotations,
} from "../../../../src/core/significance/labels.ts";

const [SIGNIFICANT, INSIGNIFICANT, DOUBTFUL] = ["significant", "insignificant", "doubtful"] as const;
const buildLabelledEvent = (verdicts) => ({
  labels: Object.entries(verdicts).map(([labeller, verdict]) => ({ labeller, verdict })),
});

describe("agreement", () => {
  it("is Cohen's kappa", () => {
    const repeatPair = (count, pair) => Array(count).fill(pair);
    const pairs = [
      ...repeatPair(20, [SIGNIFICANT, SIGNIFICANT]),
      ...repeatPair(5, [SIGNIFICANT, INSIGNIFICANT]),
      ...repeatPair(10, [INSIGNIFICANT, SIGNIFICANT]),
      ...repeatPair(15, [INSIGNIFICANT, INSIGNIFICANT]),
    ];
    expect(computeCohensKappa(pairs)).toBeCloseTo(0.4);
    expect(computeCohensKappa(repeatPair(3, [SIGNIFICANT, SIGNIFICANT]))).toBeNull();
  });

  it("is measured for each pair on the events that both labelled", () => {
    const events = [
      buildLabelledEvent({ a: SIGNIFICANT, b: SIGNIFICANT, c: INSIGNIFICANT }),
      buildLabelledEvent({ b: INSIGNIFICANT, a: INSIGNIFICANT }),
      buildLabelledEvent({ a: INSIGNIFICANT, c: SIGNIFICANT }),
      buildLabelledEvent({ d: SIGNIFICANT }),
    ];
    expect(computeAgreement(events)).toEqual({
      pairs: [
        { labellers: ["a", "b"], events: 2, agreed: 2, kappa: 1 },
        { labellers: ["a", "c"], events: 2, agreed: 0, kappa: -1 },
        { labellers: ["b", "c"], events: 1, agreed: 0, kappa: 0 },
      ],
      meanKappa: 0,
    });
    expect(computeAgreement([buildLabelledEvent({ a: SIGNIFICANT })])).toEqual({ pairs: [], meanKappa: null });
  });
});

it("requires all votes in the strict set and one in the lax set, and flags unanimously doubtful events", () => {
  const events = [
    { a: SIGNIFICANT, b: SIGNIFICANT },
    { a: SIGNIFICANT, b: INSIGNIFICANT },
    { a: SIGNIFICANT, b: DOUBTFUL },
    { a: INSIGNIFICANT, b: DOUBTFUL },
    { a: DOUBTFUL, b: DOUBTFUL },
    {},
  ].map(buildLabelledEvent);
  const listClasses = (labelSet) => buildExamples(events, labelSet).map(({ significant }) => significant);
  expect(listClasses("strict")).toEqual([true, false, false, false, false]);
  expect(listClasses("lax")).toEqual([true, true, true, false, false]);
  expect(buildExamples(events, "lax").map(({ doubtful }) => doubtful)).toEqual([false, false, false, false, true]);
});

it("folds hold every example once, and never split a day", () => {
  fc.assert(
    fc.property(fc.array(fc.nat(30), { maxLength: 200 }), (days) => {
      const examples = days.map((day, id) => ({ date: String(day), id }));
      const folds = splitFoldsByDay(examples, 10);
      expect(folds).toHaveLength(Math.min(10, new Set(days).size));
      expect(folds.flat().sort((a, b) => a.id - b.id)).toEqual(examples);
      expect(folds.flatMap((fold) => [...new Set(fold.map(({ date }) => date))])).toHaveLength(new Set(days).size);
    }),
  );
});

describe("matching a label to current events", () => {
  const texts = new Map([
    ["1", "The harbour bridge is closed"],
    ["2", "Bridge CLOSED after a crash, #harbour"],
    ["3", "A bridge lesson tonight"],
  ]);
  const matchLabel = (events, label) => createLabelMatcher(events, (id) => texts.get(id))(label);
  const bridge = { terms: ["bridge", "harbour", "closed"], postCount: 40, postIds: ["8", "9"] };
  const lesson = { terms: ["lesson", "tonight"], postCount: 5, postIds: ["3"] };

  it("matches by post text when the samples have changed", () => {
    expect(matchLabel([lesson, bridge], { postIds: ["1", "2"], postCount: 30 })).toBe(bridge);
  });

  it("matches by sample ids when the texts are unavailable", () => {
    expect(matchLabel([lesson, bridge], { postIds: ["8", "9"], postCount: 40 })).toBe(bridge);
  });

  it("does not transfer the label of a fragment to the event that absorbed it", () => {
    expect(matchLabel([lesson, bridge], { postIds: ["1", "2"], postCount: 4 })).toBeUndefined();
  });

  it("returns undefined when no event contains the posts", () => {
    expect(matchLabel([bridge], { postIds: ["3"], postCount: 40 })).toBeUndefined();
  });

  it("counts each person's latest verdict", () => {
    const labels = [
      { labeller: "__proto__", verdict: INSIGNIFICANT, labelledAt: "2024-01-02T00:00:00Z" },
      { labeller: "__proto__", verdict: SIGNIFICANT, labelledAt: "2024-01-01T00:00:00Z" },
      { labeller: "b", verdict: DOUBTFUL, labelledAt: "2024-01-01T00:00:00Z" },
    ];
    expect(selectLatestAnnotations(labels)).toEqual([
      { labeller: "__proto__", verdict: INSIGNIFICANT },
      { labeller: "b", verdict: DOUBTFUL },
    ]);
  });
});

describe("selecting events to label", () => {
  const buildEvent = (id, fields = {}) => ({ id, date: id, rank: 1, score: 0.5, labels: [], ...fields });
  const selectIds = (events, labeller?) => selectEventsToLabel(events, 3, labeller).map(({ id }) => id);

  it("prefers uncertain, highly ranked events", () => {
    const events = [
      buildEvent("sure", { score: 0.99 }),
      buildEvent("low", { rank: 9 }),
      buildEvent("unsure"),
      buildEvent("junk", { rank: 40, score: 0.01 }),
    ];
    expect(selectIds(events)).toEqual(["unsure", "low", "sure"]);
  });

  it("spreads over days", () => {
    const events = [
      buildEvent("a", { date: "1" }),
      buildEvent("b", { date: "1" }),
      buildEvent("c", { date: "2", score: 0.6 }),
    ];
    expect(selectIds(events)).toEqual(["a", "c", "b"]);
  });

  it("prefers disputed events, and excludes those that the labeller has labelled", () => {
    const events = [
      buildEvent("mine", buildLabelledEvent({ me: SIGNIFICANT })),
      buildEvent("settled", buildLabelledEvent({ a: SIGNIFICANT, b: SIGNIFICANT })),
      buildEvent("disputed", buildLabelledEvent({ a: SIGNIFICANT, b: INSIGNIFICANT })),
    ];
    expect(selectIds(events, "me")).toEqual(["disputed", "settled"]);
    expect(selectIds(events)).toEqual([]);
  });
});
