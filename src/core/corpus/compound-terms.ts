// Compound terms: adjacent word pairs, links and mentioned user names. The default preset counts them like words.
import { HashIndex } from "../collections/hash-index.ts";
import { computeOffsets } from "../collections/sparse.ts";
import { prefaultPages } from "../collections/typed-arrays.ts";
import { finaliseHash } from "../hash.ts";
import { type Corpus, PREFETCH_POST_COUNT, prefetchPosts } from "./corpus.ts";

/** The authors that a compound needs to be counted. Changing it needs a new `TOKENISER_VERSION`. */
const MIN_COMPOUND_AUTHORS = 2;

/** Values of `compoundFirsts` for a compound that is not a word pair. */
export const LINK_TERM = -1;
export const MENTION_TERM = -2;

/** Compound i has the term id `wordCount + i`. */
export interface CompoundTerms {
  /** The first word's term id, `LINK_TERM` or `MENTION_TERM`. */
  compoundFirsts: Int32Array;
  /** The second word's term id, or the corpus's `linkHash` or `mentionHash`. */
  compoundSeconds: Int32Array;
}

export interface CompoundCounts extends CompoundTerms {
  hashes: Float64Array;
  /** Distinct authors of original posts. */
  authorCounts: Uint32Array;
}

/** A day's original posts, ordered by author, so that one comparison per occurrence counts distinct authors. */
export interface AuthoredPosts {
  posts: Uint32Array;
  /** The author id of each of the day's posts. */
  authors: Uint32Array;
}

type CompoundVisitor = (first: number, second: number, authorCount: number) => void;

/**
 * Counts pairs without a hash table: a counting sort groups the occurrences by first word, and a dense array then
 * counts each group's second words. A pair is two consecutive terms of a post, so stop words do not separate it.
 */
function countWordPairs(
  corpus: Corpus,
  { posts, authors }: AuthoredPosts,
  wordAuthorCounts: Uint32Array,
  visit: CompoundVisitor,
): void {
  const { starts, terms } = corpus;
  const wordCount = wordAuthorCounts.length;
  const isFrequent = new Uint8Array(wordCount);
  for (let word = 0; word < wordCount; word++)
    isFrequent[word] = Number(wordAuthorCounts[word] >= MIN_COMPOUND_AUTHORS);

  // A word's occurrences bound its pairs, and a sequential pass counts them.
  const capacities = prefaultPages(new Uint32Array(wordCount));
  for (let offset = 0; offset < terms.length; offset++) capacities[terms[offset]] += isFrequent[terms[offset]];
  const groupStarts = computeOffsets(capacities);
  const groupEnds = groupStarts.slice();
  /** Two values per occurrence: the second word and the author id plus one. */
  const occurrences = new Uint32Array(2 * groupStarts[wordCount]);
  for (let index = 0; index < posts.length; index++) {
    if (index % PREFETCH_POST_COUNT === 0) prefetchPosts(corpus, posts, index);
    const post = posts[index];
    const author = authors[post] + 1;
    for (let offset = starts[post] + 1, end = starts[post + 1]; offset < end; offset++) {
      if ((isFrequent[terms[offset - 1]] & isFrequent[terms[offset]]) === 0) continue;
      const slot = 2 * groupEnds[terms[offset - 1]]++;
      occurrences[slot] = terms[offset];
      occurrences[slot + 1] = author;
    }
  }

  /** Two values per second word: its last author id plus one, and its author count. */
  const counters = prefaultPages(new Uint32Array(2 * wordCount));
  for (let first = 0; first < wordCount; first++) {
    const end = 2 * groupEnds[first];
    for (let slot = 2 * groupStarts[first]; slot < end; slot += 2) {
      const counter = 2 * occurrences[slot];
      counters[counter + 1] += Number(counters[counter] !== occurrences[slot + 1]);
      counters[counter] = occurrences[slot + 1];
    }
    for (let slot = 2 * groupStarts[first]; slot < end; slot += 2) {
      const counter = 2 * occurrences[slot];
      if (counters[counter + 1] >= MIN_COMPOUND_AUTHORS) visit(first, occurrences[slot], counters[counter + 1]);
      counters[counter] = 0;
      counters[counter + 1] = 0;
    }
  }
}

function countReferences(kind: number, hashes: Int32Array, { posts, authors }: AuthoredPosts, visit: CompoundVisitor) {
  const index = new HashIndex(posts.length >> 2);
  const lastPosts = new Uint32Array(posts.length);
  const authorCounts = new Uint32Array(posts.length);
  for (let position = 0; position < posts.length; position++) {
    const post = posts[position];
    if (hashes[post] === 0) continue;
    const id = index.getOrAssignId(hashes[post], 0);
    if (authorCounts[id] === 0 || authors[lastPosts[id]] !== authors[post]) authorCounts[id]++;
    lastPosts[id] = post;
  }
  for (let id = 0; id < index.size; id++) {
    if (authorCounts[id] >= MIN_COMPOUND_AUTHORS) visit(kind, hashes[lastPosts[id]], authorCounts[id]);
  }
}

/** A compound's hash depends only on its text, so that it identifies the compound in other days' counts. */
function hashCompound(first: number, second: number, wordHashes: Float64Array): number {
  if (first < 0) return finaliseHash(second, first);
  const [firstHash, secondHash] = [wordHashes[first], wordHashes[second]];
  return finaliseHash(
    Math.imul(firstHash | 0, 0x2c1b3c6d) ^ (secondHash / 2 ** 21),
    Math.imul(secondHash | 0, 0x297a2d39) ^ (firstHash / 2 ** 21),
  );
}

/** Counts the compounds that at least `MIN_COMPOUND_AUTHORS` authors used in original posts. */
export function countCompoundTerms(
  corpus: Corpus,
  originals: AuthoredPosts,
  wordHashes: Float64Array,
  wordAuthorCounts: Uint32Array,
): CompoundCounts {
  const firsts: number[] = [];
  const seconds: number[] = [];
  const authorCounts: number[] = [];
  const append: CompoundVisitor = (first, second, authorCount) => {
    firsts.push(first);
    seconds.push(second);
    authorCounts.push(authorCount);
  };
  countWordPairs(corpus, originals, wordAuthorCounts, append);
  countReferences(LINK_TERM, corpus.linkHash, originals, append);
  countReferences(MENTION_TERM, corpus.mentionHash, originals, append);
  const hashes = new Float64Array(firsts.length);
  for (let index = 0; index < hashes.length; index++) {
    hashes[index] = hashCompound(firsts[index], seconds[index], wordHashes);
  }
  return {
    compoundFirsts: new Int32Array(firsts),
    compoundSeconds: new Int32Array(seconds),
    hashes,
    authorCounts: new Uint32Array(authorCounts),
  };
}
