import { z } from "zod";

/** Properties of an input file that cannot be inferred from its content. */
export const readOptionsSchema = z.object({
  encoding: z.string().optional().describe("The text encoding of files with no byte-order mark, such as windows-1252"),
  dateOrder: z
    .enum(["dmy", "mdy", "ymd"])
    .optional()
    .describe("Whether 01/02/24 starts with the day, the month or the year"),
  columns: z
    .partialRecord(z.enum(["id", "time", "user", "text"]), z.string())
    .optional()
    .describe("The columns or fields that hold a post's id, time, user and text"),
});

export type ReadOptions = z.infer<typeof readOptionsSchema>;
