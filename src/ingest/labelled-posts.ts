// Reads the entity tagger's training posts, from labelled files and from the store's salience labels.
import { createReadStream } from "node:fs";
import { labelText, parseLabelledPost } from "../core/entities/labelled-post.ts";
import type { LabelledPost } from "../core/entities/training.ts";
import { getErrorMessage, InputError } from "../core/errors.ts";
import { listSalienceLabels } from "../storage/labels.ts";
import type { ObjectStore } from "../storage/objects/object-store.ts";
import { readPostsById } from "../storage/posts/post-reader.ts";
import { readLineBatches } from "./line-batches.ts";

/**
 * Reads JSON Lines files; "-" is standard input.
 * @throws InputError at the first invalid line.
 */
export async function readLabelledFiles(files: string[]): Promise<LabelledPost[]> {
  const posts: LabelledPost[] = [];
  for (const file of files) {
    let lineNumber = 0;
    try {
      for await (const lines of readLineBatches(file === "-" ? process.stdin : createReadStream(file))) {
        for (const line of lines) {
          lineNumber++;
          if (line.trim()) posts.push(parseLabelledPost(JSON.parse(line.trim())));
        }
      }
    } catch (error) {
      const cause = error instanceof SyntaxError ? "not JSON; a labelled file is JSON Lines" : getErrorMessage(error);
      throw new InputError(`${file}${lineNumber > 0 ? `, line ${lineNumber}` : ""}: ${cause}`);
    }
  }
  return posts;
}

/**
 * Joins the store's salience labels with their posts' texts. Each labeller's label is a separate example.
 * `missingPostCount` counts the labels whose post is no longer stored.
 */
export async function readStoredLabelledPosts(objects: ObjectStore) {
  const labels = await listSalienceLabels(objects);
  const posts: LabelledPost[] = [];
  for (const date of new Set(labels.map((label) => label.date))) {
    const dayLabels = labels.filter((label) => label.date === date);
    const ids = dayLabels.map(({ postId }) => postId);
    const postsById = await readPostsById(objects, date, ids);
    for (const { postId, spans } of dayLabels) {
      const text = postsById.get(postId)?.text;
      const salientSpans = spans.filter(({ salient }) => salient);
      if (text !== undefined) posts.push(labelText(text, salientSpans));
    }
  }
  return { posts, missingPostCount: labels.length - posts.length };
}
