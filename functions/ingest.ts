import { z } from "zod";
import { ingestFiles } from "../src/workflow/ingestion.ts";
import { runInputSchema } from "../src/workflow/task.ts";
import { createLambdaHandler, defineTask } from "./runtime/handler.ts";

const inputSchema = runInputSchema.extend({
  batch: z.number().int().nonnegative(),
  resume: z
    .string()
    .regex(/^[0-9a-f]+$/)
    .nullable()
    .default(null),
});

export const task = defineTask(inputSchema, ingestFiles);
export const handler = createLambdaHandler(task);
