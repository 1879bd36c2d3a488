import { expect, test } from "vitest";
import { readContent } from "../../support/ingest.ts";

const readIds = async (content) => (await readContent(content)).posts.map(({ id }) => id);
const buildCsv = (ids) => `id,date,user,text\n${ids.map((id, row) => `${id},2024-03-05,ann,post ${row}\n`).join("")}`;

test("bare numbers above 2^53 stay exact, and text that looks like one is unchanged", async () => {
  const text = String.raw`:1765000000000000009, \"id\": 1765000000000000009}`;
  const formatLine = (id) => `{"id": ${id}, "created_at": 1709649009000000, "user": ${id}, "text":"${text}"}`;
  const ids = ["1765000000000000001", "1765000000000000002"];
  for (const content of [ids.map(formatLine).join("\n"), `[${ids.map(formatLine)}]`]) {
    const expected = ids.map((id) => ({ id, user: id, text: JSON.parse(`"${text}"`) }));
    expect((await readContent(content)).posts).toMatchObject(expected);
  }
});

test.each(["9.06E+17", '"9,06E+17"', "9.0612345678901e+17", "906123456789012000", "", "NaN", "#N/A"])(
  "the id %s merges no posts, and gives each the same id every time",
  async (id) => {
    const ids = await readIds(buildCsv([id, id, id]));
    expect(new Set(ids).size).toBe(3);
    expect(await readIds(buildCsv([id, id, id]).replaceAll("\n", "\r\n"))).toEqual(ids);
  },
);

test("posts with no id column differ by author, time or text alone", async () => {
  const rows = [
    "2024-03-05,ann,hi",
    "2024-03-05,bob,hi",
    "2024-03-06,ann,hi",
    "2024-03-05,ann,ho",
    "2024-03-05,ann,hi",
  ];
  const ids = await readIds(`date,user,text\n${rows.join("\n")}`);
  expect(new Set(ids).size).toBe(4);
  expect(ids[4]).toBe(ids[0]);
});

test("an exact id that happens to end in zeros is kept", async () => {
  const ids = ["906123456789012000", "906123456789012345", "1e5", "007"];
  expect(await readIds(buildCsv(ids))).toEqual(ids);
});
