import { rankCandidates } from "../core/significance/rank.ts";
import { candidatesFormat, scoredFormat } from "../storage/findings.ts";
import { dayWorkKey } from "../storage/keys.ts";
import { readPlan } from "../storage/plan.ts";
import { readClassifier } from "../storage/significance/model.ts";
import { lambda } from "./shared/lambda.ts";
import { task } from "./shared/task.ts";
import { dayTask } from "./shared/tasks.ts";

/** Scores a day's candidates with Winnow, and puts them in rank order. */
export const score = task(dayTask, async (day, { objects }) => {
  const { models, settings } = await readPlan(objects, day);
  const [classifier, findings] = await Promise.all([
    readClassifier(objects, models.significance, settings.preset),
    candidatesFormat.read(objects, dayWorkKey(day, "candidates")),
  ]);
  const candidates = rankCandidates(classifier, findings.candidates, settings.preset);
  await scoredFormat.write(objects, dayWorkKey(day, "scored"), { ...findings, candidates });
  return {};
});

export const handler = lambda(score);
