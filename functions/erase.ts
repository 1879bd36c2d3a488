import { z } from "zod";
import { runMaintenance } from "../src/workflow/maintenance.ts";
import { runInputSchema } from "../src/workflow/task.ts";
import { createLambdaHandler, defineTask } from "./runtime/handler.ts";

export const task = defineTask(runInputSchema.extend({ after: z.string() }), runMaintenance);
export const handler = createLambdaHandler(task);
