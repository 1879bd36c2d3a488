import type { Settings } from "../settings.ts";

/** Increment it with any change that alters the terms or counts of the same posts, so that stored days are recounted. */
export const TOKENISER_VERSION = 6;

export type TokeniserSettings = ReturnType<typeof getTokeniserSettings>;

/** Returns all that a day's counts depend on besides its posts. Muted terms are counted, and excluded later. */
export function getTokeniserSettings(settings: Pick<Settings, "preset" | "languages" | "timezone" | "mutedAuthors">) {
  return {
    version: TOKENISER_VERSION,
    preset: settings.preset,
    languages: settings.languages.toSorted(),
    timezone: settings.timezone,
    mutedAuthors: settings.mutedAuthors.toSorted(),
  };
}
