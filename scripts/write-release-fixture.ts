// Writes a small store with a released build, and records that build's answers on it, for the upgrade tests.
// Usage: tsx scripts/write-release-fixture.ts RELEASE/dist/cli/burstline.mjs test/fixtures/release-VERSION
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import Papa from "papaparse";
import type { Event, TaggedPost } from "../src/core/event.ts";
import { buildDemoDay, DEMO_DAY_COUNT } from "../src/demo/demo-stream.ts";
import { generateDay } from "../src/demo/generator.ts";

const [executable, outputDirectory] = process.argv.slice(2).map((path) => resolve(path));
const workingDirectory = mkdtempSync(join(tmpdir(), "burstline-fixture-"));
const CSV_DATE = "2024-05-10";
const CSV_POST_COUNT = 6;

// Generations are named after the clock and only a later one is published, so the release runs on a date in the past.
const clockOffsetMs = Date.parse("2024-05-14T03:00:00Z") - Date.now();
const clockPath = join(workingDirectory, "clock.cjs");
writeFileSync(
  clockPath,
  `const now = Date.now;
  globalThis.Date = class extends Date {
    static now = () => now() + ${clockOffsetMs};
    constructor(...args) { super(...(args.length > 0 ? args : [Date.now()])); }
  };`,
);
process.env.NODE_OPTIONS = `--require ${JSON.stringify(clockPath)}`;

/** All paths are relative, since run records hold the names of input files. */
const runCli = (args: string[], input = "") =>
  execFileSync(process.execPath, [executable, ...args, "--store", "store"], {
    cwd: workingDirectory,
    encoding: "utf8",
    input,
  });
const parseLines = (text: string) => text.split("\n").flatMap((line) => (line ? JSON.parse(line) : []));
const readRows = (...args: string[]) => parseLines(runCli([...args, "--format", "jsonl"]));
const formatLines = (rows: unknown[]) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");

function writeInput(name: string, text: string): string {
  writeFileSync(join(workingDirectory, name), text);
  return name;
}

function generatePosts(dayIndex: number): { id: string; created_at: string; user: string; text: string }[] {
  const { background: chatter, events: happenings, ...day } = buildDemoDay(dayIndex);
  const lines = generateDay({
    ...day,
    background: { ...chatter, postCount: Math.ceil(chatter.postCount / 10) },
    events: happenings.map((event) => ({ ...event, posts: Math.ceil(event.postCount / 2) })),
  });
  return parseLines([...lines].join(""));
}

// biome-ignore lint/suspicious/noExplicitAny: the responses are those of another release.
type CallApi = (path: string, body?: object) => Promise<any>;

async function withApi<T>(operation: (callApi: CallApi) => Promise<T>): Promise<T> {
  const args = [executable, "serve", "--port", "0", "--store", "store"];
  const server = spawn(process.execPath, args, { cwd: workingDirectory });
  const url = String(await once(server.stdout, "data")).trim();
  try {
    return await operation(async (path, body) => {
      const headers = { "content-type": "application/json" };
      const response = await fetch(url + path, body && { method: "PUT", headers, body: JSON.stringify(body) });
      if (!response.ok) throw new Error(`${path} returned status ${response.status}: ${await response.text()}`);
      return response.json();
    });
  } finally {
    server.kill("SIGINT");
    await once(server, "close");
  }
}

// The demo's last day is not stored: the tests add it.
const posts = Array.from({ length: DEMO_DAY_COUNT - 1 }, (_, dayIndex) => generatePosts(dayIndex)).flat();
const RANGE = ["--from", posts[0].created_at.slice(0, 10), "--to", posts[posts.length - 1].created_at.slice(0, 10)];
const csvPosts = posts.filter(({ created_at }) => created_at.startsWith(CSV_DATE)).slice(-CSV_POST_COUNT);
const csv = Papa.unparse(
  csvPosts.map((post) => ({ ...post, created_at: post.created_at.slice(0, 19).replace("T", " ") })),
);
const listEvents = (): Event[] => readRows("events", "--all", ...RANGE);

runCli(["settings", "--mute-term", "lol", "--mute-author", "promo0"]);
runCli(["run", writeInput("posts.jsonl", formatLines(posts.filter((post) => !csvPosts.includes(post))))]);
runCli(["run", writeInput("zoneless.csv", csv)]);

// The verdicts are arbitrary: they alternate, so that there are enough of each to train on.
const verdicts = listEvents().map(({ id }, index) => ({ id, verdict: index % 2 ? "no" : "yes", labeller: "ada" }));
runCli(["label", "import", writeInput("verdicts.jsonl", formatLines(verdicts))]);
runCli(["label", "set", verdicts[0].id, "doubtful", "--as", "bo"]);
const salienceLabels = await withApi(async (callApi) => {
  const labels = [];
  for (const { eventId, post } of (await callApi("/labels/salience/queue?limit=12")).items) {
    const spans = (post as TaggedPost).entities.map(({ start, end }, index) => ({ start, end, salient: index === 0 }));
    labels.push(await callApi(`/events/${eventId}/salience`, { labeller: "ada", postId: post.id, spans }));
  }
  return labels;
});
runCli(["train", "significance"]);
// From scratch, since an adjusted model holds all of the bundled one and would double the fixture's size.
runCli(["train", "salience", "--start", "scratch"]);

const erasedId = listEvents()[0].headline.id;
runCli(["erase", "--post", erasedId]);
runCli(["reprocess", ...RANGE]);

const events = listEvents();
const routes = [
  ...["/days?limit=30", "/settings", "/runs", "/labels/significance", "/labels/salience"],
  ...events.flatMap(({ id, terms, entities }) => [
    ...[`/events/${id}`, `/events/${id}/posts`, `/events/${id}/labels`],
    `/terms/${encodeURIComponent(terms[0])}`,
    ...entities.slice(0, 1).map(({ name }) => `/entities/${encodeURIComponent(name)}`),
  ]),
];
const tagInput = `${events[0].headline.text}\n`;
const answers = {
  range: { from: RANGE[1], to: RANGE[3] },
  storedPosts: posts.filter(({ id }) => id !== erasedId),
  erasedPost: posts.find(({ id }) => id === erasedId),
  csv,
  nextDayPosts: generatePosts(DEMO_DAY_COUNT - 1),
  events,
  models: readRows("models"),
  significanceLabels: parseLines(runCli(["label", "export"])),
  salienceLabels,
  tag: { input: tagInput, output: runCli(["tag"], tagInput) },
  api: await withApi(async (callApi) =>
    Object.fromEntries(await Promise.all(routes.map(async (route) => [route, await callApi(route)]))),
  ),
};

mkdirSync(outputDirectory, { recursive: true });
writeFileSync(join(outputDirectory, "answers.json.gz"), gzipSync(JSON.stringify(answers), { level: 9 }));
// LevelDB's LOG files are diagnostics, and can hold absolute paths.
const tarOptions = ["--exclude=LOG", "--exclude=LOG.old", "--sort=name", "--owner=0", "--group=0", "--numeric-owner"];
execFileSync("tar", [
  ...tarOptions,
  "-czf",
  join(outputDirectory, "store.tar.gz"),
  "-C",
  join(workingDirectory, "store"),
  ".",
]);
rmSync(workingDirectory, { recursive: true });
