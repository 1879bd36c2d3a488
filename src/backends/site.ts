// The HTTP server of `burstline serve`: the dashboard's static files and the API, for same-origin loopback requests.

import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { getMimeType } from "hono/utils/mime";
import { createProblemResponse } from "../api/problems.ts";
import { InputError } from "../core/errors.ts";
import { getDistPath } from "./manifest.ts";

export type FetchHandler = (request: Request) => Response | Promise<Response>;

const HOST = "127.0.0.1";

const SECURITY_HEADERS = Object.entries({
  "content-security-policy":
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
  "x-content-type-options": "nosniff",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "no-referrer",
  "cache-control": "no-store",
});

/** Rejects DNS rebinding. Any port is allowed, since a tunnel may forward a different one. */
const LOOPBACK_HOST = /^(?:127\.0\.0\.1|localhost)(?::\d+)?$/i;

/** Returns the reason to reject a cross-origin request, if it is one. The server has no authentication. */
function findCrossOriginViolation(getHeader: (name: string) => string | undefined): string | undefined {
  const [host = "", origin] = [getHeader("host"), getHeader("origin")];
  if (!LOOPBACK_HOST.test(host)) return "The Host header must be 127.0.0.1 or localhost";
  const isCrossOrigin = origin !== undefined && origin !== `http://${host.toLowerCase()}`;
  const isEmbedded = /-site$/.test(getHeader("sec-fetch-site") ?? "") && getHeader("sec-fetch-dest") !== "document";
  return isCrossOrigin || isEmbedded ? "Pages from other origins may not use this server" : undefined;
}

/** The dashboard's files by URL path. They are read in advance, so no request path reaches the file system. */
function readDashboardFiles(): Map<string, Buffer> {
  const files = readdirSync(getDistPath("web"), { withFileTypes: true }).filter((entry) => entry.isFile());
  return new Map(files.map(({ name }) => [`/${name}`, readFileSync(getDistPath("web", name))]));
}

/** Serves the dashboard's files, and passes every other request to `api`. */
export function createSite(api: FetchHandler): Hono {
  const dashboardFiles = readDashboardFiles();
  return new Hono()
    .use(async (context, next) => {
      const violation = findCrossOriginViolation((name) => context.req.header(name));
      if (violation) context.res = createProblemResponse(403, violation);
      else await next();
      for (const [name, value] of SECURITY_HEADERS) context.res.headers.set(name, value);
    })
    .get("*", async ({ req }, next) => {
      const path = req.path === "/" ? "/index.html" : req.path;
      const file = dashboardFiles.get(path);
      if (!file) return next();
      return new Response(new Uint8Array(file), { headers: { "content-type": getMimeType(path) ?? "text/plain" } });
    })
    .all("*", ({ req }) => api(req.raw));
}

/** Serves the site on the loopback interface. A `port` of 0 selects a free one. */
export async function startSiteServer(api: FetchHandler, port: number): Promise<{ url: string; close(): void }> {
  const server = createServer(getRequestListener(createSite(api).fetch));
  await once(server.listen(port, HOST), "listening").catch((error) => {
    if (!["EADDRINUSE", "EACCES"].includes(error.code)) throw error;
    throw new InputError(`Port ${port} is in use or not allowed. Choose another with --port; 0 takes any free one.`);
  });
  return {
    url: `http://${HOST}:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}
