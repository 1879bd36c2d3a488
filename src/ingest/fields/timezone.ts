// Columns and JSON fields that state the time zone of a record's time.
import { HOUR_MS } from "../../core/dates.ts";
import { normaliseTimezone, suggestTimezones } from "../../core/timezones.ts";
import { InvalidRecord, PROFILE_TIMEZONE, type RecordTimezone } from "../records.ts";
import { UTC_OFFSET_HOURS } from "./date-time-parts.ts";
import { toTrimmedString } from "./identifiers.ts";

/** A column's index or a JSON property's name, and its entry in `TIMEZONE_FIELD_NAMES`. */
export interface TimezoneField {
  key: number | string;
  name: string;
}

/** Offsets come first: unlike a name, they are unambiguous in the hour that repeats when daylight saving time ends. */
export const TIMEZONE_FIELD_NAMES = (
  "utcoffset gmtoffset tzoffset timezoneoffset timezone tz timezonename tzname timezoneid tzid ianatimezone " +
  "localtimezone posttimezone datetimezone createdattimezone createdattz timestamptimezone"
).split(" ");

/** Rails' names for zones, which Twitter's `user.time_zone` held until 2018. */
const PROFILE_NAMES = new Set(
  `Abu Dhabi,Adelaide,Alaska,Almaty,American Samoa,Amsterdam,Arizona,Astana,Athens,Atlantic Time (Canada),Auckland,
  Azores,Baghdad,Baku,Bangkok,Beijing,Belgrade,Berlin,Bern,Bogota,Brasilia,Bratislava,Brisbane,Brussels,Bucharest,
  Budapest,Buenos Aires,Cairo,Canberra,Cape Verde Is.,Caracas,Casablanca,Central America,Central Time (US & Canada),
  Chatham Is.,Chennai,Chihuahua,Chongqing,Copenhagen,Darwin,Dhaka,Dublin,Eastern Time (US & Canada),Edinburgh,
  Ekaterinburg,Fiji,Georgetown,Greenland,Guadalajara,Guam,Hanoi,Harare,Hawaii,Helsinki,Hobart,Hong Kong,Indiana (East),
  International Date Line West,Irkutsk,Islamabad,Istanbul,Jakarta,Jerusalem,Kabul,Kaliningrad,Kamchatka,Karachi,
  Kathmandu,Kiev,Kolkata,Krasnoyarsk,Kuala Lumpur,Kuwait,Kyiv,La Paz,Lima,Lisbon,Ljubljana,London,Madrid,Magadan,
  Marshall Is.,Mazatlan,Melbourne,Mexico City,Mid-Atlantic,Midway Island,Minsk,Monrovia,Monterrey,Montevideo,Moscow,
  Mountain Time (US & Canada),Mumbai,Muscat,Nairobi,New Caledonia,New Delhi,Newfoundland,Novosibirsk,Nuku'alofa,Osaka,
  Pacific Time (US & Canada),Paris,Perth,Port Moresby,Prague,Pretoria,Puerto Rico,Quito,Rangoon,Riga,Riyadh,Rome,Samara,
  Samoa,Santiago,Sapporo,Sarajevo,Saskatchewan,Seoul,Singapore,Skopje,Sofia,Solomon Is.,Srednekolymsk,
  Sri Jayawardenepura,St. Petersburg,Stockholm,Sydney,Taipei,Tallinn,Tashkent,Tbilisi,Tehran,Tijuana,Tokelau Is.,Tokyo,
  Ulaan Bataar,Ulaanbaatar,Urumqi,Vienna,Vilnius,Vladivostok,Volgograd,Warsaw,Wellington,West Central Africa,Yakutsk,
  Yerevan,Zagreb,Zurich`
    .toLowerCase()
    .split(/,\s*/),
);

const UNKNOWN_TIMEZONE = new InvalidRecord("unknown time zone; expected an IANA name or an offset such as +01:00");

