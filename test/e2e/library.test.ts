// The package's main export, as built.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { InputError, NotFoundError, openStream, RunError } from "../../dist/exports/index.mjs";
import { version } from "../../package.json";
import { runCliOrThrow } from "../support/executable.ts";
import { generateSmallDay } from "../support/harness.ts";
import { createTemporaryDirectory } from "../support/posts.ts";

const DATE = "2024-05-14";

async function collect(items) {
  const list = [];
  for await (const item of items) list.push(item);
  return list;
}

async function createStream() {
  const [posts, store] = [createTemporaryDirectory(), join(createTemporaryDirectory(), "news")];
  for (const day of [9, 10, 11, 12, 13]) writeFileSync(join(posts, `${day}.jsonl`), generateSmallDay(day).join(""));
  const stream = await openStream({ store });
  onTestFinished(stream.close);
  const readRows = async (...args) => {
    const { stdout } = await runCliOrThrow([...args, "--store", store, "--format", "jsonl"]);
    return stdout.split("\n").flatMap((line) => (line ? JSON.parse(line) : []));
  };
  return { stream, posts, readRows };
}

it("runs, reads and erases as the commands do", async () => {
  const { stream, posts, readRows } = await createStream();
  const [run] = await stream.run([posts], { settings: { timezone: "utc", mutedTerms: ["lol"] } });
  expect(run.days.published).toContain(DATE);

  const events = await collect(stream.listEvents());
  expect(events).not.toEqual([]);
  expect(events).toEqual(await readRows("events"));
  expect(await collect(stream.listEvents({ date: DATE, all: true }))).toEqual(await readRows("events", "--all"));
  const [{ id, headline, entities, terms }] = events;
  expect(await stream.readEvent(id)).toEqual(events[0]);
  expect(await collect(stream.listStoryEvents(id))).toContainEqual(events[0]);
  expect(await collect(stream.listEntityEvents(entities[0].name, { date: DATE }))).toContainEqual(events[0]);
  expect(await collect(stream.listBursts(DATE))).toEqual(await readRows("bursts"));
  expect((await collect(stream.listTermDays(terms[0])))[0]).toMatchObject({ date: DATE, bursty: true });

  const whalePosts = await collect(stream.listPosts({ query: "whale", date: DATE }));
  expect(whalePosts).toEqual(await readRows("posts", "--query", "whale", "--date", DATE));
  expect(await collect(stream.countPosts({ query: "whale", from: DATE }))).toMatchObject([
    { count: whalePosts.length },
  ]);

  await stream.changeSettings({ taggedPostsPerEvent: 7 });
  await stream.reprocess({ date: DATE });
  const days = await collect(stream.listDays());
  expect(days.map(({ provenance }) => provenance.settings.taggedPostsPerEvent)).toEqual([30, 30, 30, 30, 7]);
  expect(days[4].provenance).toMatchObject({
    release: version,
    settings: { preset: "default", timezone: "UTC", mutedTerms: 1 },
    models: { significance: null },
  });

  expect(await stream.erase({ posts: [headline.id] })).toMatchObject([{ erasedPosts: 1 }]);
  expect((await collect(stream.listPosts())).map((post) => post.id)).not.toContain(headline.id);
});

it("names the cause of bad input, and keeps the posts of the other files", async () => {
  const { stream, posts } = await createStream();
  writeFileSync(join(posts, "broken.csv"), "a,b\n1,2\n");
  const error = await stream.ingest([posts]).catch((caught) => caught);
  expect(error).toBeInstanceOf(RunError);
  expect(error.message).toContain("broken.csv");
  expect(await collect(stream.countPosts())).toHaveLength(5);

  await expect(collect(stream.listPosts({ querry: "whale" }))).rejects.toThrow(/querry/);
  await expect(collect(stream.listEvents({ date: "14/05/2024" }))).rejects.toThrow(InputError);
  await expect(stream.changeSettings({ timezone: "BST" })).rejects.toThrow(InputError);
  await expect(stream.changeSettings({ lang: ["nl"] })).rejects.toThrow("There is no setting lang");
  await expect(stream.run(posts)).rejects.toThrow("expected array");
  await expect(stream.readEvent("20240514-00000000000")).rejects.toThrow(NotFoundError);
  await expect(openStream({ store: join(posts, "absent"), create: false })).rejects.toThrow("There is no store");
  await stream.close();
  await expect(stream.readSettings()).rejects.toThrow("closed");
});

it("runs from a program that is given on the command line, which exits after `close`", () => {
  const directory = createTemporaryDirectory();
  writeFileSync(join(directory, "posts.jsonl"), generateSmallDay(13).join(""));
  const program = `import { openStream } from "burstline";
    const stream = await openStream({ store: process.argv[1] + "/store" });
    console.log((await stream.ingest([process.argv[1] + "/posts.jsonl"]))[0].state);
    await stream.close();`;
  expect(String(execFileSync(process.execPath, ["--input-type=module", "-e", program, directory]))).toBe("succeeded\n");
});
