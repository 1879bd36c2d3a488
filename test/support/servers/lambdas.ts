import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import pLimit from "p-limit";
import { getDistPath } from "../../../src/backends/manifest.ts";

const RUNTIME_SCRIPT = `
const [bundle, memoryLimitInMB] = process.argv.slice(1);
const context = { memoryLimitInMB, getRemainingTimeInMillis: () => 900000 };
process.on("disconnect", () => process.exit());
process.on("message", ({ event }) =>
  import(bundle).then(({ handler }) => handler(event, context)).then(
    (output) => process.send({ output }),
    ({ name, message }) => process.send({ error: { name, message } }),
  ));`;

/** Returns the Node executable for the bundles. Throws unless its major version is every function's `Runtime`. */
export function resolveLambdaNode(functions, nodePath = process.env.BURSTLINE_LAMBDA_NODE ?? process.execPath) {
  const version = execFileSync(nodePath, ["--print", "process.versions.node"], { encoding: "utf8" }).trim();
  const mismatch = Object.values(functions).find(({ Runtime }) => Runtime !== `nodejs${version.split(".")[0]}.x`);
  if (!mismatch) return nodePath;
  throw new Error(
    `The template's runtime is ${mismatch.Runtime}, but ${nodePath} is Node ${version}. ` +
      "Set BURSTLINE_LAMBDA_NODE to the absolute path of a matching executable.",
  );
}

/** The template's functions: each is its deployed bundle in a separate process, with the template's environment. */
export function startLambdas(nodePath, functions, createEnvironment) {
  const instances = new Map();
  const logs = [];

  function startInstance(name) {
    const { Handler, MemorySize, Environment } = functions[name];
    const bundle = pathToFileURL(getDistPath(Handler.replace(".handler", ".mjs"))).href;
    const child = spawn(nodePath, ["--eval", RUNTIME_SCRIPT, bundle, String(MemorySize)], {
      env: { ...createEnvironment(name), ...Environment.Variables },
      stdio: ["ignore", "pipe", "pipe", "ipc"],
    });
    for (const input of [child.stdout, child.stderr]) createInterface({ input }).on("line", (line) => logs.push(line));
    const exited = once(child, "close").then(([code]) => [
      { error: { name: "Runtime.ExitError", message: `Function ${name} exited with code ${code}` } },
    ]);
    instances.set(name, { child, exited, serialise: pLimit(1) });
    return instances.get(name);
  }

  async function stopInstance(name) {
    const { child, exited } = instances.get(name);
    instances.delete(name);
    child.kill("SIGKILL");
    await exited;
  }

  return {
    logs,
    invoke(name, event) {
      const { child, exited, serialise } = instances.get(name) ?? startInstance(name);
      return serialise(async () => {
        child.send({ event });
        const [{ output, error }] = await Promise.race([once(child, "message"), exited]);
        if (error) throw Object.assign(new Error(), error);
        return output;
      });
    },
    /** The next call is a cold start. */
    restart: stopInstance,
    stop: () => Promise.all([...instances.keys()].map(stopInstance)),
  };
}
