import { mergeCounts } from "../src/workflow/counting.ts";
import { dayInputSchema } from "../src/workflow/task.ts";
import { createLambdaHandler, defineTask } from "./runtime/handler.ts";

export const task = defineTask(dayInputSchema, mergeCounts);
export const handler = createLambdaHandler(task);
