// Chooses the posts to label for salience, and counts each labeller's labels.
import type { TaggedPost } from "./event.ts";

/** The largest Bernoulli variance, p(1 − p), among the salience scores of the post's entities. At most 0.25. */
const computeUncertainty = ({ entities }: TaggedPost): number =>
  Math.max(...entities.map(({ salience }) => salience * (1 - salience)));

/**
 * Returns up to `limit` posts that have entities and no label from `labeller` (from anyone, if it is omitted).
 * Events take turns, round-robin. Within an event and within a round, posts that another labeller has labelled come
 * first, so that agreement can be measured, and then those with the most uncertain salience.
 */
export function selectPostsToLabel<Item extends { post: TaggedPost }>(
  itemsByEvent: Item[][],
  labels: { postId: string; labeller: string }[],
  { limit, labeller }: { limit: number; labeller?: string },
): Item[] {
  const labelledIds = new Set(labels.map(({ postId }) => postId));
  const excludedIds = new Set(
    labels.filter((label) => !labeller || label.labeller === labeller).map(({ postId }) => postId),
  );
  const computePriority = ({ post }: Item) => Number(labelledIds.has(post.id)) + computeUncertainty(post);
  const queue = itemsByEvent.flatMap((items) =>
    items
      .filter(({ post }) => post.entities.length > 0 && !excludedIds.has(post.id))
      .sort((a, b) => computePriority(b) - computePriority(a))
      .map((item, round) => ({ item, round })),
  );
  queue.sort((a, b) => a.round - b.round || computePriority(b.item) - computePriority(a.item));
  // Deduplicate by post id, because a post can belong to several events.
  return [...new Map(queue.map(({ item }) => [item.post.id, item])).values()].slice(0, limit);
}

/** Returns each labeller's number of labels, in descending order. */
export function countLabelsByLabeller(labels: { labeller: string }[]): { labeller: string; labels: number }[] {
  const labelCounts = new Map<string, number>();
  for (const { labeller } of labels) labelCounts.set(labeller, (labelCounts.get(labeller) ?? 0) + 1);
  return [...labelCounts].map(([labeller, labels]) => ({ labeller, labels })).sort((a, b) => b.labels - a.labels);
}
