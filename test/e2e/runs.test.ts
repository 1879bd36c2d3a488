import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { runCli, runCliForJsonLines, runCliOrThrow, spawnCli } from "../support/executable.ts";
import { createTemporaryDirectory } from "../support/posts.ts";
import { generateWeekLines } from "../support/week-store.ts";

const createStoreArgs = () => ["--store", join(createTemporaryDirectory(), "store")];
const createStdinOptions = (days) => ({ input: generateWeekLines(days).join("") });
const readDayStates = async (storeArgs) =>
  (await runCliForJsonLines(["status", ...storeArgs])).map(({ state }) => state);

test("run summarises a directory, keeps valid files when one is rejected, and reports missing history", async () => {
  const cwd = createTemporaryDirectory();
  mkdirSync(join(cwd, "more"));
  writeFileSync(join(cwd, "more/a.jsonl"), generateWeekLines([0]).toSpliced(2, 0, "{broken\n").join(""));
  writeFileSync(join(cwd, "README.md"), "Notes");
  writeFileSync(join(cwd, "b\u001b[2J.jsonl"), "%PDF-1.7\n");
  symlinkSync(cwd, join(cwd, "more/loop"));
  const { code, stdout, stderr } = await runCli(["run", ".", "--store", "my store"], { cwd });
  expect({ code, stdout }).toEqual({ code: 2, stdout: "" });
  for (const part of ["Read 400 posts", "more/a.jsonl:3: ", "README.md", "b [2J.jsonl: it is a PDF", "On AWS this"]) {
    expect(stderr).toContain(part);
  }
  expect(stderr).toMatch(/warming up.*3 more earlier days/);

  // The store is now inside the input directory, and must be skipped.
  const secondResult = await runCli(["ingest", ".", "--store", "my store"], { cwd });
  expect(secondResult.stderr).toContain("1 file could not be read");
  expect(await runCliForJsonLines(["status", "--store", join(cwd, "my store")])).toMatchObject([{ postCount: 400 }]);
});

test("a failed day exits with 1, does not affect other days, and can be resumed", async () => {
  const storeArgs = createStoreArgs();
  const { stderr } = await runCliOrThrow(["ingest", ...storeArgs], createStdinOptions([0, 1]));
  expect(stderr).toContain(`burstline reprocess --from 2024-05-01 --to 2024-05-02 ${storeArgs.join(" ")}`);

  const entries = readdirSync(join(storeArgs[1], "objects/posts"), { recursive: true, withFileTypes: true });
  const segmentPath = entries.flatMap((entry) => (entry.isFile() ? join(entry.parentPath, entry.name) : [])).sort()[1];
  const originalBytes = readFileSync(segmentPath);
  writeFileSync(segmentPath, "damaged");
  const failed = await runCli(["reprocess", "--from", "2024-05-01", "--to", "2024-05-02", ...storeArgs]);
  expect(failed).toMatchObject({ code: 1, stderr: expect.stringMatching(/2024-05-02: .*\n.*reprocess --resume/) });
  expect(await readDayStates(storeArgs)).toEqual(["warming-up", "failed"]);

  writeFileSync(segmentPath, originalBytes);
  await runCliOrThrow(["reprocess", "--resume", ...storeArgs]);
  expect(await readDayStates(storeArgs)).toEqual(["warming-up", "warming-up"]);
});

test("settings persist, and a run that changes them reprocesses every day unless it reads no posts", async () => {
  const storeArgs = createStoreArgs();
  await runCliOrThrow(["run", "-", "--lang", "NL,en", "--timezone", "utc", ...storeArgs], createStdinOptions([0]));
  expect((await runCli(["run", "--lang", "fr", ...storeArgs], { input: "\n" })).code).toBe(2);
  expect(await runCliForJsonLines(["settings", ...storeArgs])).toMatchObject([
    { languages: ["en", "nl"], timezone: "UTC" },
  ]);

  const { stderr } = await runCliOrThrow(["run", "--lang", "fr", ...storeArgs], createStdinOptions([12]));
  expect(stderr).toContain("Changed languages from en, nl to fr");
  expect(await readDayStates(storeArgs)).toEqual(["warming-up", "warming-up"]);
});

