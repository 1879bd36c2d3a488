// MediaWiki titles: normalisation, namespaces and article URLs.

/** A dump's <siteinfo>. The property names are serialised. */
export interface Site {
  /** The https URL prefix to which an article's title is appended. */
  articleBase: string;
  /** Whether the first letter of a title is case-insensitive: true for Wikipedias, false for Wiktionaries. */
  capitalises: boolean;
  /** The lower-case names of the non-article namespaces. */
  namespaces: string[];
}

export interface Page {
  title: string;
  /** Wikitext. */
  text: string;
  /** For a redirect, the target title. It is empty in older dumps, which have the target only in `text`. */
  redirect?: string;
}

/** Returns a title's canonical form: no section, single spaces and, if `capitalises`, an upper-case first letter. */
export function normaliseTitle(rawTitle: string, capitalises = true): string {
  const sectionStart = rawTitle.indexOf("#");
  const page = sectionStart < 0 ? rawTitle : rawTitle.slice(0, sectionStart);
  const title = /_|[^\S ]| {2}|^ | $/.test(page) ? page.replace(/[\s_]+/g, " ").trim() : page;
  const code = title.codePointAt(0);
  if (!capitalises || code === undefined || code < 0x61) return title;
  const firstLetter = String.fromCodePoint(code);
  const capital = firstLetter.toUpperCase();
  // Keep a letter whose upper case is longer, such as ß, and Georgian letters, which MediaWiki does not capitalise.
  const keepsCase = capital.length !== firstLetter.length || (code >= 0x10d0 && code <= 0x10ff);
  return keepsCase ? title : capital + title.slice(firstLetter.length);
}

/** Converts "Mercury (planet)" to "Mercury". */
export function stripQualifier(title: string): string {
  const qualifierStart = title.endsWith(")") ? title.lastIndexOf(" (") : -1;
  return qualifierStart > 0 ? title.slice(0, qualifierStart) : title;
}

export function buildArticleUrl({ articleBase }: Site, title: string): string {
  const path = encodeURIComponent(Buffer.from(title.replaceAll(" ", "_")).toString())
    .replaceAll("'", "%27")
    .replace(/%2C|%3A/g, decodeURIComponent);
  // Keep slashes encoded around a "." or ".." path segment, which a browser would otherwise resolve.
  return articleBase + (/(^|%2F)\.\.?(%2F|$)/.test(path) ? path : path.replaceAll("%2F", "/"));
}

/** Returns the canonical title for a label, which is a title or an article URL. */
export function parseArticleLabel(label: string): string {
  const path = /^https?:\/\/[^/]+\/wiki\/([^?]*)/.exec(label.trim())?.[1] ?? label;
  try {
    return normaliseTitle(decodeURIComponent(path));
  } catch {
    // A title such as "100% Love" is not valid percent-encoding.
    return normaliseTitle(path);
  }
}

/** Every wiki accepts these in addition to its localised namespace names. */
const ENGLISH_NAMESPACES = "category file help image media portal project special talk template user wikipedia wp";
const SISTER_PROJECTS = "commons meta wikibooks wikidata wikinews wikiquote wikisource wikispecies wikt wiktionary";
/** An interwiki prefix is lower case and has no space after the colon: "de:Berlin", "zh-yue:香港", "s:Hamlet". */
const INTERWIKI_PREFIX = /^[a-z][a-z-]{0,11}:\S/;
const VALID_TITLE = /^[^|<>[\]{}\p{Cc}]{1,255}$/u;

/** Returns a function from a link target to its article's title, or to "" for a file, category, other wiki or section. */
export function createTitleResolver({ namespaces, capitalises }: Site): (target: string) => string {
  const prefixes = new Set([...namespaces, ...`${ENGLISH_NAMESPACES} ${SISTER_PROJECTS}`.split(" ")]);
  return (rawTitle) => {
    const target = rawTitle.startsWith(":") ? rawTitle.slice(1) : rawTitle;
    const title = normaliseTitle(target, capitalises);
    const colonIndex = title.indexOf(":");
    const isNonArticle =
      colonIndex >= 0 &&
      (INTERWIKI_PREFIX.test(target) || prefixes.has(title.slice(0, colonIndex).trim().toLowerCase()));
    return isNonArticle || !VALID_TITLE.test(title) ? "" : title;
  };
}
