// Lists of events.
import { useState } from "preact/hooks";
import type { Event } from "../../src/core/event.ts";
import { parseIdDate } from "../../src/core/events/ids.ts";
import { Sparkline } from "../charts/hourly-chart.tsx";
import { formatCount, formatInteger, formatMediumDate, formatShortDate } from "../lib/format.ts";
import { links } from "../lib/links.ts";
import { detectTextDirection, formatHeadline } from "../lib/text.ts";
import { EntityChips, TermList } from "./links.tsx";
import { Badge } from "./page.tsx";

const MAX_DISPLAYED_TERMS = 6;
const MAX_DISPLAYED_ENTITIES = 4;
const MIN_EXTRA_HEADLINE_LENGTH = 10;

function TitleLink({ event }: { event: Event }) {
  return (
    <a class="headline" href={links.event(event.id)} dir={detectTextDirection(event.title)}>
      {event.title}
    </a>
  );
}

/** The headline post, unless the title already says all of it. */
function HeadlineText({ event }: { event: Event }) {
  const text = formatHeadline(event.headline.text);
  return text.length > event.title.length + MIN_EXTRA_HEADLINE_LENGTH ? (
    <p class="note" dir={detectTextDirection(text)}>
      {text}
    </p>
  ) : null;
}

function StoryBadge({ event }: { event: Event }) {
  const storyStartDate = parseIdDate(event.storyId);
  return storyStartDate && storyStartDate < event.date ? (
    <Badge>Running since {formatShortDate(storyStartDate)}</Badge>
  ) : null;
}

/** One day's events, by rank. */
export function RankedEvents({ events }: { events: Event[] }) {
  return (
    <ol class="ranked">
      {events.map((event) => (
        <li key={event.id} data-lead={event.rank === 1 && event.significant} data-minor={!event.significant}>
          <span class="rank">{event.rank}</span>
          <div class="summary">
            <TermList terms={event.terms.slice(0, MAX_DISPLAYED_TERMS)} />
            <h2>
              <TitleLink event={event} />
            </h2>
            <HeadlineText event={event} />
            <div class="row">
              <EntityChips entities={event.entities.slice(0, MAX_DISPLAYED_ENTITIES)} />
              <StoryBadge event={event} />
              {event.significant || <Badge>Minor</Badge>}
            </div>
          </div>
          <div class="size">
            <Sparkline event={event} />
            <p>
              <strong>{formatCount(event.postCount, "post")}</strong>
              {event.authorCount > 0 && <span>{formatCount(event.authorCount, "author")}</span>}
            </p>
          </div>
        </li>
      ))}
    </ol>
  );
}

/** Events of several days, as a timeline. `currentId` is highlighted. */
export function DatedEvents({ events, currentId }: { events: Event[]; currentId?: string }) {
  return (
    <ol class="dated">
      {events.map((event) => (
        <li key={event.id} aria-current={event.id === currentId || undefined} data-minor={!event.significant}>
          <p class="note">
            <a href={links.day(event.date)}>{formatMediumDate(event.date)}</a> · no. {formatInteger(event.rank)} ·{" "}
            {formatCount(event.postCount, "post")}
            {event.significant || " · minor"}
          </p>
          <TitleLink event={event} />
        </li>
      ))}
    </ol>
  );
}

/** Until expanded, shows only `collapsedCount` of `events`, in their order: `currentId` and the highest-scoring. */
export function CollapsibleEvents({
  events,
  currentId,
  collapsedCount,
}: {
  events: Event[];
  currentId?: string;
  collapsedCount: number;
}) {
  const [isExpanded, setIsExpanded] = useState(false);
  if (isExpanded || events.length <= collapsedCount + 1) return <DatedEvents events={events} currentId={currentId} />;
  const computePriority = ({ id, score }: Event) => score + Number(id === currentId);
  const visibleEvents = new Set(
    events.toSorted((a, b) => computePriority(b) - computePriority(a)).slice(0, collapsedCount),
  );
  return (
    <>
      <DatedEvents events={events.filter((event) => visibleEvents.has(event))} currentId={currentId} />
      <button type="button" class="more" onClick={() => setIsExpanded(true)}>
        Show all {formatCount(events.length, "event")}
      </button>
    </>
  );
}
