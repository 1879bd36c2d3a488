import { clusterTerms } from "../src/workflow/detection.ts";
import { dayInputSchema } from "../src/workflow/task.ts";
import { createLambdaHandler, defineTask } from "./runtime/handler.ts";

export const task = defineTask(dayInputSchema, clusterTerms);
export const handler = createLambdaHandler(task);
