// The backend of a deployed stack: its S3 bucket, DynamoDB table and run state machine.
import { setTimeout as sleep } from "node:timers/promises";
import { DynamoDBClient } from "@aws-sdk/client-dynamodb";
import { S3Client } from "@aws-sdk/client-s3";
import { DescribeExecutionCommand, SFNClient } from "@aws-sdk/client-sfn";
import { listPendingMigrations, migrateStore } from "../../storage/migrations.ts";
import { S3ObjectStore } from "../../storage/objects/s3-store.ts";
import { createReadOnlyStore, OverlayObjectStore } from "../../storage/read-only.ts";
import { DynamoTable } from "../../storage/table/dynamo-table.ts";
import type { Backend } from "../backend.ts";
import { resolveAwsTarget } from "./aws-target.ts";
import { readStreamOutputs } from "./describe-stack.ts";
import { startRun } from "./start-run.ts";

const MAX_POLL_INTERVAL_MS = 3000;

async function waitForExecution(client: SFNClient, executionArn: string, signal: AbortSignal) {
  for (let intervalMs = 250; ; intervalMs = Math.min(intervalMs * 2, MAX_POLL_INTERVAL_MS)) {
    await sleep(intervalMs, undefined, { signal });
    const { status, cause, error } = await client.send(new DescribeExecutionCommand({ executionArn }));
    if (status === "SUCCEEDED") return {};
    if (status !== "RUNNING") return { failure: cause ?? error ?? `The execution ended as ${status}` };
  }
}

/**
 * A stack that an earlier release deployed is read through an in-memory migration. Writes are rejected, since the
 * stack's functions cannot read this release's formats.
 */
async function restrictIfUnmigrated(backend: Backend, name: string): Promise<Backend> {
  const options = { onlyRequiredForReads: true };
  if ((await listPendingMigrations(backend.objects, options)).length === 0) return backend;
  const migrated = { objects: new OverlayObjectStore(backend.objects), table: backend.table };
  await migrateStore(migrated, options);
  const message =
    `Stack ${name} was deployed by an earlier release of Burstline, so this one can read it but not change it. ` +
    `To upgrade it, run \`burstline deploy ${name}\` with the options that it was deployed with.`;
  return { ...backend, ...createReadOnlyStore((read) => read(migrated), message) };
}

export async function openStackBackend(name: string): Promise<Backend> {
  const target = await resolveAwsTarget();
  const outputs = await readStreamOutputs(target, name);
  const s3 = new S3Client(target.clientConfig);
  const dynamo = new DynamoDBClient(target.clientConfig);
  const stepFunctions = new SFNClient(target.clientConfig);
  const abortController = new AbortController();
  const backend: Backend = {
    description: `stack ${name}`,
    objects: new S3ObjectStore(s3, outputs.bucket),
    table: new DynamoTable(dynamo, outputs.table),
    async start(request) {
      const { run, executionArn } = await startRun(stepFunctions, outputs.workflow, request);
      return { run, waitForEnd: () => waitForExecution(stepFunctions, executionArn, abortController.signal) };
    },
    async close() {
      abortController.abort();
      for (const client of [s3, dynamo, stepFunctions]) client.destroy();
    },
  };
  try {
    return await restrictIfUnmigrated(backend, name);
  } catch (error) {
    await backend.close();
    throw error;
  }
}
