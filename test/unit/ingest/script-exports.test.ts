// Artefacts of files exported by pandas, R and Python scripts.
import Papa from "papaparse";
import { expect, test } from "vitest";
import { POST_TIME, pickPostFields, readContent } from "../../support/ingest.ts";

const buildCsv = (...rows) =>
  Papa.unparse(rows.map((row, id) => ({ id, created_at: POST_TIME, user: "ann", text: "hello", ...row })));

test("each placeholder for a missing author is read as an empty user", async () => {
  const { posts } = await readContent(
    buildCsv(...["NA", "nan", "None", "[deleted]", "Nan", "@nan"].map((user) => ({ user }))),
  );
  expect(posts.map(({ user }) => user)).toEqual(["", "", "", "", "Nan", "nan"]);
});

test.each([
  `{'id': 5, 'name': 'Ann', 'screen_name': 'ann', 'description': '${"long ".repeat(200)}'}`,
  '{"username": "ann", "id": 5}',
  "User(id=5, screen_name='ann')",
])("a printed profile gives its handle (%#)", async (user) => {
  expect((await readContent(buildCsv({ user }))).posts).toMatchObject([{ user: "ann" }]);
});

test("printed bytes are decoded", async () => {
  const rawTexts = [String.raw`b'caf\xc3\xa9 \'A\'\n\\x41'`, `b"it's"`, "b'day at Zoë's'", "be 'quiet'"];
  const { texts } = await readContent(buildCsv(...rawTexts.map((text) => ({ text }))));
  expect(texts).toEqual(["café 'A'\n\\x41", "it's", ...rawTexts.slice(2)]);
});

test.each([
  `{"id":{"0":1790000000000000001,"1":2},"created_at":{"0":${POST_TIME},"1":${POST_TIME}},"user":{"0":"ann","1":null},"text":{"0":"a","1":"b"}}`,
  `{"0":{"id":1790000000000000001,"created_at":${POST_TIME},"user":"ann","text":"a"},"1":{"id":2,"created_at":${POST_TIME},"user":null,"text":"b"}}`,
])("a data frame's JSON is read as its rows (%#)", async (content) => {
  expect((await readContent(content)).posts.map(pickPostFields)).toEqual([
    { id: "1790000000000000001", time: POST_TIME, user: "ann", text: "a" },
    { id: "2", time: POST_TIME, user: "", text: "b" },
  ]);
});
