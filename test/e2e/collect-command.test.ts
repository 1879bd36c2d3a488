import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { getStoreLayout } from "../../src/backends/local/layout.ts";
import { FileSystemObjectStore } from "../../src/storage/objects/file-system-store.ts";
import { readSettings } from "../../src/storage/settings.ts";
import { runCli } from "../support/executable.ts";
import { buildLiveEvent, buildPostEvent, startJetstream } from "../support/jetstream-server.ts";
import { createTemporaryDirectory, readStoredPosts } from "../support/posts.ts";

const EXECUTABLE = join(import.meta.dirname, "../../dist/cli/burstline.mjs");

test("collect bluesky stops cleanly on Ctrl-C, and resumes with the store's saved language", async () => {
  const store = join(createTemporaryDirectory(), "store");
  const events = [buildPostEvent(0, ["nl"]), buildPostEvent(1, ["en"]), buildPostEvent(2, ["nl"])];
  const { endpoint } = await startJetstream(events, ({ pendingEvents, send, connectionNumber }) =>
    send(connectionNumber === 1 ? pendingEvents.slice(0, 2) : [...pendingEvents, buildLiveEvent()]),
  );
  const startCollect = (...extraArguments) =>
    promisify(execFile)(process.execPath, [
      EXECUTABLE,
      "collect",
      "bluesky",
      "--store",
      store,
      "--endpoint",
      endpoint,
      ...extraArguments,
    ]);

  const firstRun = startCollect("--lang", "nl");
  onTestFinished(() => firstRun.child.kill("SIGKILL"));
  firstRun.child.stderr.on(
    "data",
    (text) => text.includes("Stored 1 post") && !firstRun.child.killed && firstRun.child.kill("SIGINT"),
  );
  expect((await firstRun).stderr).toContain("reprocess --resume");
  expect((await startCollect("--until-live")).stderr).toContain("skipped 1 × event sent again");

  const objects = new FileSystemObjectStore(getStoreLayout(store).objects);
  expect((await readSettings(objects)).languages).toEqual(["nl"]);
  expect((await readStoredPosts(objects))["2024-03-05"].map(({ text }) => text).sort()).toEqual(["post 0", "post 2"]);
});

test("collect bluesky rotates among repeated --endpoint options, and validates all of them first", async () => {
  const working = await startJetstream([buildPostEvent(0)], ({ pendingEvents, send }) =>
    send([...pendingEvents, buildLiveEvent()]),
  );
  const failing = await startJetstream([], ({ socket }) => socket.close());
  const runCollect = (...endpoints) =>
    runCli([
      ...["collect", "bluesky", "--until-live", "--store", join(createTemporaryDirectory(), "store")],
      ...endpoints.flatMap((endpoint) => ["--endpoint", endpoint]),
    ]);

  expect(await runCollect(working.endpoint, "jetstream")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('received "jetstream"'),
  });
  expect(working.urls).toEqual([]);
  expect(await runCollect(failing.endpoint, working.endpoint)).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/Switching from .*Stored 1 post/s),
  });
});
