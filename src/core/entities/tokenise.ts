// The entity tagger's tokeniser. Unlike the term tokeniser in core/text, it preserves case and punctuation.

/** In UTF-16 code units: four times the longest post that X allows. Text beyond it is not tagged. */
export const MAX_TEXT_LENGTH = 100_000;

const LETTER = String.raw`[\p{L}\p{M}\p{N}_]`;

const TOKEN = new RegExp(
  [
    // Fast path for the most common token, an ASCII word followed by a space.
    "[A-Za-z]+(?= )",
    String.raw`(?:https?://|www\.|pic\.twitter\.com/)\S+`,
    "&(?:amp|lt|gt|quot);",
    // Bluesky and Mastodon handles end in a domain.
    String.raw`@\w+(?:(?:@[\w-]+)?(?:\.[a-z][a-z\d-]+)+(?!\w))?`,
    `[#＃]${LETTER}+`,
    // Initials, as in U.S.
    String.raw`(?:\p{Lu}\.){2,8}`,
    // An elided word, as in l'Élysée. It does not match the start of O'Brien or D'Souza.
    String.raw`(?:[Ll]|[cdjmnst]|[Qq]u|[dn]ell|all)['’](?![st]\b)(?=[\p{L}#@])|[CDJMNS]['’](?=\p{Ll}{2})`,
    `['’][sS](?!${LETTER})`,
    String.raw`\d+(?:[.,:]\d+)+`,
    `${LETTER}+(?:(?:-|&(?=\\p{Lu})|['’](?![sS](?!${LETTER})))${LETTER}+)*`,
    String.raw`[.!?]+|\n|\S`,
  ].join("|"),
  "gu",
);

export interface Tokens {
  tokens: string[];
  /** The indexes of the tokens that follow a line break. */
  lineStarts?: number[];
}

export interface Tokenised extends Required<Tokens> {
  /** Each token's offset in the text. */
  starts: number[];
}

/** Splits a text by the conventions of the training data, in which a possessive 's is a separate token. */
export function tokenise(text: string): Tokenised {
  const result: Tokenised = { tokens: [], starts: [], lineStarts: [] };
  let offset = 0;
  for (const token of text.slice(0, MAX_TEXT_LENGTH).match(TOKEN) ?? []) {
    // Only white space separates tokens, so the first matching character is the token's start.
    while (text.charCodeAt(offset) !== token.charCodeAt(0)) offset++;
    if (token === "\n") result.lineStarts.push(result.tokens.length);
    else {
      result.tokens.push(token);
      result.starts.push(offset);
    }
    offset += token.length;
  }
  return result;
}

/** Joins pre-tokenised input with single spaces, and computes the tokens' offsets in the result. */
export function joinTokens(tokens: string[]): Tokenised & { text: string } {
  let offset = 0;
  const starts = tokens.map((token) => {
    const start = offset;
    offset += token.length + 1;
    return start;
  });
  return { text: tokens.join(" "), tokens, starts, lineStarts: [] };
}
