import { expect, test } from "vitest";
import { task as collect } from "../../functions/collect.ts";
import { createSeededRandom, shuffleArray } from "../../src/core/random.ts";
import { COLLECTOR_INTERVALS, collectBluesky } from "../../src/ingest/collector/collect.ts";
import { DEFAULT_ENDPOINTS, EndpointRotation } from "../../src/ingest/collector/endpoints.ts";
import { findCursor, saveCursor } from "../../src/storage/collector-cursor.ts";
import { listErasures } from "../../src/storage/posts/erasures.ts";
import { listSegments } from "../../src/storage/posts/segments.ts";
import { buildLiveEvent, buildPostEvent, startJetstream } from "../support/jetstream-server.ts";
import { createTemporaryObjectStore, readStoredPosts } from "../support/posts.ts";

const intervals = { ...COLLECTOR_INTERVALS, tickMs: 5, firstSaveMs: 5, firstRetryMs: 1 };
const events = Array.from({ length: 300 }, (_, index) => buildPostEvent(index));
const allTexts = events.map((event) => event.commit.record.text).sort();
const sendAll = ({ pendingEvents, send }) => send([...pendingEvents, buildLiveEvent()]);

function runCollector(objects, { endpoint }, overrides = {}) {
  const options = { objects, endpoints: [endpoint], intervals, timezone: "UTC", languages: ["en"], untilLive: true };
  return collectBluesky({ ...options, shouldStop: () => false, warn() {}, ...overrides });
}

async function listStoredTexts(objects) {
  const days = Object.values(await readStoredPosts(objects));
  return days.flatMap((posts) => posts.map(({ text }) => text)).sort();
}

test("a server that drops, replays and reorders causes no lost or duplicate post", async () => {
  const random = createSeededRandom(1);
  const server = await startJetstream(events, ({ socket, pendingEvents, send }) => {
    const reorderedEvents = [];
    for (let start = 0; start < pendingEvents.length; start += 20)
      reorderedEvents.push(...shuffleArray(pendingEvents.slice(start, start + 20), random));
    send([...reorderedEvents.slice(0, 70), "{broken", ...reorderedEvents.slice(55, 70)]);
    if (pendingEvents.length > 70) socket.send("", () => socket.terminate());
    else send([buildLiveEvent()]);
  });
  const objects = createTemporaryObjectStore();
  const summary = await runCollector(objects, server);
  expect(server.urls.length).toBeGreaterThan(4);
  expect(server.urls[0].pathname + server.urls[0].search).toBe("/subscribe?wantedCollections=app.bsky.feed.post");
  expect(await listStoredTexts(objects)).toEqual(allTexts);
  expect(summary.posts).toBe(300);
});

test("the rewind grows by the lateness of events that arrive minutes out of order", async () => {
  const sparseEvents = [0, 120, 240, 360].map((second) => buildPostEvent(second));
  const server = await startJetstream(sparseEvents, (connection) => {
    if (connection.connectionNumber > 1) return sendAll(connection);
    connection.send([sparseEvents[1], sparseEvents[0], sparseEvents[3]]);
    connection.socket.close();
  });
  expect(await runCollector(createTemporaryObjectStore(), server)).toMatchObject({ posts: 4 });
});

test("a server that drops every connection within the replay does not stop progress", async () => {
  const server = await startJetstream(events.slice(0, 60), ({ socket, pendingEvents, send }) => {
    send([...pendingEvents, buildLiveEvent()].slice(0, 20));
    socket.close();
  });
  expect(await runCollector(createTemporaryObjectStore(), server)).toMatchObject({ posts: 60 });
});

