import { once } from "node:events";
import { onTestFinished } from "vitest";
import { WebSocketServer } from "ws";
import { buildJetstreamEvent } from "../../bench/format-writers.ts";

const START_TIME = Date.UTC(2024, 2, 5, 12);

/** Returns the event of a post made `index` seconds after START_TIME. */
export function buildPostEvent(index, langs = ["en"], user = "ann") {
  const event = buildJetstreamEvent({ id: `k${index}`, time: START_TIME + index * 1000, user, text: `post ${index}` });
  event.commit.record.langs = langs;
  return event;
}

/** Returns an event dated after the collector started, which ends a collector that has `untilLive` set. */
export const buildLiveEvent = () => ({
  did: "did:plc:zed",
  time_us: (Date.now() + 5) * 1000,
  kind: "identity",
  identity: {},
});

/** Starts a Jetstream server on loopback. `onConnection` receives each connection and the events from its cursor on. */
export async function startJetstream(events, onConnection) {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  await once(server, "listening");
  onTestFinished(() => server.close());
  const urls = [];
  server.on("connection", (socket, request) => {
    const url = new URL(request.url, "ws://127.0.0.1");
    urls.push(url);
    const pendingEvents = events.filter((event) => event.time_us >= Number(url.searchParams.get("cursor")));
    const send = (batch) => {
      for (const event of batch) socket.send(typeof event === "string" ? event : JSON.stringify(event));
    };
    onConnection({ socket, pendingEvents, send, connectionNumber: urls.length });
  });
  return { endpoint: `ws://127.0.0.1:${server.address().port}`, urls, server };
}
