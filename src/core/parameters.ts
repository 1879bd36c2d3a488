// The tunable parameters of detection. A preset's table is part of each day's fingerprint, so changing a value marks
// published days as outdated. Term counts are cached separately: the constants of tokenisation and near-duplicate
// detection stay with their code, under `TOKENISER_VERSION`.
//
// A share or a probability is in [0, 1]. LLR is the Poisson log-likelihood ratio, in nats. μ0 is a term's expected
// count, and N is the day's post count.

/** The parameters that both presets have in common. */
export const SHARED_PARAMETERS = {
  /** The length of the history window, including the target day. */
  windowDays: 61,

  coverage: {
    /** A day is "partial" if its covered hours hold less than this share of the other days' posts. */
    minCoveredShare: 0.75,
    /** A day is "thin" if it has less than this share of the window's median post count. */
    minVolumeShare: 0.25,
    /** An hour is silent at up to this share of its expected posts, which allows for late or misdated posts. */
    maxSilentHourShare: 0.02,
    /** Consecutive silent hours are an outage if they reach both this duration and this expected post count. */
    minOutageHours: 2,
    minOutageExpectedPosts: 30,
  },

  developments: {
    /** An event with fewer original posts has no developments. */
    minEventPosts: 100,
    /** An event's interval is the first of these at which the average post shares its interval with `minIntervalPosts`. */
    intervalMinutes: [1, 2, 3, 5, 10, 15],
    minIntervalPosts: 20,
    /** An interval is compared with this many intervals before it. */
    baselineIntervals: 8,
    /** Added to a term's count in the baseline, so that an unseen term has a positive expected count. */
    baselinePseudocount: 1,
    /** A term rises if it has this count, this share of the interval's posts and this ratio to its expected count. */
    minTermCount: 5,
    minTermShare: 0.02,
    minRateRatio: 2.5,
    /** The log-likelihood ratio that an interval's strongest rising term needs to start a development. */
    minLogLikelihoodRatio: 12,
    /** The intervals that a development spans. */
    spanIntervals: 3,
    /** A rise continues a development if this share of its strength is in terms that rose in that development. */
    minContinuationShare: 0.3,
    /** A development needs this share of the strength of the event's strongest. */
    minRelativeStrength: 0.02,
    /** An event's only development needs this share of its posts. With less, it is only the start of a flat event. */
    minSoleDevelopmentShare: 0.15,
    /** A development begins in the first interval with this share of its peak count, at this quantile of its posts' times. */
    minOnsetPeakShare: 1 / 3,
    onsetQuantile: 0.1,
    /** A post with fewer terms has no advantage as a headline. */
    maxUnpenalisedTerms: 8,
    /** The exponents of a term's log-likelihood ratio times its votes, and of the report weight, in a headline's score. */
    supportExponent: 0.25,
    reportExponent: 0.6,
    /** Live reports often have the form "label: statement". */
    colonFactor: 1.3,
    /** A development's terms need this share of the log-likelihood ratio of its strongest. */
    minRelativeTermScore: 0.1,
    maxTerms: 5,
    maxDevelopments: 15,
  },

  firstPost: {
    /** The reference posts are the first `referenceCount` of this many representative posts. */
    representativeCount: 30,
    referenceCount: 10,
    /** The rank at which a reference post has half the weight of the headline. */
    halfWeightRank: 3,
    maxProfileTerms: 16,
    /** A post is a report if its score reaches `minRelativeScore` times this quantile of the event's scores. */
    scoreQuantile: 0.75,
    minRelativeScore: 0.65,
    /** A report's weight is the square of its relative score, which is capped at this. */
    maxRelativeScore: 2,
    /** The window in which the peak rate of reports is measured. */
    peakWindowMinutes: 30,
    /** Earlier reports belong to the event while they arrive at this share of the peak rate, on average. */
    minPeakRateShare: 0.1,
  },

  /** Jarvis-Patrick's k: the nearest neighbours kept for each bursty term. */
  neighbourCount: 3,

  /** An event's sample posts are spaced evenly over this share of its ranked posts, from the top. */
  sampledRankingShare: 0.7,

  stories: {
    /** A profile has this many words, from the event's terms, its entities and this many of its posts. */
    maxProfileWords: 40,
    profilePostCount: 15,
    /** What the first term, and an entity of salience 1, add to a word. A word in every post has weight 1. */
    termWeight: 0.5,
    entityWeight: 0.5,
    /** An event can continue a story whose last event is at most this much older. */
    maxGapDays: 90,
    /** An event below this rank has a profile without its posts' words, and is remembered only for the short gap. */
    maxLongTermRank: 100,
    maxShortGapDays: 3,
    /** Added to the number of events in the inverse document frequency, which is unreliable in a new store. */
    priorEventCount: 100,
    /** The share of the nearest event's cosine in a story's score. The rest is the mean cosine of its events. */
    nearestWeight: 0.5,
    /** The score that a story needs when its last event is of the same day, and when it is `maxGapDays` older. */
    minScore: 0.2,
    minScoreAtMaxGap: 0.4,
    /** The same for a story that began on the event's own day, whose events the detector has already told apart. */
    minSameDayScore: 0.3,
  },
} as const;

