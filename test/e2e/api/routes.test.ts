import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { ROUTES } from "../../../src/api/app.ts";
import { runCli, runCliForJsonLines, startServer } from "../../support/executable.ts";
import { sendRequest } from "../../support/http.ts";
import { useWeekStore } from "../../support/week-store.ts";

const storeArgs = ["--store", useWeekStore()];
const DAY = "2024-05-06";
let server: Awaited<ReturnType<typeof startServer>>;
let weekEvents = [];
const listFerryEvents = () => weekEvents.filter(({ terms }) => terms.includes("solheim"));

beforeAll(async () => {
  server = await startServer(storeArgs);
  weekEvents = await runCliForJsonLines(["events", "--all", "--from", "2024-05-01", ...storeArgs]);
});
afterAll(async () => expect((await server.stop()).code).toBe(0));

/** Sends a request, and asserts that it succeeds and that the response matches its route's schema. */
async function requestApi(path, method = "get", body = undefined) {
  const response = await sendRequest(server.url + path, { method, body });
  expect(response.status, JSON.stringify(response.body)).toBe(method === "post" ? 202 : 200);
  const buildPattern = (route) => new RegExp(`^${route.path.replace(/{\w+}/g, "[^/]+")}(\\?|$)`);
  const { returns } = ROUTES.find((route) => route.method === method && buildPattern(route).test(path));
  expect(returns.parse(response.body)).toEqual(response.body);
  return response.body;
}

async function readAllPages(path, limit) {
  const items = [];
  for (let cursor = ""; cursor !== null; ) {
    const page = await requestApi(
      `${path}${path.includes("?") ? "&" : "?"}limit=${limit}${cursor && `&cursor=${cursor}`}`,
    );
    expect(page.items.length).toBeLessThanOrEqual(limit);
    items.push(...page.items);
    cursor = page.next;
  }
  return items;
}

test("days come in either order, over a range, with their state", async () => {
  const days = await readAllPages("/days?order=asc", 4);
  expect(days.map(({ state }) => state)).toEqual([...Array(3).fill("warming-up"), ...Array(3).fill("ready")]);
  expect(await readAllPages("/days?from=2024-05-02&to=2024-05-05", 3)).toEqual(days.slice(1, 5).reverse());
  expect(await requestApi(`/days/${DAY}`)).toMatchObject({ postCount: 630, coverage: "full" });
});

test("the API gives what the commands give, whatever the page size", async () => {
  const events = weekEvents.filter(({ date }) => date === DAY);
  expect(await readAllPages(`/days/${DAY}/events`, 1)).toEqual(events);
  expect(await readAllPages(`/days/${DAY}/events?significant=true`, 2)).toEqual(
    events.filter((event) => event.significant),
  );
  expect(await readAllPages(`/days/${DAY}/bursts`, 7)).toEqual(await runCliForJsonLines(["bursts", ...storeArgs]));
  expect(await requestApi(`/events/${events[1].id}`)).toEqual(events[1]);
  expect(await readAllPages(`/stories/${listFerryEvents()[1].storyId}`, 1)).toEqual(listFerryEvents());
  expect(await readAllPages("/entities/INGRID%20solheim/events", 1)).toEqual(listFerryEvents().reverse());

  const posts = await readAllPages(`/events/${events[0].id}/posts`, 7);
  expect(posts[0].id).toBe(events[0].headline.id);
  expect(posts).toEqual((await requestApi(`/events/${events[0].id}/posts?limit=1000`)).items);
  expect(posts).toHaveLength(events[0].postCount);
  expect(await readAllPages(`/posts?event=${events[0].id}`, 7)).toEqual(
    await runCliForJsonLines(["posts", "--event", events[0].id, ...storeArgs]),
  );
  const salient = await readAllPages("/entities/%23IngridSolheim/posts?order=asc", 7);
  expect(salient).toEqual(await runCliForJsonLines(["entity", "Ingrid Solheim", "--posts", ...storeArgs]));
  const { days } = await requestApi("/entities/Ingrid%20Solheim");
  expect(days.map(({ posts }) => posts)).toEqual(
    days.map((day) => salient.filter(({ date }) => date === day.date).length),
  );
  expect(days.map(({ events }) => events)).toEqual([0, 0, 0, 0, 1, 1]);
});

