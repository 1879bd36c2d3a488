import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { toEntityKey } from "../../../../src/core/entities/entity-key.ts";
import { hashWord } from "../../../../src/core/entities/feature-key.ts";
import {
  CapitalisationClass,
  getCapitalisationClass,
  openLexicon,
  trainLexicon,
} from "../../../../src/core/entities/lexicon.ts";
import { assignChunkTags, Chunk, Pos } from "../../../../src/core/entities/parts-of-speech.ts";
import { MAX_TEXT_LENGTH, tokenise } from "../../../../src/core/entities/tokenise.ts";
import { loadTagger } from "../../../../src/tagger.ts";

const tagger = await loadTagger();
const tagNames = (text) => tagger.tag(text).map(({ name }) => name);
const tagSalientNames = (text) => tagger.tag(text).flatMap(({ name, salient }) => (salient ? name : []));

const fragments = [
  "Ada",
  "Okoye",
  "of",
  "the",
  "in",
  "Lagos",
  "#Storm",
  "@ada",
  "'s",
  "l'",
  "U.S.",
  "🎉",
  "\n",
  "constructor",
];
const texts = fc
  .array(
    fc.tuple(
      fc.oneof(fc.constantFrom(...fragments), fc.string({ unit: "binary", maxLength: 3 })),
      fc.constantFrom(" ", ""),
    ),
    { maxLength: 30 },
  )
  .map((parts) => parts.flat().join(""));

describe("tokens", () => {
  it.each([
    ["Ada's in the U.S., isn't she?!", "Ada 's in the U.S. , isn't she ?!"],
    ["l'Élysée d’Ada, O'Brien et D'Souza", "l' Élysée d’ Ada , O'Brien et D'Souza"],
    ["AT&T &amp; Jean-Luc: 1,200 #cafés", "AT&T &amp; Jean-Luc : 1,200 #cafés"],
    [
      "@ada.example.social @bo@example.org: https://example.org/a?b",
      "@ada.example.social @bo@example.org : https://example.org/a?b",
    ],
  ])("%s", (text, tokens) => expect(tokenise(text).tokens.join(" ")).toBe(tokens));

  it("have correct offsets, and omit only white space", () => {
    fc.assert(
      fc.property(texts, (text) => {
        const { tokens, starts } = tokenise(text);
        expect(tokens.map((token, index) => text.slice(starts[index], starts[index] + token.length))).toEqual(tokens);
        expect(tokens.join("")).toBe(text.replace(/\s/g, ""));
      }),
    );
  });
});

it("chunks noun and verb phrases", () => {
  const { determiner, adjective, noun, verb, adverb, preposition, proper, other } = Pos;
  const { beginNoun, insideNoun, beginVerb, insideVerb, outside } = Chunk;
  const chunks = assignChunkTags([determiner, adjective, noun, verb, adverb, verb, preposition, proper, proper, other]);
  expect(chunks.slice(0, 6)).toEqual([beginNoun, insideNoun, insideNoun, beginVerb, insideVerb, insideVerb]);
  expect(chunks.slice(6)).toEqual([Chunk.preposition, beginNoun, insideNoun, outside]);
});

it("learns how words are capitalised in the middle of a sentence", () => {
  const posts = [1, 2, 3, 4].map((day) => `Morning, the harbour at Averly opens on day ${day}`);
  const lexicon = openLexicon(trainLexicon([[...posts, "Harbour Opens Again Today", "A Harbour Opens"]]));
  const classes = ["harbour", "averly", "morning", "again"].map((word) =>
    getCapitalisationClass(lexicon(hashWord(word))),
  );
  expect(classes).toEqual([
    CapitalisationClass.lower,
    CapitalisationClass.capital,
    CapitalisationClass.mostlyLower,
    CapitalisationClass.unknown,
  ]);
});