/** What every preset's table contains. */
export type PresetParameters = typeof SHARED_PARAMETERS & {
  /** The earlier days that a day needs for its result not to be provisional. */
  minHistoryDays: number;
};

export const PAPER_PARAMETERS = {
  ...SHARED_PARAMETERS,
  minHistoryDays: 0,
  /** The slope of the sigmoid in the bursty probability, BST. */
  burstinessSlope: 10,
  /** The duration of the sub-windows in which pseudo-documents are compared. It must divide 24. */
  subWindowHours: 2,

  automaton: {
    /** μ1 / μ0: the ratio of the bursty state's mean to the normal state's. */
    burstRatio: 3,
    /** The probabilities of the transitions from one day's state to the next. */
    transitions: { normalToNormal: 0.9, normalToBursty: 0.1, burstyToBursty: 0.6, burstyToNormal: 0.4 },
  },

  representativePosts: {
    /** The posts ranked for an event, unless twice the requested sample count is more. */
    minPoolPosts: 150,
    /** Multipliers of a post's score. `extraHashtag` applies once for each hashtag beyond `maxUnpenalisedHashtags`. */
    factors: { reply: 0.5, truncated: 0.7, repost: 0.6, url: 1.1, extraHashtag: 0.9 },
    maxUnpenalisedHashtags: 2,
    /** The score is also multiplied by max(term count, `maxUnpenalisedTerms`) to the power of `lengthExponent`. */
    maxUnpenalisedTerms: 12,
    lengthExponent: -0.4,
  },
} as const satisfies PresetParameters & Record<string, unknown>;

