import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import { type CalendarDay, type Period, useDays } from "../api/queries.ts";
import { formatMediumDate } from "../lib/format.ts";
import { Icon, SegmentedControl } from "./controls.tsx";
import { NoDays, QueryResult } from "./states.tsx";

const PERIOD_DAY_COUNTS = { Month: 31, Quarter: 92, Year: 366, All: 366 };

export interface PeriodSelection {
  period: Period;
  dates: string[];
  /** The controls that change the period, for the view to place. */
  picker: ComponentChildren;
}

type RenderView = (selection: PeriodSelection) => ComponentChildren;

function PeriodPicker({ days, renderView }: { days: CalendarDay[]; renderView: RenderView }) {
  const shorterOptions = (["Month", "Quarter"] as const).filter((name) => PERIOD_DAY_COUNTS[name] < days.length);
  const longestOption = days.length > PERIOD_DAY_COUNTS.Year ? "Year" : "All";
  const [option, setOption] = useState<keyof typeof PERIOD_DAY_COUNTS>(longestOption);
  const [offsetFromEnd, setOffsetFromEnd] = useState(0);
  const length = PERIOD_DAY_COUNTS[option];
  const end = Math.max(days.length - offsetFromEnd, Math.min(length, days.length));
  const dates = useMemo(() => days.slice(Math.max(0, end - length), end).map(({ date }) => date), [days, end, length]);
  const period = { from: dates[0], to: dates[dates.length - 1] };
  const setEnd = (newEnd: number) => setOffsetFromEnd(Math.max(0, days.length - newEnd));
  const picker = (
    <>
      <span>{`${formatMediumDate(period.from)} to ${formatMediumDate(period.to)}`}</span>
      {shorterOptions.length > 0 && (
        <SegmentedControl
          label="Period"
          options={[...shorterOptions, longestOption]}
          value={option}
          onChange={setOption}
        />
      )}
      {days.length > length && (
        <span class="row">
          <button
            type="button"
            class="quiet"
            aria-label="Earlier"
            disabled={end <= length}
            onClick={() => setEnd(end - length)}
          >
            <Icon name="previous" />
          </button>
          <button
            type="button"
            class="quiet"
            aria-label="Later"
            disabled={end === days.length}
            onClick={() => setEnd(end + length)}
          >
            <Icon name="next" />
          </button>
        </span>
      )}
    </>
  );
  return renderView({ period, dates, picker });
}

/** Lets the user select a period of the stream's days: initially all of them, up to the last 366. */
export function PeriodSelector({ children }: { children: RenderView }) {
  return (
    <QueryResult query={useDays()}>
      {(days) => (days.length > 0 ? <PeriodPicker days={days} renderView={children} /> : <NoDays />)}
    </QueryResult>
  );
}
