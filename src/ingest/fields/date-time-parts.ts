// Splits a formatted date and time into numeric parts.
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../core/dates.ts";

/** The parts of a date and time, before the date order and the time zone are resolved. */
export interface DateTimeParts {
  year: number;
  /** The month and the day; when `isOrderAmbiguous`, the two numbers in the order written. */
  first: number;
  second: number;
  isOrderAmbiguous: boolean;
  /** Set when the first and last numbers both have two digits, so that either could be the year. */
  mayStartWithYear?: boolean;
  /** Noon when no time is given, and NaN when the time is out of range. */
  timeOfDayMs: number;
  isDateOnly: boolean;
  /** The offset from UTC, if stated. */
  offsetMs: number | undefined;
}

const MONTHS = "january february march april may june july august september october november december".split(" ");

/** Hours ahead of UTC. Names that several zones share, such as IST and CST, are left out. */
export const UTC_OFFSET_HOURS = new Map(
  [
    {
      z: 0,
      utc: 0,
      gmt: 0,
      wet: 0,
      west: 1,
      cet: 1,
      cest: 2,
      eet: 2,
      eest: 3,
      msk: 3,
      wat: 1,
      sast: 2,
      cat: 2,
      eat: 3,
    },
    { edt: -4, est: -5, cdt: -5, mdt: -6, mst: -7, pdt: -7, pst: -8, akdt: -8, akst: -9, hst: -10, brt: -3 },
    { pkt: 5, wib: 7, sgt: 8, hkt: 8, jst: 9, kst: 9 },
    { awst: 8, acst: 9.5, acdt: 10.5, aest: 10, aedt: 11, nzst: 12, nzdt: 13 },
  ].flatMap((hoursByName) => Object.entries<number | undefined>(hoursByName) as [string, number][]),
);

const ZONE_PATTERN = `(?:\\s*(${[...UTC_OFFSET_HOURS.keys()].join("|")})(?![a-z]))?(?:\\s*([+-])(\\d\\d?):?(\\d\\d)?(?!\\d))?`;
const TIME_OF_DAY = new RegExp(
  `(?:(?<=\\d)[t_])?(\\d\\d?):(\\d\\d)(?::(\\d\\d)(?:[.,]\\d+)?)?(?:\\s*([ap])\\.?\\s?m\\.?)?${ZONE_PATTERN}`,
);
const COMPACT_DATE_TIME = /^((?:19|20)\d\d)(\d\d)(\d\d)(?:t?(\d\d)(\d\d)(\d\d))?(?!\d)/;
const IGNORED_WORDS = /\b(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|at|of|utc)\b|(?<=\d)(?:st|nd|rd|th)\b|\(.*\)|\[.*\]/g;

/** Chinese, Japanese and Korean write AM or PM before the time. */
const LEADING_MERIDIEM = /(?:(午前|上午|오전)|午後|下午|오후)\s*(\d\d?:\d\d(?::\d\d)?)/;
const ARABIC_MERIDIEM = /(?<=:\d\d\s?)(?:(ص)|م)(?!\p{L})/u;
/** Words for year, month and day, and weekdays. Other non-Latin words could name a zone, so they fail the parse. */
const IGNORED_NON_LATIN_WORDS = /.曜日|.요일|(?:星期|周).|[年月日년월일г]/g;

function parseTimeOfDay([, hours, minutes, seconds = "0", meridiem]: RegExpExecArray): number {
  if (+hours > (meridiem ? 12 : 23) || +minutes > 59 || +seconds > 60) return Number.NaN;
  const hour = meridiem ? (+hours % 12) + (meridiem === "p" ? 12 : 0) : +hours;
  return hour * HOUR_MS + +minutes * MINUTE_MS + Math.min(+seconds, 59) * 1000;
}

function parseUtcOffset([, , , , , zone, sign, hours, minutes = "0"]: RegExpExecArray): number | undefined {
  if (!sign) return zone ? (UTC_OFFSET_HOURS.get(zone) as number) * HOUR_MS : undefined;
  if (+hours > 14 || +minutes > 59) return Number.NaN;
  return (sign === "-" ? -1 : 1) * (+hours * HOUR_MS + +minutes * MINUTE_MS);
}

const parseYear = (digits: string): number => (digits.length === 2 ? 2000 + +digits : +digits);

type DateParts = Omit<DateTimeParts, "timeOfDayMs" | "isDateOnly" | "offsetMs">;

function parseDateParts(text: string): DateParts | undefined {
  const tokens: string[] =
    text
      .replace(IGNORED_WORDS, " ")
      .replace(IGNORED_NON_LATIN_WORDS, " ")
      .match(/\d+|\p{L}+/gu) ?? [];
  const numbers = tokens.filter((token) => token[0] <= "9");
  if (tokens.length !== 3 || numbers.length < 2) return undefined;
  const [a, b, c] = numbers;
  if (numbers.length === 3) {
    return a.length === 4
      ? { year: +a, first: +b, second: +c, isOrderAmbiguous: false }
      : {
          year: parseYear(c),
          first: +a,
          second: +b,
          isOrderAmbiguous: +a !== +b,
          mayStartWithYear: a.length === 2 && c.length === 2,
        };
  }
  const name = tokens.find((token) => token[0] > "9") as string;
  const month = MONTHS.findIndex((month) => name.length >= 3 && month.startsWith(name)) + 1;
  const [year, day] = a.length === 4 ? [a, b] : [b, a];
  return month === 0 ? undefined : { year: parseYear(year), first: month, second: +day, isOrderAmbiguous: false };
}

/** A one-entry cache, since consecutive posts usually have the same date. */
let lastParsed: { text: string; day: DateParts | undefined } = { text: "", day: undefined };

/**
 * Parses ISO 8601, Twitter, RFC 2822 and spreadsheet formats: extracts the time of day, then parses the rest as a date.
 */
export function parseDateTimeParts(input: string): DateTimeParts | undefined {
  const text = input
    .toLowerCase()
    .replace(COMPACT_DATE_TIME, (_, year, month, day, hours, minutes, seconds) => {
      return `${year}-${month}-${day}${hours ? ` ${hours}:${minutes}:${seconds}` : ""}`;
    })
    .replace(LEADING_MERIDIEM, (_, morning, time) => ` ${time} ${morning ? "am" : "pm"}`)
    .replace(ARABIC_MERIDIEM, (_, morning) => (morning ? "am" : "pm"));
  const timeMatch = TIME_OF_DAY.exec(text);
  const dateText = timeMatch
    ? `${text.slice(0, timeMatch.index)} ${text.slice(timeMatch.index + timeMatch[0].length)}`
    : text;
  if (dateText !== lastParsed.text) lastParsed = { text: dateText, day: parseDateParts(dateText) };
  if (!lastParsed.day) return undefined;
  const { year, first, second, isOrderAmbiguous: isOrderOpen, mayStartWithYear } = lastParsed.day;
  const offset = timeMatch ? parseUtcOffset(timeMatch) : undefined;
  return {
    year,
    first,
    second,
    isOrderAmbiguous: isOrderOpen,
    mayStartWithYear,
    timeOfDayMs: timeMatch ? parseTimeOfDay(timeMatch) : DAY_MS / 2,
    isDateOnly: !timeMatch,
    offsetMs: offset,
  };
}
