import type { SampledLink } from "../../core/linking/query.ts";
import { TermCounter } from "../../core/linking/term-counter.ts";
import { createTitleResolver, type Page, type Site, stripQualifier } from "../../core/linking/titles.ts";
import { type Article, extractLinkContext, parseWikitext, type WikiLink } from "../../core/linking/wikitext.ts";
import { createSeededRandom } from "../../core/random.ts";
import { buildNameKey, hashNameKey } from "../../core/text/word-hashes.ts";
import { addReference, type CollectedPages, DISAMBIGUATION_PAGE, ReferenceKind } from "./references.ts";
import type { SpillFile, SpillFileManager } from "./spill-file.ts";

const LINK_SAMPLE_SIZE = 20_000;
const MAX_NAME_KEY_LENGTH = 100;

/** The pass over the dump: writes each page's title, links and word counts to spill files, and samples the links. */
export class PageCollector implements CollectedPages {
  readonly counts = { articles: 0, redirects: 0, links: 0 };
  readonly articles: SpillFile;
  readonly redirects: SpillFile;
  readonly references: SpillFile;
  /** Word hash, anchor page count and page count. A word has one line for each flush of the counter that had it. */
  readonly terms: SpillFile;
  private readonly termCounter: TermCounter;
  private readonly resolveTitle: (target: string) => string;
  /** Serialised as JSON, because sliced strings would retain their whole pages. */
  private readonly reservoir: string[] = [];
  private readonly random = createSeededRandom(1);

  constructor(
    readonly site: Site,
    spillFiles: SpillFileManager,
  ) {
    this.articles = spillFiles.createFile();
    this.redirects = spillFiles.createFile();
    this.references = spillFiles.createFile();
    this.terms = spillFiles.createFile();
    this.termCounter = new TermCounter((hash, anchorPageCount, pageCount) =>
      this.terms.add(hash, `${hash}\t${anchorPageCount}\t${pageCount}`),
    );
    this.resolveTitle = createTitleResolver(site);
  }

  addPage({ title: rawTitle, text, redirect }: Page): void {
    const title = this.resolveTitle(rawTitle);
    if (!title) return;
    this.addNameReference(title, ReferenceKind.title, buildNameKey(title));
    if (redirect === undefined) this.addArticle(title, parseWikitext(text, this.resolveTitle));
    else {
      const target = redirect ? this.resolveTitle(redirect) : parseWikitext(text, this.resolveTitle).links[0]?.title;
      this.redirects.add(hashNameKey(title), `${title}\t${target ?? ""}`);
      this.counts.redirects++;
    }
  }

  /** Ends the pass, and returns the sampled links. Their `gold` titles may still be redirects. */
  finish(): SampledLink[] {
    this.termCounter.flush();
    const links: (SampledLink & { gold: string })[] = this.reservoir.map((json) => JSON.parse(json));
    for (const [index, { gold }] of links.entries()) addReference(this.references, gold, ReferenceKind.sample + index);
    return links;
  }

  private addArticle(title: string, article: Article): void {
    this.counts.articles++;
    const keywords = this.termCounter.addArticle(article);
    this.articles.add(hashNameKey(title), `${title}\t${article.isDisambiguation ? DISAMBIGUATION_PAGE : keywords}`);
    const unqualifiedTitle = stripQualifier(title);
    if (unqualifiedTitle !== title) {
      this.addNameReference(title, ReferenceKind.unqualifiedTitle, buildNameKey(unqualifiedTitle));
    }
    // Count each anchor once for each page.
    const seenAnchorKeys = new Set<string>();
    for (const link of article.links) {
      const anchorKey = buildNameKey(link.anchor);
      if (link.title === title || seenAnchorKeys.has(anchorKey)) continue;
      if (!this.addNameReference(link.title, ReferenceKind.anchor, anchorKey)) continue;
      seenAnchorKeys.add(anchorKey);
      this.sampleLink(article, link);
    }
  }

  /** Returns false, and adds nothing, if `nameKey` is empty or too long. */
  private addNameReference(title: string, kind: string, nameKey: string): boolean {
    const isValid = nameKey.length > 0 && nameKey.length <= MAX_NAME_KEY_LENGTH;
    if (isValid) addReference(this.references, title, kind + nameKey);
    return isValid;
  }

  /** Reservoir sampling (Algorithm R). */
  private sampleLink(article: Article, link: WikiLink): void {
    const linkCount = ++this.counts.links;
    const index = linkCount <= LINK_SAMPLE_SIZE ? linkCount - 1 : Math.floor(this.random() * linkCount);
    if (index >= LINK_SAMPLE_SIZE) return;
    const text = extractLinkContext(article, link);
    const sample: SampledLink = { page: this.counts.articles, mention: link.anchor, text, gold: link.title };
    this.reservoir[index] = JSON.stringify(sample);
  }
}
