// The `posts` command.
import type { Target } from "../../src/backends/backend.ts";
import { iteratePages } from "../../src/queries/pagination.ts";
import { countPosts, EXPORT_PAGE_SIZE, listPosts, type PostFilter } from "../../src/queries/posts.ts";
import type { DailyPostCount, ListedPost } from "../../src/queries/schemas.ts";
import { withTargetBackend } from "../backend.ts";
import type { OutputFormat } from "../options.ts";
import { formatCommand, renderBar } from "../output/format.ts";
import { type Listing, printListing, printPages } from "../output/listing.ts";
import { printToStderr } from "../output/terminal.ts";

const POST_LISTING: Listing<ListedPost> = {
  columns: [
    { title: "Time (UTC)", cell: ({ createdAt }) => createdAt.slice(0, 16).replace("T", " ") },
    {
      title: "Post",
      cell: ({ id, user, text, url, eventIds }) => [
        text,
        {
          text: [user, url ?? id, ...eventIds.map((eventId) => `event ${eventId}`)].filter(Boolean).join(" · "),
          style: "dim",
        },
      ],
    },
  ],
  fields: {
    id: ({ id }) => id,
    createdAt: ({ createdAt }) => createdAt,
    user: ({ user }) => user,
    text: ({ text }) => text,
    url: ({ url }) => url ?? "",
    eventIds: ({ eventIds }) => eventIds.join(", "),
  },
};

const createCountListing = (maxCount: number): Listing<DailyPostCount> => ({
  columns: [
    { title: "Date", cell: ({ date }) => date },
    { title: "Posts", cell: ({ count }) => count, align: "right" },
    { title: "Of", cell: ({ postCount }) => postCount, align: "right" },
    { title: "", cell: ({ count }) => renderBar(count, maxCount) },
  ],
  fields: { date: ({ date }) => date, count: ({ count }) => count, postCount: ({ postCount }) => postCount },
});

export function runPostsCommand(options: Target & PostFilter & { format: OutputFormat; count?: boolean }) {
  const { from, to, query, author, event, story, format } = options;
  const filter = { from, to, query, author, event, story, limit: EXPORT_PAGE_SIZE };
  return withTargetBackend(options, async (store) => {
    if (options.count) {
      const days: DailyPostCount[] = [];
      for await (const page of iteratePages((cursor) => countPosts(store, { ...filter, cursor }))) days.push(...page);
      await printListing(format, createCountListing(Math.max(0, ...days.map(({ count }) => count))), days);
      return;
    }
    const pages = iteratePages((cursor) => listPosts(store, { ...filter, cursor }));
    if ((await printPages(format, POST_LISTING, pages)) === 0) {
      printToStderr(`No stored post matches. To see the stored days: ${formatCommand(options, "status")}`);
    }
  });
}
