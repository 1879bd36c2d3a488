// Parses salience training data: tokens with tags, or a text with its salient names.
import { z } from "zod";
import { InputError } from "../errors.ts";
import { buildSneTags, SNE_TAGS } from "./salience.ts";
import type { Span } from "./sentence.ts";
import { MAX_TEXT_LENGTH, tokenise } from "./tokenise.ts";
import type { LabelledPost } from "./training.ts";

/** Tokenises `text`, and tags the tokens that overlap `salientSpans`, which are character ranges. */
export function labelText(text: string, salientSpans: Span[]): LabelledPost {
  const { tokens, starts, lineStarts } = tokenise(text);
  const tokenSpans = salientSpans
    .map(({ start, end }) => ({
      start: starts.findIndex((offset, index) => offset + tokens[index].length > start),
      end: starts.findLastIndex((offset) => offset < end) + 1,
    }))
    .filter(({ start, end }) => start >= 0 && start < end);
  return { tokens, sne: buildSneTags(tokens.length, tokenSpans), lineStarts };
}

const foldSchema = z.union([z.number(), z.string()], "must be a number or a string").optional();

const tagSchema = z
  .string()
  .transform((text) => text.toUpperCase().replace(/^[BIO]$/, "$&-SNE"))
  .pipe(z.enum(SNE_TAGS, "must be B-SNE, I-SNE or O-SNE"));

const tokenRecordSchema = z
  .object({
    tokens: z.array(z.string()).max(MAX_TEXT_LENGTH),
    sne: z.array(tagSchema, "must list a tag for each token"),
    fold: foldSchema,
  })
  .refine(({ tokens, sne }) => tokens.length === sne.length, {
    path: ["sne"],
    error: "must have a tag for each token",
  });

const textRecordSchema = z.object({
  text: z.string("is missing, and so is tokens").max(MAX_TEXT_LENGTH),
  salient: z.array(z.string().trim().min(1), "must list the salient names, or be []").max(100),
  fold: foldSchema,
});

/** Returns the character range of the first whole-word, case-insensitive occurrence of `name`. */
function findName(name: string, text: string): Span {
  const pattern = name.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  const match = new RegExp(`(?<![\\p{L}\\p{N}])${pattern}(?![\\p{L}\\p{N}])`, "iu").exec(text);
  if (!match) throw new InputError(`"${name}" is not in the text`);
  return { start: match.index, end: match.index + match[0].length };
}

function parseRecord<T>(schema: z.ZodType<T>, record: unknown): T {
  const { data, error } = schema.safeParse(record);
  if (error) throw new InputError(`${error.issues[0].path.join(".")} ${error.issues[0].message}`.trim());
  return data;
}

/** Parses one record of a labelled file. Unknown fields, such as another tagger's output, are ignored. */
export function parseLabelledPost(record: unknown): LabelledPost {
  if (Object(record).tokens !== undefined) return parseRecord(tokenRecordSchema, record);
  const { text, salient, fold } = parseRecord(textRecordSchema, record);
  const spans = salient.map((name) => findName(name, text));
  return { ...labelText(text, spans), fold };
}
