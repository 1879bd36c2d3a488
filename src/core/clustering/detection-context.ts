import type { BurstStatistics } from "../bursts/statistics.ts";
import { getJaggedRow, type JaggedArray, SparseAccumulator } from "../collections/sparse.ts";
import { type DayCorpus, getPostTerms, PREFETCH_POST_COUNT, prefetchPosts } from "../corpus/corpus.ts";
import type { DayTerms } from "../corpus/day-terms.ts";
import { decodeTerm } from "../text/vocabulary.ts";

export interface WeightedTerm {
  term: number;
  weight: number;
}

/**
 * A day's corpus, counts and burst statistics, with the queries that clustering and feature extraction share.
 * A `post` is an index into `corpus`, a `term` is a term id, and a `row` is an index into `statistics.bursty`.
 */
export class DetectionContext {
  // Scratch accumulators, reused by all clusters. A function that adds to one must clear it before it returns.
  readonly postAccumulator: SparseAccumulator;
  readonly termAccumulator: SparseAccumulator;
  readonly authorAccumulator: SparseAccumulator;
  private readonly termTextCache = new Map<number, string>();

  constructor(
    readonly corpus: DayCorpus,
    readonly terms: DayTerms,
    readonly statistics: BurstStatistics,
    private readonly postings: JaggedArray,
  ) {
    this.postAccumulator = new SparseAccumulator(corpus.flags.length);
    this.termAccumulator = new SparseAccumulator(terms.wordCount);
    this.authorAccumulator = new SparseAccumulator(terms.authorCount);
  }

  /** The posts that contain the bursty term at `row`, in ascending order. */
  getPostings(row: number): Uint32Array {
    return getJaggedRow(this.postings, row);
  }

  getPostTerms(post: number): Uint32Array {
    return getPostTerms(this.corpus, post);
  }

  getTermText(term: number): string {
    const cachedText = this.termTextCache.get(term);
    if (cachedText !== undefined) return cachedText;
    const text = decodeTerm(this.terms, term);
    this.termTextCache.set(term, text);
    return text;
  }

  /** Whether most of the posts that contain `term` capitalise it within a sentence. */
  isProperNoun(term: number): boolean {
    return 2 * this.terms.capitalised[term] > this.terms.postCounts[term];
  }

  /** 1 − expected / observed: the share of the count of `term` that its history does not explain. */
  getExcessShare(term: number): number {
    return 1 - this.statistics.expected[term] / this.terms.voices[term];
  }

  filterOriginalPosts(posts: Uint32Array): Uint32Array {
    const { isOriginal } = this.terms;
    const originals = new Uint32Array(posts.length);
    let count = 0;
    for (let index = 0; index < posts.length; index++) {
      if (isOriginal[posts[index]] === 1) originals[count++] = posts[index];
    }
    return originals.subarray(0, count);
  }

  /** Selects the posts in which the weights of the terms at `rows` sum to at least 1, in ascending order. */
  selectPostsByTermWeight(rows: number[], getWeight: (row: number) => number): Uint32Array {
    const { postAccumulator } = this;
    for (const row of rows) {
      const posts = this.getPostings(row);
      const weight = getWeight(row);
      for (let index = 0; index < posts.length; index++) postAccumulator.add(posts[index], weight);
    }
    const candidates = postAccumulator.keys();
    const buffer = new Uint32Array(candidates.length);
    let count = 0;
    for (let index = 0; index < candidates.length; index++) {
      const post = candidates[index];
      if (postAccumulator.sums[post] >= 1) buffer[count++] = post;
    }
    postAccumulator.clear();
    const selectedPosts = buffer.subarray(0, count);
    return rows.length > 1 ? selectedPosts.sort() : selectedPosts;
  }

  /** Calls `callback` with the number of `posts` that contain each term. The counts are valid only during the call. */
  withTermCounts<T>(posts: ArrayLike<number>, callback: (counts: SparseAccumulator) => T): T {
    const { termAccumulator } = this;
    const { starts, terms } = this.corpus;
    for (let index = 0; index < posts.length; index++) {
      if (index % PREFETCH_POST_COUNT === 0) prefetchPosts(this.corpus, posts, index);
      const end = starts[posts[index] + 1];
      for (let offset = starts[posts[index]]; offset < end; offset++) termAccumulator.add(terms[offset], 1);
    }
    const result = callback(termAccumulator);
    termAccumulator.clear();
    return result;
  }

  countAuthors(posts: ArrayLike<number>): { authorCount: number; maxPostsPerAuthor: number } {
    const { authorAccumulator } = this;
    const { authors } = this.terms;
    let maxPostsPerAuthor = 0;
    for (let index = 0; index < posts.length; index++) {
      const author = authors[posts[index]];
      authorAccumulator.add(author, 1);
      maxPostsPerAuthor = Math.max(maxPostsPerAuthor, authorAccumulator.sums[author]);
    }
    const authorCount = authorAccumulator.keys().length;
    authorAccumulator.clear();
    return { authorCount, maxPostsPerAuthor };
  }
}
