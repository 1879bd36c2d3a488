import type { Target } from "../../src/backends/backend.ts";
import type { DateRange } from "../../src/core/dates.ts";
import type { Event } from "../../src/core/event.ts";
import { MAX_SEARCHED_DAYS } from "../../src/queries/days.ts";
import { iteratePages } from "../../src/queries/pagination.ts";
import type { TermDay } from "../../src/queries/schemas.ts";
import { readTermHistory } from "../../src/queries/terms.ts";
import { withTargetBackend } from "../backend.ts";
import type { OutputFormat } from "../options.ts";
import { renderBar } from "../output/format.ts";
import { type Listing, printListing } from "../output/listing.ts";
import { printToStderr } from "../output/terminal.ts";

const MAX_TERMS_SHOWN = 5;

type TermRow = TermDay & { term: string; events: Pick<Event, "id" | "rank" | "terms">[] };

const createTermListing = (maxCount: number): Listing<TermRow> => ({
  columns: [
    { title: "Date", cell: ({ date }) => date },
    { title: "Posts", cell: ({ count }) => count ?? "?", align: "right" },
    { title: "", cell: ({ count }) => renderBar(count ?? 0, maxCount), minScreenWidth: 80 },
    { title: "", cell: ({ bursty }) => (bursty ? "burst" : "") },
    {
      title: "Events",
      cell: ({ events }) =>
        events.map(({ rank, terms }) => `#${rank} ${terms.slice(0, MAX_TERMS_SHOWN).join(", ")}`).join("; "),
    },
  ],
  fields: {
    date: ({ date }) => date,
    term: ({ term }) => term,
    count: ({ count }) => count ?? "",
    postCount: ({ postCount }) => postCount,
    bursty: ({ bursty }) => bursty,
    events: ({ events }) => events.map(({ id }) => id).join(", "),
  },
});

export function runTermCommand(query: string, options: Target & DateRange & { format: OutputFormat }): Promise<void> {
  const { from, to } = options;
  return withTargetBackend(options, async (store) => {
    const readPage = async (cursor?: string) => {
      const { term, days, events, next } = await readTermHistory(store, query, {
        from,
        to,
        limit: MAX_SEARCHED_DAYS,
        cursor,
      });
      const listEventsOn = (date: string) =>
        events.filter((event) => event.date === date).map(({ id, rank, terms }) => ({ id, rank, terms }));
      return { items: days.map((day) => ({ term, ...day, events: listEventsOn(day.date) })), next };
    };
    const rows: TermRow[] = [];
    for await (const page of iteratePages(readPage)) rows.unshift(...page);
    const maxCount = Math.max(0, ...rows.map(({ count }) => count ?? 0));
    if (maxCount > 0 || options.format !== "table")
      await printListing(options.format, createTermListing(maxCount), rows);
    if (maxCount === 0) printToStderr(`"${query}" is in no post of those days.`);
  });
}
