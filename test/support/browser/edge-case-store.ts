import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { writeDemoStream } from "../../../src/demo/demo-stream.ts";
import { runCli, runCliOrThrow } from "../executable.ts";

export const MARKUP = `<img src=x onerror=alert(1)> <script>alert(2)</script> <b>Quillon Viaduct</b> collapses <a href="javascript:alert(3)">here</a>`;
const LINKS = `javascript:alert(4) http://plain.example/a https://secure.example/${"b".repeat(200)}`;
export const ARABIC = "افتتاح المكتبة الجديدة قرب الميناء صباح اليوم";

/** Eight words that are unique to `postIndex`, so that the posts are not near-duplicates of each other. */
const buildUniqueWords = (postIndex: number, letters: string) =>
  Array.from({ length: 8 }, (_, word) =>
    [postIndex % 8, postIndex >> 3, word, word].map((digit) => letters[digit]).join(""),
  ).join(" ");

function buildEventPosts(name: string, buildText: (postIndex: number) => string) {
  return Array.from({ length: 64 }, (_, index) => ({
    id: `${name}${index}`,
    created_at: `2024-05-14T12:${String(index % 60).padStart(2, "0")}:00Z`,
    user: `<i>${name}${index}</i>`,
    text: buildText(index),
  }));
}

/** The demo's stream with markup and Arabic on 14 May, a gap on the 15th, and a 16th whose stored posts are damaged. */
export async function populateEdgeCaseStore(store: string, temporaryDirectory: string) {
  const input = join(temporaryDirectory, "input");
  await writeDemoStream(input);
  const posts = [
    ...buildEventPosts("markup", (index) => `${MARKUP} ${buildUniqueWords(index, "bakedilo")} ${LINKS}`),
    ...buildEventPosts("arabic", (index) => `BBC ${ARABIC} ${buildUniqueWords(index, "بتجدرسعق")}`),
    ...buildEventPosts("late", (index) => `Late ${index}`).map((post) => ({
      ...post,
      created_at: "2024-05-16T09:00:00Z",
    })),
  ];
  writeFileSync(join(input, "awkward.jsonl"), posts.map((post) => JSON.stringify(post)).join("\n"));
  await runCliOrThrow(["ingest", input, "--store", store]);
  for (const file of readdirSync(store, { recursive: true, withFileTypes: true })) {
    const path = join(file.parentPath, file.name);
    if (file.isFile() && path.includes("2024-05-16")) writeFileSync(path, "damaged");
  }
  const { stderr } = await runCli(["reprocess", "--from", "2024-05-01", "--to", "2024-05-16", "--store", store]);
  expect(stderr).toContain("2024-05-16");
}
