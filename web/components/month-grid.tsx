// The calendar heat map.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { addDays, listDatesInRange } from "../../src/core/dates.ts";
import type { CalendarDay } from "../api/queries.ts";
import { formatCount, formatLongDate, formatMonth } from "../lib/format.ts";
import { links } from "../lib/links.ts";
import { Icon } from "./controls.tsx";

const WEEKDAYS = ["Mo", "Tu", "We", "Th", "Fr", "Sa", "Su"];
const HEAT_LEVELS = [1, 2, 3, 4];
const ARROW_STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -7, ArrowDown: 7 };

/** A month is identified by the date of its first day. */
export const getMonthStart = (date: string): string => `${date.slice(0, 7)}-01`;
const getNextMonthStart = (month: string): string => getMonthStart(addDays(month, 31));

/** Scales post counts to heat levels by the 95th percentile, so that an outlier does not put all other days in level 1. */
function createHeatScale(days: CalendarDay[]): (postCount: number) => number {
  const postCounts = days.flatMap((day) => day.postCount || []).sort((a, b) => a - b);
  const percentile95 = postCounts[Math.floor(postCounts.length * 0.95)] || 1;
  return (postCount) => Math.min(HEAT_LEVELS.length, 1 + Math.floor((HEAT_LEVELS.length * postCount) / percentile95));
}

function describeDay({ date, state, postCount, significantCount }: CalendarDay): string {
  const descriptions = {
    ready: `${formatCount(postCount, "post")}, ${formatCount(significantCount, "event")}`,
    "warming-up": `${formatCount(postCount, "post")}, warming up`,
    missing: "missing",
    failed: "detection failed",
  };
  return `${formatLongDate(date)}: ${descriptions[state]}`;
}

function moveFocus(event: KeyboardEvent) {
  const step = ARROW_STEPS[event.key];
  if (!step || event.altKey || event.metaKey) return;
  event.preventDefault();
  const cell = event.currentTarget as HTMLElement;
  document.querySelector<HTMLElement>(`[data-date="${addDays(cell.dataset.date ?? "", step)}"]`)?.focus();
}

interface MonthGridProps {
  month: string;
  days: CalendarDay[];
  current?: string;
  controls?: ComponentChildren;
}

/** A month's days, with a roving tabindex: the grid is one Tab stop, and the arrow keys move within it. */
export function MonthGrid({ month, days, current, controls }: MonthGridProps) {
  const getHeatLevel = createHeatScale(days);
  const daysByDate = new Map(days.filter(({ date }) => getMonthStart(date) === month).map((day) => [day.date, day]));
  const tabStop = current && daysByDate.has(current) ? current : [...daysByDate.keys()][0];
  const leadingBlanks = WEEKDAYS.slice(0, (new Date(month).getUTCDay() + 6) % 7);
  const renderCell = (date: string) => {
    const day = daysByDate.get(date);
    const dayOfMonth = Number(date.slice(8));
    if (!day)
      return (
        <span key={date} aria-hidden="true">
          {dayOfMonth}
        </span>
      );
    return (
      <a
        key={date}
        href={links.day(date)}
        data-date={date}
        data-day={day.state === "ready" ? getHeatLevel(day.postCount) : day.state}
        title={describeDay(day)}
        aria-label={describeDay(day)}
        aria-current={date === current ? "date" : undefined}
        tabIndex={date === tabStop ? 0 : -1}
        onKeyDown={moveFocus}
      >
        {dayOfMonth}
      </a>
    );
  };
  return (
    <div class="month">
      <header>
        <h2>{formatMonth(month)}</h2>
        {controls}
      </header>
      <div class="days">
        {WEEKDAYS.map((name) => (
          <span key={name} class="weekday" aria-hidden="true">
            {name}
          </span>
        ))}
        {leadingBlanks.map((name) => (
          <span key={`before-${name}`} />
        ))}
        {listDatesInRange(month, addDays(getNextMonthStart(month), -1)).map(renderCell)}
      </div>
    </div>
  );
}

export function CalendarLegend({ days }: { days: CalendarDay[] }) {
  const states = [
    ["missing", "Missing"],
    ["failed", "Failed"],
    ["warming-up", "Warming up"],
  ].filter(([state]) => days.some((day) => day.state === state));
  return (
    <ul class="key" aria-label="Key">
      <li>
        {HEAT_LEVELS.map((heat) => (
          <i key={heat} data-day={heat} />
        ))}
        More posts
      </li>
      {states.map(([state, name]) => (
        <li key={state}>
          <i data-day={state} />
          {name}
        </li>
      ))}
    </ul>
  );
}

/** The month of the date `current`, with buttons that page through the others. Paging resets when `current` changes. */
export function MonthPicker({ days, current }: { days: CalendarDay[]; current: string }) {
  const [paging, setPaging] = useState({ date: current, offset: 0 });
  const months = [...new Set(days.map(({ date }) => getMonthStart(date)))];
  const offset = paging.date === current ? paging.offset : 0;
  const monthIndex =
    Math.max(
      0,
      months.findLastIndex((month) => month <= current),
    ) + offset;
  const renderButton = (step: number, label: string, icon: "previous" | "next") => (
    <button
      type="button"
      class="quiet"
      aria-label={label}
      disabled={!months[monthIndex + step]}
      onClick={() => setPaging({ date: current, offset: offset + step })}
    >
      <Icon name={icon} />
    </button>
  );
  return (
    <div>
      <MonthGrid
        month={months[monthIndex]}
        days={days}
        current={current}
        controls={[renderButton(-1, "Earlier month", "previous"), renderButton(1, "Later month", "next")]}
      />
      <CalendarLegend days={days.filter(({ date }) => getMonthStart(date) === months[monthIndex])} />
    </div>
  );
}
