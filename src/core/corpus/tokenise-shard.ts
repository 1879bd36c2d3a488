// The CountTerms stage: tokenises one shard of a day's posts.
import { createLocalHourLookup, type LocalDay } from "../local-time.ts";
import type { PostTable } from "../posts/post.ts";
import { hashAuthor } from "../posts/post.ts";
import { IS_MUTED, IS_REPOST } from "../text/scanner.ts";
import { Tokeniser } from "../text/tokeniser.ts";
import type { TokeniserSettings } from "../text/tokeniser-settings.ts";
import type { Vocabulary } from "../text/vocabulary.ts";
import { allocateCorpus, type Corpus } from "./corpus.ts";

export interface TokenisedShard extends Corpus, Vocabulary {
  tokeniser: TokeniserSettings;
}

/** Returns a predicate for whether a row is by one of `authors`, or starts with "RT @" and one of their names. */
function createMutePredicate(posts: PostTable, authors: string[]): (row: number) => boolean {
  if (authors.length === 0) return () => false;
  const mutedHashes = new Set(authors.filter(Boolean).map(hashAuthor));
  const bytes = Buffer.from(posts.bytes.buffer, posts.bytes.byteOffset, posts.bytes.length);
  return (row) => {
    if (mutedHashes.has(posts.authorHash[row])) return true;
    const start = posts.textStart[row];
    if (bytes[start] !== "R".charCodeAt(0)) return false;
    const repostMatch = /^RT @([^\s:]+)/.exec(bytes.toString("utf8", start, posts.textEnd[row]));
    return repostMatch !== null && mutedHashes.has(hashAuthor(repostMatch[1]));
  };
}

const CACHE_LINE_BYTES = 64;
const PREFETCH_ROW_COUNT = 32;
/** Written by `prefetchTexts`, so that the compiler does not eliminate its reads. */
const prefetchSink = new Uint8Array(1);

/** Reads from the texts of the next rows, which are not contiguous, so that their cache misses overlap. */
function prefetchTexts({ bytes, textStart, textEnd, count }: PostTable, firstRow: number): void {
  for (let row = firstRow; row < Math.min(count, firstRow + PREFETCH_ROW_COUNT); row++) {
    const start = textStart[row];
    const last = Math.max(start, textEnd[row]) - 1;
    prefetchSink[0] ^= bytes[Math.min(start, last)] ^ bytes[Math.min(start + CACHE_LINE_BYTES, last)] ^ bytes[last];
  }
}

export function tokeniseShard(posts: PostTable, day: LocalDay, settings: TokeniserSettings): TokenisedShard {
  const corpus = allocateCorpus(posts.count, 0);
  const tokeniser = new Tokeniser(posts.bytes, settings);
  const { scanner, vocabularyBuilder } = tokeniser;
  const getHour = createLocalHourLookup(day, settings.timezone);
  const isMuted = createMutePredicate(posts, settings.mutedAuthors);

  for (let row = 0; row < posts.count; row++) {
    if (row % PREFETCH_ROW_COUNT === 0) prefetchTexts(posts, row);
    if (isMuted(row)) corpus.flags[row] = IS_MUTED;
    else {
      tokeniser.addPost(posts.textStart[row], posts.textEnd[row]);
      corpus.flags[row] = scanner.flags | (posts.isRepost[row] ? IS_REPOST : 0);
      corpus.hashtags[row] = Math.min(scanner.hashtagCount, 255);
      corpus.style[row] = tokeniser.style;
      corpus.linkHash[row] = scanner.linkHash;
      corpus.mentionHash[row] = scanner.mentionHash;
      corpus.textHash[row] = tokeniser.textHash;
      corpus.authorHash[row] = posts.authorHash[row];
      corpus.time[row] = posts.time[row] - day.start;
      corpus.hour[row] = getHour(posts.time[row]);
    }
    corpus.starts[row + 1] = tokeniser.termCount;
  }

  return {
    ...corpus,
    place: posts.recordOffset,
    terms: tokeniser.terms.subarray(0, tokeniser.termCount),
    ...vocabularyBuilder.build(),
    tokeniser: settings,
  };
}
