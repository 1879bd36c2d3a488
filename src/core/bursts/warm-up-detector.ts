// The default preset's burst detector for a day with fewer than `minHistoryDays` earlier days. It estimates μ0 from the
// distribution of each word over the day itself, and from the earlier days that exist.
import type { Corpus } from "../corpus/corpus.ts";
import { type DayTerms, listOriginalsByAuthor } from "../corpus/day-terms.ts";
import { computeSum } from "../math.ts";
import { DEFAULT_PARAMETERS } from "../parameters.ts";
import { createBurstTest, getMinAuthorCount } from "./default-detector.ts";
import { computeCoveredShare, type History } from "./history.ts";
import type { BurstDetector } from "./statistics.ts";

const PARAMETERS = DEFAULT_PARAMETERS.warmUp;
const BIN_COUNT = PARAMETERS.binCount;
const MINUTE_MS = 60_000;
/** The length of the longest local day, on which daylight saving time ends. */
const MAX_DAY_MINUTES = 26 * 60;

/** Maps each minute of the day to one of `BIN_COUNT` consecutive bins with about equally many of `posts`. */
function assignTimeBins({ time }: Corpus, posts: Uint32Array): Uint32Array {
  const postCounts = new Uint32Array(MAX_DAY_MINUTES);
  for (const post of posts) postCounts[Math.floor(time[post] / MINUTE_MS)]++;
  let earlierPostCount = 0;
  return postCounts.map((postCount) => {
    const bin = Math.floor((BIN_COUNT * earlierPostCount) / posts.length);
    earlierPostCount += postCount;
    return bin;
  });
}

/** Counts the distinct authors of each tested word in each time bin, and each bin's share of all those counts. */
function countAuthorsByBin(corpus: Corpus, day: DayTerms) {
  const { starts, terms, time } = corpus;
  const { posts, authors } = listOriginalsByAuthor(day.authors, day.authorCount, day.isOriginal);
  const binByMinute = assignTimeBins(corpus, posts);
  const minAuthorCount = getMinAuthorCount(day.volume.posts);
  let rowCount = 0;
  const rows = Int32Array.from(day.voices.subarray(0, day.wordCount), (count) =>
    count >= minAuthorCount ? rowCount++ : -1,
  );
  const counts = new Uint32Array(rowCount * BIN_COUNT);
  const lastAuthors = new Int32Array(counts.length).fill(-1);
  const volumes = new Array<number>(BIN_COUNT).fill(0);
  for (const post of posts) {
    const bin = binByMinute[Math.floor(time[post] / MINUTE_MS)];
    for (let offset = starts[post]; offset < starts[post + 1]; offset++) {
      const cell = rows[terms[offset]] * BIN_COUNT + bin;
      if (cell < 0 || lastAuthors[cell] === authors[post]) continue;
      lastAuthors[cell] = authors[post];
      counts[cell]++;
      volumes[bin]++;
    }
  }
  const totalVolume = computeSum(volumes, (volume) => volume);
  return {
    getBinCounts: (word: number) => counts.subarray(rows[word] * BIN_COUNT, (rows[word] + 1) * BIN_COUNT),
    binShares: volumes.map((volume) => volume / totalVolume),
  };
}

/**
 * Kulldorff's scan statistic: finds the interval of bins in which a word most exceeds the interval's share of the
 * volume. Returns the count that the rate outside it predicts for the day, or `authorCount` if no LLR is significant.
 */
function estimateBackgroundCount(authorCount: number, binCounts: Uint32Array, binShares: number[]): number {
  const total = binCounts.reduce((sum, count) => sum + count, 0);
  let maxLlr: number = PARAMETERS.minScanLlr;
  let backgroundCount = authorCount;
  for (let first = 0; first < binCounts.length; first++) {
    if (binCounts[first] === 0) continue;
    for (let last = first, count = 0, share = 0; last < binCounts.length; last++) {
      count += binCounts[last];
      share += binShares[last];
      if (share > PARAMETERS.maxIntervalShare) break;
      const inside = count / total;
      if (binCounts[last] === 0 || inside <= share) continue;
      const outsideRatio = (1 - inside) / (1 - share);
      // Scaled by `authorCount` rather than `total`, so that an author who posts in several bins counts once.
      const llr = authorCount * (inside * Math.log(inside / share) + (1 - inside) * Math.log(outsideRatio || 1));
      if (llr <= maxLlr) continue;
      maxLlr = llr;
      backgroundCount = authorCount * outsideRatio;
    }
  }
  return backgroundCount;
}

/** Whether nearly all posts fall within a few hours, as in a collection made for one match or debate. */
function isShortCollection({ volume: { hours, posts } }: DayTerms): boolean {
  const { maxHours, minPostShare } = PARAMETERS.shortCollection;
  return hours.some(
    (_, first) => computeSum(hours.slice(first, first + maxHours), (count) => count) >= minPostShare * posts,
  );
}

/** Creates a detector whose μ0 is the volume-weighted mean of the earlier days' counts and the day's own estimate. */
export function createWarmUpDetector(history: History, day: DayTerms, corpus: Corpus): BurstDetector {
  const { days, targetIndex } = history;
  const { getBinCounts, binShares } = countAuthorsByBin(corpus, day);
  const historyWeight =
    (computeSum(days.slice(0, targetIndex), ({ voices }) => voices) * computeCoveredShare(history)) /
    (day.volume.voices || 1);
  const minSubjectPostCount = isShortCollection(day)
    ? PARAMETERS.shortCollection.minSubjectShare * day.volume.posts
    : Infinity;
  const testBurst = createBurstTest(day.volume.posts);

  function estimateFromDay(term: number, count: number): number {
    if (term >= day.wordCount) return count;
    // The subject of a short collection is frequent throughout it, so it has no contrast in time.
    if (day.postCounts[term] >= minSubjectPostCount) return 0;
    return estimateBackgroundCount(count, getBinCounts(term), binShares);
  }

  return (term, counts, statistics) => {
    const count = counts[targetIndex];
    let total = PARAMETERS.ownDayWeight * estimateFromDay(term, count);
    for (let index = 0; index < targetIndex; index++) total += counts[index];
    const expected = total / (PARAMETERS.ownDayWeight + historyWeight) + PARAMETERS.smoothingAuthors;
    statistics.expected[term] = expected;
    statistics.recent[term] = expected;
    statistics.weekly[term] = PARAMETERS.smoothingAuthors;
    return testBurst(term, count, statistics);
  };
}
