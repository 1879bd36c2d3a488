// Formats a range's largest stories as Markdown.
import { type DateRange, formatDateRange } from "../dates.ts";
import { escapeText, formatCount, formatEntities, formatOriginalLink } from "../events/digest.ts";
import type { StorySummary } from "./summary.ts";

function formatStory(story: StorySummary, index: number): string {
  const details = [
    formatDateRange(story.from, story.to),
    formatEntities(story),
    formatCount(story.eventCount, "event"),
    formatCount(story.postCount, "post"),
  ];
  const turns = story.turns.map((turn) =>
    [`- ${turn.date}: ${escapeText(turn.title)}`, formatOriginalLink(turn)].filter(Boolean).join(" · "),
  );
  return [`### ${index + 1}. ${escapeText(story.title)}`, details.filter(Boolean).join(" · "), turns.join("\n")].join(
    "\n\n",
  );
}

/** A review of a range's `stories`, of which there is at least one. An open end of `range` is that of the stories. */
export function formatReview(range: DateRange, stories: StorySummary[]): string {
  const dates = stories.flatMap(({ from, to }) => [from, to]).sort();
  const { from = dates[0], to = dates[dates.length - 1] } = range;
  return `${[`## The largest stories of ${formatDateRange(from, to)}`, ...stories.map(formatStory)].join("\n\n")}\n`;
}
