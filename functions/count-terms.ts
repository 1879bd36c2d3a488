import { countTerms } from "../src/workflow/counting.ts";
import { shardInputSchema } from "../src/workflow/task.ts";
import { createLambdaHandler, defineTask } from "./runtime/handler.ts";

export const task = defineTask(shardInputSchema, countTerms);
export const handler = createLambdaHandler(task);
