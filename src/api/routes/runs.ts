// Routes for runs, and for the settings that they use.
import { readRun, readRunPage, startDetectionRun } from "../../queries/runs.ts";
import { readStreamSettings } from "../../queries/settings.ts";
import { createPageParameters, defineRoute, textSchema } from "../route.ts";
import { createPageSchema, runViewSchema, startRunBodySchema, streamSettingsSchema } from "../schemas.ts";

export const runRoutes = [
  defineRoute({
    method: "post",
    path: "/runs",
    summary: "Start detecting a range of days again",
    body: startRunBodySchema,
    returns: runViewSchema,
    handle: ({ body }, services) => startDetectionRun(services, body),
  }),
  defineRoute({
    method: "get",
    path: "/runs",
    summary: "Runs, newest first",
    query: createPageParameters(20, 100),
    returns: createPageSchema(runViewSchema),
    handle: (options, store) => readRunPage(store, options),
  }),
  defineRoute({
    method: "get",
    path: "/runs/{id}",
    summary: "One run: its progress, or how it ended",
    params: { id: textSchema.min(1) },
    returns: runViewSchema,
    handle: ({ id }, store) => readRun(store, id),
  }),
  defineRoute({
    method: "get",
    path: "/settings",
    summary: "The stream's settings",
    returns: streamSettingsSchema,
    handle: (_, store) => readStreamSettings(store),
  }),
];
