// The volumes of the days in a window, and how completely the target day was collected.
import type { DayVolume } from "../corpus/term-counts.ts";
import type { Coverage } from "../event.ts";
import { computeMean, computeSum } from "../math.ts";
import { SHARED_PARAMETERS } from "../parameters.ts";

export interface History {
  /** The window's days that have posts and pass the preset's `isHistory`, in date order. */
  days: (DayVolume & { date: string })[];
  /** The index in `days` of the day being detected, or -1 if it has no posts. */
  targetIndex: number;
}

export const getMedianPostCount = ({ days }: History): number =>
  days.map(({ posts }) => posts).sort((a, b) => a - b)[days.length >> 1] ?? 0;

/** The mean share of the other days' posts that falls outside the target day's outages. At least 1/24. */
export function computeCoveredShare({ days, targetIndex }: History): number {
  const { maxSilentHourShare, minOutageHours, minOutageExpectedPosts } = SHARED_PARAMETERS.coverage;
  const { hours, posts } = days[targetIndex];
  const otherDays = days.filter((_, index) => index !== targetIndex);
  const baselineShares = hours.map((_, hour) => computeMean(otherDays, (day) => day.hours[hour] / day.posts));
  let missedShare = 0;
  for (let start = 0, end = 0; start < 24; start = ++end) {
    while (end < 24 && hours[end] <= maxSilentHourShare * posts * baselineShares[end]) end++;
    const share = computeSum(baselineShares.slice(start, end), (hourShare) => hourShare);
    // The hours from `start` to `end` were expected to have posts × share / (1 − share) posts.
    if (end - start >= minOutageHours && posts * share >= minOutageExpectedPosts * (1 - share)) missedShare += share;
  }
  return Math.max(1 - missedShare, 1 / 24);
}

export function classifyCoverage(history: History): Coverage {
  const { minCoveredShare, minVolumeShare } = SHARED_PARAMETERS.coverage;
  if (computeCoveredShare(history) < minCoveredShare) return "partial";
  return history.days[history.targetIndex].posts < minVolumeShare * getMedianPostCount(history) ? "thin" : "full";
}
