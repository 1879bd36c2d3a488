import { type SFNClient, StartExecutionCommand } from "@aws-sdk/client-sfn";
import type { RunRequest } from "../../storage/runs/request.ts";
import { createRunId } from "../../storage/runs/request.ts";

/** Starts the run state machine. The execution is named after the run, which makes the SDK's retries idempotent. */
export async function startRun(client: SFNClient, stateMachineArn: string, request: RunRequest) {
  const run = createRunId();
  const command = new StartExecutionCommand({ stateMachineArn, name: run, input: JSON.stringify(request) });
  return { run, executionArn: (await client.send(command)).executionArn as string };
}
