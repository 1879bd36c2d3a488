const CONNECTION_TIMEOUT_MS = 10_000;
/** Short enough for one retry within the API function's 29 seconds. */
const SOCKET_TIMEOUT_MS = 20_000;

/**
 * Retries and timeouts for an AWS SDK client. `socketTimeout` limits inactivity, so it covers the response body and
 * allows a slow transfer. `requestTimeout` does neither: it is a deadline for the response headers.
 */
export function createClientConfig(maxAttempts: number, socketTimeoutMs = SOCKET_TIMEOUT_MS) {
  return { maxAttempts, requestHandler: { connectionTimeout: CONNECTION_TIMEOUT_MS, socketTimeout: socketTimeoutMs } };
}
