// Calendar days and clock hours in a time zone.

import { DateTime } from "luxon";
import { QUARTER_HOUR_MS } from "./dates.ts";

/** A calendar day in a time zone: 23, 24 or 25 hours from `start` up to, but not including, `end`. */
export interface LocalDay {
  date: string;
  start: number;
  end: number;
}

// A fixed locale avoids Luxon's slow lookup of the system locale.
const buildZoneOptions = (zone: string) => ({ zone, locale: "en-US" });

export function getLocalDay(time: number, timezone: string): LocalDay {
  const dateTime = DateTime.fromMillis(time, buildZoneOptions(timezone));
  return {
    date: dateTime.toISODate() as string,
    start: dateTime.startOf("day").toMillis(),
    end: dateTime.plus({ days: 1 }).startOf("day").toMillis(),
  };
}

/** Returns a function that maps a time within `day` to its hour on the local clock, from 0 to 23. */
export function createLocalHourLookup(day: LocalDay, timezone: string): (time: number) => number {
  const quarterCount = Math.ceil((day.end - day.start) / QUARTER_HOUR_MS);
  const hours = Uint8Array.from({ length: quarterCount }, (_, quarter) =>
    quarterCount === 96
      ? quarter >> 2
      : DateTime.fromMillis(day.start + quarter * QUARTER_HOUR_MS, buildZoneOptions(timezone)).hour,
  );
  return (time) => hours[Math.floor((time - day.start) / QUARTER_HOUR_MS)];
}
