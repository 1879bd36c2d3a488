// The `burstline/tagger` export. It declares its own types, so that its declaration file has no imports.
import { toEntityKey } from "./core/entities/entity-key.ts";
import { selectEventEntities } from "./core/entities/event-entities.ts";
import { loadTagger as loadBundledTagger } from "./storage/models/entity-tagger.ts";

/** A named entity, such as a person, location or organisation. */
export interface Entity {
  name: string;
  /** How likely the text is to be about this entity, from 0 to 1. */
  salience: number;
  /** A Wikipedia URL. This module's tagger always sets null, because linking needs a store's Wikipedia index. */
  link: string | null;
}

/** An occurrence of an entity in a text. Its `name` is `text.slice(start, end)`. */
export interface Mention extends Entity {
  /** Whether the salience is at least 0.35. */
  salient: boolean;
  start: number;
  end: number;
}

/** The result of {@link Tagger.tagTokens}. */
export interface TaggedText {
  /** The input text or, for pre-tokenised input, the tokens joined by single spaces. */
  text: string;
  tokens: string[];
  /** For each token, whether it begins, is inside or is outside a salient named entity. */
  sne: ("B-SNE" | "I-SNE" | "O-SNE")[];
  entities: Mention[];
}

/** Finds the named entities in a text and scores their salience. Create one with {@link loadTagger}. */
export interface Tagger {
  /**
   * Returns every candidate entity, salient or not, in text order and without overlaps.
   *
   * @param text - Only the first 100,000 UTF-16 code units are tagged.
   * @example
   * const salientMentions = tagger.tag("Maria Keller resigns").filter(({ salient }) => salient);
   */
  tag(text: string): Mention[];
  /**
   * Like {@link Tagger.tag}, but also returns the tokens and a tag for each.
   *
   * @param post - A text to tokenise, or tokens to use unchanged.
   * @example
   * tagger.tagTokens(["Maria", "Keller", "wins"]).sne; // ["B-SNE", "I-SNE", "O-SNE"]
   */
  tagTokens(post: string | string[]): TaggedText;
}

/**
 * Loads the tagger with the bundled models, which are read once per process.
 *
 * @example
 * const tagger = await loadTagger();
 * tagger.tag("Maria Keller resigns")[0].name; // "Maria Keller"
 */
export const loadTagger = (): Promise<Tagger> => loadBundledTagger();

/**
 * Normalises a name, ignoring case, accents, spacing, punctuation and a possessive ending.
 *
 * @param name - A name, hashtag or handle.
 * @returns The name's letters and digits in lower case, or "" if it has none.
 * @example
 * entityKey("Côte d'Ivoire") === entityKey("#CoteDIvoire"); // true
 */
export const entityKey = (name: string): string => toEntityKey(name);

/**
 * Returns up to five entities that a set of posts is about, in descending order of salience, with aliases merged.
 *
 * @param posts - Texts with their results from {@link Tagger.tag}.
 * @param terms - The keywords of the posts' topic. If there are any, an entity that matches none has half the salience.
 * @example
 * const posts = ["Maria Keller resigns", "Keller is out"].map((text) => ({ text, entities: tagger.tag(text) }));
 * mainEntities(posts); // one entity
 */
export function mainEntities(posts: { text: string; entities: Mention[] }[], terms: string[] = []): Entity[] {
  return selectEventEntities(posts, terms).map(({ name, salience, link }) => ({ name, salience, link }));
}
