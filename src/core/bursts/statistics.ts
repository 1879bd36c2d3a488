// Runs a preset's burst detector over a day's terms, and collects the results.
import type { Corpus } from "../corpus/corpus.ts";
import type { DayTerms } from "../corpus/day-terms.ts";
import type { TermCounts } from "../corpus/term-counts.ts";
import type { Coverage } from "../event.ts";
import type { PresetParameters } from "../parameters.ts";
import type { Settings } from "../settings.ts";
import { createCalendarWordPredicate, hashMutedTerms } from "../text/excluded-terms.ts";
import { decodeTerm } from "../text/vocabulary.ts";
import { classifyCoverage, getMedianPostCount, type History } from "./history.ts";

/** Arrays indexed by the day's term ids. */
export interface TermStatistics {
  /** μ0, or 0 for a term that was not tested or is muted. The paper preset sets it only for bursty terms. */
  expected: Float32Array;
  /** The bursty probability, from which the feature BST is computed. */
  burstiness: Float32Array;
  /** The counts predicted by the last few days and by the same weekday. Empty without `hasShortTermBaselines`. */
  recent: Float32Array;
  weekly: Float32Array;
}

/** The result of MarkBursts. The property names are serialised. */
export interface BurstStatistics extends TermStatistics {
  coverage: Coverage;
  /** The number of days by which the history falls short of `minHistoryDays`. */
  daysLacking: number;
  /** The median post count of the window's days. */
  usualPosts: number;
  /** The ids of the bursty words in code-unit order, then of the bursty compounds. An index here is called a row. */
  bursty: Uint32Array;
}

/** Returns whether `term` is bursty, given its `counts` on each day of the history, and writes its `statistics`. */
export type BurstDetector = (term: number, counts: Float64Array, statistics: TermStatistics) => boolean;

/** The part of a preset that decides which terms are bursty. */
export interface BurstStage {
  parameters: PresetParameters;
  /** Resolves to undefined if the day has too few posts to be tested. */
  createBurstDetector(
    history: History,
    day: DayTerms,
    readCorpus: () => Promise<Corpus>,
  ): Promise<BurstDetector | undefined>;
  /** Whether the detector writes the `recent` and `weekly` baselines. */
  hasShortTermBaselines: boolean;
  /** Whether the date's own weekday, month and day number can never be bursty. */
  ignoresCalendarWords: boolean;
}

/** Looks up the counts of a batch of terms on other days. */
export class TermSeries {
  private readonly hashes: Float64Array;

  /** `terms` are term ids of `day`, sorted by hash. */
  constructor(terms: Uint32Array, day: DayTerms) {
    this.hashes = new Float64Array(terms.length);
    for (let index = 0; index < terms.length; index++) this.hashes[index] = day.hashes[terms[index]];
  }

  /** Returns each term's author count in `counts`, or 0, by a merge join on the hashes. */
  lookUpCounts(counts: TermCounts): Uint32Array {
    const { hashes } = this;
    const column = new Uint32Array(hashes.length);
    for (let index = 0, cursor = 0; index < hashes.length && cursor < counts.length; index++) {
      const hash = hashes[index];
      while (cursor < counts.length && counts.getHash(cursor) < hash) cursor++;
      if (cursor < counts.length && counts.getHash(cursor) === hash) column[index] = counts.getAuthorCount(cursor++);
    }
    return column;
  }
}

/** Tests a day's terms in batches, so that the history of all terms is never in memory at once. */
export class BurstStatisticsBuilder {
  private readonly statistics: TermStatistics;
  private readonly burstyTerms: number[] = [];
  private readonly missingHistoryDayCount: number;

  constructor(
    private readonly day: DayTerms,
    private readonly history: History,
    private readonly settings: Settings,
    private readonly stage: BurstStage,
    /** Undefined if the day has too few posts to be tested. */
    private readonly detectBurst: BurstDetector | undefined,
  ) {
    const hasPosts = history.targetIndex >= 0;
    const allocateColumn = (isUsed = true) => new Float32Array(isUsed ? day.hashes.length : 0);
    this.statistics = {
      expected: allocateColumn(),
      burstiness: allocateColumn(),
      recent: allocateColumn(stage.hasShortTermBaselines),
      weekly: allocateColumn(stage.hasShortTermBaselines),
    };
    this.missingHistoryDayCount = hasPosts ? Math.max(0, stage.parameters.minHistoryDays - history.targetIndex) : 0;
  }

  /** `columns[day][index]` is the count of `terms[index]` on that day of the history. */
  addTerms(terms: Uint32Array, columns: Uint32Array[]): void {
    const { detectBurst, statistics } = this;
    if (!detectBurst) return;
    const counts = new Float64Array(columns.length);
    for (let index = 0; index < terms.length; index++) {
      for (let day = 0; day < columns.length; day++) counts[day] = columns[day][index];
      if (detectBurst(terms[index], counts, statistics)) this.burstyTerms.push(terms[index]);
    }
  }

  build(): BurstStatistics {
    const { day, history, statistics } = this;
    const mutedHashes = hashMutedTerms(this.settings);
    // An expected count of 0 excludes a term both from the bursts and from events' characteristic terms.
    for (let term = 0; mutedHashes.size > 0 && term < day.hashes.length; term++) {
      if (mutedHashes.has(day.hashes[term])) statistics.expected[term] = 0;
    }
    if (this.stage.ignoresCalendarWords && this.detectBurst) this.excludeCalendarWords();
    this.excludePairsOfExcludedWords();
    const includedTerms = this.burstyTerms.filter((term) => statistics.expected[term] > 0);
    // Terms are added in the order of their hashes, which therefore orders the compounds.
    const compounds = includedTerms.filter((term) => term >= day.wordCount);
    const words = includedTerms
      .filter((term) => term < day.wordCount)
      .map((term) => ({ term, text: decodeTerm(day, term) }))
      .sort((a, b) => (a.text < b.text ? -1 : 1));
    return {
      ...statistics,
      bursty: Uint32Array.from([...words.map(({ term }) => term), ...compounds]),
      coverage: history.targetIndex < 0 ? "thin" : classifyCoverage(history),
      daysLacking: this.missingHistoryDayCount,
      usualPosts: getMedianPostCount(history),
    };
  }

  private excludeCalendarWords(): void {
    const { day, history } = this;
    const isCalendarWord = createCalendarWordPredicate(history.days[history.targetIndex].date, this.settings.languages);
    for (const term of this.burstyTerms) {
      if (term < day.wordCount && isCalendarWord(decodeTerm(day, term))) this.statistics.expected[term] = 0;
    }
  }

  private excludePairsOfExcludedWords(): void {
    const { compoundFirsts, compoundSeconds, wordCount } = this.day;
    const { expected } = this.statistics;
    for (let index = 0; index < compoundFirsts.length; index++) {
      const first = compoundFirsts[index];
      const hasExcludedWord = first >= 0 && (expected[first] === 0 || expected[compoundSeconds[index]] === 0);
      if (hasExcludedWord) expected[wordCount + index] = 0;
    }
  }
}
