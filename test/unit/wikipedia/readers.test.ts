import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { InputError } from "../../../src/core/errors.ts";
import { MAX_PAGE_CHARACTERS, readDump } from "../../../src/wikipedia/dump/reader.ts";
import { readLabelledLinks } from "../../../src/wikipedia/labelled-mentions.ts";
import {
  buildDumpXml,
  buildPageXml,
  buildRedirectXml,
  createTemporaryPath,
  writeTemporaryFile,
} from "../../support/wiki-dumps.ts";

const multistream = readFileSync(new URL("../../fixtures/wikipedia/multistream.xml.bz2", import.meta.url));
const smallDump = buildDumpXml([
  buildPageXml("A & B", "x < y"),
  buildPageXml("Categorie:C", "z", { ns: 14 }),
  buildRedirectXml("D", "A & B"),
]);

function readPages(content) {
  const pages = [];
  readDump(writeTemporaryFile(content), (page, site) => pages.push({ ...page, base: site.articleBase }));
  return pages;
}

test("reads articles and redirects, with or without a byte-order mark, and derives an https article base", () => {
  const base = "https://nl.wikipedia.org/wiki/";
  expect(readPages(smallDump)).toEqual([
    { title: "A & B", text: "x < y", base },
    { title: "D", text: "#REDIRECT [[A & B]]", redirect: "A & B", base },
  ]);
  expect(readPages(`\ufeff${smallDump}`)).toEqual(readPages(smallDump));
});

test("reads every bzip2 stream, and characters that straddle chunks", () => {
  expect(readPages(multistream).map(({ title, text }) => [title, text])).toEqual([
    ["Été", "é".repeat(100_000)],
    ["Hiver", "[[Été]]"],
  ]);
});

test("reports truncation at any offset", () => {
  for (let end = 3; end < multistream.length; end += 7) {
    expect(() => readPages(multistream.subarray(0, end)), `at ${end}`).toThrow(/truncated/);
  }
  for (let end = 11; end < smallDump.length - 1; end += 7)
    expect(() => readPages(smallDump.slice(0, end))).toThrow(/truncated/);
});

test.each([
  ["an empty file", "", /not a Wikipedia dump/],
  ["posts", '{"text": "hello"}\n'.repeat(9000), /not a Wikipedia dump/],
  ["a web page", "<!DOCTYPE html><html><body>404</body></html>", /not a Wikipedia dump/],
  ["gzip", gzipSync(smallDump), /not a Wikipedia dump/],
  ["excessive nesting", `<mediawiki>${"<a>".repeat(1000)}`, /not a Wikipedia dump/],
  ["corrupt bzip2", Buffer.from(multistream).fill(7, 10, 12), /bzip2 data is corrupt/],
  ["malformed XML", smallDump.replace("</title>", "</tilte>"), /XML is malformed at line 2/],
  [
    "a javascript: base URL",
    buildDumpXml([buildPageXml("A", "b")], "javascript:alert(1)"),
    /<base> must be an http\(s\) URL/,
  ],
  [
    "an oversized page",
    buildDumpXml([buildPageXml("Big", "x".repeat(MAX_PAGE_CHARACTERS + 1))]),
    /"Big" has more than/,
  ],
  [
    "an oversized, unterminated page",
    `<mediawiki><page><title>Big</title><text>${"x".repeat(7 * MAX_PAGE_CHARACTERS)}`,
    /"Big" has/,
  ],
])("rejects %s", (_, content, message) => {
  expect(() => readPages(content)).toThrow(
    expect.objectContaining({ name: "InputError", message: expect.stringMatching(message) }),
  );
});

test("rejects a missing file and a directory", () => {
  expect(() => readDump(createTemporaryPath(), () => {})).toThrow(InputError);
  expect(() => readDump(".", () => {})).toThrow(/is a directory/);
});

test("reads both record layouts of labelled links, in UTF-16 with CRLF", async () => {
  const lines = [
    { text: "Go Kiwis", mention: "Kiwis", gold: "New_Zealand", candidates: ["kiwi", "New_Zealand"] },
    { text: "Zoë", mentions: [{ mention: "Zoë", gold: "https://en.wikipedia.org/wiki/Zo%C3%AB#Name" }] },
    { text: "Who", mentions: [{ mention: "Who", gold: null }] },
  ];
  const text = `\ufeff${lines.map((line) => JSON.stringify(line)).join("\r\n")}\r\n`;
  expect(await readLabelledLinks(writeTemporaryFile(Buffer.from(text, "utf16le")))).toMatchObject([
    { mention: "Kiwis", start: 3, gold: "New Zealand", candidateTitles: ["Kiwi", "New Zealand"] },
    { gold: "Zoë" },
    { gold: null },
  ]);
  await expect(readLabelledLinks(writeTemporaryFile('\n{"text": "a", "mention": "a"}'))).rejects.toThrow(
    /line 2: gold/,
  );
  await expect(readLabelledLinks(createTemporaryPath())).rejects.toThrow(InputError);
});
