import fc from "fast-check";
import { expect, test } from "vitest";
import { buildTitle } from "../../../../src/core/events/title.ts";

const TERMS = ["harbour", "bridge", "reopens"];

test.each([
  ["RT @news: BREAKING: Harbour Bridge reopens after storm https://t.co/abc", "Harbour Bridge reopens after storm"],
  ["VELMAR (AP) — Gov. Ames reopens the #HarbourBridge. More soon.", "Gov. Ames reopens the Harbour Bridge"],
  ["Harbour Bridge reopens to cars &amp; buses via @VelmarNews", "Harbour Bridge reopens to cars & buses"],
  ["Harbour Bridge reopens to all traffic, the mayor said at a confe…", "Harbour Bridge reopens to all traffic"],
  ["Harbour Bridge reopens for the County Cup. News came at noon.", "Harbour Bridge reopens for the County Cup"],
  ["Harbour Bridge reopens by the end of May. Buses return too.", "Harbour Bridge reopens by the end of May"],
  [
    "Dr. Ann J. Ames reopens St. Orla's Harbour Bridge. More soon.",
    "Dr. Ann J. Ames reopens St. Orla's Harbour Bridge",
  ],
  ["https://t.co/abc 🎉", "Harbour bridge reopens"],
])("the title of %j", (text, expected) => {
  expect(buildTitle([text], TERMS)).toBe(expected);
});

test.each([
  [
    "a list",
    "Velmar closes Harbour Bridge to private cars, buses, and bicycles in the busiest months of the coming summer holiday season",
    "Velmar closes Harbour Bridge to private cars, buses, and bicycles",
  ],
  [
    "a compound subject",
    "Transport Secretary Orla Venn and Harbour Bridge Authority Director General Tomas Brandt Junior will reopen it in May with a parade",
    "Transport Secretary Orla Venn and Harbour Bridge Authority Director General Tomas Brandt Junior will reopen",
  ],
  [
    "an introductory phrase",
    "After three long weeks of repairs to Harbour Bridge, the mayor reopens it in front of a very large and cheerful crowd",
    "After three long weeks of repairs to Harbour Bridge, the mayor reopens",
  ],
  [
    "a clause whose object is a hashtag",
    "Harbour Bridge reopens to cars and buses today after surviving #StormOdessa",
    "Harbour Bridge reopens to cars and buses today after surviving Storm Odessa",
  ],
])("a title does not end within %s", (_, text, expectedStart) => {
  expect(buildTitle([text], TERMS)).toContain(expectedStart);
});

test("another post's statement is preferred to the headline's question", () => {
  const texts = ["Will the Harbour Bridge ever be safe?", "Harbour Bridge reopens after three days of repairs"];
  expect(buildTitle(texts, TERMS)).toBe(texts[1]);
});

test("a title is one short line with no handle, link or truncated word", () => {
  const token = fc.constantFrom(
    ..."Harbour Bridge reopens after the storm, today. BREAKING: @desk #Velmar https://t.co/abc 🎉 \n ( “ &amp;".split(
      " ",
    ),
  );
  fc.assert(
    fc.property(fc.array(token, { maxLength: 40, size: "max" }), (tokens) => {
      const title = buildTitle([`${tokens.join(" ")} interrup…`], TERMS);
      expect(title).not.toMatch(/^$|[@#\n…]|http|interrup/i);
      expect(title.split(" ").length).toBeLessThanOrEqual(17);
    }),
  );
});
