import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Papa from "papaparse";
import { afterAll, beforeAll, expect, it } from "vitest";
import { withBackend } from "../../src/backends/open-backend.ts";
import { createSeededRandom } from "../../src/core/random.ts";
import { readLabelledEvents } from "../../src/queries/labels.ts";
import { changeSettings } from "../../src/storage/settings.ts";
import { runCli, runCliForJsonLines, runCliOrThrow } from "../support/executable.ts";

function generateWord(seed) {
  const random = createSeededRandom(seed);
  return Array.from({ length: 8 }, () => String.fromCharCode(97 + Math.floor(random() * 26))).join("");
}

/** Writes a week of background posts. Each of the last three days also has three small events and three large ones. */
function writeStream(path) {
  const lines = [];
  for (let day = 1; day <= 7; day++) {
    // Every day has the same background, so that none of it is bursty by chance.
    const random = createSeededRandom(5);
    const generateBackgroundWords = (count) =>
      Array.from({ length: count }, () => generateWord(Math.floor(random() * 150)));
    const addPost = (words) => {
      const time = Date.UTC(2024, 2, day) + Math.floor(random() * 86e6);
      const id = String(lines.length + 1);
      lines.push(JSON.stringify({ id, created_at: new Date(time), user: `user${id}`, text: words.join(" ") }));
    };
    for (let count = 0; count < 400; count++) addPost(generateBackgroundWords(8));
    for (const [event, size] of day < 5 ? [] : [10, 12, 14, 40, 50, 60].entries()) {
      const terms = [0, 1, 2, 3].map((term) => generateWord(1000 * day + 10 * event + term));
      for (let count = 0; count < size; count++) addPost([...terms, ...generateBackgroundWords(7)]);
    }
  }
  writeFileSync(path, lines.join("\n"));
  return path;
}

const directory = mkdtempSync(join(tmpdir(), "burstline-test-"));
const store = join(directory, "store");
const buildArguments = (line, ...rest) => [...line.split(" "), ...rest, "--store", store];
const runCommand = (line, ...rest) => runCliOrThrow(buildArguments(line, ...rest));
const readRows = (line) => runCliForJsonLines(buildArguments(line));
async function expectRejection(line, ...rest) {
  const { code, stderr } = await runCli(buildArguments(line, ...rest));
  expect(code).toBe(2);
  return stderr;
}
const writeInputFile = (name, text) => {
  writeFileSync(join(directory, name), text);
  return join(directory, name);
};
const DATE_RANGE = "--from 2024-03-05 --to 2024-03-07";
const isSmall = ({ postCount }) => Number(postCount) < 25;

beforeAll(() => runCommand("run", writeStream(join(directory, "posts.jsonl"))));
afterAll(() => rmSync(directory, { recursive: true }));

// These tests share one store, and each depends on the previous ones.
it("rejects training without labels", async () => {
  expect(await expectRejection("train significance")).toMatch(/0 significant and 0 insignificant.*label next/);
});

it("imports a completed sheet atomically", async () => {
  const sheet = Papa.parse((await runCommand("label next --top 50 --format csv")).stdout.trim(), { header: true }).data;
  expect(sheet).toHaveLength(18);
  // The opposite of the bundled model's preference: only small events are significant.
  const completedSheet = sheet.map((row) => ({ ...row, verdict: isSmall(row) ? "Yes" : "no" }));
  const invalidFile = writeInputFile(
    "wrong.csv",
    Papa.unparse([...completedSheet, { ...completedSheet[0], id: "20240305-00000000000" }]),
  );
  expect(await expectRejection("label import --as ada", invalidFile)).toMatch(/row 20: there is no event/);
  expect((await runCommand("label export")).stdout).toBe("");

  expect(
    (await runCommand("label import --as ada", writeInputFile("sheet.csv", Papa.unparse(completedSheet)))).stdout,
  ).toMatch(/18 labels/);
  expect((await runCommand("label --as ada")).stderr).toMatch(/no event left/);
});

it("measures agreement with a second labeller, whose latest verdict counts", async () => {
  const events = await readRows("label next --as bo --top 50");
  const [small, large] = [events.find(isSmall), events.find((event) => !isSmall(event))];
  for (const [{ id }, verdict] of [
    [small, "no"],
    [small, "significant"],
    [large, "insignificant"],
  ]) {
    await runCommand(`label set ${id} ${verdict} --as bo`);
  }
  expect(await readRows("label agreement")).toEqual([{ labellers: ["ada", "bo"], events: 2, agreed: 2, kappa: 1 }]);
});

it("prints the paper's table", async () => {
  const table = await readRows("evaluate significance");
  expect(table.map(({ features }) => features)).toEqual(["DF", "SIM", "BST", "All"]);
  expect(table[0]).toMatchObject({ strict: { f1: 1 }, lax: { f1: 1 } });
});

it("scores with a trained model, and with the bundled one once that is restored", async () => {
  const listTopEventIsSmall = async () =>
    (await readRows(`events ${DATE_RANGE} --all`)).filter(({ rank }) => rank === 1).map(isSmall);
  expect(await listTopEventIsSmall()).toEqual([false, false, false]);
  expect(await runCommand("train significance")).toMatchObject({
    stdout: expect.stringMatching(/model 1 is now in use: 9 significant and 9 insignificant/),
    stderr: expect.stringMatching(/out of date.*reprocess/),
  });
  await runCommand(`reprocess ${DATE_RANGE}`);
  expect(await listTopEventIsSmall()).toEqual([true, true, true]);

  expect(await expectRejection("models restore significance 2")).toMatch(/no version 2/);
  await runCommand("models restore significance default");
  expect((await readRows("models")).filter(({ kind }) => kind === "significance")).toMatchObject([
    { version: "default", active: true },
    { version: 1, active: false },
  ]);
  await runCommand(`reprocess ${DATE_RANGE}`);
  expect(await listTopEventIsSmall()).toEqual([false, false, false]);
});

it("keeps labels when their events change, and exports them without text", async () => {
  const readLabelled = () => withBackend({ store }, (backend) => readLabelledEvents(backend));
  const before = await readLabelled();
  const mutedTerms = before.events.map(({ terms }) => terms[0]);
  await withBackend({ store }, ({ objects }) => changeSettings(objects, { mutedTerms }));
  await runCommand(`reprocess ${DATE_RANGE}`);
  const after = await readLabelled();
  expect(after.events.filter(({ id }) => before.events.some((event) => event.id === id))).toEqual([]);
  expect(after).toMatchObject({ unmatched: 0, events: { length: 18 } });
  for (const event of after.events) expect(event.labels[0].verdict === "significant").toBe(isSmall(event));

  const { stdout } = await runCommand("label export");
  expect(stdout).not.toContain(mutedTerms[0]);
  await runCommand("label import", writeInputFile("labels.jsonl", stdout));
  expect((await runCommand("label export")).stdout).toBe(stdout);
});
