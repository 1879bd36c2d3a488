// Selects an event's main entities from the mentions in its posts.
import type { Entity } from "../event.ts";
import {
  collectAliases,
  type EntityAlias,
  findMostFrequent,
  mergeAliases,
  type PostMentions,
  selectDisplayName,
} from "./aliases.ts";
import { toEntityKey } from "./entity-key.ts";

export interface EventEntity extends Entity {
  /** The entity key of each alias that was merged into this entity. */
  keys: string[];
}

const MAX_ENTITIES = 5;
/** Merging is quadratic in the number of aliases, and those beyond this rank are too rare to affect the result. */
const MAX_ALIASES = 50;
const MIN_SALIENCE = 0.05;
/** An entity that is not central needs this fraction of the top entity's salience. */
const MIN_RELATIVE_SALIENCE = 0.2;
/** Discounts a name that is not among the event's terms, because it may be frequent throughout the stream. */
const NON_TERM_WEIGHT = 0.5;

/**
 * Computes an entity's mean salience over the event's posts, or 0 if too few posts mention it. An entity is central if
 * it is among the event's terms and has at least one plain-text mention for every three posts.
 */
function scoreEntity(aliases: EntityAlias[], postCount: number, termKeys: Set<string>) {
  const occurrences = aliases.flatMap((alias) => alias.occurrences);
  const salienceByPost = new Map<number, number>();
  for (const { postIndex, mention } of occurrences) {
    salienceByPost.set(postIndex, Math.max(salienceByPost.get(postIndex) ?? 0, mention.salience));
  }
  const isTerm =
    termKeys.size === 0 ||
    aliases.some(({ key, words }) => termKeys.has(key) || words.some((word) => termKeys.has(word)));
  const thirdOfPosts = Math.ceil(postCount / 3);
  const plainTextCount = aliases.reduce((sum, alias) => sum + alias.plainTextCount, 0);
  const isCentral = isTerm && plainTextCount >= Math.max(2, thirdOfPosts);
  const minPostCount = Math.min(isTerm ? 2 : 3, thirdOfPosts);
  const isSupported = salienceByPost.size >= minPostCount && occurrences.some(({ mention }) => mention.salient);
  const meanSalience = [...salienceByPost.values()].reduce((sum, salience) => sum + salience) / postCount;
  const salience = isCentral || isSupported ? meanSalience * (isTerm ? 1 : NON_TERM_WEIGHT) : 0;
  return { aliases, occurrences, isCentral, salience: Math.round(1000 * salience) / 1000 };
}

/** Returns up to `MAX_ENTITIES` entities in descending order of salience, each with its aliases merged. */
export function selectEventEntities(posts: PostMentions[], terms: string[]): EventEntity[] {
  const termKeys = new Set(terms.map(toEntityKey));
  const ranked = mergeAliases(collectAliases(posts, MAX_ALIASES))
    .map((aliases) => scoreEntity(aliases, posts.length, termKeys))
    .filter(({ salience }) => salience >= MIN_SALIENCE)
    .sort((a, b) => b.salience - a.salience);
  return ranked
    .filter(({ salience, isCentral }) => isCentral || salience >= MIN_RELATIVE_SALIENCE * ranked[0].salience)
    .slice(0, MAX_ENTITIES)
    .map(({ aliases, occurrences, salience }) => ({
      name: selectDisplayName(aliases),
      salience,
      link: findMostFrequent(occurrences.flatMap(({ mention }) => mention.link ?? [])) ?? null,
      keys: aliases.map(({ key }) => key),
    }));
}
