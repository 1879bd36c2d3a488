import type { Target } from "../../src/backends/backend.ts";
import type { DateRange } from "../../src/core/dates.ts";
import { listEntityEvents, listEntityPosts } from "../../src/queries/entities.ts";
import { iteratePages } from "../../src/queries/pagination.ts";
import type { DatedPost } from "../../src/queries/schemas.ts";
import { searchTermsAndEntities } from "../../src/queries/search.ts";
import { withTargetBackend } from "../backend.ts";
import type { OutputFormat } from "../options.ts";
import { DATED_EVENT_LISTING } from "../output/event-listing.ts";
import { type Listing, printPages } from "../output/listing.ts";
import { printToStderr } from "../output/terminal.ts";

const PAGE_SIZE = 2000;
const MAX_SUGGESTIONS = 5;

const POST_LISTING: Listing<DatedPost> = {
  columns: [
    { title: "Date", cell: ({ date }) => date },
    { title: "Post", cell: ({ id, user, text }) => [text, { text: user ? `${user} · ${id}` : id, style: "dim" }] },
  ],
  fields: {
    date: ({ date }) => date,
    createdAt: ({ createdAt }) => createdAt,
    id: ({ id }) => id,
    user: ({ user }) => user,
    text: ({ text }) => text,
    entities: ({ entities }) => entities.flatMap(({ name, salient }) => (salient ? name : [])).join(", "),
  },
};

export function runEntityCommand(
  name: string,
  options: Target & DateRange & { format: OutputFormat; posts?: boolean },
): Promise<void> {
  const { from, to, format, posts } = options;
  const pageOptions = { from, to, order: "asc", limit: PAGE_SIZE } as const;
  return withTargetBackend(options, async (store) => {
    const postPages = iteratePages((cursor) => listEntityPosts(store, name, { ...pageOptions, cursor }));
    const eventPages = iteratePages((cursor) => listEntityEvents(store, name, { ...pageOptions, cursor }));
    const rowCount = await (posts
      ? printPages(format, POST_LISTING, postPages)
      : printPages(format, DATED_EVENT_LISTING, eventPages));
    if (rowCount > 0) return;
    printToStderr(
      `No ${posts ? "tagged post" : "event"}${from || to ? " of those days" : ""} has "${name}" as a salient entity.`,
    );
    const { entities } = await searchTermsAndEntities(store, name, { from, to, limit: MAX_SUGGESTIONS });
    if (entities.length > 0) printToStderr(`Names like it: ${entities.map(({ name }) => name).join(", ")}.`);
  });
}
