// Builds small MediaWiki dumps, and Wikipedia indexes from them, in a temporary directory.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";
import { FileSystemObjectStore } from "../../src/storage/objects/file-system-store.ts";
import { buildIndex, saveIndex } from "../../src/wikipedia/builder/build-index.ts";
import { SpillFileManager } from "../../src/wikipedia/builder/spill-file.ts";
import { readDump } from "../../src/wikipedia/dump/reader.ts";
import { openWikiIndex } from "../../src/wikipedia/index/wiki-index.ts";
import { openLinker } from "../../src/wikipedia/linker.ts";

const directory = mkdtempSync(join(tmpdir(), "burstline-wiki-test-"));
afterAll(() => rmSync(directory, { recursive: true }));

let pathCount = 0;
export const createTemporaryPath = () => join(directory, String(pathCount++));

export function writeTemporaryFile(content) {
  const path = createTemporaryPath();
  writeFileSync(path, content);
  return path;
}

const escapeXml = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll('"', "&quot;");

export function buildPageXml(title, text, { ns = 0, extra = "" } = {}) {
  return `<page><title>${escapeXml(title)}</title><ns>${ns}</ns>${extra}<revision><text>${escapeXml(text)}</text></revision></page>\n`;
}

export const buildRedirectXml = (title, target) =>
  buildPageXml(title, `#REDIRECT [[${target}]]`, { extra: `<redirect title="${escapeXml(target)}"/>` });

export function buildDumpXml(pages, base = "http://nl.wikipedia.org/wiki/Hoofdpagina") {
  const namespaces = '<namespaces><namespace key="0"/><namespace key="14">Categorie</namespace></namespaces>';
  return `<mediawiki><siteinfo><base>${base}</base>${namespaces}</siteinfo>\n${pages.join("")}</mediawiki>\n`;
}

export async function buildIndexFromFile(
  path,
  { objects = new FileSystemObjectStore(createTemporaryPath()), maxCommonTierBytes = undefined } = {},
) {
  const spillFiles = new SpillFileManager();
  try {
    const version = await saveIndex(
      objects,
      buildIndex((visit) => readDump(path, visit), spillFiles, maxCommonTierBytes),
    );
    return { objects, version, index: await openWikiIndex(objects, version) };
  } finally {
    spillFiles.close();
  }
}

export const buildIndexFromPages = (pages, options = {}) =>
  buildIndexFromFile(writeTemporaryFile(buildDumpXml(pages)), options);

export async function linkMention({ objects, version }, name, text = name, salient = true) {
  const start = text.indexOf(name);
  const entity = { name, start, end: start + name.length, salient, salience: 0.9, link: null };
  await (await openLinker(objects, version)).linkMentions([{ text, entities: [entity] }]);
  return entity.link;
}

/** Pages in which context decides whether "Mercury" is the planet or the element, and "Venus" has one sense. */
export function buildMercuryPages() {
  const pages = [
    buildPageXml("Mercury (planet)", "A planet whose orbit a telescope shows near the sun."),
    buildPageXml("Mercury (element)", "A toxic metal, liquid in a thermometer."),
    buildPageXml("Venus", "A bright planet."),
    buildPageXml("Beyoncé Knowles", "A singer."),
    buildRedirectXml("Morning Star", "Venus"),
  ];
  for (let index = 0; index < 30; index++) {
    pages.push(
      buildPageXml(`Sky ${index}`, "The telescope found the orbit of [[Mercury (planet)|Mercury]] and [[Venus]]."),
    );
    pages.push(
      buildPageXml(`Lab ${index}`, "A toxic liquid, [[Mercury (element)|Mercury]], said [[Beyoncé Knowles]]."),
    );
    pages.push(
      buildPageXml(`Club ${index}`, `They met [[Smith ${index}|Smith]].`),
      buildPageXml(`Smith ${index}`, "A person."),
    );
  }
  return pages;
}
