import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { InputError } from "../../../../src/core/errors.ts";
import { hashText } from "../../../../src/core/hash.ts";
import { createCalendarWordPredicate } from "../../../../src/core/text/excluded-terms.ts";
import { normaliseTerm } from "../../../../src/core/text/normalise.ts";
import {
  HAS_ALERT,
  HAS_ATTRIBUTION,
  HAS_EMOJI,
  HAS_QUESTION,
  IS_COLLECTIVE,
  IS_PERSONAL,
  STARTS_WITH_QUOTE,
} from "../../../../src/core/text/post-style.ts";
import { HAS_MENTION, HAS_URL, IS_REPLY, IS_REPOST } from "../../../../src/core/text/scanner.ts";
import { findForeignStopWords, listStopTerms, parseLanguages } from "../../../../src/core/text/stop-words.ts";
import { Tokeniser } from "../../../../src/core/text/tokeniser.ts";
import { decodeTerm } from "../../../../src/core/text/vocabulary.ts";

/** Tokenises `texts` from one contiguous buffer, as in a shard. */
function tokenise(texts, preset = "default", languages = ["en"]) {
  const tokeniser = new Tokeniser(Buffer.from(texts.join("")), { preset, languages });
  let offset = 0;
  return texts.map((text) => {
    const [start, firstTermIndex] = [offset, tokeniser.termCount];
    offset += Buffer.byteLength(text);
    tokeniser.addPost(start, offset);
    const vocabulary = tokeniser.vocabularyBuilder.build();
    const termIds = [...tokeniser.terms.subarray(firstTermIndex, tokeniser.termCount)];
    const terms = termIds.map((term) => decodeTerm(vocabulary, term));
    expect(termIds.map((term) => vocabulary.hashes[term])).toEqual(terms.map(hashText));
    return {
      terms,
      flags: tokeniser.scanner.flags,
      hashtags: tokeniser.scanner.hashtagCount,
      hash: tokeniser.textHash,
      style: tokeniser.style,
      references: [tokeniser.scanner.linkHash, tokeniser.scanner.mentionHash],
    };
  });
}

const formatTerms = (text, preset, languages) => tokenise([text], preset, languages)[0].terms.join(" ");