test("a second collector resumes from the cursor, and stores nothing twice", async () => {
  const objects = createTemporaryObjectStore();
  const server = await startJetstream(events, ({ pendingEvents, send, connectionNumber }) =>
    send(connectionNumber === 1 ? pendingEvents.slice(0, 100) : [...pendingEvents, buildLiveEvent()]),
  );
  const savedPostCounts = [];
  const stopAfterSave = {
    onSaved: ({ posts }) => savedPostCounts.push(posts),
    shouldStop: () => savedPostCounts.includes(100),
  };
  await runCollector(objects, server, stopAfterSave);
  expect(await runCollector(objects, server)).toMatchObject({ posts: 200 });
  expect(Number(server.urls[1].searchParams.get("cursor"))).toBe(events[69].time_us);
  expect((await listSegments(objects)).reduce((total, { count }) => total + count, 0)).toBe(300);
});

test("the cursor does not move past posts that could not be stored", async () => {
  const objects = createTemporaryObjectStore();
  const server = await startJetstream(events, sendAll);
  const put = (key, body) =>
    key.startsWith("posts/") ? Promise.reject(new Error("disk full")) : objects.put(key, body);
  await expect(runCollector(Object.assign(Object.create(objects), { put }), server)).rejects.toThrow("disk full");
  expect(await findCursor(objects)).toBeUndefined();
  await runCollector(objects, server);
  expect(await listStoredTexts(objects)).toEqual(allTexts);
});

test("languages filter posts, and deleted posts and accounts are not stored", async () => {
  const { did, time_us, commit } = buildPostEvent(5);
  const buildAccountEvent = (user, status) => ({ did: `did:plc:${user}`, time_us, account: { active: false, status } });
  const stream = [
    { did, time_us, commit: { ...commit, operation: "delete", record: undefined } },
    buildAccountEvent("bob", "deleted"),
    buildAccountEvent("cy", "deactivated"),
    ...[["en-GB"], ["ja"], ["ja", "EN"], []].map((langs, index) => buildPostEvent(index, langs)),
    buildPostEvent(5),
    buildPostEvent(6, ["en"], "bob"),
    buildPostEvent(7, ["en"], "cy"),
  ];
  const objects = createTemporaryObjectStore();
  const { endpoint } = await startJetstream(stream, sendAll);
  const summary = await collect({ endpoints: [endpoint] }, { objects, isTimeToYield: () => false });
  expect(await listStoredTexts(objects)).toEqual(["post 0", "post 2", "post 7"]);
  expect(summary).toMatchObject({ deletions: 2, skipped: { "post in another language": 1 } });
  expect((await listErasures(objects)).pending).not.toEqual([]);
});

test("an idle connection is replaced, and a gap in the server's history is reported", async () => {
  const server = await startJetstream([], ({ send, connectionNumber }) =>
    send(connectionNumber === 1 ? [buildPostEvent(0)] : [buildPostEvent(7200), buildLiveEvent()]),
  );
  const warnings = [];
  await runCollector(createTemporaryObjectStore(), server, {
    intervals: { ...intervals, silenceMs: 600 },
    warn: (text) => warnings.push(text),
  });
  expect([...new Set(warnings)]).toEqual([
    "Connecting again: the server went silent",
    "The server has nothing from 2024-03-05T12:00:00.000Z to 2024-03-05T14:00:00.000Z",
  ]);
});

test("an event dated in the future does not advance the cursor past the current time", async () => {
  const objects = createTemporaryObjectStore();
  await runCollector(objects, await startJetstream([{ ...buildLiveEvent(), time_us: 4e15 }], sendAll));
  expect((await findCursor(objects)).time).toBeLessThanOrEqual(Date.now() * 1000);
});

test("an endpoint that rejects every connection, or is not a WebSocket URL, fails with the cause", async () => {
  const { endpoint, server } = await startJetstream([], sendAll);
  server.shouldHandle = () => false;
  await expect(runCollector(createTemporaryObjectStore(), { endpoint }, { untilLive: false })).rejects.toThrow(
    /Could not follow .* 400/,
  );
  await expect(runCollector(createTemporaryObjectStore(), { endpoint: "jetstream" })).rejects.toThrow(
    /ws:\/\/ or wss:\/\//,
  );
});