test("a term's pages go back in time", async () => {
  const newest = await requestApi("/terms/%23Solheim?limit=4");
  expect(newest).toMatchObject({ term: "solheim", events: listFerryEvents() });
  expect(newest.days.flatMap(({ count, bursty }) => [count, bursty])).toEqual([
    0,
    false,
    0,
    false,
    40,
    true,
    120,
    true,
  ]);
  const earlier = await requestApi(`/terms/solheim?limit=4&cursor=${newest.next}`);
  expect(earlier).toMatchObject({ days: [{ date: "2024-05-01" }, { date: "2024-05-02" }], next: null });
});

test.each(["a/b", "100%", "%41", "a?b#c", "two words", "زلزال", "__proto__", "constructor"])(
  "%j is a term",
  async (term) => {
    const { days, ...rest } = await requestApi(`/terms/${encodeURIComponent(term)}`);
    expect(rest.term).toBe(term);
    expect(days.at(-1).count).toBe(term === "زلزال" ? 50 : 0);
    expect((await requestApi(`/entities/${encodeURIComponent(term)}`)).name).toBe(term);
  },
);

test("search finds terms and entities by substring, and suggests some for an empty query", async () => {
  expect(await requestApi("/search?q=Solh")).toMatchObject({
    terms: [{ name: "solheim", events: 2, lastDate: DAY }],
    entities: [{ name: expect.stringContaining("Solheim"), lastDate: DAY }],
  });
  expect((await requestApi("/search")).terms.length).toBeGreaterThan(0);
  expect(await requestApi("/search?q=%23")).toEqual({ terms: [], entities: [] });
});

test("significance labels leave the queue, replace earlier ones and show agreement", async () => {
  const readQueue = async (labeller) =>
    (await requestApi(`/labels/significance/queue?labeller=${labeller}`)).items.map(({ id }) => id);
  const [a, b] = await readQueue("ann");
  for (const [id, labeller, verdict] of [
    [a, "ann", "doubtful"],
    [a, "ann", "significant"],
    [a, "bo", "significant"],
    [b, "ann", "insignificant"],
    [b, "bo", "insignificant"],
  ]) {
    await requestApi(`/events/${id}/label`, "put", { labeller, verdict });
  }
  expect(await readQueue("ann")).not.toContain(a);
  expect(await readQueue("cy")).toContain(a);
  expect((await requestApi(`/events/${a}/labels`)).items.map(({ verdict }) => verdict)).toEqual([
    "significant",
    "significant",
  ]);
  expect(await requestApi("/labels/significance")).toMatchObject({ events: 2, agreement: { meanKappa: 1 } });
});

test("a salience label must match its post, and moves the post to the front of other labellers' queues", async () => {
  const readQueue = async (labeller) => (await requestApi(`/labels/salience/queue?labeller=${labeller}`)).items;
  const { eventId, post } = (await readQueue("ann")).at(-1);
  const path = `/events/${eventId}/salience`;
  const label = { labeller: "ann", postId: post.id, spans: [{ start: 0, end: 3, salient: true }] };
  const putLabel = async (changes) =>
    (await sendRequest(server.url + path, { method: "PUT", body: { ...label, ...changes } })).status;
  expect(await putLabel({ postId: "other" })).toBe(404);
  expect(await putLabel({ spans: [{ start: 0, end: post.text.length + 1, salient: true }] })).toBe(400);
  await requestApi(path, "put", label);
  expect((await readQueue("ann")).map(({ post }) => post.id)).not.toContain(post.id);
  expect((await readQueue("bo"))[0].post.id).toBe(post.id);
  await requestApi(path, "put", { ...label, labeller: "bo" });
  expect(await requestApi("/labels/salience")).toMatchObject({ posts: 1, agreement: { pairs: [{ agreed: 1 }] } });
});

