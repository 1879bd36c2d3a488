// The stages that detect a day's events: MarkBursts, Similarity for each term shard, Cluster and Score.

import pMap from "p-map";
import { type BurstStatistics, BurstStatisticsBuilder, TermSeries } from "../core/bursts/statistics.ts";
import { DetectionContext } from "../core/clustering/detection-context.ts";
import { findMutualNeighbourEdges } from "../core/clustering/jarvis-patrick.ts";
import { findNeighbours } from "../core/clustering/nearest-neighbours.ts";
import { groupOffsetsByShard } from "../core/corpus/corpus.ts";
import type { DayTerms } from "../core/corpus/day-terms.ts";
import type { StoredCandidate } from "../core/event.ts";
import { addLinkProbabilityFeature } from "../core/events/paper-features.ts";
import { DevelopmentFinder } from "../core/events/timeline/developments.ts";
import { BUCKET_COUNT, getHashBucket } from "../core/hash.ts";
import type { PlannedDay } from "../core/planning.ts";
import { type CountedDay, PRESETS } from "../core/presets.ts";
import type { Settings } from "../core/settings.ts";
import { promoteMajorityEvent } from "../core/significance/majority-event.ts";
import { rankCandidates } from "../core/significance/ranker.ts";
import { decodeTerm } from "../core/text/vocabulary.ts";
import { type Burst, burstsCodec } from "../storage/days/generation.ts";
import { buildBurstsKey, buildCountsKey, buildDayWorkKey } from "../storage/keys.ts";
import { readClassifier } from "../storage/models/significance.ts";
import { type ObjectStore, requireObject } from "../storage/objects/object-store.ts";
import { PooledBuffer } from "../storage/objects/pooled-buffer.ts";
import {
  candidatesCodec,
  readBurstStatistics,
  readNeighbours,
  readVectors,
  scoredCandidatesCodec,
  writeBurstStatistics,
  writeMemberOffsets,
  writeNeighbours,
  writeVectors,
} from "../storage/runs/intermediates.ts";
import { type Plan, readPlan, readPlannedDay } from "../storage/runs/plan.ts";
import { readCountsCached } from "../storage/terms/counts.ts";
import { readDayTerms } from "../storage/terms/shards.ts";
import { openWikiIndex } from "../wikipedia/index/wiki-index.ts";
import { type DayInput, listIndices, type Services, type ShardInput } from "./task.ts";

/** Each Similarity task loads the whole inverted index, so loading would dominate with more shards. */
const MAX_TERM_SHARDS = 40;
/** The maximum number of term-day counts in memory at a time: 64 MB. */
const MAX_HISTORY_CELLS = 2 ** 24;
/** Above this many terms, reads of counts are bound by bandwidth rather than latency, and use less concurrency. */
const LARGE_VOCABULARY_SIZE = 500_000;

const countTermShards = (termCount: number, { termsPerShard }: Settings): number =>
  Math.min(MAX_TERM_SHARDS, Math.ceil(termCount / termsPerShard));

/** Finds a day's bursty terms, and builds their vectors once for all Similarity tasks. */
export async function markBursts(input: DayInput, { objects }: Services) {
  const { plan, day } = await readPlannedDay(objects, input);
  const preset = PRESETS[plan.settings.preset];
  const countedDay = await readDayTerms(objects, day);
  const { terms } = countedDay;

  const statistics = await detectBursts(objects, plan, day.date, countedDay);
  await burstsCodec.write(objects, buildBurstsKey(day.date, plan.generation), listBursts(terms, statistics));

  const postings = await preset.buildPostings(countedDay, statistics);
  const vectors = await preset.buildTermVectors(countedDay, postings);
  await writeBurstStatistics(objects, input, statistics, postings);
  await writeVectors(objects, input, vectors);
  return {
    termShards: listIndices(countTermShards(statistics.bursty.length, plan.settings)),
    postShards: listIndices(day.shardCount),
  };
}

/** Computes the similarity of one shard of the bursty terms to all of them, and keeps each term's nearest neighbours. */
export async function findTermNeighbours(input: ShardInput, { objects }: Services) {
  const [plan, vectors] = await Promise.all([readPlan(objects, input), readVectors(objects, input)]);
  const rowCount = vectors.rows.starts.length - 1;
  const getFirstRow = (shard: number) => Math.floor((shard * rowCount) / countTermShards(rowCount, plan.settings));
  const neighbours = findNeighbours(vectors, getFirstRow(input.shard), getFirstRow(input.shard + 1));
  await writeNeighbours(objects, input, input.shard, neighbours);
  return {};
}

/** Clusters a day's bursty terms into candidate events, with their posts and features. */
export async function clusterTerms(input: DayInput, { objects }: Services) {
  const { plan, day } = await readPlannedDay(objects, input);
  const { settings, models } = plan;
  const { terms, readCorpus } = await readDayTerms(objects, day);
  const { statistics, postings } = await readBurstStatistics(objects, input);
  const neighbours = await readNeighbours(objects, input, countTermShards(statistics.bursty.length, settings));

  const context = new DetectionContext(await readCorpus(), terms, statistics, postings);
  const edges = findMutualNeighbourEdges(neighbours, settings.sharedNeighbours);
  const detected = PRESETS[settings.preset].findCandidates(context, edges, settings.taggedPostsPerEvent);
  const memberLists = detected.map(({ members }) => members);
  await writeMemberOffsets(objects, input, groupOffsetsByShard(context.corpus, memberLists));
  const developmentFinder = new DevelopmentFinder(context);
  let candidates: StoredCandidate[] = detected.map(({ members, ...candidate }, memberRow) => ({
    ...candidate,
    developments: developmentFinder.findDevelopments(members),
    memberRow,
  }));
  if (models.wiki !== null) candidates = await addWikipediaFeature(objects, models.wiki, candidates);

  const { coverage, daysLacking } = statistics;
  const result = { postCount: terms.volume.posts, coverage, daysLacking, candidates };
  await candidatesCodec.write(objects, buildDayWorkKey(input, "candidates"), result);
  return {};
}

