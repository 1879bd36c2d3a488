// Bounded samples of a cluster's posts. Posts are sorted by the hashes of their ids, so any prefix is a uniform sample.
import { DEFAULT_PARAMETERS } from "../../parameters.ts";
import type { DetectionContext } from "../detection-context.ts";

/** Samples at most `maxPostsPerAuthor` posts of each author. `populationSize` estimates all `posts` under that cap. */
export function samplePostsCappedByAuthor(
  { authorAccumulator, terms: { authors } }: DetectionContext,
  posts: Uint32Array,
): { sample: number[]; populationSize: number; authorCount: number } {
  const { maxPosts, maxPostsPerAuthor } = DEFAULT_PARAMETERS.sampling;
  const sample: number[] = [];
  let readCount = 0;
  for (; readCount < posts.length && sample.length < maxPosts; readCount++) {
    const post = posts[readCount];
    authorAccumulator.add(authors[post], 1);
    if (authorAccumulator.sums[authors[post]] <= maxPostsPerAuthor) sample.push(post);
  }
  const authorCount = authorAccumulator.keys().length;
  authorAccumulator.clear();
  return { sample, populationSize: (sample.length * posts.length) / readCount, authorCount };
}
