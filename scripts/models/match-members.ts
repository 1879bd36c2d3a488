// Matches committed labels to freshly detected events, by the events' full memberships.
import type { Label } from "../../src/core/significance/labels.ts";

/** A line of models/significance-labels/PRESET/STREAM.jsonl. It holds no post text. */
export interface BundledLabel {
  date: string;
  verdict: Label["verdict"];
  /** 0 to 3, as in `GradedExample`. Absent from labels that give only a verdict. */
  grade?: number;
  /** The event's size when it was labelled, and a uniform sample of its posts. */
  postCount: number;
  postIds: string[];
}

/** A label of a fragment does not pass to a much larger event that has since absorbed it. */
const MIN_JACCARD_INDEX = 0.3;

/**
 * Returns the event whose posts overlap most with the label's, if they overlap enough. The Jaccard index is estimated
 * from the label's sample.
 *
 * @param findEvent Returns the event that a post of the label's day belongs to.
 */
export function matchLabel<E extends { postCount: number }>(
  label: BundledLabel,
  findEvent: (postId: string) => E | undefined,
): E | undefined {
  const sampleCounts = new Map<E, number>();
  for (const event of label.postIds.map(findEvent))
    if (event) sampleCounts.set(event, (sampleCounts.get(event) ?? 0) + 1);
  let best: { event?: E; jaccardIndex: number } = { jaccardIndex: MIN_JACCARD_INDEX };
  for (const [event, sampleCount] of sampleCounts) {
    const sharedCount = Math.min((sampleCount / label.postIds.length) * label.postCount, event.postCount);
    const jaccardIndex = sharedCount / (label.postCount + event.postCount - sharedCount);
    if (jaccardIndex >= best.jaccardIndex) best = { event, jaccardIndex };
  }
  return best.event;
}
