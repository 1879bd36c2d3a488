// A store that release 0.1.0 wrote, and that release's outputs for it. scripts/write-release-fixture.ts wrote both.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import { expect } from "vitest";
import { getStoreLayout } from "../../src/backends/local/layout.ts";
import { createTableClient, postRequest, scanKeys } from "../../src/backends/local/table-client.ts";
import { startTableListener } from "../../src/backends/local/table-listener.ts";
import { FileSystemObjectStore } from "../../src/storage/objects/file-system-store.ts";
import { sendRequest } from "./http.ts";
import { createTemporaryDirectory } from "./posts.ts";

const getFixturePath = (name) => fileURLToPath(new URL(`../fixtures/release-0.1.0/${name}`, import.meta.url));

/**
 * Inputs: `storedPosts`, `erasedPost`, `csv` (six stored posts with zoneless times), `nextDayPosts` and `range`.
 * Outputs: `events`, `models`, `significanceLabels`, `salienceLabels`, `tag`, and `api` by route.
 */
export const RELEASE_ANSWERS = JSON.parse(gunzipSync(readFileSync(getFixturePath("answers.json.gz"))).toString());

/** Returns the path of a fresh copy of the store, which is deleted when the test ends. */
export function extractReleaseStore() {
  const directory = createTemporaryDirectory();
  execFileSync("tar", ["-xzf", getFixturePath("store.tar.gz"), "--no-same-owner", "-C", directory]);
  return directory;
}

async function readReleaseStore() {
  const layout = getStoreLayout(extractReleaseStore());
  const source = new FileSystemObjectStore(layout.objects);
  const bodies = await Promise.all((await source.list("")).map(async ({ key }) => [key, await source.get(key)]));
  const { address, close } = await startTableListener(layout.table, { createIfMissing: false });
  try {
    const table = createTableClient((target, body) => postRequest(address, target, body));
    return { bodies, items: await table.getMany(await scanKeys(address)) };
  } finally {
    await close();
  }
}

let contents: ReturnType<typeof readReleaseStore> | undefined;

/** Copies every object and item into `store` as the release wrote them: nothing is migrated. Call it inside a test. */
export async function loadReleaseStore({ objects, table }) {
  contents ??= readReleaseStore();
  const { bodies, items } = await contents;
  for (const [key, body] of bodies) await objects.put(key, body);
  await table.putMany(items);
}

/** A day that was ready becomes outdated when a release changes the method. Its results must still be served. */
function allowOutdated(value) {
  if (Array.isArray(value)) return value.map(allowOutdated);
  if (value === null || typeof value !== "object") return value;
  const entries = Object.entries(value).map(([name, field]) => [
    name,
    name === "state" && field === "ready" ? expect.stringMatching(/^(ready|outdated)$/) : allowOutdated(field),
  ]);
  return Object.fromEntries(entries);
}

/** Fields may have been added since the release. */
export async function expectReleaseAnswers(url) {
  for (const [route, expected] of Object.entries(RELEASE_ANSWERS.api)) {
    expect((await sendRequest(url + route)).body, route).toMatchObject(allowOutdated(expected));
  }
}
