import { expect, it } from "vitest";
import { parseLabelFile } from "../../../src/ingest/label-file.ts";

const parseLabels = (text, encoding = "utf8") =>
  parseLabelFile(Buffer.from(text, encoding), "f", "ada").map(({ location, ...row }) => row);

const EXPECTED = [
  { id: "a", verdict: "significant", labeller: "ada" },
  { id: "c", verdict: "doubtful", labeller: "Zoë" },
];

it.each([
  ["commas", "id,verdict,labeller\na,significant,\nb,,\nc,?,Zoë\n", "utf8"],
  ["semicolons, as typed", "\ufeffID; Verdict ;Labeller\r\n a ; YES ;\r\nb\r\nc;d; Zoë\r\n;;\r\n", "utf8"],
  ["a spreadsheet's Unicode text", "\ufeffid\tverdict\tlabeller\r\na\ts\t\r\nc\tDoubtful\tZoë", "utf16le"],
  [
    "JSON Lines",
    '{"id":"a","verdict":"y"}\r\n{"id":"b","verdict":null}\n\n{"id":"c","verdict":"?","labeller":"Zoë"}',
    "utf8",
  ],
])("reads %s", (_, text, encoding) => expect(parseLabels(text, encoding)).toEqual(EXPECTED));

it.each([
  ["id,verdict\na,yes\nb,maybe", /f, row 3: verdict must be significant/],
  ['{"id":"a","verdict":"y"}\n{"id"', /f, line 2: not JSON/],
  ['{"id":"a"}', /line 1: verdict is missing/],
  ["event,label\na,yes", /columns id and verdict/],
  ['id,verdict\na,"yes\nb,no', /unterminated/i],
])("rejects %j", (text, message) => expect(() => parseLabels(text)).toThrow(message));
