// One day: its ranked events, its month and its bursty terms.
import { useEffect, useState } from "preact/hooks";
import { formatWarmUpNote } from "../../src/core/bursts/warm-up-note.ts";
import { DIGEST_EVENT_COUNT, formatDigest } from "../../src/core/events/digest.ts";
import { type CalendarDay, useBursts, useDayEvents, useDays } from "../api/queries.ts";
import { useStartRun } from "../api/runs.ts";
import { Stepper } from "../components/controls.tsx";
import { RankedEvents } from "../components/event-list.tsx";
import { MonthPicker } from "../components/month-grid.tsx";
import { PageHeader, Section, TableHead } from "../components/page.tsx";
import { EmptyState, ErrorNotice, NoDays, NotFound, Notice, QueryResult } from "../components/states.tsx";
import { formatCount, formatInteger, formatLongDate, formatMediumDate } from "../lib/format.ts";
import { useKeyboardShortcuts } from "../lib/keyboard.ts";
import { links } from "../lib/links.ts";

function BurstTable({ date }: { date: string }) {
  const bursts = useBursts(date);
  if (bursts.data?.items.length === 0) return null;
  return (
    <Section title="Bursting terms">
      <QueryResult query={bursts}>
        {({ items }) => (
          <table class="compact">
            <TableHead textColumns={["Term"]} numberColumns={["Posts", "Usually"]} />
            <tbody>
              {items.map(({ term, count, expected }) => (
                <tr key={term}>
                  <th scope="row">
                    <a href={links.terms(term)} dir="auto">
                      {term}
                    </a>
                  </th>
                  <td class="number">{formatInteger(count)}</td>
                  <td class="number note">{expected < 1 ? "<1" : formatInteger(expected)}</td>
                </tr>
              ))}
            </tbody>
          </table>
        )}
      </QueryResult>
    </Section>
  );
}

/** Copies the day's digest, the text of the nightly email, to the clipboard. */
function CopyDigestButton({ day }: { day: CalendarDay }) {
  const events = useDayEvents(day.date).data?.filter(({ significant }) => significant);
  const [caption, setCaption] = useState("Copy briefing");
  function copyDigest() {
    if (!events || !day.coverage) return;
    navigator.clipboard
      .writeText(formatDigest({ ...day, coverage: day.coverage }, events.slice(0, DIGEST_EVENT_COUNT)))
      .then(
        () => setCaption("Copied"),
        () => setCaption("Copying is blocked"),
      );
  }
  return (
    <button
      type="button"
      class="wide-only"
      title="As Markdown, for a chat"
      aria-live="polite"
      disabled={!events}
      onClick={copyDigest}
    >
      {caption}
    </button>
  );
}

const INITIAL_EVENT_COUNT = 10;
const EVENT_COUNT_INCREMENT = 20;

/** The number of events that the user expanded each date's list to. It outlives the view, for back navigation. */
const requestedCountByDate = new Map<string, number>();

function focusHeadline(step: number) {
  const headlines = [...document.querySelectorAll<HTMLElement>(".ranked .headline")];
  const index = headlines.findIndex((headline) => headline.closest("li")?.contains(document.activeElement));
  headlines[Math.max(0, index + step)]?.focus();
}

/** Lists the significant events first, and the minor ones only on request. */
function EventRanking({ day: { date, eventCount, significantCount } }: { day: CalendarDay }) {
  const events = useDayEvents(date);
  const [requestedCount, setRequestedCount] = useState(requestedCountByDate.get(date) ?? 0);
  requestedCountByDate.set(date, requestedCount);
  const visibleCount = Math.max(requestedCount, Math.min(INITIAL_EVENT_COUNT, significantCount));
  const needsNextPage =
    events.hasNextPage && !events.isFetching && !events.error && (events.data?.length ?? 0) < visibleCount;
  useEffect(() => {
    if (needsNextPage) events.fetchNextPage();
  }, [needsNextPage]);
  useKeyboardShortcuts({ j: () => focusHeadline(1), k: () => focusHeadline(-1) });
  const areNextEventsMinor = visibleCount >= significantCount;
  const moreCount = Math.min(
    EVENT_COUNT_INCREMENT,
    (areNextEventsMinor ? eventCount : significantCount) - visibleCount,
  );
  return (
    <QueryResult query={events}>
      {(items) => (
        <>
          {significantCount === 0 && (
            <EmptyState title="A quiet day">
              Nothing rose far enough above the usual talk to count as significant.
            </EmptyState>
          )}
          {visibleCount > 0 && <RankedEvents events={items.slice(0, visibleCount)} />}
          {moreCount > 0 && (
            <button type="button" class="more" onClick={() => setRequestedCount(visibleCount + moreCount)}>
              Show {formatCount(moreCount, areNextEventsMinor ? "minor event" : "more event")}
            </button>
          )}
        </>
      )}
    </QueryResult>
  );
}

