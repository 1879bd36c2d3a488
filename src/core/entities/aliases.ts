// Groups an event's mentions into aliases, one for each entity key, and merges the aliases of the same entity.
import type { Mention } from "../event.ts";
import { splitName, toEntityKey } from "./entity-key.ts";
import { isGenericWord, NAME_PARTICLES, QUALIFIERS, TITLES } from "./word-lists.ts";

export interface PostMentions {
  text: string;
  entities: Mention[];
}

interface Occurrence {
  postIndex: number;
  mention: Mention;
}

/** The mentions in an event that have the same entity key. */
export interface EntityAlias {
  key: string;
  occurrences: Occurrence[];
  /** The number of occurrences that are neither a hashtag nor a handle. */
  plainTextCount: number;
  /** The most frequent surface form, preferring plain text to hashtags and handles. */
  name: string;
  /** The entity keys of the words of `name`, without leading titles. */
  words: string[];
  /** A bit mask of the words' first characters. Aliases with disjoint masks cannot match, and are not compared. */
  initialsMask: number;
  hasTitle: boolean;
  isHashtagOrHandle: boolean;
  /** True for an acronym or a location, neither of which is a shortened form of a longer name. */
  isCompleteName: boolean;
}

const LOCATIVE_PREPOSITION_AT_END = /(?:^|\s)(?:in|in the|en|em|au|near|across) $/i;
/** An alias is a location if more than this fraction of its occurrences follow a locative preposition. */
const MIN_LOCATIVE_RATIO = 0.15;
/** An alias is frequent if it has at least this fraction of the occurrences of the alias that it is compared with. */
const MIN_FREQUENT_ALIAS_RATIO = 0.2;

const hasSigil = (name: string) => /^[#＃@]/.test(name);

/** Returns the most frequent value. Ties go to the first in code-unit order. */
export function findMostFrequent(values: string[]): string | undefined {
  if (values.length < 2) return values[0];
  const counts = new Map<string, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1] || (a[0] < b[0] ? -1 : 1))[0]?.[0];
}

/** Prefers plain text, then capitalised forms, then the most frequent form. */
function selectSurfaceForm(forms: string[]): string {
  const plainForms = forms.filter((form) => !hasSigil(form));
  const eligibleForms = plainForms.length > 0 ? plainForms : forms;
  const capitalisedForms = eligibleForms.filter((form) => form !== form.toLowerCase());
  return findMostFrequent(capitalisedForms.length > 0 ? capitalisedForms : eligibleForms) ?? "";
}

function buildAlias(key: string, occurrences: Occurrence[], posts: PostMentions[]): EntityAlias {
  const form = selectSurfaceForm(occurrences.map(({ mention }) => mention.name));
  const words = splitName(form);
  const wordKeys = words.length === 1 ? [key] : words.map(toEntityKey);
  let titleCount = 0;
  while (titleCount < wordKeys.length - 1 && TITLES.has(wordKeys[titleCount])) titleCount++;
  const locativeCount = occurrences.filter(({ postIndex, mention: { start } }) =>
    LOCATIVE_PREPOSITION_AT_END.test(posts[postIndex].text.slice(Math.max(0, start - 8), start)),
  ).length;
  return {
    key,
    occurrences,
    plainTextCount: occurrences.filter(({ mention }) => !hasSigil(mention.name)).length,
    name: form.replaceAll("&amp;", "&").replace(/\s+/g, " "),
    words: wordKeys.slice(titleCount),
    initialsMask: wordKeys.reduce((mask, wordKey) => mask | (1 << wordKey.charCodeAt(0)), 0),
    hasTitle: titleCount > 0,
    isHashtagOrHandle: hasSigil(form),
    isCompleteName: /^[A-Z.]{2,4}$/.test(form) || locativeCount > MIN_LOCATIVE_RATIO * occurrences.length,
  };
}

/** Returns up to `maxCount` aliases, in descending order of their salience-weighted occurrence count. */
export function collectAliases(posts: PostMentions[], maxCount: number): EntityAlias[] {
  const keyByName = new Map<string, string>();
  const occurrencesByKey = new Map<string, Occurrence[]>();
  posts.forEach(({ entities }, postIndex) => {
    for (const mention of entities) {
      const key = keyByName.get(mention.name) ?? toEntityKey(mention.name);
      keyByName.set(mention.name, key);
      const occurrences = occurrencesByKey.get(key);
      if (occurrences) occurrences.push({ postIndex, mention });
      else occurrencesByKey.set(key, [{ postIndex, mention }]);
    }
  });
  occurrencesByKey.delete("");
  const sumWeights = (occurrences: Occurrence[]) =>
    occurrences.reduce((sum, { mention }) => sum + 0.5 + mention.salience, 0);
  return [...occurrencesByKey]
    .map(([key, occurrences]) => ({ key, occurrences, weight: sumWeights(occurrences) }))
    .sort((a, b) => b.weight - a.weight || (a.key < b.key ? -1 : 1))
    .slice(0, maxCount)
    .map(({ key, occurrences }) => buildAlias(key, occurrences, posts))
    .filter(({ words }) => !words.every(isGenericWord));
}

