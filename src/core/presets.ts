// The two detection methods. Both run the same workflow, and differ only in what is listed here.

import { createDefaultDetector, selectCandidateTerms } from "./bursts/default-detector.ts";
import { createPaperDetector } from "./bursts/paper-detector.ts";
import type { BurstStage, BurstStatistics } from "./bursts/statistics.ts";
import { createWarmUpDetector } from "./bursts/warm-up-detector.ts";
import { buildPostings, buildPostVectors } from "./clustering/default/post-vectors.ts";
import type { DetectionContext } from "./clustering/detection-context.ts";
import type { Edge } from "./clustering/jarvis-patrick.ts";
import { buildPostIncidenceVectors, buildPseudoDocumentVectors, type TermVectors } from "./clustering/term-vectors.ts";
import type { JaggedArray } from "./collections/sparse.ts";
import type { Corpus } from "./corpus/corpus.ts";
import type { DayTerms } from "./corpus/day-terms.ts";
import { isNegligibleDay, selectCentredWindow, selectTrailingWindow } from "./day-selection.ts";
import type { DetectedCandidate } from "./event.ts";
import { findDefaultCandidates } from "./events/default/candidates.ts";
import { findPaperCandidates } from "./events/paper-candidates.ts";
import { DEFAULT_PARAMETERS, PAPER_PARAMETERS } from "./parameters.ts";
import type { Settings } from "./settings.ts";
import { TOKENISER_RULES, type TokeniserRules } from "./text/normalise.ts";

/** A counted day, with the functions that load its posts from its tokenised shards. */
export interface CountedDay {
  terms: DayTerms;
  readCorpus(): Promise<Corpus>;
  /** `words` must not include compounds. */
  readPostings(words: Uint32Array): Promise<JaggedArray>;
}

export interface Preset extends BurstStage {
  /**
   * Increment it with any change that alters the results for the same posts, other than a change to `parameters`. Both
   * are part of each day's fingerprint, so published days become outdated. A test pins each version's results.
   */
  version: number;
  /**
   * CountTerms: how words become terms. text/ reads `TOKENISER_RULES` directly, so that the dashboard and the API can
   * normalise a term without loading the detection code.
   */
  tokeniserRules: TokeniserRules;
  /** MergeCounts: whether to count compounds, and the distinct authors of original posts rather than posts. */
  countsAuthors: boolean;
  /** MarkBursts: the days with which a date is compared, itself included. */
  selectWindow<Day extends { date: string }>(date: string, days: Day[]): Day[];
  /** MarkBursts: whether a day of the window is large enough to be compared with the target day. */
  isHistory(postCount: number, targetPostCount: number): boolean;
  /** MarkBursts: the terms to compare with their history, sorted by hash. */
  selectCandidateTerms(day: DayTerms): Uint32Array;
  /** MarkBursts: for each bursty term, the posts that contain it. */
  buildPostings(day: CountedDay, statistics: BurstStatistics): Promise<JaggedArray>;
  /** Similarity: a vector for each bursty term. The dot product of two is their similarity. */
  buildTermVectors(day: CountedDay, postings: JaggedArray): Promise<TermVectors>;
  /** Cluster: the candidate events, from the edges between mutual nearest neighbours. */
  findCandidates(context: DetectionContext, edges: Edge[], sampleCount: number): DetectedCandidate[];
  /** Whether a deleted post can be removed from a result. It cannot where one post's words can be an event's terms. */
  isRedactable: boolean;
}

export const PRESETS: Record<Settings["preset"], Preset> = {
  default: {
    version: 3,
    parameters: DEFAULT_PARAMETERS,
    tokeniserRules: TOKENISER_RULES.default,
    countsAuthors: true,
    selectWindow: selectTrailingWindow,
    isHistory: (postCount, targetPostCount) => !isNegligibleDay(postCount, targetPostCount),
    selectCandidateTerms,
    createBurstDetector: async (history, day, readCorpus) => {
      if (history.targetIndex >= DEFAULT_PARAMETERS.minHistoryDays)
        return createDefaultDetector(history, day.wordCount);
      if (day.volume.posts < DEFAULT_PARAMETERS.warmUp.minPosts) return undefined;
      return createWarmUpDetector(history, day, await readCorpus());
    },
    hasShortTermBaselines: true,
    ignoresCalendarWords: true,
    buildPostings: async ({ terms, readCorpus }, statistics) =>
      buildPostings(buildPostVectors(await readCorpus(), terms, statistics), statistics.bursty.length),
    buildTermVectors: async ({ terms }, postings) => buildPostIncidenceVectors(terms, postings),
    findCandidates: findDefaultCandidates,
    isRedactable: true,
  },
  paper: {
    version: 2,
    parameters: PAPER_PARAMETERS,
    tokeniserRules: TOKENISER_RULES.paper,
    countsAuthors: false,
    selectWindow: selectCentredWindow,
    isHistory: () => true,
    selectCandidateTerms: ({ byHash }) => byHash,
    createBurstDetector: async (history) => createPaperDetector(history),
    hasShortTermBaselines: false,
    ignoresCalendarWords: false,
    buildPostings: ({ readPostings }, { bursty }) => readPostings(bursty),
    buildTermVectors: async ({ terms, readCorpus }, postings) =>
      buildPseudoDocumentVectors(await readCorpus(), terms, postings),
    findCandidates: findPaperCandidates,
    isRedactable: false,
  },
};
