// The query language of post search: parsing, matching one post, and selecting candidates from an index.
import { InputError } from "../errors.ts";
import { parseAuthorAddress } from "../posts/addresses.ts";
import { hashAuthor } from "../posts/post.ts";
import { WordScanner } from "./words.ts";

export type Query =
  /** Consecutive words. A prefix of 0 matches the word with any prefix or none. */
  | { type: "phrase"; hashes: number[]; prefixes: number[] }
  | { type: "author"; hashes: number[] }
  | { type: "not"; operand: Query }
  | { type: "and" | "or"; operands: Query[] };

export const MAX_QUERY_LENGTH = 1000;
const MAX_QUERY_DEPTH = 20;

/** A parenthesis, a negation, a quoted phrase that may lack its closing mark, or a run of other characters. */
const TOKEN = /[()]|-(?=[^\s)-])|["“”„«»][^"“”„«»]*["“”„«»]?|(?!-)[^\s()"“”„«»]+/g;
const UNCLOSED_PHRASE = /^["“”„«»][^"“”„«»]*$/;
const AUTHOR_OPERATOR = /^from:(.+)/i;

/** Matches the posts of the author with that handle, account id or profile address. */
export function createAuthorQuery(name: string): Query {
  const hashes = parseAuthorAddress(name).names.map(hashAuthor);
  if (hashes.length === 0) throw new InputError("author: expected a handle or an account id");
  return { type: "author", hashes };
}

/** Undefined if `text` has only punctuation. */
function createPhraseQuery(text: string): Query | undefined {
  const scanner = new WordScanner();
  scanner.scan(new TextEncoder().encode(text));
  if (/\bhttps?:\//i.test(text)) throw new InputError("query: links are not searched; give words from the post's text");
  const { count, hashes, prefixes } = scanner;
  if (count === 0) return undefined;
  return { type: "phrase", hashes: [...hashes.subarray(0, count)], prefixes: [...prefixes.subarray(0, count)] };
}

export function combineQueries(type: "and" | "or", queries: (Query | undefined)[]): Query | undefined {
  const operands = queries.filter((query) => query !== undefined);
  return operands.length > 1 ? { type, operands } : operands[0];
}

/**
 * Parses words (all must occur), `"a phrase"`, `OR`, `-negation`, parentheses, `#tag`, `@handle` and `from:author`.
 * `OR` binds last. Words joined by punctuation, as in `covid-19`, are a phrase.
 * @throws InputError that names the syntax error.
 */
export function parseQuery(text: string): Query {
  if (text.length > MAX_QUERY_LENGTH) throw new InputError(`query: expected at most ${MAX_QUERY_LENGTH} characters`);
  const tokens = (text.match(TOKEN) ?? []).reverse();

  function parseOperand(depth: number): Query | undefined {
    if (depth > MAX_QUERY_DEPTH) throw new InputError(`query: expected at most ${MAX_QUERY_DEPTH} levels of nesting`);
    const token = tokens.pop() ?? "";
    if (token === "-") {
      const operand = parseOperand(depth + 1);
      return operand && { type: "not", operand };
    }
    if (token === "(") {
      const query = parseAlternatives(depth + 1);
      if (tokens.pop() !== ")") throw new InputError('query: "(" has no matching ")"');
      return query;
    }
    if (UNCLOSED_PHRASE.test(token)) throw new InputError("query: a quotation mark is not closed");
    const author = AUTHOR_OPERATOR.exec(token)?.[1];
    return author ? createAuthorQuery(author) : createPhraseQuery(token);
  }

  function parseAlternatives(depth: number): Query | undefined {
    const alternatives: (Query | undefined)[][] = [[]];
    while (tokens.length > 0 && tokens.at(-1) !== ")") {
      if (tokens.at(-1) !== "OR" && tokens.at(-1) !== "AND") alternatives.at(-1)?.push(parseOperand(depth));
      else if (tokens.pop() === "OR") alternatives.push([]);
    }
    const operands = alternatives.map((conjunction) => combineQueries("and", conjunction));
    if (operands.length > 1 && operands.includes(undefined)) {
      throw new InputError('query: OR needs a word on each side; to search for it, write "or"');
    }
    return combineQueries("or", operands);
  }

  const query = parseAlternatives(0);
  if (tokens.length > 0) throw new InputError('query: ")" has no matching "("');
  if (!query) throw new InputError("query: expected a word, a #tag or an @handle");
  return query;
}

function containsPhrase(words: WordScanner, hashes: number[], prefixes: number[]): boolean {
  for (let start = 0; start + hashes.length <= words.count; start++) {
    let length = 0;
    while (
      length < hashes.length &&
      words.hashes[start + length] === hashes[length] &&
      (prefixes[length] === 0 || words.prefixes[start + length] === prefixes[length])
    ) {
      length++;
    }
    if (length === hashes.length) return true;
  }
  return false;
}

/** Whether the post with these `words` matches. `authorHashes` are those of each of its author's names. */
export function matchesQuery(query: Query, words: WordScanner, authorHashes: number[]): boolean {
  switch (query.type) {
    case "phrase":
      return containsPhrase(words, query.hashes, query.prefixes);
    case "author":
      return query.hashes.some((hash) => authorHashes.includes(hash));
    case "not":
      return !matchesQuery(query.operand, words, authorHashes);
    case "and":
      return query.operands.every((operand) => matchesQuery(operand, words, authorHashes));
    case "or":
      return query.operands.some((operand) => matchesQuery(operand, words, authorHashes));
  }
}

/** The hashes whose postings `selectCandidates` reads. */
export function listQueryHashes(query: Query): number[] {
  if (query.type === "not") return [];
  return "hashes" in query ? query.hashes : query.operands.flatMap(listQueryHashes);
}

/** Rows in ascending order, or undefined for all rows. */
type RowSet = number[] | undefined;

function intersectRows(sets: RowSet[]): RowSet {
  const [smallest, ...others] = sets.filter((set) => set !== undefined).sort((a, b) => a.length - b.length);
  return others.reduce((rows, other) => {
    let position = 0;
    return rows.filter((row) => {
      while (other[position] < row) position++;
      return other[position] === row;
    });
  }, smallest);
}

function uniteRows(sets: RowSet[]): RowSet {
  return sets.includes(undefined) ? undefined : [...new Set((sets as number[][]).flat())].sort((a, b) => a - b);
}

/** A superset of the rows that match. `getPostings` gives at least the rows that have a hash. */
export function selectCandidates(query: Query, getPostings: (hash: number) => RowSet): RowSet {
  if (query.type === "not") return undefined;
  const sets =
    "hashes" in query
      ? query.hashes.map(getPostings)
      : query.operands.map((operand) => selectCandidates(operand, getPostings));
  return query.type === "phrase" || query.type === "and" ? intersectRows(sets) : uniteRows(sets);
}
