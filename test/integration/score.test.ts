import { expect, it } from "vitest";
import { task as score } from "../../functions/score.ts";
import { DEFAULT_SETTINGS } from "../../src/core/settings.ts";
import { buildDayWorkKey } from "../../src/storage/keys.ts";
import { installDefaultModel, saveModel } from "../../src/storage/models/registry.ts";
import { encodeTrainedClassifier } from "../../src/storage/models/significance.ts";
import { candidatesCodec, scoredCandidatesCodec } from "../../src/storage/runs/intermediates.ts";
import { writePlan } from "../../src/storage/runs/plan.ts";
import { createTemporaryObjectStore } from "../support/posts.ts";

const buildCandidate = (term, features) => ({ terms: [term], postCount: 20, authorCount: 20, features });
const CANDIDATES = [
  buildCandidate("chance", { UNI: 2, SIM: 0.02, CHS: 1, INF: 0.9 }),
  buildCandidate("news", { UNI: 7, SIM: 0.3, CHS: 3, INF: 0.45 }),
];
const FEW_TERMS_CLASSIFIER = { bias: 0, responses: [{ feature: "UNI", centres: [2, 7], weights: [3, -3] }] };

let planCount = 0;

/** Scores CANDIDATES under `preset` with the bundled model or `trained`, and returns the significant event's term. */
async function findSignificantTerm(preset, trained?) {
  const objects = createTemporaryObjectStore();
  await installDefaultModel(objects);
  const body = trained && encodeTrainedClassifier(trained, "default");
  const models = { significance: body ? await saveModel(objects, "significance", body, "") : null };
  const task = { run: "test", generation: `generation-${++planCount}`, date: "2024-05-14" };
  await writePlan(objects, task.run, { ...task, settings: { ...DEFAULT_SETTINGS, preset }, models });
  await candidatesCodec.write(objects, buildDayWorkKey(task, "candidates"), { candidates: CANDIDATES });
  await score(task, { objects });
  const { candidates } = await scoredCandidatesCodec.read(objects, buildDayWorkKey(task, "scored"));
  expect(candidates.map(({ significant }) => significant)).toEqual([true, false]);
  return candidates[0].terms[0];
}

it.each(["default", "paper"])(
  "the bundled model separates news from a chance cluster under %s, with few features",
  async (preset) => {
    expect(await findSignificantTerm(preset)).toBe("news");
  },
);

it("a trained model serves only the preset under which it was trained", async () => {
  expect(await findSignificantTerm("default", FEW_TERMS_CLASSIFIER)).toBe("chance");
  expect(await findSignificantTerm("paper", FEW_TERMS_CLASSIFIER)).toBe("news");
});
