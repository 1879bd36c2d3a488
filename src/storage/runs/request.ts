import { randomBytes } from "node:crypto";
import { z } from "zod";
import { readOptionsSchema } from "../../core/posts/read-options.ts";

/** A name for a Range execution, such as `20270104-213700-9f86d081`. */
export function createRunId(): string {
  const time = new Date().toISOString().slice(0, 19).replace(/[-:]/g, "").replace("T", "-");
  return `${time}-${randomBytes(4).toString("hex")}`;
}

/** The input of a Range execution. An empty one applies erasures and detects whatever days have new posts. */
export const runRequestSchema = z
  .object({
    from: z.iso.date().optional().describe("The first day to detect again"),
    to: z.iso.date().optional().describe("The last day to detect again"),
    nightly: z
      .boolean()
      .optional()
      .describe("Ingest the new files under incoming/, skip the current day, and email the digest"),
    uploads: z
      .string()
      .regex(/^uploads\/[\w-]+\/$/)
      .optional()
      .describe("The key prefix whose files are to be ingested"),
    read: readOptionsSchema.optional().describe("How to read those files"),
    ingestOnly: z.boolean().optional().describe("Store the posts and detect nothing"),
  })
  .refine(({ from, to }) => (from === undefined) === (to === undefined), "from and to must be passed together")
  .refine(({ from = "", to = "" }) => from <= to, "from is later than to");

export type RunRequest = z.infer<typeof runRequestSchema>;
