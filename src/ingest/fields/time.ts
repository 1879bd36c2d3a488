// Converts a record's time, in any supported notation, to milliseconds since the Unix epoch.

import { DateTime } from "luxon";
import { DAY_MS, HOUR_MS } from "../../core/dates.ts";
import type { TimeAssumptions } from "../../core/posts/post.ts";
import { internTimeAssumptions } from "../../core/posts/post.ts";
import type { ReadOptions } from "../../core/posts/read-options.ts";
import { InvalidRecord, PROFILE_TIMEZONE, type RecordTimezone } from "../records.ts";
import { type DateTimeParts, parseDateTimeParts } from "./date-time-parts.ts";

export type DateOrder = NonNullable<ReadOptions["dateOrder"]>;

/** A date such as 01/02/2024 in a file whose date order is not yet known. */
export class AmbiguousDate {
  constructor(
    readonly written: string,
    /** The order in which the date is valid, if it is valid in only one. */
    readonly proves: "dmy" | "mdy" | undefined,
    /** Its first and last numbers, if the first could be the year. */
    readonly ends: [number, number] | undefined,
  ) {}
}

/** The zone of a time with no offset. Undefined stands for the stream's zone. */
type StatedTimezone = Exclude<RecordTimezone, typeof PROFILE_TIMEZONE> | undefined;

const NO_DATE = new InvalidRecord("no date");
const UNREADABLE_DATE = new InvalidRecord("unreadable date");
const IMPOSSIBLE_DATE = new InvalidRecord("impossible date");
const FUTURE_DATE = new InvalidRecord("date in the future");
const ROUNDED_TIME = new InvalidRecord("time rounded by a spreadsheet");

/** Excludes 1970, because programs write the epoch, in any zone, for a missing date. */
const MIN_TIME = Date.UTC(1971, 0);
const SPREADSHEET_EPOCH = Date.UTC(1899, 11, 30);
const MAX_DATE_TIME_LENGTH = 80;
const NUMBER = /^(?!(?:19|20)\d{6}(?:\d{6})?$)\d+(?:[.,](\d+))?(e\+?\d+)?$/i;
const ISO_UTC = /^\d{4}-\d\d-\d\d[T ](?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z|\+00:00)$/;

const ASSUMED_TIMEZONE = 1;
const ASSUMED_DATE_ORDER = 2;
const ASSUMED_NOON = 4;

/** 528 is 11 × 48, which removes the character code of "0" from both digits. */
const parseTwoDigits = (text: string, index: number): number =>
  text.charCodeAt(index) * 10 + text.charCodeAt(index + 1) - 528;

/** Returns NaN if the date does not exist. */
function getUtcMidnight(year: number, month: number, day: number): number {
  const time = Date.UTC(year, month - 1, day);
  return year >= 1000 && month >= 1 && month <= 12 && day >= 1 && time < Date.UTC(year, month) ? time : Number.NaN;
}

/** Whether at least two interpretations of a date are valid and different. An invalid one is NaN. */
const hasDistinctInterpretations = (a: number, b: number, c: number): boolean =>
  Math.abs(a - b) > 0 || Math.abs(a - c) > 0 || Math.abs(b - c) > 0;

/** Parses times and truncates them to the second, since formats differ in precision and copies of a post must match. */
export class TimeReader {
  private cachedIsoDate = 0;
  private cachedIsoMidnight = Number.NaN;
  private readonly offsetsByTimezone = new Map<string, Map<number, number>>();
  private assumptionFlags = 0;
  private readonly assumptionsByFlags: (TimeAssumptions | undefined)[] = new Array(8);
  private maxTime = 0;

  /** `isOrderAssumed` is true when `order` comes from `--date-order`, and false when the file's dates proved it. */
  constructor(
    private readonly timezone: string,
    private readonly order?: DateOrder,
    private readonly isOrderAssumed = false,
  ) {}

  read(value: unknown, isUtc = false, recordTimezone?: RecordTimezone): number | InvalidRecord | AmbiguousDate {
    const zone = (recordTimezone === PROFILE_TIMEZONE ? undefined : recordTimezone) ?? (isUtc ? 0 : undefined);
    this.assumptionFlags = 0;
    const time =
      typeof value === "string" && ISO_UTC.test(value) ? this.parseIsoUtc(value) : this.parseValue(value, zone);
    if (typeof time !== "number") return time;
    if (!(time >= MIN_TIME)) return IMPOSSIBLE_DATE;
    // Allow one day in the future, for an incorrect clock or zone.
    if (time > this.maxTime) this.maxTime = Date.now() + DAY_MS;
    return time > this.maxTime ? FUTURE_DATE : time;
  }

  /** Returns the assumptions behind the time that `read` last returned. */
  getAssumptions(): TimeAssumptions | undefined {
    const flags = this.assumptionFlags;
    if (flags === 0) return undefined;
    this.assumptionsByFlags[flags] ??= internTimeAssumptions({
      timezone: flags & ASSUMED_TIMEZONE ? this.timezone : undefined,
      dateOrder: flags & ASSUMED_DATE_ORDER ? this.order : undefined,
      isDateOnly: (flags & ASSUMED_NOON) !== 0,
    });
    return this.assumptionsByFlags[flags];
  }

