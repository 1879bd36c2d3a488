// Parses the files of `label import`: CSV sheets of verdicts, and the JSON Lines that `label export` writes.
import { decodeBuffer } from "encoding-sniffer";
import Papa from "papaparse";
import { z } from "zod";
import { type SalienceLabel, salienceLabelSchema } from "../core/entities/salience-label.ts";
import { InputError } from "../core/errors.ts";
import { type Annotation, type Label, labellerSchema, labelSchema, VERDICTS } from "../core/significance/labels.ts";

/** A verdict on a published event, or a whole label of either kind as `label export` writes it. */
export type LabelRow = { location: string } & (
  | ({ id: string } & Annotation)
  | { label: Label }
  | { salienceLabel: SalienceLabel }
);

const VERDICT_ABBREVIATIONS = new Map([
  ...["s", "y", "yes"].map((word) => [word, "significant"] as const),
  ...["i", "n", "no"].map((word) => [word, "insignificant"] as const),
  ...["d", "?"].map((word) => [word, "doubtful"] as const),
]);

const verdictSchema = z
  .string("is missing")
  .transform((text) => text.trim().toLowerCase())
  .transform((word): string => VERDICT_ABBREVIATIONS.get(word) ?? word)
  .pipe(z.enum(VERDICTS, "must be significant, insignificant or doubtful (or yes, no, ?)"));

const verdictRowSchema = z.object({
  id: z.string("is missing").trim(),
  verdict: verdictSchema,
  labeller: z.string("is missing: give --as NAME").pipe(labellerSchema),
});

function parseOrThrow<Schema extends z.ZodType>(schema: Schema, value: unknown, location: string): z.output<Schema> {
  const { data, error } = schema.safeParse(value);
  if (error) throw new InputError(`${location}: ${error.issues[0].path.join(".")} ${error.issues[0].message}`);
  return data;
}

/**
 * Returns undefined if the verdict is blank.
 * @param location Identifies the row in error messages.
 * @param labeller The default for a row that names no labeller.
 */
export function parseLabelRow(
  fields: Record<string, unknown>,
  location: string,
  labeller?: string,
): LabelRow | undefined {
  if (fields.verdict === null || String(fields.verdict).trim() === "") return undefined;
  const record = { ...fields, labeller: String(fields.labeller ?? "").trim() || labeller };
  if ("spans" in fields && "postId" in fields)
    return { location, salienceLabel: parseOrThrow(salienceLabelSchema, record, location) };
  if ("postIds" in fields) return { location, label: parseOrThrow(labelSchema, record, location) };
  return { location, ...parseOrThrow(verdictRowSchema, record, location) };
}

function parseJsonRecord(line: string, location: string): Record<string, unknown> {
  try {
    return { ...JSON.parse(line) };
  } catch {
    throw new InputError(`${location}: not JSON`);
  }
}

/**
 * Parses JSON Lines, or CSV with the columns id and verdict.
 * @throws InputError at the first invalid row.
 */
export function parseLabelFile(bytes: Buffer, fileName: string, labeller?: string): LabelRow[] {
  const text = decodeBuffer(bytes, { userEncoding: "utf-8" });
  if (text.trimStart().startsWith("{")) {
    return text.split("\n").flatMap((line, index) => {
      const location = `${fileName}, line ${index + 1}`;
      return (line.trim() && parseLabelRow(parseJsonRecord(line, location), location, labeller)) || [];
    });
  }
  const { data, errors, meta } = Papa.parse<Record<string, string>>(text, {
    header: true,
    skipEmptyLines: "greedy",
    transformHeader: (header) => header.trim().toLowerCase(),
  });
  if (!["id", "verdict"].every((column) => meta.fields?.includes(column))) {
    throw new InputError(`${fileName} is neither JSON Lines nor a sheet with the columns id and verdict`);
  }
  const quoteError = errors.find(({ type }) => type === "Quotes");
  if (quoteError) throw new InputError(`${fileName}: ${quoteError.message}`);
  return data.flatMap(
    (row, index) => parseLabelRow({ verdict: "", ...row }, `${fileName}, row ${index + 2}`, labeller) ?? [],
  );
}
