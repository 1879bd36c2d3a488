// Terms that are counted but cannot be bursty: muted terms, and the words for the day's own date.
import { hashText } from "../hash.ts";
import type { Settings } from "../settings.ts";
import { foldCase, isTurkish, normaliseTerm, splitIntoTerms } from "./normalise.ts";

/** Hashes `settings.mutedTerms`. A phrase mutes each of its words, and their concatenation as in a hashtag. */
export function hashMutedTerms(settings: Settings): Set<number> {
  const terms = settings.mutedTerms.flatMap((text) => {
    const words = text.trim().split(/\s+/);
    const parts = words.flatMap((word) =>
      splitIntoTerms(word, word.startsWith("#"), isTurkish(text, settings), settings),
    );
    return [...parts, normaliseTerm(words.join(""), settings)];
  });
  return new Set(terms.map(hashText));
}

const formatsByLanguage = new Map<string, Intl.DateTimeFormat>();

function listWeekdayAndMonthNames(date: string, language: string): string[] {
  const format =
    formatsByLanguage.get(language) ??
    new Intl.DateTimeFormat(language, { weekday: "long", month: "long", day: "numeric", timeZone: "UTC" });
  formatsByLanguage.set(language, format);
  const parts = format.formatToParts(Date.parse(date));
  return parts.flatMap(({ type, value }) => (type === "weekday" || type === "month" ? foldCase(value, false) : []));
}

/** Returns a predicate that matches the weekday, the month and the day of the month ("3", "03", "3rd") of `date`. */
export function createCalendarWordPredicate(date: string, languages: string[]): (term: string) => boolean {
  const names = new Set(languages.flatMap((language) => listWeekdayAndMonthNames(date, language)));
  const dayOfMonth = new RegExp(`^0?${Number(date.slice(8))}(?:st|nd|rd|th|er?|de|ste|o)?$`);
  return (term) => names.has(term) || dayOfMonth.test(term);
}
