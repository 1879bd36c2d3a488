// The query for a term's history.
import { InputError } from "../core/errors.ts";
import { parseQuery, type Query } from "../core/post-search/query.ts";
import { normaliseTerm } from "../core/text/normalise.ts";
import { findEventsByTerm, readBurst, readEventsByRef, retryOnMissingObject } from "../storage/days/day-reader.ts";
import type { PublishedDay } from "../storage/days/day-records.ts";
import { readSettings } from "../storage/settings.ts";
import type { Store } from "../storage/store.ts";
import { readTermCount } from "../storage/terms/counts.ts";
import { type HistoryOptions, mapPublishedDays } from "./days.ts";
import { createDayCursor } from "./pagination.ts";
import { countDayPosts, listStoredDays } from "./posts.ts";
import type { TermDay } from "./schemas.ts";

const MAX_SEARCHED_POSTS = 3_000_000;
/** Text with no query syntax, between optional quotation marks and sentence punctuation. */
const ENCLOSED_TEXT = /^["“”„«»'‘¿¡]*([^"“”„«»()]*[^"“”„«»()'’?!.,;:…\s])["“”„«»'’?!.,;:…]*$/;
const QUERY_SYNTAX = /["“”„«»()]|\s(?:OR|AND)\s|(?:^|\s)(?:-\D|from:)/;
const SEARCHED_TEXT = /\s|^@/;

async function readTermDay(store: Store, day: PublishedDay, term: string) {
  const [count, burst, refs] = await Promise.all([
    readTermCount(store.objects, day, term),
    readBurst(store, day, term),
    findEventsByTerm(store, day, term),
  ]);
  const view: TermDay = {
    date: day.date,
    count: count ?? burst?.count ?? null,
    postCount: day.postCount,
    bursty: burst !== undefined,
    observed: burst?.observed ?? null,
    expected: burst?.expected ?? null,
  };
  return { view, refs };
}

/** Counts the posts that match `query` on as many of `days` as one page allows. */
async function searchTermDays(store: Store, days: PublishedDay[], query: Query): Promise<number[]> {
  const storedDays = await listStoredDays(store, days[0]?.timezone);
  const counts: number[] = [];
  for (let postCount = 0; counts.length < days.length && postCount < MAX_SEARCHED_POSTS; ) {
    const day = storedDays.find(({ date }) => date === days[counts.length].date);
    counts.push(day ? await countDayPosts(store, day, query) : 0);
    postCount += day?.storedPosts ?? 0;
  }
  return counts;
}

/**
 * Returns a term's daily counts and its events, oldest first. A word is normalised as the tokeniser does. Text that
 * detection does not count, such as a phrase, a handle, a stop word or a query, is counted by search.
 */
export async function readTermHistory(store: Store, rawTerm: string, options: HistoryOptions) {
  const text = ENCLOSED_TEXT.exec(rawTerm.trim())?.[1] ?? rawTerm.trim();
  const isQuery = QUERY_SYNTAX.test(text);
  const term = isQuery ? text : normaliseTerm(text, await readSettings(store.objects));
  if (term === "") throw new InputError("The term is empty");
  return retryOnMissingObject(async () => {
    const read = (day: PublishedDay) => readTermDay(store, day, term);
    let { days, results, next } = await mapPublishedDays(store, { ...options, order: "desc" }, read);
    if (SEARCHED_TEXT.test(term) || results.every(({ view }) => !view.count)) {
      const counts = await searchTermDays(store, days, parseQuery(isQuery ? text : `"${text}"`));
      if (counts.length < days.length) next = createDayCursor(days[counts.length], 0);
      results = counts.map((count, index) => ({ ...results[index], view: { ...results[index].view, count } }));
    }
    const refs = results.reverse().flatMap(({ refs }) => refs);
    return { term, days: results.map(({ view }) => view), events: await readEventsByRef(store, refs), next };
  });
}
