// Every day's post count and state.
import { useMemo } from "preact/hooks";
import { type CalendarDay, useDays } from "../api/queries.ts";
import { DailyChart } from "../charts/daily-chart.tsx";
import { CalendarLegend, getMonthStart, MonthGrid } from "../components/month-grid.tsx";
import { PageHeader, Section, StatList } from "../components/page.tsx";
import { NoDays, QueryResult } from "../components/states.tsx";
import { formatInteger, formatMediumDate } from "../lib/format.ts";

function Calendar({ days }: { days: CalendarDay[] }) {
  const volume = useMemo(
    () => ({
      dates: days.map(({ date }) => date),
      series: [{ name: "Posts", values: days.map((day) => (day.coverage ? day.postCount : null)) }],
    }),
    [days],
  );
  const formatTotal = (getValue: (day: CalendarDay) => number) =>
    formatInteger(days.reduce((sum, day) => sum + getValue(day), 0));
  return (
    <>
      <PageHeader
        kicker="Calendar"
        title={`${formatMediumDate(days[0].date)} to ${formatMediumDate(days[days.length - 1].date)}`}
      />
      <StatList
        stats={{
          Posts: formatTotal((day) => day.postCount),
          "Significant events": formatTotal((day) => day.significantCount),
          Days: formatInteger(days.length),
          Missing: formatTotal((day) => Number(day.state === "missing")),
          Failed: formatTotal((day) => Number(day.state === "failed")),
        }}
      />
      <div class="column">
        <Section title="Posts each day">
          <DailyChart
            type="bar"
            size="medium"
            label="Posts each day. The calendar below gives each figure."
            {...volume}
          />
        </Section>
        <Section title="Every day" note={<CalendarLegend days={days} />}>
          <div class="months">
            {[...new Set(days.flatMap(({ date, state }) => (state === "missing" ? [] : getMonthStart(date))))].map(
              (month) => (
                <MonthGrid key={month} month={month} days={days} />
              ),
            )}
          </div>
        </Section>
      </div>
    </>
  );
}

export function CalendarView() {
  return (
    <QueryResult query={useDays()}>{(days) => (days.length > 0 ? <Calendar days={days} /> : <NoDays />)}</QueryResult>
  );
}
