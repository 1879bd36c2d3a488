// Turns a user's changes into settings: canonical values, and edits of the mute lists.

import { InputError } from "./errors.ts";
import { hashAuthor } from "./posts/post.ts";
import { DEFAULT_SETTINGS, type Settings } from "./settings.ts";
import { normaliseTerm } from "./text/normalise.ts";
import { parseLanguages } from "./text/stop-words.ts";
import { parseTimezone } from "./timezones.ts";

export type MuteEdits = Partial<Record<"muteTerm" | "unmuteTerm" | "muteAuthor" | "unmuteAuthor", string[]>>;

/** A comma also separates entries, since no term or author contains one. */
const splitEntries = (values: string[] = []) =>
  values.flatMap((value) => value.split(",").map((entry) => entry.trim())).filter(Boolean);

/**
 * Returns the lists of `settings` that `edits` changes, each sorted.
 * @param isRetry Allows the removal of an absent entry, which an earlier attempt may already have removed.
 */
export function applyMuteEdits(settings: Settings, edits: MuteEdits, isRetry: boolean): Partial<Settings> {
  /** Entries for which `getKey` returns the same value are equivalent. */
  function editList(list: string[], getKey: (entry: string) => unknown, added?: string[], removed?: string[]) {
    const entries = new Map(list.map((entry) => [getKey(entry), entry]));
    for (const entry of splitEntries(added)) if (!entries.has(getKey(entry))) entries.set(getKey(entry), entry);
    for (const entry of splitEntries(removed)) {
      if (!entries.delete(getKey(entry)) && !isRetry) {
        throw new InputError(`"${entry}" is not muted. Muted: ${list.join(", ") || "none"}.`);
      }
    }
    return [...entries.values()].sort();
  }

  const { muteTerm, unmuteTerm, muteAuthor, unmuteAuthor } = edits;
  const changes: Partial<Settings> = {};
  if (muteTerm || unmuteTerm) {
    changes.mutedTerms = editList(settings.mutedTerms, (term) => normaliseTerm(term, settings), muteTerm, unmuteTerm);
  }
  if (muteAuthor || unmuteAuthor) {
    changes.mutedAuthors = editList(settings.mutedAuthors, hashAuthor, muteAuthor, unmuteAuthor);
  }
  return changes;
}

/** Returns a user's `changes` with canonical languages and time zone. Throws InputError for an unknown name. */
export function normaliseSettings({ languages, timezone, ...changes }: Partial<Settings>): Partial<Settings> {
  const unknownName = Object.keys(changes).find((name) => !(name in DEFAULT_SETTINGS));
  if (unknownName)
    throw new InputError(`There is no setting ${unknownName}. Use: ${Object.keys(DEFAULT_SETTINGS).join(", ")}`);
  return {
    ...changes,
    ...(languages && { languages: parseLanguages(languages) }),
    ...(timezone !== undefined && { timezone: parseTimezone(timezone) }),
  };
}
