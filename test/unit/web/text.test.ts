import fc from "fast-check";
import { expect, test } from "vitest";
import { decodeSegment, links } from "../../../web/lib/links.ts";
import { detectTextDirection, formatHeadline, parseHttpsUrl, splitAtSpans } from "../../../web/lib/text.ts";

test("segments concatenate to the text, for any spans", () => {
  const span = fc.record({ start: fc.nat(30), end: fc.nat(30) });
  fc.assert(
    fc.property(fc.string({ unit: "grapheme" }), fc.array(span), (text, spans) => {
      const segments = splitAtSpans(text, spans);
      expect(segments.map((segment) => segment.text).join("")).toBe(text);
      for (const { text: part, span } of segments) if (span) expect(part).toBe(text.slice(span.start, span.end));
    }),
  );
});

test("terms round-trip through their URL and the router's decodeURI", () => {
  const term = fc.oneof(fc.string({ unit: "grapheme" }), fc.string({ unit: fc.constantFrom(..."%25,/#?Fé") }));
  fc.assert(
    fc.property(fc.array(term, { minLength: 1 }), (terms) => {
      const [, , segment, ...rest] = decodeURI(links.terms(...terms)).split("/");
      expect(rest).toEqual([]);
      expect(segment.split(",").map(decodeSegment)).toEqual(terms);
    }),
  );
});

test.each([
  ["RT @someone_with_a_long_name: مرحبا https://example.com/a/long/address", "rtl"],
  ["שלום עולם BBC", "rtl"],
  ["مرحبا means hello in Arabic", "ltr"],
  ["2024 🎉", "ltr"],
])("%s has direction %s", (text, direction) => expect(detectTextDirection(text)).toBe(direction));

test.each(["javascript:alert(1)", "http://example.com", "//example.com", "data:text/html,x", "https://", null])(
  "%s is not an https URL",
  (text) => expect(parseHttpsUrl(text)).toBeUndefined(),
);

test("a headline drops URLs and the repost prefix, unless nothing else remains", () => {
  expect(formatHeadline("RT @port: Bridge\nreopens https://example.com/a")).toBe("Bridge reopens");
  expect(formatHeadline("https://example.com/a")).toBe("https://example.com/a");
});
