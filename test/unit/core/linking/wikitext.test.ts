import fc from "fast-check";
import { expect, test } from "vitest";
import { TermCounter } from "../../../../src/core/linking/term-counter.ts";
import {
  buildArticleUrl,
  createTitleResolver,
  normaliseTitle,
  parseArticleLabel,
} from "../../../../src/core/linking/titles.ts";
import { parseWikitext } from "../../../../src/core/linking/wikitext.ts";
import { buildNameKey, hashNameKey, hashWords } from "../../../../src/core/text/word-hashes.ts";

const site = { articleBase: "https://nl.wikipedia.org/wiki/", capitalises: true, namespaces: ["bestand"] };
const parse = (text) => parseWikitext(text, createTitleResolver(site));
const listLinks = (text) => parse(text).links.map(({ anchor, title }) => `${anchor}>${title}`);
const extractProse = (text) => parse(text).textChunks.join(" ").replace(/\s+/g, " ").trim();

test.each([
  ["[[cat]]s and [[New_York#Parks|the ''city'']]", ["cats>Cat", "the city>New York"]],
  ["[[Bestand:a.jpg|thumb|A [[dog]] runs]] [[File:b.png]] [[:Category:C]] [[de:Hund]] [[#Top|up]]", ["dog>Dog"]],
  ["[[Star Wars: Episode I]] [[AT&amp;T]]", ["Star Wars: Episode I>Star Wars: Episode I", "AT&T>AT&T"]],
  ["{{Infobox|born=[[Paris]]}}", ["Paris>Paris"]],
  ["<!-- [[A]] --><nowiki>[[B]]</nowiki><ref name=x>[[C]]</ref><ref name=y /> [[D]]", ["D>D"]],
  ["[[never closed <ref> {{ [[éclair]]", ["éclair>Éclair"]],
])("finds the links of %s", (text, links) => expect(listLinks(text)).toEqual(links));

test("prose excludes templates, references and URLs, and keeps the text after unclosed markup", () => {
  expect(extractProse("One {{a|{{b}} c}} [[2|two]]<ref>d</ref> https://example.org/e <b>three</b>")).toBe(
    "One two three",
  );
  expect(extractProse("One {{ two <!-- three")).toBe("One two three");
});

test("distinguishes disambiguation pages from pages that link to one", () => {
  for (const text of ["{{Disambiguation}}", "{{dp}}", "{{hndis|Smith}}", "{{Place name disambiguation}}"]) {
    expect(parse(text).isDisambiguation, text).toBe(true);
  }
  expect(parse("{{Other uses|X (disambiguation)}} {{Disambiguation needed}} {{Zie dp}}").isDisambiguation).toBe(false);
});

test("any markup gives titles that the index can store", () => {
  const markup = fc.constantFrom("[[", "]]", "|", "{{", "}}", "<ref>", "a", "B", "\t", "\n", ":", "#", "_", "\u0001");
  fc.assert(
    fc.property(fc.string({ unit: markup, maxLength: 60, size: "max" }), (text) => {
      for (const { title } of parse(`[[${text}]]`).links) expect(title).toMatch(/^[^|\t\n#_]+$/);
    }),
    { numRuns: 1000 },
  );
});

test("an article URL stays under the article base, and round-trips to its title", () => {
  expect(buildArticleUrl(site, 'AC/DC: "Who?" 100%')).toBe("https://nl.wikipedia.org/wiki/AC/DC:_%22Who%3F%22_100%25");
  const unit = fc.constantFrom("/", "..", ".", "?", "%", "é", " ", "\\", "'", "A", "😀");
  const titles = fc
    .string({ unit })
    .map((title) => normaliseTitle(title))
    .filter((title) => !/^\.{0,2}$/.test(title));
  fc.assert(fc.property(titles, (title) => parseArticleLabel(new URL(buildArticleUrl(site, title)).href) === title));
});

test("hashWords matches a case-insensitive reference regex", () => {
  const unit = fc.constantFrom("a", "B", "é", "Ж", "7", "-", "'", "’", " ", "#", ".");
  fc.assert(
    fc.property(fc.string({ unit }), (text) => {
      const words =
        text
          .toLowerCase()
          .replaceAll("’", "'")
          .match(/[\p{L}\d]+(?:['-][\p{L}\d]+)*/gu) ?? [];
      expect(hashWords(text)).toEqual(words.map(hashNameKey));
    }),
  );
  expect(buildNameKey("#BeyonceKnowles")).toBe(buildNameKey("Beyoncé  Knowles"));
});

test("term counts equal a naive count across table flushes", () => {
  const words = fc.array(fc.nat(60).map((number) => `w${number}`));
  fc.assert(
    fc.property(fc.array(fc.tuple(words, words)), (pages) => {
      const addCounts = (counts, hash, anchorPageCount, pageCount) => {
        const [anchorPageTotal, pageTotal] = counts.get(hash) ?? [0, 0];
        counts.set(hash, [anchorPageTotal + anchorPageCount, pageTotal + pageCount]);
      };
      const [actual, expected] = [new Map(), new Map()];
      const counter = new TermCounter((...counts) => addCounts(actual, ...counts), 4);
      for (const [prose, anchors] of pages) {
        counter.addArticle(parse(`${prose.join(" ")} ${anchors.map((word) => `[[${word}]]`).join(" ")}`));
        for (const word of new Set([...prose, ...anchors]))
          addCounts(expected, hashNameKey(word), Number(anchors.includes(word)), 1);
      }
      counter.flush();
      expect(actual).toEqual(expected);
    }),
  );
});