function isSubsequence(short: string[], long: string[]): boolean {
  let matchCount = 0;
  for (const word of long) if (word === short[matchCount]) matchCount++;
  return matchCount === short.length;
}

const joinInitials = (words: string[]) => words.map((word) => word[0]).join("");

function isAcronym({ key }: EntityAlias, { words }: EntityAlias): boolean {
  if (key.length < 3 || key.length > words.length) return false;
  return key === joinInitials(words) || key === joinInitials(words.filter((word) => !NAME_PARTICLES.has(word)));
}

/** Matches "Russian" with "Russia", and "Israelis" with "Israel". */
const isDemonym = (demonym: EntityAlias, { key }: EntityAlias): boolean =>
  key.length >= 5 && demonym.key.startsWith(key) && /^(?:n|i|ian)s?$/.test(demonym.key.slice(key.length));

const isFrequentRelativeTo = (alias: EntityAlias, reference: EntityAlias): boolean =>
  alias.occurrences.length >= MIN_FREQUENT_ALIAS_RATIO * reference.occurrences.length;

function isShortForm(short: EntityAlias, long: EntityAlias): boolean {
  if (isAcronym(short, long)) return true;
  if (!isSubsequence(short.words, long.words)) return false;
  const extraWords = long.words.filter((word) => !short.words.includes(word));
  const sharesFirstWord = short.words[0] === long.words[0];
  if (extraWords.length === 0 || (sharesFirstWord && extraWords.every((word) => /^\d+$/.test(word)))) return true;
  if (short.isCompleteName || extraWords.length > 2) return false;
  if (extraWords.some((word) => QUALIFIERS.has(word) || NAME_PARTICLES.has(word))) return false;
  // A shared surname is sufficient. A shared first name is ambiguous, so the full name must also be frequent.
  if (short.words.at(-1) === long.words.at(-1)) return true;
  return sharesFirstWord && long.plainTextCount > 1 && isFrequentRelativeTo(long, short);
}

const areCoreferent = (a: EntityAlias, b: EntityAlias) =>
  (a.initialsMask & b.initialsMask) !== 0 &&
  (isShortForm(a, b) || isShortForm(b, a) || isDemonym(a, b) || isDemonym(b, a));

/**
 * A multi-word alias must match the group's first multi-word alias, if there is one. Otherwise "Barack Obama" and
 * "Michelle Obama" would merge through "Obama".
 */
function matchesGroup(alias: EntityAlias, group: EntityAlias[]): boolean {
  const fullName = alias.words.length > 1 && group.find(({ words }) => words.length > 1);
  return fullName ? areCoreferent(fullName, alias) : group.some((other) => areCoreferent(other, alias));
}

/** Detects two adjacent names, such as the teams of a match: the first and last word each occur more often alone. */
function isNamePair({ words, occurrences }: EntityAlias, countByKey: Map<string, number>): boolean {
  const isMoreFrequentAlone = (word: string) => (countByKey.get(word) ?? 0) > occurrences.length;
  return words.length > 1 && isMoreFrequentAlone(words[0]) && isMoreFrequentAlone(words[words.length - 1]);
}

/** Groups the aliases that denote the same entity. `aliases` must be in the order that `collectAliases` returns. */
export function mergeAliases(aliases: EntityAlias[]): EntityAlias[][] {
  const countByKey = new Map(aliases.map(({ key, occurrences }) => [key, occurrences.length]));
  // Later aliases are compared only with a group's representatives.
  let groups: { representatives: EntityAlias[]; members: EntityAlias[] }[] = [];
  for (const alias of aliases) {
    if (isNamePair(alias, countByKey)) continue;
    const [group, ...otherMatches] = groups.filter(({ representatives }) => matchesGroup(alias, representatives));
    if (!group) {
      groups.push({ representatives: [alias], members: [alias] });
      continue;
    }
    group.members.push(alias);
    if (alias.isHashtagOrHandle || !isFrequentRelativeTo(alias, group.members[0])) continue;
    group.representatives.push(alias);
    // A full name merges the groups of its short forms, such as a first name and a surname.
    const mergedGroups = otherMatches.filter(({ members }) => isShortForm(members[0], alias));
    group.members.push(...mergedGroups.flatMap(({ members }) => members));
    groups = groups.filter((other) => !mergedGroups.includes(other));
  }
  return groups.map(({ members }) => members);
}

/** Selects a group's name by frequency, favouring full names in plain text and penalising titles and demonyms. */
export function selectDisplayName(group: EntityAlias[]): string {
  const scoreAlias = (alias: EntityAlias) => {
    const { occurrences, plainTextCount, words, hasTitle } = alias;
    // A word before the most frequent alias is usually a given name. A word after it is often not part of the name.
    const fullNameBoost = words[0] === group[0].key ? 2 : 8;
    const boost = words.length > 1 && plainTextCount > 1 && !hasTitle ? fullNameBoost : 1;
    const penalty = hasTitle || group.some((other) => isDemonym(alias, other)) ? 0.1 : 1;
    return ((plainTextCount || 0.05) * boost + occurrences.length / 100) * penalty;
  };
  return group.reduce((best, alias) => (scoreAlias(alias) > scoreAlias(best) ? alias : best)).name;
}
