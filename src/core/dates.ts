// Arithmetic on dates, which are YYYY-MM-DD strings with no time zone. local-time.ts handles time zones.

/** An inclusive range. An absent bound is open. */
export interface DateRange {
  from?: string;
  to?: string;
}

export const MINUTE_MS = 60_000;
/** Every time zone's offset is a multiple of this. */
export const QUARTER_HOUR_MS = 15 * MINUTE_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

export const formatUtcDate = (time: number): string => new Date(time).toISOString().slice(0, 10);

export const addDays = (date: string, days: number): string => formatUtcDate(Date.parse(date) + days * DAY_MS);

export const countDaysBetween = (from: string, to: string): number => (Date.parse(to) - Date.parse(from)) / DAY_MS;

/** Lists the dates from `from` to `to`, inclusive. */
export function listDatesInRange(from: string, to: string): string[] {
  return Array.from({ length: Math.max(0, countDaysBetween(from, to) + 1) }, (_, days) => addDays(from, days));
}

export const formatDateRange = (from: string, to: string): string => (from === to ? from : `${from} to ${to}`);
