import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { subtractHeldOutCounts } from "../../../src/core/linking/training.ts";
import { hashNameKey } from "../../../src/core/text/word-hashes.ts";
import { WIKI_BUILDS_PREFIX } from "../../../src/storage/keys.ts";
import { readActiveModelVersion } from "../../../src/storage/models/registry.ts";
import { FileSystemObjectStore } from "../../../src/storage/objects/file-system-store.ts";
import { listKeys } from "../../../src/storage/objects/object-store.ts";
import { PARTITIONS, SpillFile } from "../../../src/wikipedia/builder/spill-file.ts";
import { WikiIndex } from "../../../src/wikipedia/index/wiki-index.ts";
import { readDumpLinks } from "../../../src/wikipedia/training.ts";
import {
  buildIndexFromPages,
  buildMercuryPages,
  buildPageXml,
  buildRedirectXml,
  createTemporaryPath,
} from "../../support/wiki-dumps.ts";

async function getLinkCounts(index, name) {
  const [{ candidates }] = await index.getSenses([name]);
  return Object.fromEntries(candidates.map(({ title, linkCount }) => [title, linkCount]));
}

test("a term's link probability counts pages, not occurrences", async () => {
  const { index } = await buildIndexFromPages([
    buildPageXml("A", "[[Ajax Amsterdam]] and [[Ajax]], Ajax, [[spanje-italie]]"),
    buildPageXml("B", "ajax wint"),
    buildPageXml("C", "AJAX {{cite|amsterdam}}"),
    buildPageXml("D", "ajax"),
  ]);
  const expected = { ajax: 0.25, "#ajax": 0.25, amsterdam: 1, "spanje-italie": 1, wint: 0, constructor: 0, "#": 0 };
  expect(await index.getTermLinkProbabilities(Object.keys(expected))).toEqual(new Map(Object.entries(expected)));
});

test("links follow redirects, and exclude redirect cycles, missing pages and disambiguation pages", async () => {
  const { index } = await buildIndexFromPages([
    buildPageXml("One", "[[Holland]] [[Loop]] [[Unwritten]] [[Bank]] [[Two]]"),
    buildRedirectXml("Holland", "The Netherlands"),
    buildRedirectXml("The Netherlands", "Netherlands#History"),
    buildPageXml("Old", "#REDIRECT [[Netherlands]]", { extra: "<redirect/>" }),
    buildRedirectXml("Loop", "Pool"),
    buildRedirectXml("Pool", "Loop"),
    buildPageXml("Netherlands", "[[One]]"),
    buildPageXml("Two", "[[netherlands|Holland]] [[Netherlands|Holland]]"),
    buildPageXml("Bank", "{{disambiguation}}"),
    buildPageXml("Bank (river)", "Mud."),
  ]);
  expect(await getLinkCounts(index, "#holland")).toEqual({ Netherlands: 2 });
  expect(await getLinkCounts(index, "Holland's")).toEqual({ Netherlands: 2 });
  expect(await getLinkCounts(index, "Old")).toEqual({ Netherlands: 0 });
  expect(await getLinkCounts(index, "Bank")).toEqual({ "Bank (river)": 0 });
  for (const name of ["Loop", "Unwritten", "__proto__", ""]) expect(await getLinkCounts(index, name)).toEqual({});
});

test("an excerpt keeps missing pages as candidates", async () => {
  const { index } = await buildIndexFromPages([buildPageXml("One", "[[Paris]] [[Rome]]")]);
  expect(await getLinkCounts(index, "Paris")).toEqual({ Paris: 1 });
});

test("a common word with a low link probability has no candidates", async () => {
  const notes = Array.from({ length: 120 }, (_, index) =>
    buildPageXml(`Note ${index}`, "Thanks, pena, [[Venus]] [[Peña]]"),
  );
  const { index } = await buildIndexFromPages([
    ...notes,
    buildPageXml("Thanks", "A film."),
    buildPageXml("Peña", "A name."),
    buildPageXml("Venus", "A planet."),
  ]);
  expect(await getLinkCounts(index, "Thanks")).toEqual({});
  expect(await getLinkCounts(index, "Peña")).toEqual({ Peña: 120 });
});