function DayEvents({ day }: { day: CalendarDay }) {
  if (day.state === "missing")
    return (
      <EmptyState title="This day is missing">It has no posts, or they have not been through a run yet.</EmptyState>
    );
  if (day.daysLacking > 0 && day.eventCount === 0) return null;
  return day.coverage && <EventRanking day={day} />;
}

const COVERAGE_WARNINGS = {
  partial: "Posts are missing for part of this day, so it may lack events.",
  thin: "This day has far fewer posts than usual, so it may lack events.",
};

function FailedDayNotice({ day }: { day: CalendarDay }) {
  const startRun = useStartRun();
  return (
    <>
      <Notice tone="bad">
        <p>
          <strong>Detection failed{day.coverage && ", so this is the day’s earlier result"}.</strong> {day.error}
        </p>
        <button
          type="button"
          disabled={startRun.isPending}
          onClick={() => startRun.mutate({ from: day.date, to: day.date })}
        >
          Detect it again
        </button>
      </Notice>
      {startRun.error && <ErrorNotice error={startRun.error} />}
    </>
  );
}

/** Warns that the day's detection failed, that its result is provisional, or that its posts are incomplete. */
function DayNotices({ day }: { day: CalendarDay }) {
  return (
    <>
      {day.state === "failed" && <FailedDayNotice day={day} />}
      {day.daysLacking > 0 && (
        <Notice>
          <p>{formatWarmUpNote(day)}</p>
        </Notice>
      )}
      {day.coverage && day.coverage !== "full" && (
        <Notice>
          <p>{COVERAGE_WARNINGS[day.coverage]}</p>
        </Notice>
      )}
    </>
  );
}

function DayPage({ days, index }: { days: CalendarDay[]; index: number }) {
  const day = days[index];
  const getDayLink = (other?: CalendarDay) => other && links.day(other.date);
  const actions = (
    <>
      {day.significantCount > 0 && <CopyDigestButton key={day.date} day={day} />}
      {index < days.length - 1 && (
        <a class="button wide-only" href={links.newest}>
          Newest
        </a>
      )}
      <Stepper noun="day" previous={getDayLink(days[index - 1])} next={getDayLink(days[index + 1])} />
    </>
  );
  return (
    <div class="columns">
      <div>
        <PageHeader kicker="What happened" title={formatLongDate(day.date)} actions={actions}>
          {day.coverage &&
            `${formatCount(day.significantCount, "significant event")} in ${formatCount(day.postCount, "post")}`}
        </PageHeader>
        <DayNotices day={day} />
        <DayEvents key={day.date} day={day} />
      </div>
      <div class="column">
        <MonthPicker days={days} current={day.date} />
        {day.coverage && <BurstTable date={day.date} />}
      </div>
    </div>
  );
}

function OutOfRange({ days }: { days: CalendarDay[] }) {
  const [first, last] = [days[0].date, days[days.length - 1].date];
  return (
    <NotFound title="No such day">
      The stream runs from <a href={links.day(first)}>{formatMediumDate(first)}</a> to{" "}
      <a href={links.day(last)}>{formatMediumDate(last)}</a>.
    </NotFound>
  );
}

/** `date` defaults to the newest day. */
export function DayView({ date }: { date?: string }) {
  return (
    <QueryResult query={useDays()}>
      {(days) => {
        if (days.length === 0) return <NoDays />;
        const index = date ? days.findIndex((day) => day.date === date) : days.length - 1;
        return index < 0 ? <OutOfRange days={days} /> : <DayPage days={days} index={index} />;
      }}
    </QueryResult>
  );
}
