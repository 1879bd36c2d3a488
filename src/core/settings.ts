// A store's settings. The descriptions are also the commands' help text.
import { IANAZone } from "luxon";
import { z } from "zod";

const positiveInteger = z.number().int().positive();

export const settingsSchema = z.object({
  preset: z.enum(["default", "paper"]).default("default").describe("The method: default, or paper as published"),
  languages: z.array(z.string()).min(1).default(["en"]).describe("Languages whose stop words are dropped"),
  // Accepts any name that a store can have saved, such as BST. New input goes through `parseTimezone` first.
  timezone: z
    .string()
    .refine((zone) => zone === "UTC" || IANAZone.isValidZone(zone), "not an IANA time zone, such as Europe/Amsterdam")
    .default("UTC")
    .describe("The time zone in which days begin and end"),
  mutedTerms: z.array(z.string()).default([]).describe("Terms that never take part in an event"),
  mutedAuthors: z.array(z.string()).default([]).describe("Authors whose posts are left out"),
  sharedNeighbours: z
    .number()
    .int()
    .min(0)
    .max(2)
    .default(0)
    .describe("Jarvis-Patrick's l: neighbours two terms must share"),
  tagging: z
    .enum(["events", "all"])
    .default("events")
    .describe("Which posts get entities: the events' samples, or all"),
  taggedPostsPerEvent: positiveInteger
    .max(1000)
    .default(30)
    .describe("The most posts of one event that are tagged and served"),
  retentionDays: z
    .number()
    .int()
    .min(0)
    .default(0)
    .describe("Days after which the nightly run removes a day; 0 keeps all"),
  postsPerShard: positiveInteger.default(250_000).describe("Posts that one counting task takes"),
  termsPerShard: positiveInteger.default(2_500).describe("Bursty terms that one similarity task takes"),
});

export type Settings = z.infer<typeof settingsSchema>;

/** What made a day's result, so that it can be cited. */
export const provenanceSchema = z.object({
  release: z.string().describe("The version of Burstline"),
  methodVersion: z.int().describe("The version of the preset's method"),
  settings: settingsSchema.extend({
    mutedTerms: z.int().describe("The number of muted terms"),
    mutedAuthors: z.int().describe("The number of muted authors"),
  }),
  models: z
    .record(z.string(), z.int().nullable())
    .describe("The version of each kind of model; null for the release's own, or for no Wikipedia index"),
});

export type Provenance = z.infer<typeof provenanceSchema>;

export const DEFAULT_SETTINGS: Settings = settingsSchema.parse({});
