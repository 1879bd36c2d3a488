// Finds the boundaries of objects in partial JSON text. A wrapper object such as {"posts": [...]} that exceeds
// MAX_RECORD_LENGTH is parsed as its list, one item at a time.
import { Tokenizer, TokenType } from "@streamparser/json";
import { InputError } from "../../core/errors.ts";
import { CorruptInputError } from "../errors.ts";
import { MAX_NESTING_DEPTH } from "../limits.ts";
import { LIST_PROPERTIES } from "./json-records.ts";

interface ScanResult {
  /** The outermost objects, at any depth of enclosing arrays, with their character offsets. */
  objects: { json: string; start: number }[];
  /** The offset after the last complete object. */
  end: number;
  hasSyntaxError: boolean;
  /** With `stopsAtListEnd`: the offset after the bracket that closes the array in which the text starts. */
  listEnd?: number;
}

/** Splits `text` into its complete outermost objects. `line` is its first line's number, for error messages. */
export function splitObjects(text: string, line: number, stopsAtListEnd = false): ScanResult {
  const bytes = Buffer.from(text);
  const result: ScanResult = { objects: [], end: 0, hasSyntaxError: false };
  let depth = 0;
  let objectDepth = -1;
  let objectStart = 0;
  let lastEnd = 0;
  const tokenizer = new Tokenizer();
  tokenizer.onToken = ({ token, offset }) => {
    if (result.listEnd !== undefined) return;
    if (stopsAtListEnd && depth === 0 && token === TokenType.RIGHT_BRACKET) {
      result.listEnd = result.end + bytes.toString("utf8", lastEnd, offset + 1).length;
    } else if (token === TokenType.LEFT_BRACE || token === TokenType.LEFT_BRACKET) {
      if (objectDepth < 0 && token === TokenType.LEFT_BRACE) [objectDepth, objectStart] = [depth, offset];
      if (++depth > MAX_NESTING_DEPTH) {
        throw new InputError(`JSON is nested more than ${MAX_NESTING_DEPTH} deep, from line ${line} on`);
      }
    } else if (token === TokenType.RIGHT_BRACE || token === TokenType.RIGHT_BRACKET) {
      depth = Math.max(0, depth - 1);
      if (depth !== objectDepth) return;
      const json = bytes.toString("utf8", objectStart, offset + 1);
      const start = result.end + bytes.toString("utf8", lastEnd, objectStart).length;
      result.objects.push({ json, start });
      result.end = start + json.length;
      lastEnd = offset + 1;
      objectDepth = -1;
    }
  };
  try {
    tokenizer.write(bytes);
  } catch (error) {
    if (error instanceof InputError) throw error;
    result.hasSyntaxError = true;
  }
  return result;
}

export const isOnlyPunctuation = (text: string): boolean => /^[\s[\],;]*$/.test(text);

const LIST_OPENING = new RegExp(`"(?:${LIST_PROPERTIES.join("|")})"\\s*:\\s*\\[(?=\\s*\\{)`, "g");
const MAX_LIST_CANDIDATES = 8;
/** Replaces the wrapper up to the end of its list, so that the remainder can be tokenised as one object. */
const WRAPPER_PREFIX_STUB = '{"":[]';

/** Returns the offset of the first list item if `head` starts with a wrapper object. */
export function findWrappedListStart(head: string): number | undefined {
  return [...head.matchAll(LIST_OPENING)]
    .slice(0, MAX_LIST_CANDIDATES)
    .map((match) => match.index + match[0].length)
    .find((end) => splitObjects(`${head.slice(0, end)}]}`, 1).end === end + 2);
}

/**
 * Returns the length of the wrapper's remainder after its list, or undefined if `text` does not yet contain all of it.
 */
export function measureWrapperTail(text: string, line: number, isLast: boolean): number | undefined {
  const { objects, hasSyntaxError } = splitObjects(WRAPPER_PREFIX_STUB + text, line);
  if (objects.length === 0 && !hasSyntaxError && !isLast) return undefined;
  if (objects.length === 0)
    throw new CorruptInputError(`the JSON after the list that ends on line ${line} is not valid`);
  const length = objects[0].json.length - WRAPPER_PREFIX_STUB.length;
  if (/"includes"\s*:/.test(text.slice(0, length))) {
    throw new CorruptInputError(
      "its tweets were read without its `includes`, which follow a `data` list that is too long to buffer; split it into pages",
    );
  }
  return length;
}
