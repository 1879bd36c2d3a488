// The API's error responses.
import { STATUS_CODES } from "node:http";
import { HTTPException } from "hono/http-exception";
import { InputError } from "../core/errors.ts";
import { NotFoundError, StaleCursorError } from "../queries/errors.ts";
import { DamagedObjectError } from "../storage/codecs/format.ts";
import { ReadOnlyStoreError } from "../storage/read-only.ts";
import type { Problem } from "./schemas.ts";

export function createProblemResponse(status: number, message: string, headers?: Record<string, string>): Response {
  const error = (STATUS_CODES[status] ?? "error").toLowerCase().replaceAll(" ", "-");
  return Response.json({ error, message } satisfies Problem, { status, headers });
}

/** Returns undefined for an unexpected error, whose message must be logged and not sent to the client. */
export function mapErrorToResponse(error: Error): Response | undefined {
  if (error instanceof HTTPException) {
    return createProblemResponse(
      error.status,
      error.status === 415 ? "Send the body as Content-Type: application/json" : error.message,
    );
  }
  if (error instanceof ReadOnlyStoreError) return createProblemResponse(403, error.message);
  if (error instanceof InputError) return createProblemResponse(400, error.message);
  if (error instanceof NotFoundError) return createProblemResponse(404, error.message);
  if (error instanceof StaleCursorError) return createProblemResponse(409, error.message);
  // Safe to send: the message contains only an object key and a remedy.
  if (error instanceof DamagedObjectError) return createProblemResponse(500, error.message);
  return undefined;
}
