// Generates a synthetic pages-articles dump. The numbers of distinct words, titles and anchors grow with its size.
import { closeSync, openSync, writeFileSync } from "node:fs";
import { createSeededRandom, type Random } from "../src/core/random.ts";
import { sampleZipf } from "../src/demo/generator.ts";

/** The approximate XML size of an article and its redirect. */
export const BYTES_PER_ARTICLE = 5800;

const SENTENCES_PER_ARTICLE = 30;
const VOCABULARY_SIZE_PER_ARTICLE = 60;
const TOPIC_COUNT = 500;
const WORDS_PER_TOPIC = 40;
const LETTERS = "etaoinsrhldcumfpgwybvkxjqé";

function getWord(rank: number): string {
  let word = "";
  for (let remainder = rank + LETTERS.length; remainder > 0; remainder = Math.floor(remainder / LETTERS.length)) {
    word += LETTERS[remainder % LETTERS.length];
  }
  return word;
}

const getName = (rank: number) => `Z${getWord(rank)}`;
const sampleTopicWord = (article: number, random: Random) =>
  `${getWord((article % TOPIC_COUNT) * WORDS_PER_TOPIC + sampleZipf(WORDS_PER_TOPIC, random))}ic`;

/** Three articles on different topics share each surname. */
export const getSurname = (article: number): string => `${getName(Math.floor(article / 3))}son`;
export const getTitle = (article: number): string => `${getName(article % 997)} ${getSurname(article)}`;
const getRedirectTitle = (article: number) => `The ${getName(article)} affair`;

export const sampleCommonWord = (articleCount: number, random: Random): string =>
  getWord(sampleZipf(VOCABULARY_SIZE_PER_ARTICLE * articleCount, random, 3));

function generateLink(article: number, random: Random): string {
  const draw = random();
  if (draw < 0.55) return `[[${getTitle(article)}]]`;
  if (draw < 0.8) return `[[${getTitle(article)}|${getSurname(article)}]]`;
  if (draw < 0.9) return `[[${getRedirectTitle(article)}]]`;
  if (draw < 0.95) return `[[${getTitle(article)}|${getName(Math.floor(random() * 1e7))}]]`;
  return `[[${getName(Math.floor(random() * 1e8))} unwritten]]`;
}

function generateWikitext(article: number, articleCount: number, random: Random): string {
  const sampleWords = (count: number) =>
    Array.from({ length: count }, () => sampleCommonWord(articleCount, random)).join(" ");
  let text = `{{Infobox person\n| name = ${getTitle(article)}\n| known_for = ${generateLink(sampleZipf(articleCount, random), random)}\n}}\n`;
  for (let sentence = 0; sentence < SENTENCES_PER_ARTICLE; sentence++) {
    const target = sampleZipf(articleCount, random, 30);
    text += `${sampleWords(10)} ${sampleTopicWord(article, random)} ${sampleWords(6)} `;
    if (random() < 0.85)
      text += `${sampleTopicWord(target, random)} ${generateLink(target, random)} ${sampleWords(5)}. `;
    if (random() < 0.5) {
      text += `&lt;ref name=&quot;r${sentence}&quot;&gt;{{cite web |url=https://example.org/${target} `;
      text += `|title=${sampleWords(5)} – ${target}}}&lt;/ref&gt;\n`;
    }
  }
  return `${text}\n[[Category:${getName(article % TOPIC_COUNT)}]]`;
}

const buildPageXml = (title: string, redirect: string, text: string) =>
  `<page>\n<title>${title}</title>\n<ns>0</ns>\n<id>1</id>\n${redirect}<revision>\n<id>1</id>\n` +
  "<timestamp>2020-01-01T00:00:00Z</timestamp>\n<contributor><username>Generator</username></contributor>\n" +
  `<model>wikitext</model>\n<text xml:space="preserve">${text}</text>\n</revision>\n</page>\n`;

export function writeDump(path: string, articleCount: number): void {
  const random = createSeededRandom(articleCount);
  const descriptor = openSync(path, "w");
  writeFileSync(descriptor, "<mediawiki>\n<siteinfo><base>https://wiki.example.org/wiki/Main_Page</base></siteinfo>\n");
  for (let article = 0; article < articleCount; article++) {
    const title = getTitle(article);
    const redirect = buildPageXml(
      getRedirectTitle(article),
      `<redirect title="${title}" />\n`,
      `#REDIRECT [[${title}]]`,
    );
    writeFileSync(descriptor, buildPageXml(title, "", generateWikitext(article, articleCount, random)) + redirect);
  }
  writeFileSync(descriptor, "</mediawiki>\n");
  closeSync(descriptor);
}