export const DEFAULT_PARAMETERS = {
  ...SHARED_PARAMETERS,
  minHistoryDays: 3,

  /** Burst detection on a day with fewer than `minHistoryDays` earlier days. */
  warmUp: {
    /** A day with fewer posts is not tested. */
    minPosts: 50,
    /** The day is divided into this many time bins of equal volume. */
    binCount: 24,
    /** A word is concentrated in an interval of at most this share of the volume if its LLR exceeds `minScanLlr`. */
    maxIntervalShare: 0.8,
    minScanLlr: 6,
    /** The weight of the day's own estimate of μ0, where an earlier day of the same volume has 1. */
    ownDayWeight: 0.25,
    /** Added to every μ0. */
    smoothingAuthors: 0.5,
    /** With `minPostShare` of a day's posts within `maxHours`, a word in `minSubjectShare` of them is its subject. */
    shortCollection: { maxHours: 5, minPostShare: 0.9, minSubjectShare: 0.1 },
  },

  history: {
    /** An earlier day is ignored if it has less than this share of the target day's posts. */
    minPostShare: 0.01,
    /** An earlier day is also ignored if it is below both this share and this post count. */
    minSmallDayPostShare: 0.05,
    minSmallDayPosts: 50,
  },

  bursts: {
    /** A term is tested if it has max(`minAuthors`, ⌊N^`volumeExponent` / `volumeDivisor`⌋) distinct authors. */
    minAuthors: 3,
    volumeExponent: 0.25,
    volumeDivisor: 4,
    /** The half-lives of an earlier day's weight in the long-term and the `recent` baselines. */
    halfLifeDays: 21,
    recentHalfLifeDays: 1,
    /** An earlier count is clipped to `maxRateRatio` times its long-term mean, plus `clipMarginAuthors`. */
    maxRateRatio: 3,
    clipMarginAuthors: 2,
    /** The multiplier of the weekday baseline when the window has only one earlier day on that weekday. */
    singleWeekdayFactor: 0.7,
    /** The lower bound of the smoothing term in μ0, and so μ0 of an unseen term after a long history. */
    minSmoothingAuthors: 0.1,
    /** Added to a compound's smoothing term, since its history lacks the days on which it had one author. */
    compoundSmoothingAuthors: 0.2,
    /** A term's baseline is the larger of μ0 and this share of its `recent` count, so that old news weighs less. */
    recentRateShare: 0.7,
    /** A bursty term's count is at least this multiple of its baseline. */
    minRatio: 1.5,
    /** Its LLR is at least max(`minLlr`, ln N − `logPostsOffset`): a larger day has more chance bursts. */
    minLlr: 3.5,
    logPostsOffset: 7,
    /** The z-score is divided by this in the bursty probability, BST. */
    burstinessScale: 10,
  },

  sampling: {
    /** The posts of a cluster that are read to count its terms. */
    maxPosts: 400,
    /** The posts of one author in an author-capped sample. */
    maxPostsPerAuthor: 3,
  },

  hashtags: {
    /** A term is a hashtag if this share of its posts write it as one. */
    minHashtagShare: 0.8,
    /** A hashtag is coherent if a word is in this share of its posts, beyond `chanceFactor` times its share of N. */
    minCommonWordShare: 0.1,
    chanceFactor: 2,
    /** The same for another hashtag. It is higher because trending hashtags often co-occur. */
    minCommonHashtagShare: 0.6,
    /** The hashtags in a post that make a hashtag block. */
    minBlockHashtags: 5,
    /** Replaces `minCommonWordShare` where most posts have a block. Other hashtags then do not count. */
    minBlockCommonWordShare: 0.3,
  },

  postVectors: {
    /** The share of its idf that a term weighs with no excess over its baseline. */
    minTermWeightShare: 0.3,
    /** A word pair's weight relative to a word's. A post that has the pair has both of its words too. */
    pairWeight: 0.5,
    /** The hashtags of a post with a hashtag block that are kept, from its first. */
    maxBlockHashtags: 1,
  },

  clusterVectors: {
    /** The dimensions kept in a centroid or a signature. */
    maxDimensions: 60,
    /** In a signature, a word that is always capitalised weighs 1 + `nameWeightBonus` times as much. */
    nameWeightBonus: 1,
    /** Words that share this many leading characters are one dimension of a signature. */
    stemLength: 6,
    /** Subtracted from each term's post count in a signature, since one occurrence is weak evidence. */
    signatureCountDiscount: 0.5,
    /** Also subtracted: this multiple of the count that the term's baseline predicts for a cluster of that size. */
    signatureChanceFactor: 2,
    /** Only a cluster of at most this many posts has the terms of single posts in its signature. */
    maxSingletonPostCount: 30,
  },

  seeding: {
    /** The posts from which a seed's centroid is computed. */
    maxPosts: 50,
    /** A seed that duplicates two seeds whose own cosine is below this is ambiguous, and is dropped. */
    maxDistinctCosine: 0.3,
  },

  assignment: {
    /** The rounds of k-means. */
    refinementRounds: 1,
    /** The authors that a seed or a subcluster needs to be kept. */
    minSubclusterAuthors: 3,
    /** The cosine to a centroid that an original post needs to shape it, and that any post needs to be a member. */
    minCoreCosine: 0.33,
    minMemberCosine: 0.2,
    /** One shared term suffices for membership if it has this value in the centroid and this excess share. */
    minSoleTermValue: 0.3,
    minSoleTermExcessShare: 0.6,
    /** The length limit of the inverted index's lists, which keeps assignment linear in the post count. */
    maxCentroidsPerTerm: 12,
  },

  merging: {
    maxRounds: 12,
    /** The length limit of the inverted index's lists, which keeps a round linear in the cluster count. */
    maxCandidatesPerTerm: 48,
    /** The `MergeRule` for centroids that stand for the same posts. */
    duplicateRule: { minSimilarity: 0.6, topTermDiscount: 0, timeGapPenalty: 0 },
    /** The `MergeRule` for the signatures of one event's subclusters. */
    eventRule: { minSimilarity: 0.17, topTermDiscount: 0.5, timeGapPenalty: 0.4 },
  },

  independence: {
    /** An event needs this many authors whose posts have pairwise Jaccard similarity below `maxJaccard`. */
    minAuthors: 4,
    maxJaccard: 0.6,
    /** The posts among which those authors are sought. */
    maxComparedPosts: 40,
  },

  characteristicTerms: {
    /** At most 31, the width of the display terms' bit masks. */
    maxTerms: 30,
    /** A term's LLR within the event. */
    minLlr: 2.5,
    /** The lower bound of the excess share in a term's weight. */
    minExcessShare: 0.05,
    /** The relative gain in weight of a term that is always capitalised, and the loss of one that is always a hashtag. */
    capitalisationBonus: 0.5,
    hashtagPenalty: 0.4,
    /** The stop words of one language that identify it. Short words occur in many languages' lists. */
    minForeignStopWords: 4,
    /** In an event of up to `maxSmallEventPosts` original posts, this many are also searched for those stop words. */
    maxLanguageCheckPosts: 3,
    maxSmallEventPosts: 30,
  },

  displayTerms: {
    maxTerms: 8,
    /** The leading terms that are displayed without a further test. */
    unconditionalTerms: 4,
    maxNumericTerms: 2,
    /** Two words are inflections of one if they have this common prefix, and at most this much after it. */
    minStemLength: 5,
    maxSuffixLength: 3,
    /** A later term is displayed if the event has this share of its authors, and it reaches one of the next two. */
    minExclusivity: 0.6,
    minExclusiveAuthors: 4,
    /** Relative to the first term's weight. */
    minRelativeWeight: 0.08,
    /** While recall is below `minRecall`, the term with the largest gain is displayed, if that reaches `minRecallGain`. */
    minRecall: 0.35,
    minRecallGain: 0.015,
    /** A term's gain is the recall that it adds, times its exclusivity to this power. */
    exclusivityExponent: 1.5,
    /** The posts on which recall is measured. */
    maxRecallPosts: 100,
  },

  headline: {
    /** The posts that are ranked. */
    maxPosts: 400,
    /** Multipliers of a post's report weight. `extraHashtag` applies for each hashtag beyond `maxUnpenalisedHashtags`. */
    factors: {
      reply: 0.3,
      repost: 0.75,
      truncated: 0.85,
      url: 1.1,
      exclamation: 0.7,
      question: 0.3,
      emoji: 0.8,
      personal: 0.5,
      collective: 0.75,
      quotation: 0.75,
      alert: 1.3,
      attribution: 1.1,
      extraHashtag: 0.9,
    },
    maxUnpenalisedHashtags: 2,
    /** The share of its report weight that an event's last post loses against its first. */
    latePenalty: 0.2,
    /** Below 1, so that a post gains more from many of the event's terms than from its most frequent one. */
    voteExponent: 0.8,
    /** The exponents of a term's weight and of the post's report weight in its score. */
    termWeightExponent: 0.7,
    reportExponent: 0.6,
    /** The share of its weight that a term loses if it is always a hashtag, since a hashtag states nothing. */
    hashtagPenalty: 0.5,
    /** A bursty term is wholly the event's own if the event has this share of its excess posts. */
    minOwnShare: 0.3,
    /** The score is divided by √max(term count, `maxUnpenalisedTerms`). */
    maxUnpenalisedTerms: 10,
  },

  features: {
    /** The display terms from which the burst features are computed. */
    maxLeadingTerms: 5,
    /** The window of PEAK. */
    peakHours: 4,
    /** The posts that ECHO compares. */
    maxPairwisePosts: 20,
    /** The posts from which the day's style is estimated. */
    maxDayStylePosts: 100_000,
    /** A style share is smoothed with this many posts of the day's average, so that small events are not extreme. */
    stylePriorPosts: 3,
    /** The same for the share of a word's or an author's posts that are reports, in REGISTER and OUTLETS. */
    reportPriorPosts: 10,
    /** Added to both report shares in those two, which brings them near 0 in a stream with few recognised reports. */
    reportShareSmoothing: 0.05,
    /** Added to both hashtags-per-post rates in HTX. */
    hashtagRateSmoothing: 0.3,
    /** The posts that RITE reads. */
    maxGreetingPosts: 100,
    /** A greeting word counts at this multiple of its expected rate, since any event has a few posts with one. */
    minGreetingLift: 3,
    /** The weight in RITE of a post whose only greeting words are ones that news also uses. */
    ambiguousGreetingWeight: 0.4,
  },
} as const satisfies PresetParameters & Record<string, unknown>;