test("a run can be read as soon as it is started, and a cursor into the day that it replaced is rejected", async () => {
  const paths = [
    `/days/${DAY}/events?limit=1`,
    "/entities/IngridSolheim/posts?limit=1",
    `/events/${listFerryEvents()[1].id}/posts?limit=1`,
  ];
  const cursors = await Promise.all(paths.map(async (path) => `${path}&cursor=${(await requestApi(path)).next}`));
  const { id } = await requestApi("/runs", "post", { from: DAY, to: DAY });
  await vi.waitUntil(async () => (await requestApi(`/runs/${id}`)).state !== "running", {
    timeout: 120_000,
    interval: 200,
  });
  expect(await readAllPages("/runs", 1)).toMatchObject([{ id, state: "succeeded", days: { published: [DAY] } }, {}]);
  for (const path of cursors) expect(await sendRequest(server.url + path)).toMatchObject({ status: 409 });
  expect(await requestApi(`/events/${listFerryEvents()[1].id}`)).toEqual(listFerryEvents()[1]);
});

test.each([
  ["GET /days/2024-02-30/events", 400, "YYYY-MM-DD"],
  ["GET /days?limit=0", 400, "limit: expected a whole number from 1 to 1000"],
  ["GET /days?from=2024-05-02&to=2024-05-01", 400, "from is later than to"],
  ["GET /days?cursor=abc", 400, "cursor"],
  [`GET /days/${DAY}/events?cursor=${btoa(JSON.stringify({ date: DAY }))}`, 400, "same list"],
  ["GET /entities/%3F/events", 400, "a letter or a digit"],
  ["GET /days/2020-01-01/events", 404, "not been processed"],
  ["GET /events/20240506-00000000000", 404, "no event"],
  ["GET /stories/nothing", 404, "no story"],
  ["GET /runs/nothing", 404, "no run"],
  ["GET /nothing", 404, "openapi.json"],
  ["DELETE /runs", 405, "POST or GET"],
  ["POST /runs", 400, "both from and to", { from: DAY }],
  ["POST /runs", 400, "uploads", { resume: true, uploads: "uploads/a/" }],
  ["POST /runs", 400, "JSON", "{"],
  ["POST /runs", 415, "application/json", "{}", { "content-type": "text/plain" }],
  ["POST /runs", 413, "256 KB", " ".repeat(300_000)],
  ["PUT /events/nothing/label", 400, "verdict", { labeller: "ann", verdict: "great" }],
  ["PUT /events/nothing/label", 404, "no event", { labeller: "ann", verdict: "doubtful" }],
  ["GET /days", 403, "Host", undefined, { host: "127.0.0.1.example.com" }],
  ["GET /", 403, "origins", undefined, { origin: "https://example.com" }],
  ["POST /runs", 403, "origins", { resume: true }, { origin: "http://127.0.0.1:1" }],
  ["GET /days", 403, "origins", undefined, { "sec-fetch-site": "cross-site", "sec-fetch-dest": "script" }],
])("%s is rejected with %i: %s", async (requestLine, status, cause, body = undefined, headers = {}) => {
  const [method, path] = requestLine.split(" ");
  expect(await sendRequest(server.url + path, { method, body, headers })).toMatchObject({
    status,
    headers: { "x-content-type-options": "nosniff" },
    body: { error: expect.any(String), message: expect.stringContaining(cause) },
  });
});

test("the dashboard is served under a strict policy, to its own origin", async () => {
  const { status, headers, body } = await sendRequest(server.url, { headers: { origin: server.url } });
  expect({ status, body }).toEqual({ status: 200, body: expect.stringContaining("<html") });
  expect(headers["content-security-policy"]).toMatch(/^default-src 'self';(?!.*unsafe)/);
  expect(await requestApi("/settings")).toMatchObject({ timezone: "UTC", preset: "default", synthetic: false });
});

test("the OpenAPI description has every route, with its parameters", async () => {
  const { paths } = (await sendRequest(`${server.url}/openapi.json`)).body;
  for (const { path, method, params, query } of ROUTES) {
    expect((paths[path][method].parameters ?? []).map(({ name }) => name)).toEqual(
      Object.keys({ ...params, ...query }),
    );
  }
});

test("a port that is in use is a usage error", async () => {
  const result = await runCli(["serve", "--port", new URL(server.url).port, ...storeArgs]);
  expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining("in use") });
});
