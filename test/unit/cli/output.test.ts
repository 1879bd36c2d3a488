import fc from "fast-check";
import Papa from "papaparse";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { formatCsvHeader, formatCsvRows } from "../../../cli/output/csv.ts";
import { formatInteger, quoteShellArgument } from "../../../cli/output/format.ts";
import { renderTable } from "../../../cli/output/table.ts";
import { sanitiseLines, sanitiseText, stringifySafeJson } from "../../../cli/output/terminal.ts";

const UNSAFE_CHARACTER = /[^\P{Cc}\n]|\p{Bidi_Control}/u;
const FRAGMENTS = [
  "a",
  "word",
  " ",
  "東京",
  "🔥",
  "é",
  "e\u0301",
  "שלום",
  "\u001b[31m",
  "\u009b",
  "\r",
  "\n",
  "\u202e",
  '"',
  ",",
];
const textArbitrary = fc.array(fc.constantFrom(...FRAGMENTS), { maxLength: 40 }).map((parts) => parts.join(""));
const createScreen = (width) => ({ width, isTerminal: false, hasColors: false });

test("sanitised text has no control characters, and JSON round-trips", () => {
  fc.assert(
    fc.property(fc.oneof(textArbitrary, fc.string({ unit: "binary" })), (input) => {
      for (const sanitise of [sanitiseText, sanitiseLines, stringifySafeJson])
        expect(sanitise(input)).not.toMatch(UNSAFE_CHARACTER);
      expect(sanitiseText(input)).not.toContain("\n");
      expect(JSON.parse(stringifySafeJson(input))).toBe(input);
    }),
  );
});

test("a table fits any screen, and drops no character", () => {
  const columns = [0, 1].map((index) => ({ title: "T", cell: (row) => row[index] }));
  const rows = fc.array(fc.tuple(textArbitrary, textArbitrary), { minLength: 1, maxLength: 4 });
  const countOccurrences = (haystack, character) => haystack.split(character).length;
  fc.assert(
    fc.property(rows, fc.integer({ min: 10, max: 120 }), (input, width) => {
      const table = renderTable(columns, input, createScreen(width));
      expect(table).not.toMatch(UNSAFE_CHARACTER);
      for (const line of table.split("\n")) expect(stringWidth(line)).toBeLessThanOrEqual(width);
      for (const character of ["東", "🔥", "w", "ש"])
        expect(countOccurrences(table, character)).toBe(countOccurrences(input.join(), character));
    }),
  );
});

test("columns align after wide characters, and numbers are right-aligned", () => {
  const columns = [
    { title: "Term", cell: ([term]) => term },
    { title: "Posts", cell: ([, posts]) => posts },
  ];
  const rows = Object.entries({ 東京都: 7, tram: 12345 });
  expect(renderTable(columns, rows, createScreen(80))).toBe("Term     Posts\n東京都       7\ntram    12,345\n");
});

test("on a terminal, right-to-left text is enclosed in left-to-right marks", () => {
  const table = renderTable([{ title: "", cell: () => "שלום" }], [0], { ...createScreen(80), isTerminal: true });
  expect(table).toBe("\u200eשלום\u200e\n");
});

test("CSV escapes text that a spreadsheet would evaluate or round", () => {
  const fields = { value: (value) => value, other: () => -1.5 };
  const escapedValues = ["=1+1", "+1", "-1", "@ann", " =A1", "=A1\nB", "1247242856026292224", "007", "12e5"];
  const unchangedValues = ['say "hi",\nthen go', "42", "20240506-0abc"];
  const csv = formatCsvHeader(fields) + formatCsvRows(fields, [...escapedValues, ...unchangedValues]);
  expect(csv.startsWith("\ufeffvalue,other\r\n")).toBe(true);
  expect(Papa.parse(csv, { header: true, skipEmptyLines: true }).data).toEqual(
    [...escapedValues.map((value) => `'${value}`), ...unchangedValues].map((value) => ({ value, other: "-1.5" })),
  );
});

test("integers get thousands separators, and shell arguments are quoted", () => {
  expect([0, 999, 1000, 1234567].map(formatInteger)).toEqual(["0", "999", "1,000", "1,234,567"]);
  expect(["data/a-1", "my store", "it's $x"].map(quoteShellArgument)).toEqual([
    "data/a-1",
    "'my store'",
    "'it'\\''s $x'",
  ]);
});
