import { z } from "zod";
import { DEFAULT_ENDPOINTS } from "../src/ingest/collector/endpoints.ts";
import { collectPosts } from "../src/workflow/collection.ts";
import { createLambdaHandler, defineTask } from "./runtime/handler.ts";

const inputSchema = z.strictObject({
  languages: z.array(z.string()).optional(),
  endpoints: z.array(z.string()).min(1).default(DEFAULT_ENDPOINTS),
});

export const task = defineTask(inputSchema, collectPosts);
export const handler = createLambdaHandler(task);
