// The leader's HTTP server: dynalite behind a check of the secret, plus the compact and sync commands.
import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import type { RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { promisify } from "node:util";
import { getErrorMessage } from "../../core/errors.ts";
import { COMPACT_COMMAND, SECRET_HEADER, SYNC_COMMAND, type TableAddress } from "./table-client.ts";
import { openDatabase } from "./table-database.ts";

export interface TableListener {
  address: TableAddress;
  close(): Promise<void>;
}

function matchesSecret(headerValue: unknown, secret: string): boolean {
  const [actual, expected] = [Buffer.from(String(headerValue)), Buffer.from(secret)];
  return actual.length === expected.length && timingSafeEqual(actual, expected);
}

/** Serves the database at `path` on a loopback port. */
export async function startTableListener(
  path: string,
  { createIfMissing }: { createIfMissing: boolean },
): Promise<TableListener> {
  const secret = randomBytes(24).toString("hex");
  const { server, compact, sync } = await openDatabase(path, createIfMissing);
  const [handleDynamoRequest] = server.listeners("request") as RequestListener[];
  const pendingRequests = new Set<Promise<unknown>>();
  /** Tracked separately, because a command continues after its client disconnects. */
  const pendingCommands = new Set<Promise<unknown>>();
  const commands = new Map([
    [COMPACT_COMMAND, () => compact(() => Promise.all(pendingRequests))],
    [SYNC_COMMAND, sync],
  ]);
  const trackPending = (pending: Set<Promise<unknown>>, promise: Promise<unknown>) => {
    pending.add(promise);
    promise.then(() => pending.delete(promise));
  };
  let isClosing = false;

  server.removeAllListeners("request").on("request", (request, response) => {
    // The request has had no effect, so the client can safely resend it to the next leader.
    if (isClosing || !matchesSecret(request.headers[SECRET_HEADER], secret)) {
      response.writeHead(403, { connection: "close" }).end();
      return;
    }
    const responseClosed = new Promise((resolve) => response.on("close", resolve));
    const command = commands.get(String(request.headers["x-amz-target"]));
    if (command) {
      const completed = command().then(
        () => response.end(),
        (error) => response.writeHead(500).end(getErrorMessage(error)),
      );
      trackPending(pendingCommands, Promise.all([completed, responseClosed]));
    } else {
      trackPending(pendingRequests, responseClosed);
      handleDynamoRequest(request, response);
    }
    // dynalite's listener throws if a client disconnects during a request, which would crash this process.
    request.removeAllListeners("error");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    address: { port: (server.address() as AddressInfo).port, secret },
    async close() {
      isClosing = true;
      await Promise.all([...pendingRequests, ...pendingCommands]);
      const closed = promisify(server.close)();
      server.closeAllConnections();
      await closed;
    },
  };
}