const runCollectorWithServers = (objects, servers, overrides = {}) =>
  runCollector(objects, {}, { endpoints: servers.map(({ endpoint }) => endpoint), ...overrides });

async function startRejectingServer() {
  const jetstream = await startJetstream([], sendAll);
  jetstream.server.shouldHandle = () => false;
  return jetstream;
}

async function createStoreWithCursor() {
  const objects = createTemporaryObjectStore();
  await saveCursor(objects, { time: events[0].time_us, lateness: 0, recent: [] });
  return objects;
}

test("the default rotation visits each of Bluesky's four public hosts", () => {
  const rotation = new EndpointRotation(DEFAULT_ENDPOINTS);
  const hosts = Array.from({ length: 5 }, () => {
    rotation.recordFailure("refused", false);
    return rotation.current.url.host.replace(".bsky.network", "");
  });
  expect(hosts).toEqual([
    "jetstream1.us-east",
    "jetstream2.us-west",
    "jetstream1.us-west",
    "jetstream2.us-east",
    "jetstream1.us-east",
  ]);
});

test("rotation passes any number of unavailable servers, and stays on one that makes progress", async () => {
  const unavailable = await Promise.all(Array.from({ length: 6 }, startRejectingServer));
  const working = await startJetstream(events, ({ socket, pendingEvents, send }) => {
    send([...pendingEvents, buildLiveEvent()].slice(0, 150));
    socket.close();
  });
  const unused = await startJetstream(events, sendAll);
  const objects = createTemporaryObjectStore();
  await runCollectorWithServers(objects, [...unavailable, working, unused]);
  expect(await listStoredTexts(objects)).toEqual(allTexts);
  expect([working.urls.length, unused.urls.length]).toEqual([3, 0]);
});

test("failover to a server with other timestamps rewinds fully, and stores each post once", async () => {
  const stalledServer = await startJetstream(events.slice(0, 100), ({ socket, pendingEvents, send }) => {
    send(pendingEvents);
    socket.close();
  });
  const earlierEvents = events.map((event) => ({ ...event, time_us: event.time_us - 20e6 }));
  const objects = createTemporaryObjectStore();
  const summary = await runCollectorWithServers(objects, [stalledServer, await startJetstream(earlierEvents, sendAll)]);
  expect(await listStoredTexts(objects)).toEqual(allTexts);
  expect(summary.posts).toBe(300);
  expect((await listSegments(objects)).reduce((total, { count }) => total + count, 0)).toBe(300);
});

test("a gap in one server's history is filled from another server", async () => {
  const servers = [await startJetstream([buildPostEvent(7200)], sendAll), await startJetstream(events, sendAll)];
  const objects = await createStoreWithCursor();
  await runCollectorWithServers(objects, servers);
  expect(await listStoredTexts(objects)).toEqual(allTexts);
});

test("when every available server has a gap, the shortest is accepted and reported", async () => {
  const sparseEvents = [3600, 7200, 10_800].map((second) => buildPostEvent(second));
  const servers = await Promise.all([
    startJetstream(sparseEvents.slice(1), sendAll),
    startRejectingServer(),
    startJetstream(sparseEvents, sendAll),
    startJetstream(sparseEvents.slice(2), sendAll),
  ]);
  const warnings = [];
  const summary = await runCollectorWithServers(await createStoreWithCursor(), servers, {
    warn: (text) => warnings.push(text),
  });
  expect(summary.posts).toBe(3);
  expect(warnings.at(-1)).toBe("The server has nothing from 2024-03-05T12:00:00.000Z to 2024-03-05T13:00:00.000Z");
});

test("when no server is available, the error names each host and its cause", async () => {
  const servers = [await startRejectingServer(), await startRejectingServer()];
  const causes = servers.map(({ endpoint }) => `${new URL(endpoint).host}: Unexpected server response: 400`);
  await expect(runCollectorWithServers(createTemporaryObjectStore(), servers)).rejects.toThrow(
    `Could not follow ${causes.join("; ")}`,
  );
});
