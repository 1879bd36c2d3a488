import { once } from "node:events";
import { createApi } from "../../src/api/app.ts";
import type { Target } from "../../src/backends/backend.ts";
import { type FetchHandler, startSiteServer } from "../../src/backends/site.ts";
import { withTargetBackend } from "../backend.ts";
import { runInterruptibly } from "../interrupt.ts";
import { printToStderr, printToStdout } from "../output/terminal.ts";

async function serveUntilAborted(
  api: FetchHandler,
  port: number,
  description: string,
  signal: AbortSignal,
): Promise<void> {
  const { url, close } = await startSiteServer(api, port);
  printToStderr(`The dashboard and the API of ${description}. Ctrl-C stops them.`);
  await printToStdout(url);
  if (!signal.aborted) await once(signal, "abort");
  close();
}

export function runServeCommand({ port, ...target }: Target & { port: number }): Promise<void> {
  return runInterruptibly(async (signal) => {
    if (target.stack !== undefined) {
      const { createStackApiProxy } = await import("../../src/backends/aws/stack-api.ts");
      return serveUntilAborted(await createStackApiProxy(target.stack), port, `stack ${target.stack}`, signal);
    }
    await withTargetBackend(target, (backend) => {
      const api = createApi(backend, (error) => printToStderr(`error: ${error.stack}`));
      return serveUntilAborted(api.fetch, port, backend.description, signal);
    });
  });
}
