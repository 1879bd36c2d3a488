// The package as a user gets it: installed outside the checkout, from its tarball and from its git URL.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { writeDemoStream } from "../../../src/demo/demo-stream.ts";

const INSTALL_TIMEOUT_MS = 900_000;
const checkout = resolve(".");
// Remove the variables that `npm run` sets, which would make npm and Node resolve against the checkout.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(npm_(config_local_prefix|package|lifecycle)|NODE_PATH)/.test(name),
  ),
);

const createCommandRunner =
  (cwd) =>
  async (command, ...args) =>
    (await promisify(execFile)(command, args, { cwd, env })).stdout;

const SOURCES = {
  async "npm pack"(runCommand, directory) {
    await runCommand("npm", "pack", checkout);
    return join(
      directory,
      readdirSync(directory).find((name) => name.endsWith(".tgz")),
    );
  },
  // Installs HEAD, without uncommitted changes.
  "a git URL": () => `git+${pathToFileURL(checkout)}`,
};

describe.each(Object.keys(SOURCES))("installed from %s", (source) => {
  const directory = mkdtempSync(join(tmpdir(), "burstline-package-"));
  const executable = join(directory, "node_modules", ".bin", "burstline");
  const runCommand = createCommandRunner(directory);

  beforeAll(async () => {
    writeFileSync(join(directory, "package.json"), JSON.stringify({ type: "module", private: true }));
    await runCommand("npm", "install", "--no-audit", "--no-fund", await SOURCES[source](runCommand, directory));
  }, INSTALL_TIMEOUT_MS);
  afterAll(() => rmSync(directory, { recursive: true, force: true }));

  test("`demo` finds events with their entities", async () => {
    const [first] = (await runCommand(executable, "demo", "--format", "jsonl")).split("\n");
    expect(JSON.parse(first).entities.length).toBeGreaterThan(0);
  });

  test("`run` makes a store, and `serve` shows it with the dashboard", async () => {
    await writeDemoStream(join(directory, "posts"));
    await runCommand(
      executable,
      "run",
      ...readdirSync(join(directory, "posts"))
        .sort()
        .slice(-5)
        .map((file) => join("posts", file)),
    );
    const server = spawn(executable, ["serve", "--port", "0"], {
      cwd: directory,
      env,
      stdio: ["ignore", "pipe", "ignore"],
    });
    onTestFinished(() => server.kill() && once(server, "exit"));
    const [url] = /http:\S+/.exec(await once(server.stdout, "data"));

    expect((await (await fetch(new URL("/days/2024-05-14/events", url))).json()).items.length).toBeGreaterThan(0);
    const page = await (await fetch(url, { headers: { accept: "text/html" } })).text();
    const script = await fetch(new URL(/src="([^"]+\.js)"/.exec(page)[1], url));
    expect(script.headers.get("content-type")).toContain("javascript");
  });

  test("`deploy` synthesises", async () => {
    expect(await runCommand(executable, "deploy", "news", "--synth", "assembly")).toContain("news.template.json");
  });

  test("the library, the construct and the tagger import, with their types", async () => {
    cpSync(join(checkout, "test", "e2e", "package", "consumer.mts"), join(directory, "consumer.mts"));
    const post = { id: "1", user: "ann", created_at: "2024-05-14T09:00:00Z", text: "The bridge is open" };
    writeFileSync(join(directory, "library-posts.jsonl"), JSON.stringify(post));
    const options = ["--strict", "--skipLibCheck", "--module", "nodenext", "--target", "es2022"];
    await runCommand(join(checkout, "node_modules", ".bin", "tsc"), ...options, "consumer.mts");
    expect(JSON.parse(await runCommand(process.execPath, "consumer.mjs"))).toEqual({
      stateMachines: 6,
      texts: [post.text],
      names: expect.arrayContaining(["Paris"]),
    });
  });
});

test(
  "`deploy` synthesises from a global install, which must include the peer dependencies",
  async () => {
    const directory = mkdtempSync(join(tmpdir(), "burstline-global-"));
    onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
    const runCommand = createCommandRunner(directory);
    const tarball = await SOURCES["npm pack"](runCommand, directory);
    await runCommand("npm", "install", "--global", "--prefix", directory, "--no-audit", "--no-fund", tarball);
    const output = await runCommand(join(directory, "bin", "burstline"), "deploy", "news", "--synth", "assembly");
    expect(output).toContain("news.template.json");
  },
  INSTALL_TIMEOUT_MS,
);
