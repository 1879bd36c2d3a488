import type { Classification } from "../event.ts";

/**
 * Makes the event that has most of a day's posts significant, and ranks it first. The classifier's features contrast an
 * event with its day, so they are near zero for an event that is the whole collection, such as a match.
 */
export function promoteMajorityEvent<C extends Classification & { postCount: number }>(
  rankedCandidates: C[],
  dayPostCount: number,
): C[] {
  const majority = rankedCandidates.find(({ postCount }) => 2 * postCount > dayPostCount);
  if (!majority) return rankedCandidates;
  const others = rankedCandidates.filter((candidate) => candidate !== majority);
  return [{ ...majority, score: 1, significant: true }, ...others];
}