/** Scores a day's candidates with the Winnow classifier, and sorts them by rank. */
export async function scoreCandidates(input: DayInput, { objects }: Services) {
  const { models, settings } = await readPlan(objects, input);
  const [classifier, result] = await Promise.all([
    readClassifier(objects, models.significance, settings.preset),
    candidatesCodec.read(objects, buildDayWorkKey(input, "candidates")),
  ]);
  const ranked = rankCandidates(classifier, result.candidates);
  const candidates = result.daysLacking > 0 ? promoteMajorityEvent(ranked, result.postCount) : ranked;
  await scoredCandidatesCodec.write(objects, buildDayWorkKey(input, "scored"), { ...result, candidates });
  return {};
}

/**
 * Compares the counts of `terms` with those of the other days in the window of `date`. The terms are processed in
 * ranges of hash buckets, so that about `maxCells` counts are in memory at a time.
 */
export async function detectBursts(
  objects: ObjectStore,
  plan: Plan,
  date: string,
  { terms, readCorpus }: CountedDay,
  maxCells = MAX_HISTORY_CELLS,
): Promise<BurstStatistics> {
  const preset = PRESETS[plan.settings.preset];
  const window = preset.selectWindow(date, plan.days);
  const candidateTerms = preset.selectCandidateTerms(terms);
  const rangeCount = Math.ceil((1 + candidateTerms.length * window.length) / maxCells);
  const [firstRange, ...otherRanges] = splitByBucket(terms, candidateTerms, rangeCount);

  // The first range includes each day's volume. A day with no counts or negligibly few posts is excluded from the
  // history, rather than treated as a day of zero counts.
  const history = (await readColumns(objects, window, terms, firstRange)).flatMap(({ day, volume, column }) =>
    volume?.posts && column && preset.isHistory(volume.posts, terms.volume.posts) ? { day, volume, column } : [],
  );
  const days = history.map(({ day, volume }) => ({ ...volume, date: day.date }));
  const targetIndex = days.findIndex((day) => day.date === date);
  const detector =
    targetIndex < 0 ? undefined : await preset.createBurstDetector({ days, targetIndex }, terms, readCorpus);
  const builder = new BurstStatisticsBuilder(terms, { days, targetIndex }, plan.settings, preset, detector);
  const firstColumns = history.map(({ column }) => column);
  builder.addTerms(firstRange.termIds, firstColumns);

  const historyDays = history.map(({ day }) => day);
  for (const range of otherRanges) {
    const results = await readColumns(objects, historyDays, terms, range);
    const columns = results.map(({ day, column }) => requireObject(column, buildCountsKey(day)));
    builder.addTerms(range.termIds, columns);
  }
  return builder.build();
}

interface TermRange {
  buckets: [first: number, end: number];
  termIds: Uint32Array;
}

/** Splits `termIds`, which are in hash order, into about `rangeCount` ranges of equally many buckets. */
function splitByBucket(terms: DayTerms, termIds: Uint32Array, rangeCount: number): TermRange[] {
  const bucketsPerRange = Math.max(1, Math.floor(BUCKET_COUNT / rangeCount));
  const ranges: TermRange[] = [];
  for (let firstBucket = 0, end = 0; firstBucket < BUCKET_COUNT; firstBucket += bucketsPerRange) {
    const endBucket = Math.min(BUCKET_COUNT, firstBucket + bucketsPerRange);
    const start = end;
    while (end < termIds.length && getHashBucket(terms.hashes[termIds[end]]) < endBucket) end++;
    ranges.push({ buckets: [firstBucket, endBucket], termIds: termIds.subarray(start, end) });
  }
  return ranges;
}

/** Reads each day's counts of the terms in `range`. `column` is undefined for a day that has not been counted. */
function readColumns(objects: ObjectStore, days: PlannedDay[], terms: DayTerms, range: TermRange) {
  const series = new TermSeries(range.termIds, terms);
  const readColumn = async (day: PlannedDay) => {
    const buffer = new PooledBuffer();
    const counts = await readCountsCached(objects, day, range.buckets, buffer);
    const column = counts && series.lookUpCounts(counts.terms);
    buffer.release();
    return { day, volume: counts?.volume, column };
  };
  return pMap(days, readColumn, { concurrency: terms.hashes.length > LARGE_VOCABULARY_SIZE ? 2 : 8 });
}

function listBursts(terms: DayTerms, { bursty, expected }: BurstStatistics): [term: string, Burst][] {
  const words = bursty.filter((term) => term < terms.wordCount);
  return Array.from(words, (term) => [
    decodeTerm(terms, term),
    { count: terms.postCounts[term], observed: terms.voices[term], expected: Number(expected[term].toPrecision(6)) },
  ]);
}

async function addWikipediaFeature(objects: ObjectStore, indexVersion: number, candidates: StoredCandidate[]) {
  const index = await openWikiIndex(objects, indexVersion);
  const probabilities = await index.getTermLinkProbabilities(candidates.flatMap(({ terms }) => terms));
  return candidates.map((candidate) => addLinkProbabilityFeature(candidate, probabilities));
}
