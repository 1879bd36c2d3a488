import { finishRun } from "../src/workflow/run-lifecycle.ts";
import { runInputSchema } from "../src/workflow/task.ts";
import { caughtErrorSchema, createLambdaHandler, defineTask } from "./runtime/handler.ts";

export const task = defineTask(runInputSchema.extend({ error: caughtErrorSchema.optional() }), finishRun);
export const handler = createLambdaHandler(task);
