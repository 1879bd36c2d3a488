// Parses a MediaWiki XML export into pages, with limits that bound memory use on malformed input.
import { closeSync, fstatSync, openSync } from "node:fs";
import { StringDecoder } from "node:string_decoder";
import { SaxesParser, type SaxesTagPlain } from "saxes";
import { getErrorMessage, InputError } from "../../core/errors.ts";
import type { Page, Site } from "../../core/linking/titles.ts";
import { createTruncatedDumpError, readDumpBytes } from "./byte-stream.ts";

/** Twice Wikipedia's limit on page size. */
export const MAX_PAGE_CHARACTERS = 2 ** 22;
/** The longest XML escape, &quot;, has six characters. */
const MAX_ELEMENT_CHARACTERS = 6 * MAX_PAGE_CHARACTERS;
const MAX_PROLOGUE_CHARACTERS = 2 ** 16;
const MAX_DEPTH = 16;
const MAX_NAMESPACES = 1000;
const STANDARD_INPUT = 0;

const createInvalidDumpError = () =>
  new InputError(
    "This is not a Wikipedia dump. Pass a MediaWiki XML export, plain or bzip2, such as " +
      "enwiki-latest-pages-articles.xml.bz2, or decompress it to standard input.",
  );

/** Derives the article URL prefix from the main page's URL, such as http://nl.wikipedia.org/wiki/Hoofdpagina. */
function parseArticleBase(mainPageUrl: string): string {
  const url = URL.canParse(mainPageUrl) ? new URL(mainPageUrl) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || !/^[a-z0-9.-]+$/.test(url.hostname)) {
    throw new InputError(
      `The dump's <siteinfo><base> must be an http(s) URL, but is ${JSON.stringify(mainPageUrl.slice(0, 100))}`,
    );
  }
  const path = url.searchParams.has("title")
    ? `${url.pathname}?title=`
    : (/^\/wiki\//.exec(url.pathname)?.[0] ?? url.pathname.replace(/[^/]*$/, ""));
  return `https://${url.host}${path.replaceAll("'", "%27")}`;
}

/** A streaming parser that emits each article and redirect. If a page has several revisions, it uses the last. */
class DumpParser {
  private readonly xml = new SaxesParser({ xmlns: false });
  private readonly namespaces: string[] = [];
  private mainPageUrl = "";
  private capitalises = true;
  private site?: Site;
  private page: Page = { title: "", text: "" };
  private isArticle = false;
  private hasRoot = false;
  private depth = 0;
  private content = "";
  private charactersSinceTag = 0;

  constructor(private readonly onPage: (page: Page, site: Site) => void) {
    const addContent = (text: string) => {
      this.content += text;
    };
    this.xml.on("opentag", (tag) => this.handleOpenTag(tag));
    this.xml.on("closetag", (tag) => this.handleCloseTag(tag));
    this.xml.on("text", addContent);
    this.xml.on("cdata", addContent);
    this.xml.on("error", ({ message }) => {
      throw this.hasRoot ? new InputError(`The dump's XML is malformed at line ${message}`) : createInvalidDumpError();
    });
  }

  write(xml: string): void {
    this.charactersSinceTag += xml.length;
    this.xml.write(xml);
    if (!this.hasRoot && this.charactersSinceTag > MAX_PROLOGUE_CHARACTERS) throw createInvalidDumpError();
    if (this.charactersSinceTag > MAX_ELEMENT_CHARACTERS) throw this.createPageSizeError();
  }

  end(): void {
    if (!this.hasRoot) throw createInvalidDumpError();
    if (this.depth > 0) throw createTruncatedDumpError();
  }

  private handleOpenTag({ name, attributes }: SaxesTagPlain): void {
    if (!this.hasRoot && name !== "mediawiki") throw createInvalidDumpError();
    if (++this.depth > MAX_DEPTH) throw createInvalidDumpError();
    this.hasRoot = true;
    this.content = "";
    this.charactersSinceTag = 0;
    if (name === "redirect") this.page.redirect = attributes.title ?? "";
    else if (name === "page") {
      this.page = { title: "", text: "" };
      this.isArticle = true;
    }
  }

  private handleCloseTag({ name }: SaxesTagPlain): void {
    const { content } = this;
    this.depth--;
    this.content = "";
    if (content.length > MAX_PAGE_CHARACTERS) throw this.createPageSizeError();
    if (name === "text") this.page.text = content;
    else if (name === "title") this.page.title = content;
    else if (name === "ns") this.isArticle = content.trim() === "0";
    else if (name === "base") this.mainPageUrl = content.trim();
    else if (name === "case") this.capitalises = content.trim() === "first-letter";
    else if (name === "namespace" && content) {
      if (this.namespaces.push(content.toLowerCase()) > MAX_NAMESPACES) throw createInvalidDumpError();
    } else if (name === "page" && this.isArticle) {
      const { capitalises, namespaces } = this;
      this.site ??= { articleBase: parseArticleBase(this.mainPageUrl), capitalises, namespaces };
      this.onPage(this.page, this.site);
    }
  }

  private createPageSizeError(): InputError {
    return new InputError(
      `The page ${JSON.stringify(this.page.title.slice(0, 100))} has more than ` +
        `${MAX_PAGE_CHARACTERS.toLocaleString("en")} characters, twice Wikipedia's own limit`,
    );
  }
}

function openDump(path: string): number {
  try {
    return path === "-" ? STANDARD_INPUT : openSync(path, "r");
  } catch (error) {
    throw new InputError(`Cannot read the dump: ${getErrorMessage(error)}`);
  }
}

/**
 * Calls `onPage` for each article and redirect in the dump at `path`, or in standard input if `path` is "-". It is
 * synchronous because the fastest JavaScript bzip2 decoder reads its input synchronously, so no backpressure is needed.
 */
export function readDump(path: string, onPage: (page: Page, site: Site) => void): void {
  const descriptor = openDump(path);
  try {
    if (fstatSync(descriptor).isDirectory())
      throw new InputError(`${path} is a directory. Pass the path of the dump file.`);
    const parser = new DumpParser(onPage);
    const decoder = new StringDecoder();
    readDumpBytes(descriptor, (chunk) => parser.write(decoder.write(chunk)));
    parser.end();
  } finally {
    if (descriptor !== STANDARD_INPUT) closeSync(descriptor);
  }
}
