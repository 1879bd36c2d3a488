import { z } from "zod";
import { publishDays } from "../src/workflow/publisher.ts";
import { planInputSchema } from "../src/workflow/task.ts";
import { createLambdaHandler, defineTask } from "./runtime/handler.ts";

export const task = defineTask(planInputSchema.extend({ next: z.number().int() }), publishDays);
export const handler = createLambdaHandler(task);
