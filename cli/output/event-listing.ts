// The table columns and CSV fields of an event.
import type { Event } from "../../src/core/event.ts";
import type { Listing } from "./listing.ts";
import type { Paragraph } from "./table.ts";

const MAX_TERMS_SHOWN = 8;
const MAX_ENTITIES_SHOWN = 5;
const MAX_HEADLINE_LENGTH = 400;
const SPARKLINE_LEVELS = "·▁▂▃▄▅▆▇█";

/** Renders an hourly timeline with one character per two hours. */
function renderSparkline(timeline: number[]): string {
  const bins = timeline.flatMap((postCount, hour) => (hour % 2 === 0 ? postCount + timeline[hour + 1] : []));
  const maxCount = Math.max(1, ...bins);
  return bins
    .map((postCount) => SPARKLINE_LEVELS[Math.ceil((postCount / maxCount) * (SPARKLINE_LEVELS.length - 1))])
    .join("");
}

function truncateHeadline(text: string): string {
  const characters = [...(text.replace(/https?:\/\/\S+/g, "").trim() || text)];
  return characters.slice(0, MAX_HEADLINE_LENGTH).join("") + (characters.length > MAX_HEADLINE_LENGTH ? "…" : "");
}

const listEntityNames = ({ entities }: Event) => entities.map(({ name }) => name);

function formatEventCell(event: Event): Paragraph[] {
  const notes = [
    event.terms.slice(0, MAX_TERMS_SHOWN).join(", "),
    listEntityNames(event).slice(0, MAX_ENTITIES_SHOWN).join(", "),
    event.isContinuing ? `continues story ${event.storyId}` : "new",
    !event.significant && "not significant",
  ];
  return [
    { text: event.title, style: "bold" },
    truncateHeadline(event.headline.text),
    ...event.developments.map(({ time, headline }) => `${time.slice(11, 16)} UTC  ${truncateHeadline(headline.text)}`),
    { text: notes.filter(Boolean).join(" · "), style: "dim" },
  ];
}

/** For one day's events. */
export const EVENT_LISTING: Listing<Event> = {
  columns: [
    { title: "#", cell: ({ rank }) => rank },
    { title: "Event", cell: formatEventCell },
    { title: "Posts", cell: ({ postCount }) => postCount },
    { title: "Score", cell: ({ score }) => score.toFixed(2), align: "right", minScreenWidth: 60 },
    { title: "By hour", cell: ({ timeline }) => renderSparkline(timeline), minScreenWidth: 100 },
  ],
  fields: {
    date: ({ date }) => date,
    rank: ({ rank }) => rank,
    score: ({ score }) => score,
    significant: ({ significant }) => significant,
    terms: ({ terms }) => terms.join(", "),
    postCount: ({ postCount }) => postCount,
    authorCount: ({ authorCount }) => authorCount,
    headline: ({ headline }) => headline.text,
    headlineId: ({ headline }) => headline.id,
    entities: (event) => listEntityNames(event).join(", "),
    id: ({ id }) => id,
    storyId: ({ storyId }) => storyId,
    title: ({ title }) => title,
    headlineUrl: ({ headline }) => headline.url ?? "",
    isContinuing: ({ isContinuing }) => isContinuing,
    firstPostAt: ({ firstPost }) => firstPost?.createdAt ?? "",
  },
};

/** For events of several days. */
export const DATED_EVENT_LISTING: Listing<Event> = {
  ...EVENT_LISTING,
  columns: [{ title: "Date", cell: ({ date }) => date }, ...EVENT_LISTING.columns],
};
