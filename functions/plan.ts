import { planRun } from "../src/workflow/planner.ts";
import { runInputSchema } from "../src/workflow/task.ts";
import { createLambdaHandler, defineTask } from "./runtime/handler.ts";

export const task = defineTask(runInputSchema, planRun);
export const handler = createLambdaHandler(task);
