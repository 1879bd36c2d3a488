// Interruption and progress display for the commands that start runs.
import type { Backend, OpenOptions, Target } from "../src/backends/backend.ts";
import type { UploadOptions } from "../src/backends/input-files.ts";
import type { RunOptions } from "../src/backends/runs.ts";
import type { RunProgress } from "../src/queries/runs.ts";
import { withTargetBackend } from "./backend.ts";
import { Interrupted, runInterruptibly } from "./interrupt.ts";
import { formatCommand } from "./output/format.ts";
import { ProgressLine, printToStderr } from "./output/terminal.ts";

/** Progress is written less often to a log than to a terminal, so it is also polled less often. */
const POLL_INTERVAL_MS = process.stderr.isTTY ? 1000 : 5000;

/** The options that connect an upload or a run to Ctrl-C and to the progress line. */
export type WorkflowControls = UploadOptions & RunOptions;

function formatRunProgress({ phase, done, total }: RunProgress): string {
  // A run has no input files both at its start and at its end.
  if (phase === "reading" && total === 0) return "Working";
  if (phase === "reading") return total > 1 ? `Reading posts: ${Math.floor((100 * done) / total)}%` : "Reading posts";
  if (phase === "publishing") return "Publishing";
  return `${phase === "counting" ? "Counting terms" : "Finding events"}: ${done} of ${total} days`;
}

function createControls(signal: AbortSignal): WorkflowControls {
  const progressLine = new ProgressLine();
  return {
    signal,
    pollIntervalMs: POLL_INTERVAL_MS,
    onUploadProgress: (index, fileCount) => progressLine.update(`Copying file ${index + 1} of ${fileCount}`),
    onRunProgress: (progress) => progressLine.update(formatRunProgress(progress)),
    onProgressEnd: () => progressLine.clear(),
  };
}

/** Calls `action` with the target's backend. Ctrl-C closes the backend and prints how to resume. */
export async function withWorkflow<T>(
  target: Target,
  action: (backend: Backend, controls: WorkflowControls) => Promise<T>,
  options?: OpenOptions,
): Promise<T> {
  try {
    return await runInterruptibly((signal) =>
      withTargetBackend(target, (backend) => action(backend, createControls(signal)), options),
    );
  } catch (error) {
    if (!(error instanceof Interrupted)) throw error;
    printToStderr(
      target.stack
        ? `Stopped. A run that has started goes on in AWS; see ${formatCommand(target, "status")}`
        : "Stopped. Nothing stored is lost; give the same command again to finish.",
    );
    throw error;
  }
}
