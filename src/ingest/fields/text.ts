// Normalises post text: HTML markup and entities, line endings and retweet prefixes.
import { decodeHTMLStrict } from "entities/decode";
import { Parser } from "htmlparser2";
import { MAX_TEXT_LENGTH } from "../limits.ts";

/** Decodes HTML entities, including repeatedly escaped ones, converts line endings to LF, and trims. */
export function cleanText(rawText: string): string {
  let text = rawText;
  if (text.includes("&")) text = decodeHTMLStrict(text.replace(/&(?:amp;)+/g, "&"));
  if (text.includes("\r")) text = text.replace(/\r+\n?/g, "\n");
  return text.trim();
}

const RETWEET_PREFIX = /^RT @(\w+):/;

/** Returns the handle in an `RT @handle:` prefix. Testing for "R" (82) first avoids the regex for most posts. */
export function findRetweetedUser(text: string): string | undefined {
  return text.charCodeAt(0) === 82 ? RETWEET_PREFIX.exec(text)?.[1] : undefined;
}

/** Returns `RT @handle: ` followed by the full `originalText`, because Twitter truncates `retweetText`. */
export function expandRetweetText(retweetText: unknown, originalText: unknown, user: unknown): unknown {
  if (typeof originalText !== "string" || originalText === "") return retweetText;
  const name = (typeof retweetText === "string" && findRetweetedUser(retweetText)) || user;
  return typeof name === "string" && name !== "" && !findRetweetedUser(originalText)
    ? `RT @${name}: ${originalText}`
    : originalText;
}

const BLOCK_TAG = /^(?:p|div|pre|blockquote|ul|ol|h\d)$/;

/** Returns the text of an HTML fragment. Entities are left for `cleanText` to decode. */
export function convertHtmlToText(html: string): string {
  // The post will be skipped as too long, so avoid parsing it: deeply nested tags are slow.
  if (html.length > MAX_TEXT_LENGTH) return html;
  let text = "";
  let pendingSeparator = "";
  const handler = {
    ontext(fragment: string) {
      text += pendingSeparator + fragment;
      pendingSeparator = "";
    },
    onopentagname(name: string) {
      if (name === "br" || name === "li") pendingSeparator += "\n";
      else if (BLOCK_TAG.test(name)) pendingSeparator = "\n\n";
    },
    onclosetag(name: string) {
      if (BLOCK_TAG.test(name)) pendingSeparator = "\n\n";
    },
  };
  new Parser(handler, { decodeEntities: false }).end(html);
  return text;
}
