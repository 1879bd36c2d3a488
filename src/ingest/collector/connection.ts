import { WebSocket } from "ws";
import { POST_COLLECTION } from "../formats/bluesky.ts";
import { MAX_RECORD_LENGTH } from "../limits.ts";

const HANDSHAKE_TIMEOUT_MS = 15_000;
/** The socket is paused while more characters than this are buffered, which applies backpressure to the server. */
const MAX_BACKLOG_LENGTH = 8 * 2 ** 20;

export function buildSubscriptionUrl(endpoint: URL, cursor: number | undefined): URL {
  const url = new URL(endpoint);
  if (url.pathname === "/") url.pathname = "/subscribe";
  // The server sends account events regardless of this filter.
  url.searchParams.set("wantedCollections", POST_COLLECTION);
  if (cursor !== undefined) url.searchParams.set("cursor", String(cursor));
  return url;
}

/** A WebSocket connection that buffers incoming messages until `readMessages` is called. */
export class Connection {
  wasOpened = false;
  hasDelivered = false;
  /** Set once the connection has closed or failed. Messages may still be buffered. */
  closeReason: string | undefined;

  private readonly socket: WebSocket;
  private messages: string[] = [];
  private backlogLength = 0;
  private notifyReader = () => {};

  constructor(url: URL) {
    this.socket = new WebSocket(url, { handshakeTimeout: HANDSHAKE_TIMEOUT_MS, maxPayload: MAX_RECORD_LENGTH });
    this.socket.on("open", () => {
      this.wasOpened = true;
    });
    this.socket.on("message", (data) => this.enqueueMessage(data.toString()));
    this.socket.on("error", (error: NodeJS.ErrnoException) => this.recordClose(error.message || String(error.code)));
    this.socket.on("close", () => this.recordClose("the connection was closed"));
  }

  /** Returns the messages received since the last call. If there are none, waits up to `timeoutMs` for one. */
  async readMessages(timeoutMs: number): Promise<string[]> {
    if (this.messages.length === 0 && this.closeReason === undefined) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        this.notifyReader = resolve;
        timer = setTimeout(resolve, timeoutMs);
      });
      clearTimeout(timer);
    }
    this.backlogLength = 0;
    if (this.socket.isPaused) this.socket.resume();
    return this.messages.splice(0);
  }

  get isDrained(): boolean {
    return this.closeReason !== undefined && this.messages.length === 0;
  }

  close(): void {
    this.socket.terminate();
  }

  private enqueueMessage(message: string): void {
    this.hasDelivered = true;
    this.messages.push(message);
    this.backlogLength += message.length + 1;
    if (this.backlogLength > MAX_BACKLOG_LENGTH) this.socket.pause();
    this.notifyReader();
  }

  private recordClose(reason: string): void {
    this.closeReason ??= reason;
    this.notifyReader();
  }
}
