// Runs the built executable in a child process.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { getDistPath } from "../../src/backends/manifest.ts";

/** `ended` resolves to the exit code or signal, and the complete output. */
export function spawnCli(args, { env = {}, cwd = undefined } = {}) {
  const child = spawn(process.execPath, [getDistPath("cli", "burstline.mjs"), ...args], {
    cwd,
    env: { ...process.env, COLUMNS: "100", ...env },
  });
  let stdout = "";
  child.stdout.setEncoding("utf8").on("data", (chunk) => {
    stdout += chunk;
  });
  const ended = Promise.all([once(child, "close"), text(child.stderr)]).then(([[code, signal], stderr]) => {
    return { code, signal, stdout, stderr };
  });
  return { child, ended };
}

export function runCli(args, { input = "", ...options } = {}) {
  const { child, ended } = spawnCli(args, options);
  child.stdin.on("error", () => {}).end(input);
  return ended;
}

/** Like `runCli`, but throws unless the exit code is 0. */
export async function runCliOrThrow(args, options = {}) {
  const result = await runCli(args, options);
  if (result.code !== 0) throw new Error(`burstline ${args.join(" ")} exited with ${result.code}:\n${result.stderr}`);
  return result;
}

export async function runCliForJsonLines(args) {
  const { stdout } = await runCliOrThrow([...args, "--format", "jsonl"]);
  return stdout.split("\n").flatMap((line) => (line ? JSON.parse(line) : []));
}

export async function startServer(args, options = {}) {
  const { child, ended } = spawnCli(["serve", "--port", "0", ...args], options);
  const failed = ended.then(({ stderr }) => Promise.reject(new Error(`serve ended:\n${stderr}`)));
  const [line] = await Promise.race([once(child.stdout, "data"), failed]);
  const stop = () => {
    child.kill("SIGINT");
    return ended;
  };
  return { url: line.trim(), stop };
}
