import { expect, test, vi } from "vitest";
import { buildPlainPost, readContent } from "../../support/ingest.ts";

vi.mock("../../../src/ingest/limits.ts", async (original) => ({ ...(await original()), MAX_RECORD_LENGTH: 2 ** 17 }));

const posts = Array.from({ length: 4000 }, (_, id) => buildPlainPost(id + 1, `nº ${id} "]}, {"id": 🎉`));
const texts = posts.map(({ text }) => text);
const wrapper = { query: { items: [{ a: 1 }] }, posts, meta: { pages: [{ id: "x" }], note: "é ]}" }, count: 4000 };
const options = { chunkBytes: 2 ** 15, yields: true };

test.each([
  ["on one line", JSON.stringify(wrapper)],
  ["indented", JSON.stringify(wrapper, null, 2)],
  ["with nothing else", `${JSON.stringify({ data: posts })}\n`],
])("a wrapper longer than MAX_RECORD_LENGTH is read as its list: %s", async (_, content) => {
  const result = await readContent(content, options);
  expect(result.report.error).toBeUndefined();
  expect(result.report.skipped).toEqual({});
  expect(result.texts).toEqual(texts);
  expect((await readContent(`${content}\n${content}`, options)).texts).toEqual([...texts, ...texts]);
});

test.each([
  ["is truncated", JSON.stringify({ posts }).slice(0, -2), /cut short/],
  ["lacks its last brace", JSON.stringify({ posts }).slice(0, -1), /cut short/],
  ["has includes", JSON.stringify({ data: posts, includes: { users: [] } }), /includes/],
])("a long wrapper that %s is reported, and its posts are kept", async (_, content, error) => {
  const result = await readContent(content, options);
  expect(result.report.error).toMatch(error);
  expect(result.texts).toEqual(texts);
});

test("a long object that wraps no list of posts is rejected", async () => {
  expect((await readContent(JSON.stringify({ other: { posts } }), options)).report.error).toMatch(/line 1 is over/);
});
