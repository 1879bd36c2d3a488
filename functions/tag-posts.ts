import { tagPosts } from "../src/workflow/tagging.ts";
import { shardInputSchema } from "../src/workflow/task.ts";
import { createLambdaHandler, defineTask } from "./runtime/handler.ts";

export const task = defineTask(shardInputSchema, tagPosts);
export const handler = createLambdaHandler(task);
