// Times the API's reads over real HTTP on a year of days, then `events` and `--help`.
import { subscribe } from "node:diagnostics_channel";
import { once } from "node:events";
import { existsSync, mkdirSync, rmSync } from "node:fs";
import { Agent, createServer, get, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { cpus, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { getRequestListener } from "@hono/node-server";
import { program } from "commander";
import { createIntegerParser } from "../cli/options.ts";
import { createApi } from "../src/api/app.ts";
import type { Day, Page } from "../src/api/schemas.ts";
import { withBackend } from "../src/backends/open-backend.ts";
import { createSite } from "../src/backends/site.ts";
import { listDatesInRange } from "../src/core/dates.ts";
import type { Event } from "../src/core/event.ts";
import { createSeededRandom } from "../src/core/random.ts";
import { buildDemoDay, DEMO_DAY_COUNT } from "../src/demo/demo-stream.ts";
import { generateDay, pickRandom, writeLines } from "../src/demo/generator.ts";
import { measureCommand } from "./measure.ts";

const BACKGROUND_POSTS_PER_DAY = 500;
const WARM_UP_CALLS = 20;
const COMMAND_RUNS = 5;

const encodeSegment = encodeURIComponent;
const PATH_BUILDERS: Record<string, (event: Event) => string> = {
  "/days": () => "/days",
  "/days/{date}/events": ({ date }) => `/days/${date}/events`,
  "/days/{date}/bursts": ({ date }) => `/days/${date}/bursts`,
  "/events/{id}": ({ id }) => `/events/${id}`,
  "/events/{id}/posts": ({ id }) => `/events/${id}/posts`,
  "/stories/{id}": ({ storyId }) => `/stories/${storyId}`,
  "/terms/{term}": ({ terms }) => `/terms/${encodeSegment(terms[0])}`,
  "/entities/{name}": ({ entities }) => `/entities/${encodeSegment(entities[0].name)}`,
  "/entities/{name}/events": ({ entities }) => `/entities/${encodeSegment(entities[0].name)}/events`,
  "/entities/{name}/posts": ({ entities }) => `/entities/${encodeSegment(entities[0].name)}/posts`,
  "/search": ({ terms }) => `/search?q=${encodeSegment([...terms[0]].slice(0, 3).join(""))}`,
  "/runs": () => "/runs",
};

/** Creates a store of one year by repeating the demo's 14 days, so that terms and entities recur. */
async function createYearStore(store: string): Promise<void> {
  const postsDirectory = `${store}-posts`;
  mkdirSync(postsDirectory, { recursive: true });
  for (const [index, date] of listDatesInRange("2023-01-01", "2023-12-31").entries()) {
    const day = buildDemoDay(index % DEMO_DAY_COUNT);
    const background = { ...day.background, posts: BACKGROUND_POSTS_PER_DAY };
    await writeLines(join(postsDirectory, `${date}.jsonl.gz`), generateDay({ ...day, date, background }));
  }
  measureCommand(["run", postsDirectory, "--store", store]);
  rmSync(postsDirectory, { recursive: true });
}

const roundMilliseconds = (ms: number) => Number(ms.toFixed(1));
const computePercentile = (values: number[], quantile: number) =>
  roundMilliseconds(values.toSorted((a, b) => a - b)[Math.ceil(values.length * quantile) - 1]);

async function timeReads(fetchJson: <T>(path: string) => Promise<T>, callCount: number) {
  const random = createSeededRandom(1);
  const events: Event[] = [];
  for (const { date } of (await fetchJson<Page<Day>>("/days?limit=1000")).items) {
    events.push(
      ...(await fetchJson<Page<Event>>(`/days/${date}/events`)).items.filter(({ entities }) => entities.length),
    );
  }
  // This process also serves the table, so it can count DynamoDB requests.
  let requestCount = 0;
  subscribe("http.server.request.start", (message) => {
    if ((message as { request: IncomingMessage }).request.headers["x-amz-target"]) requestCount++;
  });
  const rows: Record<string, Record<string, number>> = {};
  for (const [name, buildPath] of Object.entries(PATH_BUILDERS)) {
    const [wallTimes, cpuTimes, requestCounts]: number[][] = [[], [], []];
    for (let call = -WARM_UP_CALLS; call < callCount; call++) {
      const [initialRequestCount, startTime, cpuBefore] = [requestCount, performance.now(), process.cpuUsage()];
      await fetchJson(buildPath(pickRandom(events, random)));
      const { user, system } = process.cpuUsage(cpuBefore);
      if (call < 0) continue;
      wallTimes.push(performance.now() - startTime);
      cpuTimes.push((user + system) / 1000);
      requestCounts.push(requestCount - initialRequestCount);
    }
    rows[name] = {
      "p50 ms": computePercentile(wallTimes, 0.5),
      "p99 ms": computePercentile(wallTimes, 0.99),
      "p50 CPU ms": computePercentile(cpuTimes, 0.5),
      "p99 CPU ms": computePercentile(cpuTimes, 0.99),
      "max DynamoDB requests": Math.max(...requestCounts),
    };
  }
  return rows;
}

function timeCommand(args: string[]) {
  const runs = Array.from({ length: COMMAND_RUNS }, () => measureCommand(args));
  const computeMedian = (metric: "wallMs" | "cpuMs") =>
    computePercentile(
      runs.map((run) => run[metric]),
      0.5,
    );
  return { "median ms": computeMedian("wallMs"), "median CPU ms": computeMedian("cpuMs") };
}

const { store, calls: callCount } = program
  .option(
    "--store <dir>",
    "a store to read; a synthetic year is made if it is absent",
    join(tmpdir(), "burstline-year"),
  )
  .option("--calls <n>", "calls to each route", createIntegerParser(1), 300)
  .parse()
  .opts();

if (!existsSync(store)) await createYearStore(store);
await withBackend({ store }, async (backend) => {
  const server = createServer(getRequestListener(createSite(createApi(backend, console.error).fetch).fetch));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = {
    host: "127.0.0.1",
    port: (server.address() as AddressInfo).port,
    agent: new Agent({ keepAlive: true }),
  };
  const fetchJson = async <T>(path: string) => {
    const [response] = await once(get({ ...address, path }), "response");
    if (response.statusCode !== 200) throw new Error(`${path} returned status ${response.statusCode}`);
    return json(response) as T;
  };
  console.table(await timeReads(fetchJson, callCount));
  server.close().closeAllConnections();
});
console.table({ events: timeCommand(["events", "--store", store]), "--help": timeCommand(["--help"]) });
console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.version}, load ${loadavg()[0].toFixed(1)}`);
