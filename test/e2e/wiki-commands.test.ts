import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { getDistPath } from "../../src/backends/manifest.ts";
import { withBackend } from "../../src/backends/open-backend.ts";
import { saveSalienceLabels } from "../../src/storage/labels.ts";
import { storePosts } from "../support/posts.ts";
import {
  buildDumpXml,
  buildMercuryPages,
  createTemporaryPath,
  linkMention,
  writeTemporaryFile,
} from "../support/wiki-dumps.ts";

const runCli = (args, input = "") =>
  spawnSync(process.execPath, [getDistPath("cli", "burstline.mjs"), ...args], { input, encoding: "utf8" });

async function storeDashboardLabels({ objects }) {
  const date = "2024-05-14";
  await storePosts(objects, [{ id: "1", time: Date.parse(date), user: "ann", text: "Go Smith and Jones" }]);
  const spans = [
    { start: 3, end: 8, salient: true, article: "https://nl.wikipedia.org/wiki/Smith_12" },
    { start: 13, end: 18, salient: false },
  ];
  for (const [labeller, postId] of ["a1", "b1", "c2"]) {
    await saveSalienceLabels(objects, [
      { labeller, spans, date, postId, eventId: "e", labelledAt: `${date}T12:00:00Z` },
    ]);
  }
}

test("builds from standard input, evaluates, and learns from a file and the dashboard", async () => {
  const store = createTemporaryPath();
  const run = (args, input = "") => runCli([...args, "--store", store], input);
  expect(run(["wiki", "build", "-"], buildDumpXml(buildMercuryPages()).slice(0, -50))).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/truncated/),
  });
  expect(run(["train", "linking"])).toMatchObject({ status: 2, stderr: expect.stringMatching(/no Wikipedia index/) });
  expect(run(["wiki", "build", "-"], buildDumpXml(buildMercuryPages())).stdout).toMatch(
    /Version 1 .* 124 articles, 1 redirect, 150 links/,
  );
  const { linker, baseline } = JSON.parse(run(["evaluate", "linking", "--format", "jsonl"]).stdout);
  expect(linker.f).toBeGreaterThan(baseline.f);

  await withBackend({ store }, storeDashboardLabels);
  const file = writeTemporaryFile(JSON.stringify({ text: "Smith again", mention: "Smith", gold: "Smith 12" }));
  expect(run(["train", "linking", file]).stdout).toMatch(/3 labelled mentions, 2 from the dashboard/);
  const link = await withBackend({ store }, ({ objects }) => linkMention({ objects, version: 2 }, "Smith"));
  expect(link).toBe("https://nl.wikipedia.org/wiki/Smith_12");
});

test("evaluates a file's own candidates without a store", () => {
  const lines = Array.from({ length: 40 }, (_, index) => {
    const mention = `Name${index}`;
    return JSON.stringify({ text: mention, mention, candidates: ["Other thing", mention], gold: mention });
  });
  const { stdout } = runCli([
    "evaluate",
    "linking",
    writeTemporaryFile(lines.join("\n")),
    "--store",
    createTemporaryPath(),
  ]);
  expect(stdout).toMatch(/First candidate +40 +0 .*\nTweet Linker +40 +40 /);
});
