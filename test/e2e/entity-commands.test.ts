import { spawnSync } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { getDistPath } from "../../src/backends/manifest.ts";
import { withBackend } from "../../src/backends/open-backend.ts";
import { listSalienceLabels, saveSalienceLabels } from "../../src/storage/labels.ts";
import { createTemporaryDirectory, storePosts } from "../support/posts.ts";
import { buildDumpXml, buildMercuryPages } from "../support/wiki-dumps.ts";

const createCliRunner =
  (cwd = createTemporaryDirectory()) =>
  (command, input = "") =>
    spawnSync(process.execPath, [getDistPath("cli", "burstline.mjs"), ...command.split(" ")], {
      cwd,
      input,
      encoding: "utf8",
    });

const formatJsonLines = (records) => records.map((record) => JSON.stringify(record)).join("\n");
const parseJsonLines = (output) =>
  output
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

describe("tag", () => {
  it("writes one output line for each input line, and creates no store", () => {
    const directory = createTemporaryDirectory();
    const { stdout, status } = createCliRunner(directory)(
      "tag",
      "Maria Keller wins again\n\nso tired\r\nFloods in Lisbon\u001b[2J",
    );
    expect(stdout).toMatch(/^Maria Keller \([\d.]+\)\n\n\nLisbon \([\d.]+\)\n$/);
    expect([status, readdirSync(directory)]).toEqual([0, []]);
  });

  it("reads UTF-16 JSON Lines with CRLF, and continues after an invalid line", () => {
    const lines = [
      '{"tokens":["Maria","Keller","wins"],"id":"7"}',
      "{oops",
      formatJsonLines([{ text: "a ".repeat(50_001) }]),
      '{"text":"in Lisbon"}',
    ];
    const { stdout, stderr, status } = createCliRunner()(
      "tag --format jsonl",
      Buffer.from(`\ufeff${lines.join("\r\n")}`, "utf16le"),
    );
    expect(parseJsonLines(stdout)).toMatchObject([
      { id: "7", sne: ["B-SNE", "I-SNE", "O-SNE"], entities: [{ name: "Maria Keller", salient: true, link: null }] },
      { tokens: [], error: "not JSON" },
      { tokens: [], error: expect.stringMatching(/longer than 100,000/) },
      { tokens: ["in", "Lisbon"], sne: ["O-SNE", "B-SNE"] },
    ]);
    expect([status, stderr]).toEqual([2, expect.stringMatching(/Line 2: not JSON/)]);
  });

  it("rejects a line that exceeds the length limit", () => {
    expect(createCliRunner()("tag", "a".repeat(5e6))).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/Line 1 is longer/),
    });
  });

  it("links with the store's index", () => {
    const run = createCliRunner();
    run("wiki build -", buildDumpXml(buildMercuryPages()));
    expect(run("tag", "We looked at Mercury tonight").stdout).toMatch(/^Mercury \(.*\) https:.*wiki\/Mercury/);
  });
});

describe("salience labels that prefer the city to the person", () => {
  const people = ["Maria Keller", "John Barnes", "Priya Nair", "Tom Okafor", "Anna Berg", "Luis Ortega"];
  const cities = ["Lisbon", "Nairobi", "Oslo", "Denver", "Madrid", "Toronto", "Dublin"];
  const posts = people.flatMap((person) =>
    cities.map((city) => ({ text: `${person} speaks in ${city}`, salient: [city] })),
  );
  const unseenText = "Peter Novak speaks in Vienna";

  function createRunnerWithLabels() {
    const directory = createTemporaryDirectory();
    writeFileSync(join(directory, "labels.jsonl"), formatJsonLines(posts));
    return createCliRunner(directory);
  }

  it("train the store's model from a file", () => {
    const run = createRunnerWithLabels();
    expect(run("tag", unseenText).stdout).toMatch(/^Peter Novak/);
    expect(run("train salience labels.jsonl").stdout).toMatch(/model 1 .* 42 labelled posts/);
    expect(run("tag", unseenText).stdout).toMatch(/^Vienna \([\d.]+\)\n$/);
    expect(run("tag", "Sofia Lindqvist has won the prize").stdout).toMatch(/^Sofia Lindqvist/);
  });

  it("are learnt in cross-validation, and not by the bundled model", () => {
    const run = createRunnerWithLabels();
    const rows = parseJsonLines(run("evaluate salience labels.jsonl --by-feature --format jsonl").stdout);
    expect(rows.map(({ model }) => model.replace(/CRF, | features/g, ""))).toEqual([
      "tagger",
      "word",
      "POS",
      "chunk",
      "entity",
      "all",
    ]);
    expect(rows[0].span.f).toBeGreaterThan(0.95);
    expect(parseJsonLines(run("evaluate salience labels.jsonl --as-is --format jsonl").stdout)[0].span.f).toBeLessThan(
      0.7,
    );
  });

  it("train it from the dashboard, skipping labels whose post is not stored", async () => {
    const directory = createTemporaryDirectory();
    const date = "2024-05-14";
    async function storeLabels({ objects }) {
      await storePosts(
        objects,
        posts.slice(1).map(({ text }, index) => ({ id: `${index + 1}`, time: Date.parse(date), user: "", text })),
      );
      for (const [index, { text, salient }] of posts.entries()) {
        const span = { start: text.indexOf(salient[0]), end: text.length };
        const labelFields = { labeller: "a", date, eventId: "e", postId: `${index}`, labelledAt: `${date}T12:00:00Z` };
        for (const salient of [false, true])
          await saveSalienceLabels(objects, [{ ...labelFields, spans: [{ ...span, salient }] }]);
      }
      expect(await listSalienceLabels(objects, { from: date, to: date })).toHaveLength(42);
      expect(await listSalienceLabels(objects, { to: "2024-05-13" })).toEqual([]);
    }
    await withBackend({ store: join(directory, "store") }, storeLabels, { create: true });
    const run = createCliRunner(directory);
    expect(run("train salience --store store")).toMatchObject({
      stdout: expect.stringMatching(/41 labelled posts/),
      stderr: expect.stringMatching(/Left out 1 label /),
    });
    expect(run("tag --store store", unseenText).stdout).toMatch(/^Vienna/);
  });

  it("are rejected with the file and line of an invalid record, before a store is created", () => {
    const directory = createTemporaryDirectory();
    writeFileSync(join(directory, "bad.jsonl"), formatJsonLines([posts[0], { text: "Ada", salient: ["Bo"] }]));
    const { status, stderr } = createCliRunner(directory)("train salience bad.jsonl");
    expect([status, stderr]).toEqual([2, expect.stringMatching(/bad.jsonl, line 2: "Bo" is not in the text/)]);
    expect(readdirSync(directory)).toEqual(["bad.jsonl"]);
  });
});
