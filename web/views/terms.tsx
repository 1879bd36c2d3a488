// The daily counts of up to five terms, with their events and totals.
import { useMemo, useState } from "preact/hooks";
import type { TermHistory } from "../../src/api/schemas.ts";
import { useTermHistories } from "../api/queries.ts";
import { DailyChart, type Series } from "../charts/daily-chart.tsx";
import { Icon, SegmentedControl } from "../components/controls.tsx";
import { CollapsibleEvents } from "../components/event-list.tsx";
import { PageHeader, Section, TableHead } from "../components/page.tsx";
import { type PeriodSelection, PeriodSelector } from "../components/period-selector.tsx";
import { SearchBox } from "../components/search-box.tsx";
import { EmptyState, QueryResult } from "../components/states.tsx";
import { formatCount, formatInteger, formatPrecisePercent, formatShortDate } from "../lib/format.ts";
import { links, navigate } from "../lib/links.ts";

function TermEvents({ histories }: { histories: TermHistory[] }) {
  const eventsById = new Map(histories.flatMap(({ events }) => events).map((event) => [event.id, event]));
  const events = [...eventsById.values()].sort((a, b) => b.date.localeCompare(a.date) || a.rank - b.rank);
  return (
    <Section title="Events" note={formatCount(events.length, "event")}>
      {events.length > 0 ? (
        <CollapsibleEvents events={events} collapsedCount={10} />
      ) : (
        <p class="note">None in this period.</p>
      )}
    </Section>
  );
}

function TermTotalRow({ history: { term, days } }: { history: TermHistory }) {
  const [peak] = days.toSorted((a, b) => (b.count ?? 0) - (a.count ?? 0));
  return (
    <tr>
      <th scope="row">
        <bdi>{term}</bdi>
      </th>
      <td class="number">{formatInteger(days.reduce((sum, { count }) => sum + (count ?? 0), 0))}</td>
      <td class="number">{formatInteger(days.filter(({ bursty }) => bursty).length)}</td>
      <td class="number">{peak?.count ? <a href={links.day(peak.date)}>{formatShortDate(peak.date)}</a> : "–"}</td>
    </tr>
  );
}

function TermTotals({ histories }: { histories: TermHistory[] }) {
  return (
    <Section title="Totals">
      <table>
        <TableHead textColumns={["Term"]} numberColumns={["Posts", "Bursty days", "Peak"]} />
        <tbody>
          {histories.map((history) => (
            <TermTotalRow key={history.term} history={history} />
          ))}
        </tbody>
      </table>
    </Section>
  );
}

const MAX_COMPARED_TERMS = 5;

type Measure = "Posts" | "Share";

function buildSeries({ term, days }: TermHistory, dates: string[], measure: Measure): Series {
  const daysByDate = new Map(days.map((day) => [day.date, day]));
  const alignedDays = dates.map((date) => daysByDate.get(date));
  return {
    name: term,
    values: alignedDays.map((day) =>
      !day?.postCount || day.count === null ? null : day.count / (measure === "Share" ? day.postCount : 1),
    ),
    bursty: alignedDays.map((day) => day?.bursty ?? false),
  };
}

function TermChart({ histories, dates, measure }: { histories: TermHistory[]; dates: string[]; measure: Measure }) {
  const series = useMemo(
    () => histories.map((history) => buildSeries(history, dates, measure)),
    [histories, dates, measure],
  );
  if (!series.some(({ values }) => values.some(Boolean)))
    return (
      <EmptyState title="Not found in this period">
        A term is one word. Stop words and the rarest words are not counted.
      </EmptyState>
    );
  const label = `Posts each day with ${series.map(({ name }) => name).join(", ")}. The table of totals sums it up.`;
  return (
    <DailyChart
      type="line"
      size="large"
      {...{ label, dates, series }}
      format={measure === "Share" ? formatPrecisePercent : undefined}
    />
  );
}

function Legend({ terms }: { terms: string[] }) {
  return (
    <ul class="compared" aria-label="Terms compared">
      {terms.map((term) => (
        <li key={term}>
          <bdi>{term}</bdi>
          {terms.length > 1 && (
            <a
              class="button quiet"
              aria-label={`Remove ${term}`}
              href={links.terms(...terms.filter((other) => other !== term))}
            >
              <Icon name="close" />
            </a>
          )}
        </li>
      ))}
    </ul>
  );
}

function TermComparison({ terms, period, dates, picker }: { terms: string[] } & PeriodSelection) {
  const histories = useTermHistories(terms, period);
  const [measure, setMeasure] = useState<Measure>("Posts");
  return (
    <>
      <PageHeader kicker={terms.length > 1 ? "Terms" : "Term"} title={terms.join(", ")} />
      <div class="column">
        <Section title="Day by day" note={picker}>
          <div class="chart-controls">
            <Legend terms={terms} />
            {terms.length < MAX_COMPARED_TERMS && (
              <SearchBox
                termsOnly
                label="Compare with…"
                onSelect={({ name }) => navigate(links.words([...terms, name].join(" ")))}
              />
            )}
            <SegmentedControl label="Measure" options={["Posts", "Share"]} value={measure} onChange={setMeasure} />
          </div>
          <QueryResult query={histories}>
            {(data) => <TermChart histories={data} dates={dates} measure={measure} />}
          </QueryResult>
          <p class="note caption">
            {measure === "Share" ? "The share of each day’s posts" : "Posts"} with the term. Dots mark bursty days, and
            those of “<bdi>{terms[0]}</bdi>” are shaded. Click a day to open it.
          </p>
        </Section>
        {histories.data && (
          <div class="columns">
            <TermEvents histories={histories.data} />
            <TermTotals histories={histories.data} />
          </div>
        )}
      </div>
    </>
  );
}

export function TermsView({ terms }: { terms: string[] }) {
  const distinctTerms = [...new Set(terms.filter(Boolean))].slice(0, MAX_COMPARED_TERMS);
  return <PeriodSelector>{(selection) => <TermComparison terms={distinctTerms} {...selection} />}</PeriodSelector>;
}
