import { tagEntities } from "../src/workflow/tagging.ts";
import { dayInputSchema } from "../src/workflow/task.ts";
import { createLambdaHandler, defineTask } from "./runtime/handler.ts";

export const task = defineTask(dayInputSchema, tagEntities);
export const handler = createLambdaHandler(task);
