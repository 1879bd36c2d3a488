// Finds an event's developments: the moments at which some terms become much more frequent than just before.
import type { DetectionContext } from "../../clustering/detection-context.ts";
import { computeOffsets, groupIndicesByKey } from "../../collections/sparse.ts";
import { getPostRef } from "../../corpus/corpus.ts";
import { MINUTE_MS } from "../../dates.ts";
import type { Candidate } from "../../event.ts";
import { computePoissonLogLikelihoodRatio, computeSum } from "../../math.ts";
import { SHARED_PARAMETERS } from "../../parameters.ts";
import { HAS_COLON, IS_MUTED, IS_REPOST } from "../../text/scanner.ts";
import { computeReportWeight } from "../default/headline.ts";

const PARAMETERS = SHARED_PARAMETERS.developments;

/** Covers a local day that a change of offset lengthens. Each of `intervalMinutes` divides it. */
const MAX_DAY_MINUTES = 48 * 60;

/** Log-likelihood ratios by term id. */
type TermScores = Map<number, number>;

interface Rise {
  firstInterval: number;
  /** Exclusive. */
  endInterval: number;
  scores: TermScores;
}

/** Returns the posts from `firstInterval` up to but excluding `endInterval`. */
type PostsByInterval = (firstInterval: number, endInterval: number) => Uint32Array;

const sumScores = (scores: TermScores): number => computeSum([...scores.values()], (score) => score);

function listLeadingTerms(scores: TermScores): number[] {
  const leading = [...scores].sort((a, b) => b[1] - a[1]).slice(0, PARAMETERS.maxTerms);
  return leading.filter(([, score]) => score >= PARAMETERS.minRelativeTermScore * leading[0][1]).map(([term]) => term);
}

/** The mean, over `posts`, of the number of them in the same interval of `minutes`. */
function computeIntervalDensity(time: Uint32Array, posts: Uint32Array, minutes: number): number {
  const counts = new Uint32Array(MAX_DAY_MINUTES / minutes);
  for (const post of posts) counts[Math.floor(time[post] / (minutes * MINUTE_MS))]++;
  return counts.reduce((sum, count) => sum + count ** 2, 0) / posts.length;
}

/** Finds the developments of the events of one day. Each call takes time linear in the event's posts. */
export class DevelopmentFinder {
  /** By minute: the number of the day's posts before it. */
  private readonly streamOffsets: Uint32Array;
  /** By term: its count in the sliding baseline. All 0 between calls. */
  private readonly baselineCounts: Uint32Array;

  constructor(private readonly context: DetectionContext) {
    const { time, flags } = context.corpus;
    const minuteCounts = new Uint32Array(MAX_DAY_MINUTES);
    for (let post = 0; post < time.length; post++) {
      if (!(flags[post] & IS_MUTED)) minuteCounts[Math.floor(time[post] / MINUTE_MS)]++;
    }
    this.streamOffsets = computeOffsets(minuteCounts);
    this.baselineCounts = new Uint32Array(context.terms.wordCount);
  }

  /** Returns the developments of the event whose posts are `members`, oldest first. */
  findDevelopments(members: Uint32Array): NonNullable<Candidate["developments"]> {
    const { context } = this;
    const { time, flags } = context.corpus;
    const originals = context.filterOriginalPosts(members).filter((post) => !(flags[post] & IS_REPOST));
    if (originals.length < PARAMETERS.minEventPosts) return [];
    const minutes = PARAMETERS.intervalMinutes.find(
      (candidate) => computeIntervalDensity(time, originals, candidate) >= PARAMETERS.minIntervalPosts,
    );
    if (minutes === undefined) return [];

    const getOriginals = this.groupPostsByInterval(originals, minutes);
    const getMembers = this.groupPostsByInterval(members, minutes);
    const rises = this.findRises(getOriginals, minutes)
      .map((rise) => ({ ...rise, strength: sumScores(rise.scores) }))
      .sort((a, b) => b.strength - a.strength);
    const developments = rises
      .filter(({ strength }) => strength >= PARAMETERS.minRelativeStrength * rises[0].strength)
      .slice(0, PARAMETERS.maxDevelopments)
      .sort((a, b) => a.firstInterval - b.firstInterval)
      .map((rise) => this.describeRise(rise, getOriginals, getMembers));
    const isFlat =
      developments.length === 1 && developments[0].postCount < PARAMETERS.minSoleDevelopmentShare * members.length;
    return isFlat ? [] : developments;
  }

  private groupPostsByInterval(posts: Uint32Array, minutes: number): PostsByInterval {
    const { time } = this.context.corpus;
    const intervals = posts.map((post) => Math.floor(time[post] / (minutes * MINUTE_MS)));
    const { starts, items } = groupIndicesByKey(intervals, MAX_DAY_MINUTES / minutes);
    const sortedPosts = items.map((index) => posts[index]);
    return (firstInterval, endInterval) => sortedPosts.subarray(starts[firstInterval], starts[endInterval]);
  }

  /** Keeps one post of each author, so that one account cannot make a development. */
  private selectOnePostPerAuthor(posts: Uint32Array): Uint32Array {
    const { authorAccumulator, terms } = this.context;
    const selectedPosts = posts.filter((post) => {
      authorAccumulator.add(terms.authors[post], 1);
      return authorAccumulator.sums[terms.authors[post]] === 1;
    });
    authorAccumulator.clear();
    return selectedPosts;
  }

