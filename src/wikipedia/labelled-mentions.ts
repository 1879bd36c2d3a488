// Reads the linker's labelled mentions from JSON Lines files and from the dashboard's salience labels.
import { createReadStream } from "node:fs";
import { z } from "zod";
import { getErrorMessage, InputError } from "../core/errors.ts";
import type { LabelledMention } from "../core/linking/query.ts";
import { parseArticleLabel } from "../core/linking/titles.ts";
import { decompressChunks } from "../ingest/containers/decompress.ts";
import { decodeText } from "../ingest/containers/encoding.ts";
import { listSalienceLabels } from "../storage/labels.ts";
import { readPostsById } from "../storage/posts/post-reader.ts";
import type { Store } from "../storage/store.ts";

const MAX_FILE_CHARACTERS = 2 ** 26;

const titleSchema = z.string().max(1000).transform(parseArticleLabel);
const mentionSchema = z.object({
  mention: z.string().min(1).max(500),
  start: z.number().int().min(0).optional(),
  gold: titleSchema.nullable(),
  candidates: z.array(titleSchema).max(200).optional(),
});
const singleMentionRecordSchema = mentionSchema.extend({ text: z.string() });
const multiMentionRecordSchema = z.object({ text: z.string(), mentions: z.array(mentionSchema) });

function parseMentions(line: string): LabelledMention[] {
  const value = JSON.parse(line);
  const post = value?.mentions ? multiMentionRecordSchema.parse(value) : singleMentionRecordSchema.parse(value);
  const { text } = post;
  return ("mentions" in post ? post.mentions : [post]).map(({ mention, start, gold, candidates }) => ({
    mention,
    text,
    start: start ?? Math.max(0, text.indexOf(mention)),
    gold: gold || null,
    candidateTitles: candidates && [...new Set(candidates)],
  }));
}

async function readTextFile(path: string): Promise<string> {
  let text = "";
  const bytes = decompressChunks(createReadStream(path), (reason) => {
    throw new Error(reason);
  });
  for await (const chunk of decodeText(bytes)) {
    text += chunk;
    if (text.length > MAX_FILE_CHARACTERS) throw new Error(`it is larger than ${MAX_FILE_CHARACTERS / 2 ** 20} MB`);
  }
  return text;
}

/** Reads JSON Lines of `{text, mention, gold}` or of `{text, mentions: [{mention, gold}]}`. */
export async function readLabelledLinks(path: string): Promise<LabelledMention[]> {
  const text = await readTextFile(path).catch((error) => {
    throw new InputError(`Cannot read ${path}: ${getErrorMessage(error)}`);
  });
  const mentions = text.split("\n").flatMap((line, index) => {
    try {
      return line.trim() ? parseMentions(line) : [];
    } catch (error) {
      const issue = error instanceof z.ZodError ? error.issues[0] : undefined;
      const cause = issue ? `${issue.path.join(".") || "the line"}: ${issue.message}` : "it is not JSON";
      throw new InputError(`${path}, line ${index + 1}: ${cause}. Each line needs "text", "mention" and "gold".`);
    }
  });
  if (mentions.length === 0) throw new InputError(`${path} contains no labelled mentions`);
  return mentions;
}

/** Reads the dashboard spans that have an article. Others are skipped, not negative: the field is optional. */
export async function readDashboardLinks({ objects }: Store): Promise<LabelledMention[]> {
  const labels = (await listSalienceLabels(objects)).filter(({ spans }) => spans.some(({ article }) => article));
  const mentions: LabelledMention[] = [];
  for (const date of new Set(labels.map(({ date }) => date))) {
    const dayLabels = labels.filter((label) => label.date === date);
    const posts = await readPostsById(
      objects,
      date,
      dayLabels.map(({ postId }) => postId),
    );
    for (const { postId, spans } of dayLabels) {
      // An erased post has no text, so its labels are skipped.
      const text = posts.get(postId)?.text;
      for (const { start, end, article } of spans) {
        if (text && article)
          mentions.push({ mention: text.slice(start, end), text, start, gold: parseArticleLabel(article) });
      }
    }
  }
  return mentions;
}
