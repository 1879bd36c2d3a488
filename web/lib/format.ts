// Formats dates, numbers and durations for display.
const LOCALE = "en-GB";

function createDateFormatter(options: Intl.DateTimeFormatOptions) {
  // A YYYY-MM-DD date parses as midnight UTC. Format it in UTC too, so that the browser's time zone cannot shift the day.
  const format = new Intl.DateTimeFormat(LOCALE, { ...options, timeZone: "UTC" });
  return (date: string) => format.format(Date.parse(date));
}

export const formatLongDate = createDateFormatter({ weekday: "long", day: "numeric", month: "long", year: "numeric" });
export const formatMediumDate = createDateFormatter({ day: "numeric", month: "short", year: "numeric" });
export const formatWeekdayDate = createDateFormatter({ weekday: "short", day: "numeric", month: "short" });
export const formatShortDate = createDateFormatter({ day: "numeric", month: "short" });
export const formatMonth = createDateFormatter({ month: "long", year: "numeric" });

/** `timeZone` defaults to the browser's. */
export const formatTimestamp = (time: string, timeZone?: string): string =>
  new Date(time).toLocaleString(LOCALE, { dateStyle: "medium", timeStyle: "short", timeZone });

export const formatHour = (hour: number): string => `${String(hour).padStart(2, "0")}:00`;

export const formatInteger = new Intl.NumberFormat(LOCALE, { maximumFractionDigits: 0 }).format;
export const formatTwoSignificantDigits = new Intl.NumberFormat(LOCALE, { maximumSignificantDigits: 2 }).format;
export const formatPercent = new Intl.NumberFormat(LOCALE, { style: "percent" }).format;
export const formatPrecisePercent = new Intl.NumberFormat(LOCALE, { style: "percent", maximumSignificantDigits: 2 })
  .format;

export const formatCount = (count: number, noun: string): string =>
  `${formatInteger(count)} ${noun}${count === 1 ? "" : "s"}`;

export function formatDuration(milliseconds: number): string {
  const seconds = Math.max(1, Math.round(milliseconds / 1000));
  return seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}
