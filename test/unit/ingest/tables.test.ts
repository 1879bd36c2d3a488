import { expect, test } from "vitest";
import { POST_TIME, pickPostFields, readContent } from "../../support/ingest.ts";

const TIMESTAMP = "2024-03-05 14:30:09";
const CLEAN_CSV = `id,created_at,user,text\n1,${TIMESTAMP},ann,"Café, ""ok""\nnow"\n2,${TIMESTAMP},bob,plain\n`;
const expected = [
  { id: "1", time: POST_TIME, user: "ann", text: 'Café, "ok"\nnow' },
  { id: "2", time: POST_TIME, user: "bob", text: "plain" },
];
const replaceDelimiter = (delimiter) => CLEAN_CSV.replace(/,(?! )/g, delimiter);
const encodeUtf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");

test.each([
  ["a byte-order mark", `\ufeff${CLEAN_CSV}`],
  ["UTF-16 and tabs", encodeUtf16(replaceDelimiter("\t"))],
  ["big-endian UTF-16", encodeUtf16(CLEAN_CSV).swap16()],
  ["CRLF", CLEAN_CSV.replaceAll("\n", "\r\n")],
  ["CR", CLEAN_CSV.replaceAll("\n", "\r")],
  ["mixed line ends", CLEAN_CSV.replace('now"\n', 'now"\r\n')],
  ["no last line end", CLEAN_CSV.trimEnd()],
  ["semicolons", replaceDelimiter(";")],
  ["pipes", replaceDelimiter("|")],
  ["Excel's sep line", `sep=;\n${replaceDelimiter(";")}`],
  ["a title", `Posts, March "2024\n\n,,,\n${CLEAN_CSV}`],
  ["empty rows", `${CLEAN_CSV.replace("\n2", "\n\n,,,\n2")}\n\n`],
  ["other headings", CLEAN_CSV.replace("id,created_at,user,text", '"Tweet Id", DATE ,Screen Name,Full_Text')],
  [
    "a second header in another order",
    CLEAN_CSV.replace(/2,2024.*\n/, `\ufefftext,id,user,date\nplain,2,bob,${TIMESTAMP}\n`),
  ],
  ["ids kept from a spreadsheet", CLEAN_CSV.replace("\n1,", '\n"=""1""",').replace("\n2,", "\n2.0,")],
])("a table with %s reads like a clean one", async (_, content) => {
  const result = await readContent(content, { chunkBytes: 7 });
  expect(result.posts.map(pickPostFields)).toEqual(expected);
  expect(result.report.problems).toEqual([]);
});

test("a legacy encoding is rejected unless specified, and a byte-order mark overrides the option", async () => {
  const content = Buffer.from(CLEAN_CSV, "latin1");
  const rejected = await readContent(content);
  expect(rejected.report.error).toMatch(/^line 2 is not UTF-8.*--encoding windows-1252/);
  expect(rejected.posts).toEqual([]);
  expect((await readContent(content, { encoding: "ansi" })).report.error).toMatch(/"ansi" is not an encoding/);
  expect((await readContent(content, { encoding: "windows-1252" })).posts.map(pickPostFields)).toEqual(expected);
  expect((await readContent(encodeUtf16(CLEAN_CSV), { encoding: "windows-1252" })).posts.map(pickPostFields)).toEqual(
    expected,
  );
});

test("windows-1252 is not decoded as Latin-1", async () => {
  const content = Buffer.from(`date,text\n${TIMESTAMP},\x93\x805\x94\n`, "latin1");
  expect((await readContent(content, { encoding: "windows-1252" })).texts).toEqual(["“€5”"]);
});

test("a UTF-8 file with one truncated character is read", async () => {
  const content = Buffer.concat([Buffer.from(`${CLEAN_CSV}3,${TIMESTAMP},cy,caf`), Buffer.of(0xc3)]);
  expect((await readContent(content)).texts).toEqual([...expected.map(({ text }) => text), "caf\ufffd"]);
});

test("unrecognised columns are rejected unless specified", async () => {
  const content = CLEAN_CSV.replace("id,created_at,user,text", "nr,wanneer,wie,tekst");
  expect((await readContent(content)).report.error).toMatch(/no field for the text.*--columns/);
  const columns = { id: "nr", time: "Wanneer", user: "wie", text: "tekst" };
  expect((await readContent(content, { columns })).posts.map(pickPostFields)).toEqual(expected);
  expect((await readContent(content, { columns: { ...columns, user: "who" } })).report.error).toMatch(
    /no field named "who"/,
  );
});

test("a date, a time and an offset in separate columns are combined", async () => {
  const result = await readContent("id,date,time,timezone,username,tweet\n1,2024-03-05,15:30:09,+0100,ann,hi\n");
  expect(result.posts).toMatchObject([{ time: POST_TIME }]);
  const twint = "id,created_at,date,time,timezone,tweet\n1,2024-03-05 20:00:09 IST,2024-03-05,20:00:09,530,hi\n";
  expect((await readContent(twint)).posts).toMatchObject([{ time: POST_TIME }]);
});

test("a column whose name ends in UTC is not read in the stream's zone", async () => {
  const result = await readContent(`id,timestamp_utc,text\n1,${TIMESTAMP},hi\n`, { timezone: "Asia/Tokyo" });
  expect(result.posts).toMatchObject([{ time: POST_TIME }]);
});

test("literal quotes in an unquoted file do not merge rows", async () => {
  const texts = ['"Hello" she said', '"It begins', "in between", 'and ends"', '"never closed', "last"];
  const result = await readContent(
    `id\tdate\ttext\n${texts.map((text, id) => `${id}\t${TIMESTAMP}\t${text}\n`).join("")}`,
  );
  expect(result.texts).toEqual(texts);
});

test("quotes escaped with backslashes are unescaped", async () => {
  expect((await readContent(`id,date,text\n1,${TIMESTAMP},"a \\"b\\" c, d"\n`)).texts).toEqual(['a "b" c, d']);
});

test("an invalid row is reported with its line number, and adjacent rows are read", async () => {
  const rows = [
    `3,${TIMESTAMP},cy,"cut sho`,
    `4,${TIMESTAMP},di,"fine"`,
    `5,${TIMESTAMP},ed,one,two`,
    "6",
    `7,${TIMESTAMP},flo,last`,
  ];
  const result = await readContent(`Title\n${CLEAN_CSV}${rows.join("\n")}`);
  expect(result.posts.map(({ id }) => id)).toEqual(["1", "2", "4", "7"]);
  expect(result.report.problems).toEqual([
    { line: 6, reason: "unbalanced quotes" },
    { line: 8, reason: "more cells than the header has" },
    { line: 9, reason: "fewer cells than the header has" },
  ]);
});
