// The options of a deployed stream. This file does not load the CDK.
import { z } from "zod";
import { getErrorMessage, InputError } from "../../core/errors.ts";
import { settingsSchema } from "../../core/settings.ts";
import { parseLanguages } from "../../core/text/stop-words.ts";
import { timezoneSchema } from "../../core/timezones.ts";
import { parseEndpoint } from "../../ingest/collector/endpoints.ts";

const emailSchema = z.email("not an email address");
const endpointSchema = z.string().superRefine((endpoint, context) => {
  try {
    parseEndpoint(endpoint);
  } catch (error) {
    context.addIssue(getErrorMessage(error));
  }
});
const { preset, languages, retentionDays } = settingsSchema.shape;

const optionsSchema = z
  .strictObject({
    name: z
      .string()
      .regex(/^[A-Za-z][A-Za-z0-9-]{0,39}$/, "takes up to 40 letters, digits and hyphens, a letter first"),
    preset,
    languages: languages.transform(parseLanguages),
    timezone: timezoneSchema.default("UTC"),
    schedule: z
      .string()
      .regex(/^(([01]\d|2[0-3]):[0-5]\d|off)$/, 'takes a time of day such as 04:00, or "off"')
      .default("04:00"),
    retentionDays,
    alarmEmail: emailSchema.optional(),
    digestEmails: z.array(emailSchema).default([]),
    collect: z.enum(["bluesky"]).optional(),
    collectEndpoints: z.array(endpointSchema).min(1).optional(),
    concurrency: z.int().min(2).max(1000).default(10),
  })
  .refine(({ collect, collectEndpoints }) => collect || !collectEndpoints, {
    path: ["collectEndpoints"],
    message: 'requires collect to be "bluesky"',
  });

export type StreamOptions = z.output<typeof optionsSchema>;

export function parseStreamOptions(values: unknown): StreamOptions {
  const { data, error } = optionsSchema.safeParse(values);
  if (data) return data;
  throw new InputError(error.issues.map(({ path, message }) => [...path.slice(0, 1), message].join(": ")).join("\n"));
}
