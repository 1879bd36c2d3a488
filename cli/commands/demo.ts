import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Backend } from "../../src/backends/backend.ts";
import { findInputFiles, uploadInputFiles } from "../../src/backends/input-files.ts";
import { runToCompletion } from "../../src/backends/runs.ts";
import { InputError } from "../../src/core/errors.ts";
import { writeDemoStream } from "../../src/demo/demo-stream.ts";
import { listSegments } from "../../src/storage/posts/segments.ts";
import { isDemoStore, markDemoStore } from "../../src/storage/settings.ts";
import { formatCommand } from "../output/format.ts";
import { printRunSummary, throwIfRunsFailed } from "../output/run-summary.ts";
import { renderText } from "../output/table.ts";
import { printToStderr, writeToStdout } from "../output/terminal.ts";
import { type WorkflowControls, withWorkflow } from "../workflow.ts";
import { type EventOptions, printEvents } from "./events.ts";

const SYNTHETIC_DATA_NOTE = "Synthetic sample: a program wrote these posts, about a town that does not exist.";

async function uploadDemoStream({ objects }: Backend, controls: WorkflowControls): Promise<string> {
  const directory = await mkdtemp(join(tmpdir(), "burstline-demo-"));
  try {
    await writeDemoStream(directory);
    return await uploadInputFiles(objects, findInputFiles([directory]).paths, controls);
  } finally {
    await rm(directory, { recursive: true, force: true });
  }
}

export async function runDemoCommand(parsedOptions: EventOptions): Promise<void> {
  // --store has a default value here, which must not apply together with --stack.
  const options = parsedOptions.stack === undefined ? parsedOptions : { ...parsedOptions, store: undefined };
  const action = async (backend: Backend, controls: WorkflowControls) => {
    if (!(await isDemoStore(backend.objects)) && (await listSegments(backend.objects)).length > 0) {
      throw new InputError(`${backend.description} holds other posts. Pass a new directory as --store.`);
    }
    await markDemoStore(backend.objects, true);
    printToStderr(
      `Generating two weeks of synthetic posts, and running the workflow on them in ${backend.description}.`,
    );
    const runs = await runToCompletion(backend, { uploads: await uploadDemoStream(backend, controls) }, controls);
    printRunSummary(runs, options);
    throwIfRunsFailed(runs, options);
    if (options.format === "table") await writeToStdout(`\n${renderText(SYNTHETIC_DATA_NOTE)}`);
    await printEvents(backend, options);
    printToStderr(`\nTo see them in the dashboard: ${formatCommand(options, "serve")}`);
    printToStderr("To run it on your own posts:  burstline run FILE_OR_FOLDER");
  };
  await withWorkflow(options, action, { create: true });
}
