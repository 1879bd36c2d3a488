import { Logger } from "@aws-lambda-powertools/logger";
import { Metrics } from "@aws-lambda-powertools/metrics";
import { z } from "zod";
import { METRICS_NAMESPACE, type MetricName } from "../../src/workflow/metrics.ts";
import type { TaskOutcome } from "../../src/workflow/task.ts";

const finishOutputSchema = z.object({ nightly: z.boolean(), posts: z.number(), daysWithoutInput: z.number() });

function parseRunMetrics(finishOutput: unknown): Record<MetricName, number> {
  const { nightly, posts, daysWithoutInput } = finishOutputSchema.parse(finishOutput);
  return { NightlyRuns: Number(nightly), PostsIngested: posts, DaysWithoutInput: daysWithoutInput };
}

/** Only these fields of an input are logged, since the others can contain text from a user's file. */
const loggedInputSchema = z
  .object({ run: z.string(), date: z.string(), shard: z.number(), batch: z.number() })
  .partial();

/** Returns a function that logs each task's outcome and, for the Finish task, publishes the run's metrics. */
export function createTaskReporter(stream: string, task: string): (outcome: TaskOutcome) => void {
  const logger = new Logger({ serviceName: stream, persistentKeys: { task } });
  const metrics = new Metrics({ namespace: METRICS_NAMESPACE, serviceName: stream });
  return (outcome) => {
    const details = { ...loggedInputSchema.safeParse(outcome.input).data, durationMs: Math.round(outcome.durationMs) };
    if ("error" in outcome) return logger.error("Task failed", { ...details, error: outcome.error });
    logger.info("Task succeeded", details);
    if (task !== "finish") return;
    for (const [name, value] of Object.entries(parseRunMetrics(outcome.output)))
      metrics.addMetric(name, "Count", value);
    metrics.publishStoredMetrics();
  };
}