test("subtracting a page's links gives the counts of a dump without them", async () => {
  const pages = [
    ...buildMercuryPages(),
    buildPageXml("Odd", "[[Venus|Lucifer]] [[Mercury (planet)|Mercury]] [[Morning Star]]"),
  ];
  const fullBuild = await buildIndexFromPages(pages);
  const { index } = await buildIndexFromPages([...buildMercuryPages(), buildPageXml("Odd", "")]);
  const heldOut = (await readDumpLinks(fullBuild.objects, fullBuild.index)).slice(-3);
  expect(heldOut.map(({ gold }) => gold)).toEqual(["Venus", "Mercury (planet)", "Venus"]);
  expect(heldOut.map(subtractHeldOutCounts(heldOut))).toMatchObject(
    await index.getSenses(["Lucifer", "Mercury", "Morning Star"]),
  );
});

test("a large table uses both tiers, and reads each required block once", async () => {
  const names = Array.from({ length: 9000 }, (_, index) => `Name${index}`);
  const formatLinks = (titles) => titles.map((name) => `[[${name}]]`).join(" ");
  const pages = [buildPageXml("All", formatLinks(names)), buildPageXml("Few", formatLinks(names.slice(0, 50)))];
  const { objects, index } = await buildIndexFromPages(pages, { maxCommonTierBytes: { terms: 4000, names: 4000 } });
  const senses = await index.getSenses(names);
  expect(senses.map(({ candidates }) => candidates[0].title)).toEqual(names);

  const coldIndex = new WikiIndex(objects, index.manifest);
  const getRange = vi.spyOn(objects, "getRange");
  const listReadTiers = () => getRange.mock.calls.map(([key]) => key.split("-").at(-1));
  await coldIndex.getSenses(names.slice(0, 50));
  expect(listReadTiers()).toEqual(["common"]);
  expect(await getLinkCounts(coldIndex, "Name8000")).toEqual({ Name8000: 1 });
  await coldIndex.getSenses(["Name8000", "Name1"]);
  expect(listReadTiers()).toEqual(["common", "rare"]);
  const [, start, end] = getRange.mock.calls[1];
  expect(end - start).toBeLessThan(2 ** 14);
});

test("a failed build keeps the active index, and a later build deletes a killed build's objects", async () => {
  const objects = new FileSystemObjectStore(createTemporaryPath());
  vi.setSystemTime("2020-01-01");
  await buildIndexFromPages(buildMercuryPages(), { objects }).finally(() => vi.useRealTimers());
  const initialKeys = await listKeys(objects, "models/");
  await objects.put(`${WIKI_BUILDS_PREFIX}1000-killed/terms-common`, "left");
  await expect(buildIndexFromPages([buildPageXml("Stub", "")], { objects })).rejects.toThrow(/no articles with links/);
  vi.spyOn(objects, "putStream")
    .mockImplementationOnce((key) => objects.put(key, "part"))
    .mockRejectedValueOnce(new Error("full"));
  await expect(buildIndexFromPages(buildMercuryPages(), { objects })).rejects.toThrow("full");
  expect(await listKeys(objects, "models/")).toEqual(initialKeys);
  expect(await readActiveModelVersion(objects, "wiki")).toBe(1);
});

test("a spill file returns every line, in insertion order within its partition", () => {
  fc.assert(
    fc.property(
      fc.array(fc.tuple(fc.constantFrom("a", "é", "香", "😀"), fc.nat(3000)), { size: "large" }),
      (shapes) => {
        const file = new SpillFile();
        const lines = shapes.map(([character, length], index) => character + index + character.repeat(length));
        const hashLine = (line) => hashNameKey(line[0]);
        for (const line of lines) file.add(hashLine(line), line);
        const actual = PARTITIONS.flatMap((partition) => [...file.readLines(partition)]);
        file.close();
        expect(actual).toEqual(lines.toSorted((a, b) => hashLine(a) - hashLine(b)));
      },
    ),
    { numRuns: 20 },
  );
});
