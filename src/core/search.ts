// Ranks the keys of daily event indexes (terms or entity keys) against a search string.

interface RankedEntry {
  /** The ranks of the day's events that have the key, in ascending order. */
  ranks: number[];
}

export interface SearchMatch<Entry> {
  /** The index key without `keyPrefix`. */
  key: string;
  /** The position in `indexes` of the newest day that has the key. */
  dayIndex: number;
  /** That day's entry for the key. */
  entry: Entry;
  /** The number of events with the key, over all days. */
  eventCount: number;
  prominence: number;
}

/**
 * Returns the keys that start with `keyPrefix` and contain `query` after it: the exact match, then prefix matches,
 * then other substring matches. Each group is ordered by descending prominence, then by key.
 *
 * @param indexes One index for each day, newest first.
 */
export function rankSearchMatches<Entry extends RankedEntry>(
  indexes: [indexKey: string, entry: Entry][][],
  keyPrefix: string,
  query: string,
): SearchMatch<Entry>[] {
  const matches = new Map<string, SearchMatch<Entry>>();
  // prominence(key) = Σ over days of 1 / (bestRank · √(1 + dayIndex))
  for (const [dayIndex, index] of indexes.entries()) {
    for (const [indexKey, entry] of index) {
      if (!indexKey.includes(query, keyPrefix.length) || !indexKey.startsWith(keyPrefix)) continue;
      let match = matches.get(indexKey);
      if (!match) {
        match = { key: indexKey.slice(keyPrefix.length), dayIndex, entry, eventCount: 0, prominence: 0 };
        matches.set(indexKey, match);
      }
      match.eventCount += entry.ranks.length;
      match.prominence += 1 / (entry.ranks[0] * Math.sqrt(1 + dayIndex));
    }
  }
  const getMatchTier = (key: string) => (key === query ? 2 : Number(key.startsWith(query)));
  return [...matches.values()].sort(
    (a, b) => getMatchTier(b.key) - getMatchTier(a.key) || b.prominence - a.prominence || (a.key < b.key ? -1 : 1),
  );
}
