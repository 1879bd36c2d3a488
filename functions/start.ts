import { z } from "zod";
import { startWorkflowRun } from "../src/workflow/run-lifecycle.ts";
import { runInputSchema } from "../src/workflow/task.ts";
import { createLambdaHandler, defineTask } from "./runtime/handler.ts";

export const task = defineTask(runInputSchema.extend({ request: z.unknown() }), startWorkflowRun);
export const handler = createLambdaHandler(task);
