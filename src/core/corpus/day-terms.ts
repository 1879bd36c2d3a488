// The MergeCounts stage: counts each term's posts and distinct authors over a whole day.
import { HashIndex } from "../collections/hash-index.ts";
import { groupIndicesByKey } from "../collections/sparse.ts";
import { argsortHashes, concatenateArrays, prefaultPages } from "../collections/typed-arrays.ts";
import { IS_MUTED } from "../text/scanner.ts";
import type { Vocabulary } from "../text/vocabulary.ts";
import { type AuthoredPosts, type CompoundTerms, countCompoundTerms } from "./compound-terms.ts";
import { type Corpus, PREFETCH_POST_COUNT, prefetchPosts } from "./corpus.ts";
import { flagOriginalPosts } from "./near-duplicates.ts";
import { type DayVolume, TermCounts } from "./term-counts.ts";

/** A day's vocabulary and counts, and the post properties that depend on the whole day. The names are serialised. */
export interface DayTerms extends Vocabulary, CompoundTerms {
  /** Lower term ids are words. The others are compounds, which only `hashes`, `byHash` and the two counts include. */
  wordCount: number;
  volume: DayVolume;
  /** By term: the number of posts that contain it, f(u,t). For a compound, the same as `voices`. */
  postCounts: Uint32Array;
  /** By term: the number of distinct authors of original posts. Equal to `postCounts` under the paper preset. */
  voices: Uint32Array;
  /** The term ids, sorted by hash. */
  byHash: Uint32Array;
  /** By post: 0 if it repeats another post or has no terms, and otherwise 1. All 1 under the paper preset. */
  isOriginal: Uint8Array;
  /** By post: its author's id. Each post with no author has a unique id. */
  authors: Uint32Array;
  authorCount: number;
}

function assignAuthorIds({ authorHash }: Corpus): Pick<DayTerms, "authors" | "authorCount"> {
  const index = new HashIndex(authorHash.length >> 2);
  const authors = new Uint32Array(authorHash.length);
  for (let post = 0; post < authors.length; post++) {
    if (post % 32 === 0) index.prefetchHashes(authorHash, post, 32);
    if (authorHash[post] !== 0) authors[post] = index.getOrAssignHashId(authorHash[post]);
  }
  let authorCount = index.size;
  for (let post = 0; post < authors.length; post++) if (authorHash[post] === 0) authors[post] = authorCount++;
  return { authors, authorCount };
}

export function listOriginalsByAuthor(
  authors: Uint32Array,
  authorCount: number,
  isOriginal: Uint8Array,
): AuthoredPosts {
  const { items } = groupIndicesByKey(authors, authorCount);
  let count = 0;
  for (let index = 0; index < items.length; index++) if (isOriginal[items[index]] === 1) items[count++] = items[index];
  return { posts: items.subarray(0, count), authors };
}

function countDistinctAuthors(corpus: Corpus, originals: AuthoredPosts, wordCount: number): Uint32Array {
  const { starts, terms } = corpus;
  const { posts: postsByAuthor, authors } = originals;
  // Two adjacent values for each term, to share a cache line: 1 + the id of its last author, and its author count.
  const counters = prefaultPages(new Uint32Array(2 * wordCount));
  for (let index = 0; index < postsByAuthor.length; index++) {
    if (index % PREFETCH_POST_COUNT === 0) prefetchPosts(corpus, postsByAuthor, index);
    const post = postsByAuthor[index];
    const author = authors[post] + 1;
    for (let offset = starts[post], end = starts[post + 1]; offset < end; offset++) {
      const slot = 2 * terms[offset];
      counters[slot + 1] += Number(counters[slot] !== author);
      counters[slot] = author;
    }
  }
  const authorCounts = new Uint32Array(wordCount);
  for (let term = 0; term < authorCounts.length; term++) authorCounts[term] = counters[2 * term + 1];
  return authorCounts;
}

function computeVolume({ flags, hour }: Corpus, authorCounts: Uint32Array): DayVolume {
  const volume: DayVolume = { posts: 0, voices: 0, hours: new Array(24).fill(0) };
  for (let post = 0; post < flags.length; post++) {
    if (flags[post] & IS_MUTED) continue;
    volume.posts++;
    volume.hours[hour[post]]++;
  }
  for (let term = 0; term < authorCounts.length; term++) volume.voices += authorCounts[term];
  return volume;
}

/** Without `countsAuthors`, every post counts as original and as a distinct author, and there are no compounds. */
export function countDayTerms(corpus: Corpus, vocabulary: Vocabulary, countsAuthors: boolean): DayTerms {
  const { hashes } = vocabulary;
  const { terms } = corpus;
  const postCounts = prefaultPages(new Uint32Array(hashes.length));
  for (let offset = 0; offset < terms.length; offset++) postCounts[terms[offset]]++;
  const words = { ...vocabulary, ...assignAuthorIds(corpus), wordCount: hashes.length, postCounts };
  if (!countsAuthors) {
    return {
      ...words,
      isOriginal: new Uint8Array(corpus.flags.length).fill(1),
      compoundFirsts: new Int32Array(0),
      compoundSeconds: new Int32Array(0),
      voices: postCounts,
      byHash: argsortHashes(hashes),
      volume: computeVolume(corpus, postCounts),
    };
  }
  const isOriginal = flagOriginalPosts(corpus, hashes, postCounts);
  const originals = listOriginalsByAuthor(words.authors, words.authorCount, isOriginal);
  const authorCounts = countDistinctAuthors(corpus, originals, hashes.length);
  const compounds = countCompoundTerms(corpus, originals, hashes, authorCounts);
  const allHashes = concatenateArrays(hashes, compounds.hashes);
  return {
    ...words,
    isOriginal,
    compoundFirsts: compounds.compoundFirsts,
    compoundSeconds: compounds.compoundSeconds,
    hashes: allHashes,
    postCounts: concatenateArrays(postCounts, compounds.authorCounts),
    voices: concatenateArrays(authorCounts, compounds.authorCounts),
    byHash: argsortHashes(allHashes),
    volume: computeVolume(corpus, authorCounts),
  };
}

export function buildTermCounts({ byHash, hashes, postCounts, voices: authorCounts }: DayTerms): TermCounts {
  const counts = new TermCounts(new Uint8Array(byHash.length * TermCounts.TERM_BYTES));
  for (let index = 0; index < byHash.length; index++) {
    const term = byHash[index];
    counts.set(index, hashes[term], postCounts[term], authorCounts[term]);
  }
  return counts;
}
