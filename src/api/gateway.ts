// Adapts the API to Lambda behind API Gateway.
import type { OpenAPIHono } from "@hono/zod-openapi";
import { type APIGatewayProxyResult, handle, type LambdaEvent } from "hono/aws-lambda";

/** Splits a term or entity route into its fixed segments and its parameter, which may contain a slash. */
const FREE_TEXT_ROUTE = /^(terms)\/(.+)$|^(entities)\/(.+?)(?:\/(events|posts))?$/s;

/**
 * API Gateway percent-decodes `rawPath`, after which #, ?, % and / in a name would change the route.
 * The `proxy` path parameter is decoded exactly once, so the encoded path is rebuilt from it.
 */
function buildEncodedPath(proxy: string): string {
  const segments = FREE_TEXT_ROUTE.exec(proxy)?.slice(1).filter(Boolean) ?? proxy.split("/");
  return `/${segments.map(encodeURIComponent).join("/")}`;
}

/** Creates a Lambda handler for API Gateway events in payload format 2.0. */
export function createApiGatewayHandler(app: OpenAPIHono): (event: LambdaEvent) => Promise<APIGatewayProxyResult> {
  const handleEvent = handle(app);
  return async (event) => {
    const proxy = "pathParameters" in event ? event.pathParameters?.proxy : undefined;
    return handleEvent(proxy ? ({ ...event, rawPath: buildEncodedPath(proxy) } as LambdaEvent) : event);
  };
}
