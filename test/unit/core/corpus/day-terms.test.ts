// Compares a day's columns, built from its shards, with a naive computation on sets of words.
import fc from "fast-check";
import { expect, test } from "vitest";
import { computeOffsets, getJaggedRow } from "../../../../src/core/collections/sparse.ts";
import { CorpusBuilder, PostingsBuilder } from "../../../../src/core/corpus/corpus.ts";
import { countDayTerms } from "../../../../src/core/corpus/day-terms.ts";
import { tokeniseShard } from "../../../../src/core/corpus/tokenise-shard.ts";
import { getLocalDay } from "../../../../src/core/local-time.ts";
import { hashAuthor } from "../../../../src/core/posts/post.ts";
import { DEFAULT_SETTINGS } from "../../../../src/core/settings.ts";
import { getTokeniserSettings } from "../../../../src/core/text/tokeniser-settings.ts";
import { decodeTerm, VocabularyMerger } from "../../../../src/core/text/vocabulary.ts";

const DAY = getLocalDay(Date.UTC(2024, 4, 8), "UTC");

const wordSets = fc.uniqueArray(
  fc.nat(24).map((word) => `w${word}x`),
  { maxLength: 9 },
);
/** Posts reuse a few texts, and some add a word, which produces duplicates and near-duplicates. */
const shardedDays = fc.array(wordSets, { minLength: 1, maxLength: 30, size: "max" }).chain((texts) => {
  const words = fc.tuple(fc.constantFrom(...texts), fc.subarray(["addedx"])).map((parts) => parts.flat());
  const isRepost = fc.nat(5).map((draw) => draw === 0);
  const post = fc.record({ words, user: fc.constantFrom("", "ann", "bo", "cy", "di"), isRepost });
  return fc.array(fc.array(post, { maxLength: 40, size: "max" }), { minLength: 1, maxLength: 4 });
});

function tokenisePosts(posts, firstRow) {
  const texts = posts.map(({ words }) => words.join(" "));
  const starts = computeOffsets(texts.map(({ length }) => length));
  const table = {
    count: posts.length,
    bytes: Buffer.from(texts.join("")),
    textStart: starts.subarray(0, -1),
    textEnd: starts.subarray(1),
    time: Float64Array.from(posts, (_, row) => DAY.start + firstRow + row),
    authorHash: Float64Array.from(posts, ({ user }) => hashAuthor(user)),
    isRepost: Uint8Array.from(posts, ({ isRepost }) => isRepost),
    recordOffset: new Uint32Array(posts.length),
  };
  return tokeniseShard(table, DAY, getTokeniserSettings(DEFAULT_SETTINGS));
}

/** Calls `check` for random days, with their posts in time order and the result of `countDayTerms`. */
function checkDayProperty(check) {
  fc.assert(
    fc.property(shardedDays, (groups) => {
      const posts = groups.flat();
      const shards = groups.map((group, shard) => tokenisePosts(group, groups.slice(0, shard).flat().length));
      const vocabulary = new VocabularyMerger(shards.length);
      const termIdMaps = shards.map((shard) => vocabulary.addShard(shard));
      const buildFromShards = (builder) => {
        for (const [index, shard] of shards.entries()) builder.addShard(shard, termIdMaps[index]);
        return builder.build();
      };
      const day = countDayTerms(
        buildFromShards(new CorpusBuilder(posts.length, shards.length)),
        vocabulary.build(),
        true,
      );
      const findRowsWithTerm = (term) =>
        [...posts.keys()].filter((row) => posts[row].words.includes(decodeTerm(day, term)));
      check({ posts, day, buildFromShards, findRowsWithTerm });
    }),
  );
}

const computeJaccard = ({ words: a }, { words: b }) =>
  a.filter((word) => b.includes(word)).length / new Set([...a, ...b]).size;

test("a term's counts are its posts, and the distinct authors of its original posts", () => {
  checkDayProperty(({ posts, day, findRowsWithTerm }) => {
    expect(day.wordCount).toBe(new Set(posts.flatMap(({ words }) => words)).size);
    for (let term = 0; term < day.wordCount; term++) {
      const rows = findRowsWithTerm(term);
      const authors = new Set(rows.filter((row) => day.isOriginal[row]).map((row) => posts[row].user || row));
      expect([day.postCounts[term], day.voices[term]]).toEqual([rows.length, authors.size]);
    }
  });
});

test("the compounds are the adjacent word pairs that two authors used in original posts", () => {
  checkDayProperty(({ posts, day }) => {
    const authorsByPair = new Map();
    for (const [row, { words, user }] of posts.entries()) {
      for (let index = 1; day.isOriginal[row] && index < words.length; index++) {
        const pair = `${words[index - 1]} ${words[index]}`;
        authorsByPair.set(pair, (authorsByPair.get(pair) ?? new Set()).add(user || row));
      }
    }
    const expected = [...authorsByPair].flatMap(([pair, { size }]) => (size > 1 ? `${pair} ${size}` : []));
    const actual = Array.from(day.compoundFirsts, (first, index) =>
      [decodeTerm(day, first), decodeTerm(day, day.compoundSeconds[index]), day.voices[day.wordCount + index]].join(
        " ",
      ),
    );
    expect(actual.sort()).toEqual(expected.sort());
    expect(new Set(day.hashes).size).toBe(day.wordCount + actual.length);
  });
});

test("a term's postings are the posts that contain it, in order", () => {
  checkDayProperty(({ day, buildFromShards, findRowsWithTerm }) => {
    const selectedTerms = day.byHash.filter((term) => term < day.wordCount && term % 3 > 0);
    const postings = buildFromShards(new PostingsBuilder(selectedTerms, day.postCounts));
    expect([...selectedTerms.keys()].map((row) => [...getJaggedRow(postings, row)])).toEqual(
      Array.from(selectedTerms, findRowsWithTerm),
    );
  });
});

test("of equal texts only the first is original, reposts coming last, and a post with no near-duplicate is", () => {
  checkDayProperty(({ posts, day }) => {
    for (const [row, post] of posts.entries()) {
      const similarities = posts.map((other) => (other === post ? 0 : computeJaccard(post, other)));
      const isCopy = posts.some(
        (other, otherRow) => similarities[otherRow] === 1 && (other.isRepost - post.isRepost || otherRow - row) < 0,
      );
      if (isCopy || post.words.length === 0) expect(day.isOriginal[row]).toBe(0);
      else if (Math.max(...similarities) < 0.65) expect(day.isOriginal[row]).toBe(1);
    }
  });
});
