// Extracts the prose and the links from an article's wikitext.

export interface WikiLink {
  title: string;
  /** The link's visible text. */
  anchor: string;
  /** The anchor's index in `textChunks` or, for a link inside a template, the index at which the template started. */
  chunkIndex: number;
}

export interface Article {
  /** The prose, in order, without markup, templates or references. */
  textChunks: string[];
  /** Links to articles, including those inside templates such as infoboxes. */
  links: WikiLink[];
  isDisambiguation: boolean;
}

const MARKUP = /\[\[|\{\{|\}\}|<!--|<\/?[a-zA-Z][^<>]{0,400}>|https?:\/\/[^\s|\]}<]*|&#?\w{2,8};|="[^"\n]{0,200}"/g;
/** Captures the target, the anchor and the link trail: lower-case letters that extend the anchor, as in [[cat]]s. */
const LINK = /([^[\]{}<>|\n]{1,300})(?:\|([^[\]\n]{0,300}))?\]\](\p{Ll}{0,20})/uy;
/** Matches the target of an image link whose caption contains nested links. */
const IMAGE_TARGET = /[^[\]|\n]{1,300}\|/y;
const HIDDEN_TAG = /^<(ref|math|nowiki|pre|code|source|syntaxhighlight|gallery|timeline|score|chem)(?=[\s>])/i;
const ANCHOR_MARKUP = /''+|<[^<>]*>|\{\{[^{}]*\}\}/g;
/** A dump does not flag disambiguation pages, so they are detected by the template names of the larger Wikipedias. */
const DISAMBIGUATION_TEMPLATE = new RegExp(
  "\\s?(?:(?:[a-z ]{1,30} )?disambig(?:uation|ua)?|disamb|dab|hndis|geodis|dp|dpintro|homonymie|begriffsklärung|" +
    "desambiguación|desambiguação|desambiguació|förgrening|ujednoznacznienie|anlam ayrımı|неоднозначность|" +
    "многозначность|توضيح|aimai|동음이의)\\s?[|}]",
  "iy",
);

const decodeHtmlEntities = (text: string) =>
  text.includes("&")
    ? text
        .replaceAll("&amp;", "&")
        .replaceAll("&ndash;", "–")
        .replace(/&#?\w{2,8};/g, " ")
    : text;

function matchAt(pattern: RegExp, text: string, offset: number) {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

/** Parses in one pass. Unclosed markup is treated as text, as in MediaWiki. `resolveTitle` returns "" to skip a link. */
export function parseWikitext(wikitext: string, resolveTitle: (target: string) => string): Article {
  const article: Article = { textChunks: [], links: [], isDisambiguation: wikitext.includes("__DISAMBIG__") };
  const { textChunks, links } = article;
  // The length of `textChunks` at the start of each open template. Closing a template discards its text.
  const openTemplates: number[] = [];
  // Delimiters that do not occur in the remaining text. Searching for them again would take quadratic time.
  const missingDelimiters = new Set<string>();
  let offset = 0;

  const skipPast = (delimiter: string) => {
    const end = missingDelimiters.has(delimiter) ? -1 : wikitext.indexOf(delimiter, offset);
    if (end < 0) missingDelimiters.add(delimiter);
    else offset = end + delimiter.length;
  };

  const readLink = () => {
    const link = matchAt(LINK, wikitext, offset);
    offset += (link ?? matchAt(IMAGE_TARGET, wikitext, offset))?.[0].length ?? 0;
    const title = link && resolveTitle(decodeHtmlEntities(link[1]));
    if (!title) return;
    const anchor = decodeHtmlEntities(link[2]?.replace(ANCHOR_MARKUP, "") || link[1]) + link[3];
    links.push({ title, anchor, chunkIndex: openTemplates[0] ?? textChunks.length });
    textChunks.push(anchor);
  };

  for (let match = matchAt(MARKUP, wikitext, 0); match; match = matchAt(MARKUP, wikitext, offset)) {
    const markup = match[0];
    if (match.index > offset) textChunks.push(wikitext.slice(offset, match.index));
    offset = match.index + markup.length;
    if (markup === "[[") readLink();
    else if (markup === "{{") {
      openTemplates.push(textChunks.length);
      article.isDisambiguation ||= matchAt(DISAMBIGUATION_TEMPLATE, wikitext, offset) !== null;
    } else if (markup === "}}") textChunks.length = openTemplates.pop() ?? textChunks.length;
    else if (markup === "<!--") skipPast("-->");
    else if (markup.startsWith("<") && !markup.endsWith("/>")) {
      const hiddenTag = HIDDEN_TAG.exec(markup);
      if (hiddenTag) skipPast(`</${hiddenTag[1]}>`);
    }
  }
  textChunks.push(wikitext.slice(offset));
  return article;
}

/** On each side of the anchor, so that the context is about as long as a post. */
const CONTEXT_CHARACTERS = 100;
const CONTEXT_CHUNKS = 12;

/** Returns a link's anchor with the surrounding text. */
export function extractLinkContext({ textChunks }: Article, { anchor, chunkIndex }: WikiLink): string {
  const before = textChunks
    .slice(Math.max(0, chunkIndex - CONTEXT_CHUNKS), chunkIndex)
    .map((text) => text.slice(-CONTEXT_CHARACTERS));
  const nextIndex = textChunks[chunkIndex] === anchor ? chunkIndex + 1 : chunkIndex;
  const after = textChunks
    .slice(nextIndex, nextIndex + CONTEXT_CHUNKS)
    .map((text) => text.slice(0, CONTEXT_CHARACTERS));
  return `${before.join(" ").slice(-CONTEXT_CHARACTERS)} ${anchor} ${after.join(" ").slice(0, CONTEXT_CHARACTERS)}`;
}
