// The explanation of a warming-up day, shared by the commands, the digest and the dashboard.
import { DEFAULT_PARAMETERS } from "../parameters.ts";

/** Says that the day's result is provisional or, if it has too few posts to be tested, how many it needs. */
export function formatWarmUpNote(day: { date: string; postCount: number; daysLacking: number }): string {
  const { minPosts } = DEFAULT_PARAMETERS.warmUp;
  const missingDays = `${day.daysLacking} more earlier ${day.daysLacking === 1 ? "day" : "days"}`;
  return day.postCount < minPosts
    ? `Still warming up: ${day.date} has too few posts for events. It has ${day.postCount} and needs ${minPosts}, or ${missingDays} of posts.`
    : `Still warming up: the list for ${day.date} is provisional. It needs ${missingDays} of posts to tell news from the usual talk.`;
}
