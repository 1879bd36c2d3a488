// The default preset's Cluster stage: clusters posts, filters the clusters, and describes each.

import {
  type CharacteristicTerm,
  removeForeignStopWords,
  selectCharacteristicTerms,
} from "../../clustering/default/characteristic-terms.ts";
import { clusterPosts } from "../../clustering/default/post-clusters.ts";
import { buildPostVectors } from "../../clustering/default/post-vectors.ts";
import { samplePostsCappedByAuthor } from "../../clustering/default/sampling.ts";
import { isIncoherentHashtag } from "../../clustering/default/seeds.ts";
import type { DetectionContext } from "../../clustering/detection-context.ts";
import type { Edge } from "../../clustering/jarvis-patrick.ts";
import { JaccardScorer } from "../../corpus/near-duplicates.ts";
import type { DetectedCandidate } from "../../event.ts";
import { DEFAULT_PARAMETERS } from "../../parameters.ts";
import { buildCandidate } from "../build-candidate.ts";
import { selectDisplayTerms } from "./display-terms.ts";
import { createFeatureExtractor } from "./features.ts";
import { createHeadlineRanker } from "./headline.ts";

/** Compares posts pairwise, because MinHash leaves a few near-duplicates of a large campaign among `originals`. */
function hasEnoughIndependentAuthors(
  context: DetectionContext,
  scorer: JaccardScorer,
  originals: Uint32Array,
): boolean {
  const { minAuthors, maxJaccard, maxComparedPosts } = DEFAULT_PARAMETERS.independence;
  const { authors } = context.terms;
  const independentPosts: number[] = [];
  for (const post of samplePostsCappedByAuthor(context, originals).sample.slice(0, maxComparedPosts)) {
    const isIndependentOf = (other: number) =>
      authors[other] !== authors[post] && scorer.computeSimilarity(post, other) < maxJaccard;
    if (independentPosts.every(isIndependentOf) && independentPosts.push(post) === minAuthors) return true;
  }
  return false;
}

/**
 * Whether only incoherent hashtags hold a cluster together. They seed none, but a word or a pair that occurs with one by
 * chance does, and its centroid then attracts all of the hashtag's posts.
 */
function isHashtagOnlyCluster(
  context: DetectionContext,
  posts: Uint32Array,
  displayTerms: CharacteristicTerm[],
): boolean {
  const isIncoherent = ({ term }: CharacteristicTerm) => {
    const row = context.statistics.bursty.indexOf(term);
    return row >= 0 && isIncoherentHashtag(context, row);
  };
  if (!isIncoherent(displayTerms[0])) return false;
  const { minCommonWordShare, minBlockCommonWordShare, minBlockHashtags } = DEFAULT_PARAMETERS.hashtags;
  const blockCount = posts.filter((post) => context.corpus.hashtags[post] >= minBlockHashtags).length;
  const minShare = 2 * blockCount > posts.length ? minBlockCommonWordShare : minCommonWordShare;
  return displayTerms.every((term) => term.postShare < minShare || isIncoherent(term));
}

export function findDefaultCandidates(
  context: DetectionContext,
  edges: Edge[],
  sampleCount: number,
): DetectedCandidate[] {
  if (context.statistics.bursty.length === 0) return [];
  const vectors = buildPostVectors(context.corpus, context.terms, context.statistics);
  const scorer = new JaccardScorer(context.corpus, context.terms.wordCount);
  const clusters = clusterPosts(context, vectors, edges)
    .filter(({ corePosts, rows }) => rows.length > 0 && hasEnoughIndependentAuthors(context, scorer, corePosts))
    .sort((a, b) => b.posts.length - a.posts.length);
  const edgesByRow = Array.from(context.statistics.bursty, (): Edge[] => []);
  for (const edge of edges) edgesByRow[edge.a].push(edge);
  const extractFeatures = createFeatureExtractor(context);
  const rankHeadlines = createHeadlineRanker(context, vectors);
  // An event's id is derived from its set of display terms, so only the largest cluster with each set is kept.
  const seenTermSets = new Set<string>();

  return clusters.flatMap((cluster) => {
    const { posts, corePosts, rows } = cluster;
    const rankedTerms = removeForeignStopWords(context, selectCharacteristicTerms(context, corePosts), corePosts);
    const displayTerms = selectDisplayTerms(context, rankedTerms, posts);
    const terms = displayTerms.map(({ term }) => context.getTermText(term));
    const termSet = terms.toSorted().join();
    if (terms.length < 2 || seenTermSets.has(termSet) || isHashtagOnlyCluster(context, posts, displayTerms)) return [];
    seenTermSets.add(termSet);
    const innerEdges = rows.flatMap((row) => edgesByRow[row].filter(({ b }) => rows.includes(b)));
    const termCluster = { rows, edges: innerEdges, posts };
    const candidate = buildCandidate(context, termCluster, rankedTerms, rankHeadlines(posts), sampleCount);
    const features = extractFeatures({ ...cluster, displayTerms, timeline: candidate.timeline });
    return { ...candidate, terms, features: { ...candidate.features, ...features } };
  });
}
