import { z } from "zod";
import { recordFailure } from "../src/workflow/run-lifecycle.ts";
import { runInputSchema } from "../src/workflow/task.ts";
import { caughtErrorSchema, createLambdaHandler, defineTask } from "./runtime/handler.ts";

const inputSchema = runInputSchema.extend({
  date: z.iso.date().optional(),
  batch: z.number().optional(),
  error: caughtErrorSchema,
});

export const task = defineTask(inputSchema, recordFailure);
export const handler = createLambdaHandler(task);
