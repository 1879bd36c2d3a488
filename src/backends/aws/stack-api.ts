import { CloudFormationClient } from "@aws-sdk/client-cloudformation";
import { SignatureV4 } from "@smithy/signature-v4";
import { Hono } from "hono";
import { bodyLimitMiddleware } from "../../api/app.ts";
import { createProblemResponse } from "../../api/problems.ts";
import { getErrorMessage } from "../../core/errors.ts";
import type { FetchHandler } from "../site.ts";
import { resolveAwsTarget } from "./aws-target.ts";
import { readStreamOutputs } from "./describe-stack.ts";

/** Longer than API Gateway's own timeout of 30 seconds. */
const REQUEST_TIMEOUT_MS = 35_000;

/** Proxies requests to a stack's API, signed with the user's credentials. Needs no bucket or table permission. */
export async function createStackApiProxy(name: string): Promise<FetchHandler> {
  const target = await resolveAwsTarget();
  const { api } = await readStreamOutputs(target, name);
  const { region, credentials, sha256 } = new CloudFormationClient(target.clientConfig).config;
  const signer = new SignatureV4({ service: "execute-api", region, credentials, sha256, applyChecksum: false });

  async function forwardRequest(request: Request): Promise<Response> {
    const { pathname, searchParams } = new URL(request.url);
    const url = Object.assign(new URL(api), { pathname });
    const query = Object.fromEntries(searchParams);
    // Signature Version 4 encodes a space as %20, and the URL must match the signature.
    url.search = new URLSearchParams(query).toString().replaceAll("+", "%20");
    const { method } = request;
    const body = (await request.text()) || undefined;
    const unsignedHeaders = {
      host: url.host,
      ...(body && { "content-type": request.headers.get("content-type") ?? "" }),
    };
    const { protocol, hostname } = url;
    const { headers } = await signer.sign({
      method,
      protocol,
      hostname,
      path: pathname,
      query,
      headers: unsignedHeaders,
      body,
    });
    const signal = AbortSignal.timeout(REQUEST_TIMEOUT_MS);
    const response = await fetch(url, { method, headers, body, signal, redirect: "error" });
    const responseBody = await response.text();
    if (response.status === 403)
      return createProblemResponse(403, `Your AWS credentials may not ${method} ${pathname}: ${responseBody}`);
    return new Response(responseBody, { status: response.status, headers: { "content-type": "application/json" } });
  }

  return new Hono()
    .on(["PUT", "POST"], "*", bodyLimitMiddleware)
    .all("*", ({ req }) => forwardRequest(req.raw))
    .onError((error) =>
      createProblemResponse(502, `The deployed API could not be reached: ${getErrorMessage(error.cause ?? error)}`),
    ).fetch;
}
