// Validation of time zone names that users give. Saved settings do not pass through it: a store keeps the name that
// it was created with, because the name is part of its days' fingerprints.
import { IANAZone } from "luxon";
import { z } from "zod";
import { InputError } from "./errors.ts";

/** The zones in which each abbreviation is commonly used. */
const ZONES_BY_ABBREVIATION = new Map(
  Object.entries({
    "ET EST EDT": "America/New_York",
    "CT CDT": "America/Chicago",
    CST: "America/Chicago Asia/Shanghai America/Havana",
    "MT MDT": "America/Denver",
    MST: "America/Denver America/Phoenix",
    "PT PST PDT": "America/Los_Angeles",
    "AKST AKDT": "America/Anchorage",
    HST: "Pacific/Honolulu",
    "AST ADT": "America/Halifax Asia/Riyadh",
    "NST NDT": "America/St_Johns",
    "BRT BET": "America/Sao_Paulo",
    ART: "America/Argentina/Buenos_Aires",
    BST: "Europe/London Asia/Dhaka",
    "WET WEST": "Europe/Lisbon",
    "CET CEST MET": "Europe/Berlin Europe/Paris",
    "EET EEST": "Europe/Athens Europe/Helsinki",
    MSK: "Europe/Moscow",
    WAT: "Africa/Lagos",
    CAT: "Africa/Maputo",
    EAT: "Africa/Nairobi",
    SAST: "Africa/Johannesburg",
    GST: "Asia/Dubai Atlantic/South_Georgia",
    PKT: "Asia/Karachi",
    IST: "Asia/Kolkata Europe/Dublin Asia/Jerusalem",
    WIB: "Asia/Jakarta",
    SGT: "Asia/Singapore",
    HKT: "Asia/Hong_Kong",
    KST: "Asia/Seoul",
    JST: "Asia/Tokyo",
    AWST: "Australia/Perth",
    "ACST ACDT": "Australia/Adelaide",
    "AET AEST AEDT": "Australia/Sydney",
    "NZST NZDT": "Pacific/Auckland",
  }).flatMap(([abbreviations, zones]) => abbreviations.split(" ").map((name) => [name, zones.split(" ")] as const)),
);

/** ICU resolves many abbreviations, BST to Asia/Dhaka for one. These short names have a single meaning. */
const ABBREVIATION = /^(?!(?:utc|uct|gmt|prc|roc|rok)$)[a-z]{3}$/i;
/** ICU also accepts offsets and System V names, which are not in the IANA database. */
const IANA_NAME = /^(?!systemv\/)[a-z][\w+/-]*$/i;

/** The words in IANA's alias names that are not simply capitalised. */
const IRREGULAR_WORDS = new Map(
  (
    "US UTC UCT GMT GB NZ CHAT PRC ROC ROK SU IN ACT LHI NSW EST EDT CST CDT MST MDT PST PDT " +
    "BajaNorte BajaSur ComodRivadavia DeNoronha EasterIsland"
  )
    .split(" ")
    .map((word) => [word.toLowerCase(), word]),
);

/** Returns the zones for which `name` is an abbreviation, or undefined if it is not a known abbreviation. */
export const suggestTimezones = (name: string): string[] | undefined => ZONES_BY_ABBREVIATION.get(name.toUpperCase());

/** Returns `name` in the case that IANA uses, or undefined if it is an abbreviation or no zone's name. */
export function normaliseTimezone(name: string): string | undefined {
  if (name.toUpperCase() === "UTC") return "UTC";
  if (ABBREVIATION.test(name) || !IANA_NAME.test(name) || !IANAZone.isValidZone(name)) return undefined;
  const lowerCaseName = name.toLowerCase();
  const resolved = new Intl.DateTimeFormat("en-US", { timeZone: name }).resolvedOptions().timeZone;
  if (resolved.toLowerCase() === lowerCaseName) return resolved;
  // ICU replaces an alias with a name that can be obsolete (Asia/Kolkata with Asia/Calcutta), so keep the alias.
  return lowerCaseName.replace(/[a-z]+/g, (word) => IRREGULAR_WORDS.get(word) ?? word[0].toUpperCase() + word.slice(1));
}

function describeInvalidTimezone(name: string): string {
  const suggestions = suggestTimezones(name);
  return suggestions
    ? `"${name}" is an abbreviation, not a time zone. Use an IANA name, such as ${suggestions.join(" or ")}.`
    : `"${name}" is not a time zone. Use an IANA name, such as Europe/Amsterdam, or UTC.`;
}

/** Returns `name` normalised, or throws an InputError that suggests valid names. */
export function parseTimezone(name: string): string {
  const timezone = normaliseTimezone(name);
  if (timezone === undefined) throw new InputError(describeInvalidTimezone(name));
  return timezone;
}

/** `parseTimezone` as a schema. */
export const timezoneSchema = z.string().transform((name, context) => {
  const timezone = normaliseTimezone(name);
  if (timezone === undefined) context.addIssue(describeInvalidTimezone(name));
  return timezone ?? z.NEVER;
});
