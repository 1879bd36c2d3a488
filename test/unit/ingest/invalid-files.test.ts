import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { FORMAT_WRITERS } from "../../../bench/format-writers.ts";
import { isIgnoredPath } from "../../../src/ingest/ignored-paths.ts";
import { buildPlainPost, buildPosts, formatJsonLines, pickPostFields, readContent } from "../../support/ingest.ts";

test("invalid lines are skipped and reported by line, with none of their text", async () => {
  const formatValidLine = (id) => JSON.stringify(buildPlainPost(id));
  const lines = [
    'ret"}',
    formatValidLine(1),
    '{"id":"2","text":"secret',
    formatValidLine(3),
    "42",
    formatValidLine(4),
    '{"id":"5","note":"secret"}',
    formatValidLine(6),
  ];
  const { texts, report } = await readContent(lines.join("\n"));
  expect(texts).toEqual(["post 1", "post 3", "post 4", "post 6"]);
  expect(report.problems.map(({ line }) => line)).toEqual([1, 3, 5, 7]);
  expect(report.error).toBeUndefined();
  expect(JSON.stringify(report)).not.toContain("secret");
});

test("an invalid object in an indented array is skipped", async () => {
  const content = JSON.stringify([buildPlainPost(1), buildPlainPost(2), buildPlainPost(3)], null, 2).replace(
    '"post 2"',
    '"post 2',
  );
  const { texts, report } = await readContent(content);
  expect(texts).toEqual(["post 1", "post 3"]);
  expect(report.problems).toEqual([{ line: 8, reason: "not valid JSON" }]);
});

test("a mostly unreadable file is rejected with the cause, and stores nothing", async () => {
  const undated = { ...buildPlainPost(2), created_at: "soon" };
  const { posts, report } = await readContent(formatJsonLines(buildPlainPost(1), undated, undated));
  expect(report).toMatchObject({ posts: 0, error: "2 of 3 records are unreadable (line 2: unreadable date)" });
  expect(posts).toEqual([]);
});

test("reading stops once invalid records dominate, and the earlier posts are kept", async () => {
  const { report } = await readContent(
    formatJsonLines(buildPlainPost(1)).repeat(1500) + "not a post any more\n".repeat(500_000),
  );
  expect(report).toMatchObject({ posts: 1500, error: expect.stringMatching(/line 1501: not valid JSON.*stopped/) });
  expect(report.skipped["not valid JSON"]).toBeLessThan(20_000);
});

test.each([
  [Buffer.from("PK\x03\x04 and so on"), /zip archive or a workbook/],
  [gzipSync(Buffer.concat([Buffer.alloc(257, 97), Buffer.from("ustar\0")])), /tar archive/],
  ["%PDF-1.7", /PDF/],
  ["<!doctype html><title>Sign in</title>", /HTML/],
  ["Dear diary\nNothing happened", /not a file of posts/],
  ["name,price\npear,2\n", /no field for the text/],
  ['{"name": "burstline"}', /no field for the text/],
  [Buffer.from(formatJsonLines(buildPlainPost(1)), "utf16le"), /--encoding utf-16le/],
  ["window.YTD.like.part0 = []", /tweets\.js/],
])("the error for an unsupported file names its type and the expected formats (%#)", async (content, message) => {
  const { error } = (await readContent(content)).report;
  expect(error).toMatch(message);
  expect(error).toContain("expected");
});

test("an empty file is not an error", async () => {
  expect((await readContent("")).report).toEqual({
    posts: 0,
    deletions: 0,
    problems: [],
    skipped: { "file with no records": 1 },
  });
});

describe("a truncated file", () => {
  test.each([
    ["plain", 40],
    ["CSV", 40],
    ["CSV", 5000],
    ["JSON array", 5000],
  ])("yields the complete posts of gzipped %s (%d), and an error", async (format, count) => {
    const expectedPosts = buildPosts(count);
    const compressed = gzipSync(FORMAT_WRITERS[format].write(expectedPosts));
    const { posts, report } = await readContent(compressed.subarray(0, Math.floor(compressed.length * 0.8)));
    expect(posts.length).toBeGreaterThan(count / 2);
    expect(posts.map(pickPostFields)).toEqual(expectedPosts.slice(0, posts.length));
    expect(report).toMatchObject({ posts: posts.length, error: "the gzip data is cut short" });
  });

  test("yields the complete objects of an array", async () => {
    const { texts, report } = await readContent(
      JSON.stringify([buildPlainPost(1), buildPlainPost(2), buildPlainPost(3)]).slice(0, -9),
    );
    expect(texts).toEqual(["post 1", "post 2"]);
    expect(report.error).toMatch(/cut short/);
  });
});

test("concatenated gzip members with trailing padding are all read", async () => {
  const content = Buffer.concat([
    gzipSync(formatJsonLines(buildPlainPost(1))),
    gzipSync(formatJsonLines(buildPlainPost(2))),
    Buffer.alloc(300),
  ]);
  const { texts, report } = await readContent(content, { chunkBytes: 50 });
  expect(texts).toEqual(["post 1", "post 2"]);
  expect(report.error).toBeUndefined();
});

describe("past a limit, a file is rejected", () => {
  test("for an unterminated line", async () => {
    expect((await readContent(`{"text":"${"a".repeat(33 * 2 ** 20)}`)).report.error).toMatch(/line 1 is over 32 MB/);
  });

  test.each(["[".repeat(200), `{"a":${"[".repeat(2 ** 21)}\n`])("for deep nesting (%#)", async (content) => {
    expect((await readContent(content)).report.error).toMatch(/nested more than 100 deep/);
  });

  test("for an excessive compression ratio", async () => {
    const member = gzipSync(`${" ".repeat(2 ** 16)}\n`.repeat(64));
    expect((await readContent(Buffer.concat(Array(1000).fill(member)))).report.error).toMatch(
      /over 500 times its size/,
    );
  });
});

test("no corruption of a file of any format makes reading throw", async () => {
  const samples = Object.values(FORMAT_WRITERS).map(({ write }) => write(buildPosts(3)));
  const replacementText = fc.constantFrom("", '"', "\n", "null", "[", "{}", "}", ",", "\ufeff", "\\", "1e999", "\r");
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(30), replacementText), { minLength: 1, maxLength: 4 });
  const property = fc.asyncProperty(fc.constantFrom(...samples), edits, async (sample, edits) => {
    const applyEdit = (text, [offset, deleteCount, insertion]) =>
      text.slice(0, offset % text.length) + insertion + text.slice((offset % text.length) + deleteCount);
    const { posts, report } = await readContent(edits.reduce(applyEdit, sample));
    expect(report.posts).toBe(posts.length);
    for (const { id, time, text } of posts) expect(id !== "" && text !== "" && Number.isInteger(time)).toBe(true);
  });
  await fc.assert(property, { numRuns: 600 });
});

test("documentation, hidden files and media in a directory are ignored, and data files are not", () => {
  const ignoredPaths = [
    ".DS_Store",
    "a/.git/config",
    "README.md",
    "LICENSE",
    "data/like.js",
    "data/tweets_media/1.jpg",
  ];
  const dataPaths = [
    "data/tweets.js",
    "data/tweets-part1.js",
    "my-tweets.js",
    "a.csv",
    "2024-03-05",
    "posts.txt",
    "assets/posts.jsonl.gz",
  ];
  expect(
    [...ignoredPaths, "Your archive.html", "data/deleted-tweets.js", ...dataPaths].filter(
      (path) => !isIgnoredPath(path),
    ),
  ).toEqual(dataPaths);
});