test("muting prints the reprocess command that applies it, and an erasure persists", async () => {
  const storeArgs = createStoreArgs();
  await runCliOrThrow(["run", ...storeArgs], createStdinOptions([1, 2, 3, 5]));
  const readEvents = () => runCliForJsonLines(["events", "--all", ...storeArgs]);
  const { headline } = (await readEvents()).find(({ terms }) => terms.includes("solheim"));

  const { stderr } = await runCliOrThrow(["settings", "--mute-term", "#Solheim", "ferry", ...storeArgs]);
  await runCliOrThrow(/burstline (reprocess .*)/.exec(stderr)[1].split(" "));
  expect((await readEvents()).flatMap(({ terms }) => terms)).not.toContain("solheim");
  expect(await runCliForJsonLines(["settings", "--unmute-term", "solheim", ...storeArgs])).toMatchObject([
    { mutedTerms: ["ferry"] },
  ]);

  for (const id of ["1.79E+18", "1790000000000000001,1790000000000000002"]) {
    const rejection = await runCli(["erase", "--post", id, ...storeArgs]);
    expect(rejection).toMatchObject({ code: 2, stderr: expect.stringContaining("Nothing was erased") });
  }
  const erased = await runCliOrThrow(["erase", "--post", `'${headline.id}`, ...storeArgs]);
  expect(erased).toMatchObject({
    stdout: expect.stringContaining("Erased 1 stored post,"),
    stderr: expect.stringContaining("not rewritten"),
  });
  await runCliOrThrow(["run", ...storeArgs], createStdinOptions([5]));
  expect((await runCliForJsonLines(["term", "ingrid", ...storeArgs])).at(-1).count).toBe(119);
  const [post] = await runCliForJsonLines(["entity", "Ingrid Solheim", "--posts", ...storeArgs]);
  await runCliOrThrow(["erase", "--post", `https://x.com/ann/status/${post.id}?s=20`, ...storeArgs]);
  const remainingPosts = await runCliForJsonLines(["entity", "Ingrid Solheim", "--posts", ...storeArgs]);
  expect(remainingPosts.map(({ id }) => id)).not.toContain(post.id);
});

test("Ctrl-C ends a run by its signal, and leaves a store that the same command finishes", async () => {
  const storeArgs = createStoreArgs();
  const { child, ended } = spawnCli(["run", ...storeArgs]);
  child.stdin.end(createStdinOptions([0, 1]).input);
  await vi.waitUntil(() => existsSync(join(storeArgs[1], "objects/posts")), { timeout: 60_000, interval: 5 });
  child.kill("SIGINT");
  expect(await ended).toMatchObject({ signal: "SIGINT", stderr: expect.stringMatching(/^Stopped\.[^\n]*\n$/m) });
  await runCliOrThrow(["run", ...storeArgs], createStdinOptions([0, 1]));
  expect((await runCliOrThrow(["status", ...storeArgs])).stdout).toMatch(
    /800 posts in 2 days.*succeeded.*interrupted/s,
  );
});

test("the demo is labelled synthetic and rejects a store that has other posts", async () => {
  const cwd = createTemporaryDirectory();
  const { stdout, stderr } = await runCliOrThrow(["demo"], { cwd });
  expect(stdout).toMatch(/Synthetic sample.*2024-05-14.*whale/s);
  expect(stderr).toContain("burstline serve --store .burstline-demo");
  expect(readdirSync(cwd)).toEqual([".burstline-demo"]);

  await runCliOrThrow(["ingest", "--store", ".burstline-demo"], { cwd, ...createStdinOptions([0]) });
  expect(await runCli(["demo"], { cwd })).toMatchObject({ code: 2, stderr: expect.stringContaining("other posts") });
});
