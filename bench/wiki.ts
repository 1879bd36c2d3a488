// Times `wiki build` on generated dumps, and counts what a day's lookups read. Usage: tsx bench/wiki.ts [MB...]
import { createReadStream, mkdtempSync, rmSync, statSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { SaxesParser } from "saxes";
import { withBackend } from "../src/backends/open-backend.ts";
import { createSeededRandom } from "../src/core/random.ts";
import { sampleZipf } from "../src/demo/generator.ts";
import { WIKI_BUILDS_PREFIX } from "../src/storage/keys.ts";
import type { ObjectStore } from "../src/storage/objects/object-store.ts";
import { openWikiIndex } from "../src/wikipedia/index/wiki-index.ts";
import { openLinker } from "../src/wikipedia/linker.ts";
import { measureCommand } from "./measure.ts";
import { BYTES_PER_ARTICLE, getSurname, getTitle, sampleCommonWord, writeDump } from "./wiki-dump.ts";

const DAILY_WORKLOAD = { termCount: 4000, postCount: 15_000 };
const toMegabytes = (bytes: number) => Number((bytes / 1e6).toFixed(1));
const toSeconds = (ms: number) => Number((ms / 1000).toFixed(1));

async function measureCpuMs(operation: () => Promise<unknown>): Promise<number> {
  const startUsage = process.cpuUsage();
  await operation();
  const { user, system } = process.cpuUsage(startUsage);
  return (user + system) / 1000;
}

/** Parses the XML and does nothing else, which gives a lower bound on the build time. */
async function parseXml(path: string): Promise<void> {
  const parser = new SaxesParser();
  parser.on("text", () => {});
  for await (const text of createReadStream(path, "utf8")) parser.write(text);
}

/** Measures one day's lookups with empty caches. One name in ten is not in the index, so it needs a rare-tier lookup. */
async function measureDailyLookups(objects: ObjectStore, articleCount: number) {
  const random = createSeededRandom(1);
  const terms = new Set<string>();
  while (terms.size < DAILY_WORKLOAD.termCount) terms.add(sampleCommonWord(articleCount, random));
  const posts = Array.from({ length: DAILY_WORKLOAD.postCount }, () => {
    const article = sampleZipf(articleCount, random);
    const draw = random();
    const name = draw < 0.1 ? `Unknown ${article}` : draw < 0.5 ? getSurname(article) : getTitle(article);
    const text = `${name} ${Array.from({ length: 16 }, () => sampleCommonWord(articleCount, random)).join(" ")}`;
    return { text, entities: [{ name, start: 0, end: name.length, salience: 1, salient: true, link: null }] };
  });

  const readSizes: number[] = [];
  const recordRead = async (read: Promise<Buffer | undefined>) => {
    readSizes.push((await read)?.length ?? 0);
    return read;
  };
  const instrumentedStore: ObjectStore = Object.assign(Object.create(objects), {
    get: (key: string) => recordRead(objects.get(key)),
    getRange: (key: string, start: number, end: number) => recordRead(objects.getRange(key, start, end)),
  });
  const cpuMs = await measureCpuMs(async () => {
    await (await openWikiIndex(instrumentedStore, 1)).getTermLinkProbabilities([...terms]);
    await (await openLinker(instrumentedStore, 1)).linkMentions(posts);
  });
  const indexObjects = await objects.list(WIKI_BUILDS_PREFIX);
  return {
    "index MB": toMegabytes(indexObjects.reduce((sum, { size }) => sum + size, 0)),
    "day: reads": readSizes.length,
    "day: MB": toMegabytes(readSizes.reduce((sum, size) => sum + size, 0)),
    "day: CPU s": toSeconds(cpuMs),
  };
}

const rows = [];
for (const dumpMegabytes of process.argv.length > 2 ? process.argv.slice(2).map(Number) : [6, 60, 600]) {
  const directory = mkdtempSync(join(tmpdir(), "burstline-bench-wiki-"));
  const [dump, store] = [join(directory, "dump.xml"), join(directory, "store")];
  try {
    const articleCount = Math.ceil((dumpMegabytes * 1e6) / BYTES_PER_ARTICLE);
    writeDump(dump, articleCount);
    const parseOnlyMs = await measureCpuMs(() => parseXml(dump));
    const { cpuMs, peakRssBytes } = measureCommand(["wiki", "build", dump, "--store", store]);
    rows.push({
      "dump MB": toMegabytes(statSync(dump).size),
      "CPU s": toSeconds(cpuMs),
      "× floor": Number((cpuMs / parseOnlyMs).toFixed(1)),
      "peak MB": Math.round(peakRssBytes / 1e6),
      ...(await withBackend({ store }, ({ objects }) => measureDailyLookups(objects, articleCount))),
    });
  } finally {
    rmSync(directory, { recursive: true });
  }
}
console.table(rows);
console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.version}`);