  /** Slides the baseline over the day, and joins the consecutive intervals in which the same terms rise. */
  private findRises(getPosts: PostsByInterval, minutes: number): Rise[] {
    const { context, baselineCounts, streamOffsets } = this;
    const { baselineIntervals, spanIntervals } = PARAMETERS;
    const rises: Rise[] = [];
    const baseline: { terms: Uint32Array; counts: Uint32Array }[] = [];
    for (let interval = 0; interval < MAX_DAY_MINUTES / minutes; interval++) {
      const posts = this.selectOnePostPerAuthor(getPosts(interval, interval + 1));
      const { terms, counts } = context.withTermCounts(posts, (accumulator) => ({
        terms: accumulator.keys().slice(),
        counts: accumulator.keys().map((term) => accumulator.sums[term]),
      }));
      // A term must rise both per post of the stream and per minute, so that a change of volume alone makes no rise.
      const [baselineStart, start, end] = [Math.max(0, interval - baselineIntervals), interval, interval + 1].map(
        (boundary) => streamOffsets[boundary * minutes],
      );
      const exposureRatio = Math.max((end - start) / (start - baselineStart), 1 / baselineIntervals);
      const minCount = Math.max(PARAMETERS.minTermCount, PARAMETERS.minTermShare * posts.length);
      const scores: TermScores = new Map();
      for (let index = 0; index < terms.length; index++) {
        const expected = (baselineCounts[terms[index]] + PARAMETERS.baselinePseudocount) * exposureRatio;
        if (counts[index] >= minCount && counts[index] >= PARAMETERS.minRateRatio * expected) {
          scores.set(terms[index], computePoissonLogLikelihoodRatio(counts[index], expected));
        }
        baselineCounts[terms[index]] += counts[index];
      }
      baseline.push({ terms, counts });
      const expired = baseline[interval - baselineIntervals];
      expired?.terms.forEach((term, index) => {
        baselineCounts[term] -= expired.counts[index];
      });
      if (scores.size === 0) continue;

      const previous = rises.at(-1);
      const sharedStrength = computeSum([...scores], ([term, score]) => (previous?.scores.has(term) ? score : 0));
      if (
        previous &&
        interval <= previous.endInterval &&
        sharedStrength >= PARAMETERS.minContinuationShare * sumScores(scores)
      ) {
        for (const [term, score] of scores) previous.scores.set(term, score + (previous.scores.get(term) ?? 0));
        previous.endInterval = Math.max(previous.endInterval, interval + 1);
      } else if (Math.max(...scores.values()) >= PARAMETERS.minLogLikelihoodRatio) {
        if (previous) previous.endInterval = Math.min(previous.endInterval, interval);
        rises.push({ firstInterval: interval, endInterval: interval + spanIntervals, scores });
      }
    }
    for (const { terms } of baseline.slice(-baselineIntervals)) for (const term of terms) baselineCounts[term] = 0;
    return rises;
  }

  private describeRise(rise: Rise, getOriginals: PostsByInterval, getMembers: PostsByInterval) {
    const { context } = this;
    const { firstInterval, endInterval, scores } = rise;
    const terms = listLeadingTerms(scores);
    const selectPostsWithTerms = (posts: Uint32Array) =>
      posts.filter((post) => context.getPostTerms(post).some((term) => terms.includes(term)));
    const postsByInterval = Array.from({ length: endInterval - firstInterval }, (_, index) =>
      selectPostsWithTerms(getOriginals(firstInterval + index, firstInterval + index + 1)),
    );
    const minOnsetCount = PARAMETERS.minOnsetPeakShare * Math.max(...postsByInterval.map(({ length }) => length));
    const onsetIndex = postsByInterval.findIndex(({ length }) => length >= minOnsetCount);
    const times = postsByInterval[onsetIndex].map((post) => context.corpus.time[post]).sort();
    const onset = times[Math.floor(PARAMETERS.onsetQuantile * times.length)];
    const members = selectPostsWithTerms(getMembers(firstInterval, endInterval));
    const headlines = selectPostsWithTerms(getOriginals(firstInterval + onsetIndex, endInterval));
    return {
      secondOfDay: 60 * Math.floor(onset / MINUTE_MS),
      terms: terms.map((term) => context.getTermText(term)),
      postCount: members.length,
      headline: getPostRef(context.corpus, this.selectHeadline(headlines, members, scores)),
    };
  }

  /** Selects the one of `posts` that reads most like a report and has the rising terms that the reports among `voters` use. */
  private selectHeadline(posts: Uint32Array, voters: Uint32Array, scores: TermScores): number {
    const { context } = this;
    const votes = new Map<number, number>();
    for (const post of voters) {
      const vote = computeReportWeight(context, post) ** 2;
      for (const term of context.getPostTerms(post))
        if (scores.has(term)) votes.set(term, vote + (votes.get(term) ?? 0));
    }
    let [bestPost, bestScore] = [posts[0], 0];
    for (const post of posts) {
      const terms = context.getPostTerms(post);
      const support = terms.reduce(
        (sum, term) => sum + ((scores.get(term) ?? 0) * (votes.get(term) ?? 0)) ** PARAMETERS.supportExponent,
        0,
      );
      const colonFactor = context.corpus.flags[post] & HAS_COLON ? PARAMETERS.colonFactor : 1;
      const score =
        (support * colonFactor * computeReportWeight(context, post) ** PARAMETERS.reportExponent) /
        Math.sqrt(Math.max(PARAMETERS.maxUnpenalisedTerms, terms.length));
      if (score > bestScore) [bestPost, bestScore] = [post, score];
    }
    return bestPost;
  }
}