const PLACEHOLDER = /^(?:|-|<?na>?|n\/a|nan|null|none|nil|undefined|unknown|local|\\n)$/;
const OFFSET = /^(?:utc|gmt)?\s*(?:([+-])(\d\d?):?(\d\d)?|(\d\d):(\d\d))$/;
const NUMBER = /^[+-]?\d+(?:\.\d+)?$/;
/** US abbreviations that stand for a zone all year, rather than for one of its two offsets. */
const YEAR_ROUND_ABBREVIATION = /^[ecmp]t$/;
const MAX_OFFSET_HOURS = 14;
const MAX_CACHED_VALUES = 4096;

/** Every zone's offset is a multiple of 15 minutes. */
function convertOffset(hours: number): number | InvalidRecord {
  return Math.abs(hours) <= MAX_OFFSET_HOURS && Number.isInteger(hours * 4) ? hours * HOUR_MS : UNKNOWN_TIMEZONE;
}

function parseNumericOffset(text: string, fieldName: string): RecordTimezone {
  const value = Number(text);
  if (Math.abs(value) <= MAX_OFFSET_HOURS) return convertOffset(value);
  // `utc_offset` in seconds accompanies `time_zone` in a Twitter profile.
  if (Math.abs(value) >= 3600) return fieldName === "utcoffset" ? PROFILE_TIMEZONE : convertOffset(value / 3600);
  // A spreadsheet turns +0100 into 100. In an offset column the same number could be minutes, of either sign.
  const isHoursAndMinutes = /^[+-]?\d{4}$/.test(text) || (!fieldName.endsWith("offset") && Math.abs(value) >= 100);
  if (!isHoursAndMinutes || Math.abs(value % 100) >= 60) return UNKNOWN_TIMEZONE;
  return convertOffset(Math.trunc(value / 100) + (value % 100) / 60);
}

function parseTimezoneValue(value: string, fieldName: string): RecordTimezone | undefined {
  const text = value.toLowerCase().replace("&amp;", "&").replace("\u2212", "-");
  if (PLACEHOLDER.test(text)) return undefined;
  if (PROFILE_NAMES.has(text)) return PROFILE_TIMEZONE;
  if (NUMBER.test(text)) return parseNumericOffset(text, fieldName);
  const offset = OFFSET.exec(text);
  if (offset) {
    const hours = Number(offset[2] ?? offset[4]) + Number(offset[3] ?? offset[5] ?? 0) / 60;
    return convertOffset(offset[1] === "-" ? -hours : hours);
  }
  const hours = UTC_OFFSET_HOURS.get(text);
  if (hours !== undefined) return hours * HOUR_MS;
  const suggestions = suggestTimezones(text);
  if (!suggestions) return normaliseTimezone(text) ?? UNKNOWN_TIMEZONE;
  if (YEAR_ROUND_ABBREVIATION.test(text)) return suggestions[0];
  return new InvalidRecord(
    `ambiguous time zone ${text.toUpperCase()}; write an IANA name such as ${suggestions.join(" or ")}`,
  );
}

const timezonesByFieldName = new Map(
  TIMEZONE_FIELD_NAMES.map((name) => [name, new Map<unknown, RecordTimezone | undefined>()]),
);

/** Memoised, because validating a name takes Intl tens of microseconds. */
function parseTimezoneCell(value: unknown, fieldName: string): RecordTimezone | undefined {
  if (typeof value !== "string" && typeof value !== "number") return undefined;
  const cache = timezonesByFieldName.get(fieldName) as Map<unknown, RecordTimezone | undefined>;
  if (!cache.has(value)) {
    if (cache.size === MAX_CACHED_VALUES) cache.clear();
    cache.set(value, parseTimezoneValue(toTrimmedString(value), fieldName));
  }
  return cache.get(value);
}

/** Returns PROFILE_TIMEZONE if any field has one, else the first valid zone, else the last error, else undefined. */
export function readTimezone(record: object, fields: TimezoneField[]): RecordTimezone | undefined {
  let result: RecordTimezone | undefined;
  for (const { key, name } of fields) {
    const timezone = parseTimezoneCell((record as Record<string, unknown>)[key], name);
    if (timezone === PROFILE_TIMEZONE) return timezone;
    if (result === undefined || result instanceof InvalidRecord) result = timezone ?? result;
  }
  return result;
}
