import { findTermNeighbours } from "../src/workflow/detection.ts";
import { shardInputSchema } from "../src/workflow/task.ts";
import { createLambdaHandler, defineTask } from "./runtime/handler.ts";

export const task = defineTask(shardInputSchema, findTermNeighbours);
export const handler = createLambdaHandler(task);
