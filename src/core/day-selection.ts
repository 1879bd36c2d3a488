// Selects the days that take part in detection: history windows, outlier dates and negligible days.
import { addDays, countDaysBetween } from "./dates.ts";
import { computeSum } from "./math.ts";
import { DEFAULT_PARAMETERS, SHARED_PARAMETERS } from "./parameters.ts";

export const WINDOW_DAYS = SHARED_PARAMETERS.windowDays;

/** Selects those of the sorted `days` that fall in the `WINDOW_DAYS` dates ending on `date`. */
export function selectTrailingWindow<Day extends { date: string }>(date: string, days: Day[]): Day[] {
  const firstDate = addDays(date, 1 - WINDOW_DAYS);
  return days.filter((day) => day.date >= firstDate && day.date <= date);
}

/** Selects the `WINDOW_DAYS` of the sorted `days` that are nearest to `date`, which must be among them. */
export function selectCentredWindow<Day extends { date: string }>(date: string, days: Day[]): Day[] {
  const getDistance = (index: number) => Math.abs(countDaysBetween(date, days[index].date));
  let start = days.findIndex((day) => day.date === date);
  let end = start + 1;
  while (end - start < Math.min(WINDOW_DAYS, days.length)) {
    if (end === days.length || (start > 0 && getDistance(start - 1) <= getDistance(end))) start--;
    else end++;
  }
  return days.slice(start, end);
}

/**
 * Whether an earlier day of `postCount` posts is too small to be history for a day of `targetPostCount`, as a day of
 * backdated posts is. The higher threshold is capped at `minSmallDayPosts`, so that a real stream keeps its history
 * on a day when its volume surges.
 */
export function isNegligibleDay(postCount: number, targetPostCount: number): boolean {
  const { minPostShare, minSmallDayPostShare, minSmallDayPosts } = DEFAULT_PARAMETERS.history;
  const smallDayThreshold = Math.min(minSmallDayPostShare * targetPostCount, minSmallDayPosts);
  return postCount < Math.max(smallDayThreshold, minPostShare * targetPostCount);
}

/** Consecutive days belong to one group if they are at most this far apart. */
const MAX_GROUP_GAP_DAYS = 7;
/** A group is an outlier if its posts total at most this share of a typical day's. */
const MAX_OUTLIER_POST_SHARE = 0.05;

interface DaySize {
  date: string;
  storedPosts: number;
}

const countPosts = (days: DaySize[]) => computeSum(days, (day) => day.storedPosts);

/** The median of the days' post counts, each weighted by itself: the size of the day that has the median post. */
function getWeightedMedianSize(days: DaySize[]): number {
  let remainingPosts = countPosts(days) / 2;
  for (const size of days.map((day) => day.storedPosts).sort((a, b) => a - b)) {
    remainingPosts -= size;
    if (remainingPosts <= 0) return size;
  }
  return 0;
}

/** Finds the dates of forged or mistaken timestamps: small, isolated groups among the sorted `days`. */
export function findOutlierDates(days: DaySize[]): Set<string> {
  const groups: DaySize[][] = [];
  days.forEach((day, index) => {
    if (index === 0 || countDaysBetween(days[index - 1].date, day.date) > MAX_GROUP_GAP_DAYS) groups.push([]);
    groups.at(-1)?.push(day);
  });
  const maxPostCount = getWeightedMedianSize(days) * MAX_OUTLIER_POST_SHARE;
  return new Set(groups.flatMap((group) => (countPosts(group) <= maxPostCount ? group.map(({ date }) => date) : [])));
}
