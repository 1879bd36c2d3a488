// The HTTP API: registers the routes with their validation, OpenAPI description and error handling.
import { OpenAPIHono, type RouteConfig } from "@hono/zod-openapi";
import type { Context } from "hono";
import { bodyLimit } from "hono/body-limit";
import { z } from "zod";
import { version } from "../../package.json";
import { InputError } from "../core/errors.ts";
import { createProblemResponse, mapErrorToResponse } from "./problems.ts";
import { createRangeCachingStore } from "./range-cache.ts";
import type { ApiServices, Route } from "./route.ts";
import { dayRoutes } from "./routes/days.ts";
import { eventRoutes } from "./routes/events.ts";
import { labelRoutes } from "./routes/labels.ts";
import { runRoutes } from "./routes/runs.ts";
import { searchRoutes } from "./routes/search.ts";
import { problemSchema } from "./schemas.ts";

export const ROUTES = [...dayRoutes, ...eventRoutes, ...searchRoutes, ...runRoutes, ...labelRoutes];

const MAX_BODY_KB = 256;
const MAX_REPORTED_ISSUES = 5;

export const bodyLimitMiddleware = bodyLimit({
  maxSize: MAX_BODY_KB * 1024,
  // The rest of the body is never read, so the connection cannot be reused.
  onError: () => createProblemResponse(413, `The body is larger than ${MAX_BODY_KB} KB`, { connection: "close" }),
});

/**
 * Creates the Hono app that both the API Lambda and `burstline serve` run.
 *
 * @param logError Receives unexpected errors, whose messages are not sent to the client.
 */
export function createApi(backend: ApiServices, logError: (error: Error) => void): OpenAPIHono {
  const services = { ...backend, objects: createRangeCachingStore(backend.objects) };
  const app = new OpenAPIHono({
    defaultHook(result) {
      if (!result.success) throw new InputError(formatValidationError(result.error));
    },
  });
  app.on(["PUT", "POST"], "*", bodyLimitMiddleware);
  for (const route of ROUTES) {
    app.openapi(buildRouteConfig(route), async (context) => {
      await services.refresh?.();
      const getValidated = (target: string) => context.req.valid(target as never) as object;
      const input = { ...getValidated("query"), ...getValidated("param"), body: getValidated("json") };
      return context.json((await route.handle(input, services)) as object, getSuccessStatus(route));
    });
  }
  const description = "Deployed, every request must be signed with AWS Signature Version 4, for execute-api.";
  app.doc31("/openapi.json", { openapi: "3.1.0", info: { title: "Burstline", version, description } });
  app.notFound(handleUnknownRoute);
  app.onError((error) => {
    const response = mapErrorToResponse(error);
    if (!response) logError(error);
    return response ?? createProblemResponse(500, "The request failed. The server's log has the cause.");
  });
  return app;
}

const createJsonContent = (schema: z.ZodType) => ({ "application/json": { schema } });
const getSuccessStatus = ({ method }: Route) => (method === "post" ? 202 : 200);
const isRangeOrdered = ({ from, to }: Record<string, unknown>) => !from || !to || from <= to;

function buildRouteConfig(route: Route): RouteConfig {
  const { method, path, summary, params, query, body, returns } = route;
  return {
    method,
    path,
    summary,
    request: {
      params: params && z.object(params),
      query: query && z.object(query).refine(isRangeOrdered, "from is later than to"),
      body: body && { required: true, content: createJsonContent(body) },
    },
    responses: {
      [getSuccessStatus(route)]: { description: summary, content: createJsonContent(returns) },
      default: { description: "An error", content: createJsonContent(problemSchema) },
    },
  };
}

function formatValidationError({ issues }: z.ZodError): string {
  return issues
    .slice(0, MAX_REPORTED_ISSUES)
    .map(({ path, message }) => [path.join("."), message].filter(Boolean).join(": "))
    .join("; ");
}

/** Responds with 405 if the path has a route for another method, and otherwise with 404. */
function handleUnknownRoute({ req }: Context): Response {
  const matchesPath = ({ path }: Route) => new RegExp(`^${path.replace(/{\w+}/g, "[^/]+")}$`).test(req.path);
  const allowedMethods = ROUTES.filter(matchesPath).map(({ method }) => method.toUpperCase());
  if (allowedMethods.length === 0) {
    return createProblemResponse(404, `There is no route ${req.path}. /openapi.json lists the routes.`);
  }
  return createProblemResponse(405, `Method ${req.method} is not allowed; use ${allowedMethods.join(" or ")}`, {
    allow: allowedMethods.join(", "),
  });
}
