// The `stories` command.

import type { Target } from "../../src/backends/backend.ts";
import type { DateRange } from "../../src/core/dates.ts";
import { formatDateRange } from "../../src/core/dates.ts";
import { formatReview } from "../../src/core/stories/review.ts";
import type { StorySummary } from "../../src/core/stories/summary.ts";
import { DEFAULT_STORY_COUNT, listStories } from "../../src/queries/stories.ts";
import { withTargetBackend } from "../backend.ts";
import type { OutputFormat } from "../options.ts";
import { formatCommand } from "../output/format.ts";
import { type Listing, printListing } from "../output/listing.ts";
import { printToStderr, sanitiseLines, writeToStdout } from "../output/terminal.ts";

const joinEntityNames = ({ entities }: StorySummary) => entities.map(({ name }) => name).join(", ");

const STORY_LISTING: Listing<StorySummary> = {
  columns: [
    {
      title: "Story",
      cell: (story) => [
        { text: story.title, style: "bold" },
        ...(story.turns.length > 1 ? story.turns.map(({ date, title }) => `${date}  ${title}`) : []),
        {
          text: [formatDateRange(story.from, story.to), joinEntityNames(story), story.id].filter(Boolean).join(" · "),
          style: "dim",
        },
      ],
    },
    { title: "Events", cell: ({ eventCount }) => eventCount, align: "right" },
    { title: "Posts", cell: ({ postCount }) => postCount, align: "right" },
  ],
  fields: {
    id: ({ id }) => id,
    title: ({ title }) => title,
    from: ({ from }) => from,
    to: ({ to }) => to,
    eventCount: ({ eventCount }) => eventCount,
    postCount: ({ postCount }) => postCount,
    entities: joinEntityNames,
    events: ({ events }) => events.map(({ id }) => id).join(", "),
  },
};

export function runStoriesCommand(options: Target & DateRange & { top?: number; format: OutputFormat | "markdown" }) {
  const { from, to, top = DEFAULT_STORY_COUNT, format } = options;
  return withTargetBackend(options, async (store) => {
    const { items } = await listStories(store, { from, to, limit: top });
    if (items.length === 0) {
      printToStderr(
        `Those days have no significant event. To see the stored days: ${formatCommand(options, "status")}`,
      );
    } else if (format === "markdown") await writeToStdout(sanitiseLines(formatReview({ from, to }, items)));
    else await printListing(format, STORY_LISTING, items);
  });
}