describe("terms", () => {
  test.each([
    ["RT @ann: The Bridge, the BRIDGE! https://t.co/x", "bridge"],
    ["#Spanje-Italie spanje-italie - o'neill's", "#spanje-italie spanje-italie o'neill's"],
    ["mayor’s mayor's 'quoted'", "mayor's quoted"],
    ["plan b 1,500", "plan b 1 500"],
  ])("of %j under the paper preset", (text, terms) => expect(formatTerms(text, "paper")).toBe(terms));

  test.each([
    ["#Flood flood's Flood’s floods", "flood floods"],
    ["toll 1,500.5 at 10:30. Plan B, é", "toll 1,500.5 10:30 plan"],
    ["fish &amp; chips &amp;amp; peas &lt;3 R&D", "fish chips peas r&d"],
    ["U.S. and U.K. ships, US and UK ports", "u.s. uk ships ports"],
    ["JOIN US at 9 a.m. with us", "join"],
    ["AT&T, AT&amp;T's S&P 500, fish&chips", "at&t s&p 500 fish chips"],
    ["Velmar ferry :blobcat_sad: 10:30:15", "velmar ferry 10:30:15"],
    ["Ferry velmarnews.com and velmarnews.com?ref=feed", "ferry"],
    ["Ferry stopped.Police/fire crews", "ferry stopped police fire crews"],
    ["𝗛𝗮𝗿𝗯𝗼𝘂𝗿 ʜᴀʀʙᴏᴜʀ Ⓗⓐⓡⓑⓞⓤⓡ h̲a̲r̲b̲o̲u̲r̲ har\u200bbour", "harbour"],
    ["bridge closed until furth…", "bridge closed"],
    ["bridge clos… https://t.co/x", "bridge"],
    ["bridge… closed", "bridge closed"],
    ["bridge closed...", "bridge closed"],
    [`${"bridge ".repeat(19)}clos...`, "bridge"],
    ["see www.example.org, bit.ly/x1 pic.twitter.com/a news-https://a.b/c end.Start", "see news end start"],
    ["@ann.bsky.social @bo@example.org's cat", "cat"],
    ["café cafe\u0301 CAFÉ", "café"],
    ["𝐅𝐢𝐫𝐞 ＦＩＲＥ fi\u00adre fire🔥❤️smoke 1️⃣", "fire smoke"],
    ["Москва МОСКВА москва", "москва"],
    ["constructor __proto__", "constructor __proto__"],
    ["she'll say they don't", "say"],
    [`${"x".repeat(200)} ${"É".repeat(200)} kept`, "kept"],
  ])("of %j under the default preset", (text, terms) => expect(formatTerms(text)).toBe(terms));

  test.each([
    ["fr", "L'affaire d’État qu'il aujourd'hui", "affaire état aujourd'hui"],
    ["tr", "IRMAK ırmak İZMİR izmir'de I\u0307zmir", "ırmak izmir"],
    ["en,tr", "India and IRAN", "india iran"],
    ["en,tr", "IRMAK taştı", "ırmak taştı"],
    ["en", "İstanbul istanbul", "istanbul"],
    ["ja", "東京で地震が発生", "東京 地震 発生"],
    ["ja", "東京で地震が発…", "東京 地震"],
    ["zh", "北京发生地震", "北京 发生 地震"],
    ["th", "น้ำท่วมกรุงเทพ", "น้ำ ท่วม กรุงเทพ"],
    ["ar", "زِلْزَال زلـزال زلزال", "زلزال"],
    ["zh", "#海港大火#消防员已经到场", "海港大火 消防员 已经 到场"],
    ["zh", "转发//@港口日报:海港大火", "转发 海港 大火"],
    ["fa", "#کیش #كيش #کىش آتش\u200cسوزی آتشسوزی", "کیش آتشسوزی"],
    ["ar", "الميناء والميناء بالميناء إضراب اضراب", "الميناء اضراب"],
    ["ko", "벨마르에서 벨마르는 벨마르의 화재가 화재로 화재를", "벨마르 화재"],
  ])("in %s of %j", (languages, text, terms) => {
    expect(formatTerms(text, "default", languages.split(","))).toBe(terms);
  });

  test.each([
    ["@ann hello", IS_REPLY],
    ["@ann hello @bo", IS_REPLY | HAS_MENTION],
    ["RT @ann hello HTTP://x.y", IS_REPOST | HAS_MENTION | HAS_URL],
    ["write to ann@example.org @ noon", 0],
  ])("%j has the expected flags", (text, flags) => expect(tokenise([text])[0].flags).toBe(flags));

  test("hashtags are counted with their repeats", () => expect(tokenise(["#a #b #a # x"])[0].hashtags).toBe(3));

  test("a text's hash ignores case, order, links and names", () => {
    const [a, b, c] = tokenise(["Café bridge shut", "@bo SHUT: bridge, CAFÉ http://x.y", "café bridge open"]);
    expect([a.hash === b.hash, a.hash === c.hash]).toEqual([true, false]);
  });

  const buildTextArbitrary = (pieces) =>
    fc.array(fc.constantFrom(...pieces), { maxLength: 30 }).map((selectedPieces) => selectedPieces.join(""));

  test("the scanner agrees with a regular expression", () => {
    const settings = { preset: "paper", languages: ["en"] };
    const stopTerms = new Set(listStopTerms(settings));
    const word = /#?[\p{L}\p{M}\d_]+(?:[-'’][\p{L}\p{M}\d_]+)*/gu;
    const text = buildTextArbitrary([..."abABéÉяЯ7_#-'’ ,!😀", "e\u0301", " the "]);
    fc.assert(
      fc.property(fc.array(text, { maxLength: 4 }), (texts) => {
        const naiveTerms = texts.map(
          (text) => new Set(text.match(word)?.map((match) => normaliseTerm(match, settings))),
        );
        const expected = naiveTerms.map((terms) => [...terms].filter((term) => !stopTerms.has(term)));
        expect(tokenise(texts, "paper").map(({ terms }) => terms)).toEqual(expected);
      }),
    );
  });

  test("a post's result is independent of the adjacent posts in the buffer", () => {
    const text = buildTextArbitrary([..."aAé1.:/@#&;…' -東", "US", ".com", "http", "www", "amp", "...", "RT @"]);
    fc.assert(
      fc.property(text, text, text, (before, post, after) => {
        expect(tokenise([before, post, after])[1]).toEqual(tokenise([post])[0]);
      }),
      { numRuns: 500 },
    );
  });

  test.each(["U.S.", "U.K.", "AT&T", "ʜᴀʀʙᴏᴜʀ"])("a query for %s is normalised to the counted term", (text) => {
    expect(normaliseTerm(text, { preset: "default", languages: ["en"] })).toBe(formatTerms(text));
  });

  test.each([
    ["Is the ferry late? 🔥", HAS_QUESTION | HAS_EMOJI],
    ["BREAKING: ferry stopped, mayor says", HAS_ALERT | HAS_ATTRIBUTION],
    ["“I’m on our ferry”", STARTS_WITH_QUOTE | IS_PERSONAL | IS_COLLECTIVE],
    ["Ferry stopped https://example.com/?id=1", 0],
  ])("%j has the expected style bits", (text, style) => expect(tokenise([text])[0].style).toBe(style));

  test("a link's hash needs the whole link, and a mention's hash a name within a sentence", () => {
    const [first, second, reply] = tokenise([
      "Ferry by @Velmar https://example.com/a",
      "https://example.com/a thanks @velmar",
      "@velmar ferry https://example.com/a…",
    ]);
    expect(first.references).not.toContain(0);
    expect([second.references, reply.references]).toEqual([first.references, [0, 0]]);
  });

  test("a query term is normalised as the tokeniser does", () => {
    expect(normaliseTerm(" #Cafe\u0301’s ", { preset: "default", languages: ["en"] })).toBe("café");
    expect(normaliseTerm("#Flood", { preset: "paper", languages: ["en"] })).toBe("#flood");
  });
});

describe("languages", () => {
  test("are parsed from codes and tags in any case", () => {
    expect(parseLanguages(["NL", "en, nl", "pt-BR", "deu", "dut", "nb_NO"])).toEqual(["de", "en", "nl", "no", "pt"]);
  });

  test.each(["klingon", "xx", "constructor", ""])("%j is rejected", (language) => {
    expect(() => parseLanguages([language])).toThrow(InputError);
  });

  test("another language's stop words are detected only when enough occur together", () => {
    expect([...findForeignStopWords(["kanzler", "der", "und", "nicht", "auf"], 4)].sort()).toEqual([
      "auf",
      "der",
      "nicht",
      "und",
    ]);
    expect(findForeignStopWords(["war", "die", "peace"], 4).size).toBe(0);
  });

  test("calendar words are matched in each language", () => {
    const words = ["friday", "vrijdag", "mei", "3rd", "03", "monday", "june", "30"];
    expect(words.filter(createCalendarWordPredicate("2024-05-03", ["en", "nl"]))).toEqual(words.slice(0, 5));
  });
});
