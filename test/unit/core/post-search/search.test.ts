import { expect, it } from "vitest";
import { computeOffsets } from "../../../../src/core/collections/sparse.ts";
import { getHashBucket, hashText } from "../../../../src/core/hash.ts";
import { decodePostings, PostingsBuilder } from "../../../../src/core/post-search/postings.ts";
import { matchesQuery, parseQuery, selectCandidates } from "../../../../src/core/post-search/query.ts";
import { WordScanner } from "../../../../src/core/post-search/words.ts";
import { hashAuthor } from "../../../../src/core/posts/post.ts";
import { createSeededRandom } from "../../../../src/core/random.ts";
import { pickRandom } from "../../../../src/demo/generator.ts";

const scanner = new WordScanner();

function isMatch(query, text, user = "ann") {
  scanner.scan(Buffer.from(text));
  return matchesQuery(parseQuery(query), scanner, [hashAuthor(user)]);
}

it.each([
  ["bridge closed", "Closed: the BRIDGE!", "The bridges are closed"],
  ['"intensive care"', "In intensive\ncare.", "Care is intensive"],
  ["“the who”", "Says the WHO", "Who is the head"],
  ["lockdown?", "#Lockdown day 3", "#lockdown2020"],
  ["#tram", "(#Tram)", "tram"],
  ["@ann", "\u2066@Ann\u2069’s view", "mail bob@ann.example"],
  ["covid-19", "COVID‑19 cases", "19 covid cases"],
  ["johnson", "Johnson’s illness…", "Johnsons"],
  ["cafe", "Le CAFÉ", "cafés"],
  ["breaking", "𝐁𝐑𝐄𝐀𝐊𝐈𝐍𝐆 news", "https://news.example/breaking"],
  ["news", "ɴᴇᴡꜱ", "new"],
  ["كتاب", "کِتاب", "كتب"],
  ["istanbul", "İSTANBUL'da", "Ankara"],
  ["strasse", "Straße", "Strass"],
  ["apple", "Apple™", "pineapple"],
  ["東京", "今日の東京都", "京東"],
  ["서울", "서울에서", "울서"],
  ["❤", "love❤️it", "love it"],
  ["a b OR c", "c", "a"],
  ["a (b OR c)", "a c", "c"],
  ["a AND -b", "a", "a b"],
  ['-(a OR "b c")', "c b", "b c"],
  ["a - b", "b a", "a"],
  ["from:@Ann a", "a", "ann"],
])("%s matches %j and not %j", (query, matching, other) => {
  expect([isMatch(query, matching), isMatch(query, other)]).toEqual([true, false]);
});

it.each([
  ["", "expected a word"],
  ["?!", "expected a word"],
  ['"a b', "not closed"],
  ["(a", 'no matching ")"'],
  ["a)", 'no matching "("'],
  ["a OR", "a word on each side"],
  ["https://news.example/a", "links are not searched"],
  ["(".repeat(30), "levels of nesting"],
  ["a ".repeat(600), "at most 1000 characters"],
])("rejects the query %j", (query, message) => {
  expect(() => parseQuery(query)).toThrow(message);
});

it("parses any text, or rejects it as bad input", () => {
  const random = createSeededRandom(1);
  const pieces = ['"', "(", ")", "-", " ", " OR ", "a", "#", "@", "from:", "é", "\ud83d"];
  const outcomes = new Set();
  for (let run = 0; run < 3000; run++) {
    try {
      parseQuery(Array.from({ length: 1 + (run % 8) }, () => pickRandom(pieces, random)).join(""));
      outcomes.add("parsed");
    } catch (error) {
      outcomes.add(error.name);
    }
  }
  expect(outcomes).toEqual(new Set(["parsed", "InputError"]));
});

it.each([1, 300, 20_000])("matches as a reference does, and the index of %i rows omits no match", (rowCount) => {
  const random = createSeededRandom(rowCount);
  const pickWord = () => `w${Math.floor(400 * random() ** 4)}`;
  const rows = Array.from({ length: rowCount }, () => Array.from({ length: Math.floor(random() * 9) }, pickWord));
  const builder = new PostingsBuilder(rowCount);
  for (const [row, words] of rows.entries()) builder.add(row, words.map(hashText));
  const { sizes, body } = builder.encode();
  const starts = computeOffsets(sizes);
  const getPostings = (hash) =>
    decodePostings(body.subarray(starts[getHashBucket(hash)], starts[getHashBucket(hash) + 1]), hash, rowCount);

  /** Returns a query's text, and its meaning as a predicate on a post's text. */
  function generateQuery(depth) {
    const type = pickRandom(depth > 0 ? ["and", "or", "not", "phrase"] : ["word", "word", "phrase"], random);
    if (type === "word" || type === "phrase") {
      const phrase = type === "word" ? pickWord() : `${pickWord()} ${pickWord()}`;
      return [`"${phrase}"`, (text) => ` ${text} `.includes(` ${phrase} `)];
    }
    const [[left, testLeft], [right, testRight]] = [generateQuery(depth - 1), generateQuery(depth - 1)];
    if (type === "not") return [`-(${left})`, (text) => !testLeft(text)];
    if (type === "and") return [`(${left} ${right})`, (text) => testLeft(text) && testRight(text)];
    return [`(${left} OR ${right})`, (text) => testLeft(text) || testRight(text)];
  }

  const texts = rows.map((words) => words.join(" "));
  for (let run = 0; run < 30; run++) {
    const [text, test] = generateQuery(run % 3);
    const query = parseQuery(text);
    const matches = (selectCandidates(query, getPostings) ?? [...rows.keys()]).filter((row) => {
      scanner.scan(Buffer.from(texts[row]));
      return matchesQuery(query, scanner, []);
    });
    expect(matches, text).toEqual([...rows.keys()].filter((row) => test(texts[row])));
  }
  expect(getPostings(hashText("absent")).length).toBeLessThanOrEqual(Math.ceil(rowCount / 10));
});
