import type { SFNClient } from "@aws-sdk/client-sfn";
import type { LambdaEvent } from "hono/aws-lambda";
import { createApi } from "../src/api/app.ts";
import { createApiGatewayHandler } from "../src/api/gateway.ts";
import { createClientConfig } from "../src/storage/aws-client-config.ts";
import type { RunRequest } from "../src/storage/runs/request.ts";
import { loadLambdaResources } from "./runtime/environment.ts";

let stepFunctions: SFNClient | undefined;
let gatewayHandler: ReturnType<typeof createApiGatewayHandler> | undefined;

/** Imports the Step Functions client lazily, since few requests start a run. */
async function startExecution(request: RunRequest) {
  const { startRun } = await import("../src/backends/aws/start-run.ts");
  stepFunctions ??= new (await import("@aws-sdk/client-sfn")).SFNClient(createClientConfig(5));
  return startRun(stepFunctions, process.env.STATE_MACHINE_ARN ?? "", request);
}

export async function handler(event: LambdaEvent) {
  gatewayHandler ??= createApiGatewayHandler(
    createApi({ ...(await loadLambdaResources()), start: startExecution }, console.error),
  );
  return gatewayHandler(event);
}