  private parseIsoUtc(text: string): number {
    const year = parseTwoDigits(text, 0) * 100 + parseTwoDigits(text, 2);
    const month = parseTwoDigits(text, 5);
    const day = parseTwoDigits(text, 8);
    const date = year * 10_000 + month * 100 + day;
    if (date !== this.cachedIsoDate) {
      this.cachedIsoDate = date;
      this.cachedIsoMidnight = getUtcMidnight(year, month, day);
    }
    return (
      this.cachedIsoMidnight +
      (parseTwoDigits(text, 11) * 3600 + parseTwoDigits(text, 14) * 60 + parseTwoDigits(text, 17)) * 1000
    );
  }

  private parseValue(value: unknown, zone: StatedTimezone): number | InvalidRecord | AmbiguousDate {
    if (value === undefined || value === null) return NO_DATE;
    if (typeof value !== "string" && typeof value !== "number") return UNREADABLE_DATE;
    const text = String(value).trim();
    if (text === "") return NO_DATE;
    if (text.length > MAX_DATE_TIME_LENGTH) return UNREADABLE_DATE;
    const number = NUMBER.exec(text);
    if (number?.[2] && (number[1] ?? "").length < 7) return ROUNDED_TIME;
    if (number) return this.convertNumber(Number(text.replace(",", ".")), zone);
    const parts = parseDateTimeParts(text);
    return parts ? this.convertParts(parts, text, zone) : UNREADABLE_DATE;
  }

  /** Converts a spreadsheet serial date, or a Unix time in s, ms, µs or ns. Their plausible ranges do not overlap. */
  private convertNumber(value: number, zone: StatedTimezone): number | InvalidRecord {
    if (value > 30_000 && value < 80_000) {
      if (Number.isInteger(value)) this.assumptionFlags |= ASSUMED_NOON;
      const seconds = Math.round((Number.isInteger(value) ? value + 0.5 : value) * 86_400);
      return this.convertWallTime(SPREADSHEET_EPOCH + seconds * 1000, zone);
    }
    const unitsPerSecond = value < 1e11 ? 1 : value < 1e14 ? 1e3 : value < 1e17 ? 1e6 : 1e9;
    return Math.floor(value / unitsPerSecond) * 1000;
  }

  private convertParts(
    parts: DateTimeParts,
    written: string,
    zone: StatedTimezone,
  ): number | InvalidRecord | AmbiguousDate {
    const {
      year,
      first,
      second,
      isOrderAmbiguous: isOrderOpen,
      mayStartWithYear,
      timeOfDayMs: clock,
      offsetMs: offset,
    } = parts;
    const lastNumber = year % 100;
    const yearFirst = mayStartWithYear ? getUtcMidnight(2000 + first, second, lastNumber) : Number.NaN;
    const isYearFirst = this.order === "ymd" && mayStartWithYear;
    const monthFirst = getUtcMidnight(year, first, second);
    const dayFirst = isOrderOpen ? getUtcMidnight(year, second, first) : monthFirst;
    if (isOrderOpen && !this.order && (dayFirst || monthFirst)) {
      const proves = !monthFirst ? "dmy" : !dayFirst ? "mdy" : undefined;
      return new AmbiguousDate(written, proves, yearFirst <= Date.now() + DAY_MS ? [first, lastNumber] : undefined);
    }
    if (isOrderOpen && this.order === "ymd" && !isYearFirst) return UNREADABLE_DATE;
    if (parts.isDateOnly) this.assumptionFlags |= ASSUMED_NOON;
    if (this.isOrderAssumed && hasDistinctInterpretations(monthFirst, dayFirst, yearFirst)) {
      this.assumptionFlags |= ASSUMED_DATE_ORDER;
    }
    const wallTime = (isYearFirst ? yearFirst : this.order === "dmy" ? dayFirst : monthFirst) + clock;
    return offset === undefined ? this.convertWallTime(wallTime, zone) : wallTime - offset;
  }

  /** Converts `wallTime`, a local time expressed as if it were UTC, to the actual time. */
  private convertWallTime(wallTime: number, zone: StatedTimezone): number | InvalidRecord {
    if (zone instanceof InvalidRecord) return zone;
    if (typeof zone === "number") return wallTime - zone;
    if (zone === undefined) this.assumptionFlags |= ASSUMED_TIMEZONE;
    const timezone = zone ?? this.timezone;
    if (timezone === "UTC" || !(wallTime >= MIN_TIME && wallTime < 1e13)) return wallTime;
    const dayStart = wallTime - (wallTime % DAY_MS);
    const offset = this.getUtcOffset(dayStart, timezone);
    const isOffsetConstant = offset === this.getUtcOffset(dayStart + DAY_MS, timezone);
    return wallTime - (isOffsetConstant ? offset : this.getUtcOffset(wallTime - (wallTime % (HOUR_MS / 4)), timezone));
  }

  private getUtcOffset(wallTime: number, timezone: string): number {
    let offsets = this.offsetsByTimezone.get(timezone);
    if (offsets === undefined) {
      offsets = new Map();
      this.offsetsByTimezone.set(timezone, offsets);
    }
    let offset = offsets.get(wallTime);
    if (offset === undefined) {
      const dateTime = DateTime.fromMillis(wallTime, { zone: "UTC", locale: "en-US" });
      offset = wallTime - dateTime.setZone(timezone, { keepLocalTime: true }).toMillis();
      offsets.set(wallTime, offset);
    }
    return offset;
  }
}