describe("the bundled tagger", () => {
  it.each([
    ["Chancellor Imani Voskuil's budget passed on Monday", "Imani Voskuil"],
    ["Bank of Ireland cuts its rates again", "Bank of Ireland"],
    ["BREAKING: FLOODS CLOSE SCHOOLS IN LISBON", "LISBON"],
    ["Vandaag spreekt Marijke Dorhout over de nieuwe wet", "Marijke Dorhout"],
    ["La grève se poursuit, annonce l'avocat d'Élodie Marchand", "Élodie Marchand"],
    ["El gobierno de Bolivia anuncia nuevas medidas", "Bolivia"],
  ])("finds the salient entity of “%s”", (text, name) =>
    expect(tagSalientNames(text)).toEqual([expect.stringMatching(`${name}$`)]),
  );

  it.each([
    "",
    "so tired today #blessed",
    "@bo thanks, see you on Friday",
    "RT @bo: what a lovely morning https://example.org/Paris",
    "wij gaan morgen lekker naar buiten",
    "今日はとても暑いです",
  ])("finds nothing salient in “%s”", (text) => expect(tagSalientNames(text)).toEqual([]));

  it("does not join names across a line break, or adjacent hashtags", () => {
    expect(tagNames("Thanks to Maria Keller\nParis was great #Spain #Portugal")).toEqual([
      "Maria Keller",
      "Paris",
      "#Spain",
      "#Portugal",
    ]);
  });

  it("returns ordered, non-overlapping spans and consistent tags", () => {
    fc.assert(
      fc.property(texts, (text) => {
        const { sne, tokens, entities } = tagger.tagTokens(text);
        expect(tagger.tag(text)).toEqual(entities);
        expect(sne).toHaveLength(tokens.length);
        expect(sne.filter((tag) => tag === "B-SNE")).toHaveLength(entities.filter(({ salient }) => salient).length);
        entities.forEach(({ name, start, end, salience }, index) => {
          expect(name).toBe(text.slice(start, end));
          expect(start).toBeGreaterThanOrEqual(entities[index - 1]?.end ?? 0);
          expect(salience >= 0 && salience <= 1).toBe(true);
        });
      }),
    );
  });

  it("does not change pre-tokenised input", () => {
    const tokens = ["Maria", "Keller", "wins", "", "a b", "__proto__"];
    expect(tagger.tagTokens(tokens)).toMatchObject({ tokens, sne: ["B-SNE", "I-SNE", ...Array(4).fill("O-SNE")] });
  });

  it("returns the same result after its word caches are evicted", () => {
    const text = "Maria Keller wins in Lisbon";
    const expected = tagger.tag(text);
    for (let batch = 0; batch < 21; batch++)
      tagger.tagTokens(Array.from({ length: 5000 }, (_, index) => `${batch}.${index}`));
    expect(tagger.tag(text)).toEqual(expected);
  });

  it("stops at MAX_TEXT_LENGTH on repetitive input", () => {
    for (const unit of ["a", "a-", "A.", "@a.b", "#", "l'", "1,", "Ab of ", "#A ", "\u0301", "Paris, "]) {
      const mentions = tagger.tag(`${unit.repeat(MAX_TEXT_LENGTH / unit.length + 1)} in Lisbon`);
      expect(mentions.at(-1)?.end ?? 0).toBeLessThanOrEqual(MAX_TEXT_LENGTH);
    }
  });
});

it.each([
  ["Côte d'Ivoire", "#CoteDIvoire", "cote d’ivoire's", "CÔTE D'IVOIRE 'S"],
  ["Gießen", "GIESSEN", "@giessen"],
  ["Diyarbakır", "DİYARBAKIR"],
  ["AT&T", "AT&amp;T"],
])("maps the variants of %s to one key", (...variants) => {
  expect(new Set(variants.map(toEntityKey)).size).toBe(1);
  expect(toEntityKey(variants[0])).toMatch(/^[a-z]{3,}$/);
});
