// Turns a workflow function into a Lambda handler: input validation, metering, logging and the yield deadline.
import { z } from "zod";
import { recordUsage } from "../../src/storage/runs/usage.ts";
import { startMetering } from "../../src/workflow/metering.ts";
import { type Handler, runInputSchema, type Services } from "../../src/workflow/task.ts";
import { loadLambdaHost } from "./environment.ts";

/** The implementation of one Task state. It must be idempotent: it may run twice, or be killed and retried. */
type Task<Output> = (input: unknown, services: Services) => Promise<Output>;

export function defineTask<Schema extends z.ZodType, Output>(
  schema: Schema,
  execute: (input: z.output<Schema>, services: Services) => Promise<Output>,
): Task<Output> {
  return async (input, services) => execute(schema.parse(input), services);
}

/** A task yields when less time than this remains, which is ample for one flush. */
const YIELD_MARGIN_MS = 120_000;

export function createLambdaHandler<Output>(task: Task<Output>): Handler<Output> {
  return async (input, context) => {
    const startTime = performance.now();
    const getElapsedMs = () => performance.now() - startTime;
    const { name, resources, report } = context.host ?? (await loadLambdaHost());
    const { objects, table, usage } = startMetering(resources);
    try {
      const output = await task(input, {
        objects,
        table,
        mailer: resources.mailer,
        isTimeToYield: () => context.getRemainingTimeInMillis() < YIELD_MARGIN_MS,
      });
      report?.({ input, output, durationMs: getElapsedMs() });
      return output;
    } catch (error) {
      report?.({ input, error, durationMs: getElapsedMs() });
      throw error;
    } finally {
      const run = runInputSchema.safeParse(input).data?.run;
      usage.mbMilliseconds = getElapsedMs() * Number(context.memoryLimitInMB);
      // Finish has already totalled the usage and deleted the run's prefix. A failed write is ignored, since a usage
      // record does not justify retrying the task.
      if (run && name !== "finish") await recordUsage(resources.objects, run, name, usage).catch(() => {});
    }
  };
}

const MAX_CAUSE_LENGTH = 1000;

/** Lambda and child executions each wrap an error's message in another layer of JSON. */
function unwrapErrorMessage(cause: string): string {
  try {
    const { errorMessage, Cause, Error: name } = JSON.parse(cause);
    const inner = errorMessage ?? Cause ?? name;
    return typeof inner === "string" ? unwrapErrorMessage(inner) : cause;
  } catch {
    return cause;
  }
}

/** Parses the error output of a Catch into the message to show to the user. */
export const caughtErrorSchema = z
  .object({ Error: z.string().nullish(), Cause: z.string().nullish() })
  .transform((caught) =>
    unwrapErrorMessage(caught.Cause || caught.Error || "Unknown error").slice(0, MAX_CAUSE_LENGTH),
  );
