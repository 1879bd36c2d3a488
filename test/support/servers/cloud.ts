// The synthesised stack on loopback stand-ins: MinIO, dynalite, the local interpreter and the deployed bundles.
import { once } from "node:events";
import { request } from "node:http";
import { buffer } from "node:stream/consumers";
import { CreateTableCommand, DynamoDBClient } from "@aws-sdk/client-dynamodb";
import dynalite from "dynalite";
import { executeStateMachine } from "../../../src/backends/local/interpreter.ts";
import { readManifest } from "../../../src/backends/manifest.ts";
import { DynamoTable } from "../../../src/storage/table/dynamo-table.ts";
import { CREDENTIALS, createCloudFormationMock, startGateway } from "../aws-gateway.ts";
import { synthesiseStack } from "../synthesise.ts";
import { startMinio } from "./external-servers.ts";
import { listGrants, listRequiredPermissions } from "./iam.ts";
import { resolveLambdaNode, startLambdas } from "./lambdas.ts";

const RUN_STATE_MACHINE_ARN = "arn:aws:states:us-east-1:123456789012:stateMachine:Range";
const OUTPUTS = { bucket: "stream", table: "stream", workflow: RUN_STATE_MACHINE_ARN };

/** Returns a function that evaluates the template's intrinsic functions, as CloudFormation would. */
function createIntrinsicResolver({ Resources }, stackName) {
  const pseudoParameters = {
    "AWS::Partition": "aws",
    "AWS::Region": "us-east-1",
    "AWS::AccountId": "123456789012",
    "AWS::StackId": stackName,
  };
  const names = {
    "AWS::S3::Bucket": OUTPUTS.bucket,
    "AWS::DynamoDB::Table": OUTPUTS.table,
    "AWS::StepFunctions::StateMachine": RUN_STATE_MACHINE_ARN,
  };
  const arns = { "AWS::S3::Bucket": `arn:s3:${OUTPUTS.bucket}`, "AWS::DynamoDB::Table": `arn:table/${OUTPUTS.table}` };
  const intrinsics = {
    Ref: (id) => pseudoParameters[id] ?? names[Resources[id].Type] ?? id,
    "Fn::GetAtt": ([id]) => arns[Resources[id].Type] ?? id,
    "Fn::Join": ([separator, parts]) => parts.join(separator),
    "Fn::Split": ([separator, text]) => text.split(separator),
    "Fn::Select": ([index, parts]) => parts[index],
  };
  return (value) =>
    JSON.parse(JSON.stringify(value), (_, part) => {
      const [key] = Object.keys(part ?? {});
      return Object.hasOwn(intrinsics, key) ? intrinsics[key](part[key]) : part;
    });
}

const createProxy =
  (port) =>
  async ({ method, url, headers, body }) => {
    const [response] = await once(
      request({ host: "127.0.0.1", port, method, path: url, headers }).end(body),
      "response",
    );
    return { status: response.statusCode, headers: response.headers, body: await buffer(response) };
  };

function createStepFunctionsStub(startRun) {
  const states = new Map();
  return ({ body }) => {
    const {
      name,
      input,
      executionArn = `${RUN_STATE_MACHINE_ARN.replace("stateMachine", "execution")}:${name}`,
    } = JSON.parse(body);
    if (name) {
      states.set(executionArn, { status: "RUNNING" });
      startRun(name, JSON.parse(input)).then(({ error }) =>
        states.set(
          executionArn,
          error ? { status: "FAILED", error: error.Error, cause: error.Cause } : { status: "SUCCEEDED" },
        ),
      );
    }
    return { body: JSON.stringify({ executionArn, ...states.get(executionArn) }) };
  };
}

async function startTable() {
  const server = dynalite({ createTableMs: 0 });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  const client = new DynamoDBClient({
    endpoint: `http://127.0.0.1:${port}`,
    region: "us-east-1",
    credentials: CREDENTIALS,
  });
  await client.send(new CreateTableCommand({ TableName: OUTPUTS.table, ...readManifest().table }));
  return { port, table: new DynamoTable(client, OUTPUTS.table), stop: () => server.close() };
}

export async function startCloud(options) {
  const { template, listResources } = synthesiseStack(options);
  const listResolvedResources = (type) => createIntrinsicResolver(template, options.name)(listResources(type));
  const functions = Object.fromEntries(
    listResolvedResources("AWS::Lambda::Function").map((lambda) => [
      lambda.Environment.Variables.FUNCTION_NAME,
      lambda,
    ]),
  );
  const findPolicy = ({ Role }) => listResolvedResources("AWS::IAM::Policy").find(({ Roles }) => Roles.includes(Role));
  const operate = listResolvedResources("AWS::IAM::ManagedPolicy").find(({ id }) => id.includes("Operate"));
  const policies = [
    ["command", operate],
    ...Object.entries(functions).map(([name, lambda]) => [name, findPolicy(lambda)]),
  ];

  const nodePath = resolveLambdaNode(functions);
  const [minio, dynamo] = [await startMinio(), await startTable()];
  const [recordedCalls, publishedMessages, customResourceResponses] = [[], [], []];
  const callersToStall = new Set();
  const startRun = (name, input) =>
    executeStateMachine("Range", name, input, { ...readManifest(), invoke: lambdas.invoke, retryWaitMs: 0 });
  const services = {
    async s3(call) {
      const reply = await createProxy(minio.port)(call);
      const isObjectRead = call.method === "GET" && !call.url.includes("list-type") && reply.status < 300;
      return { ...reply, isStalled: isObjectRead && callersToStall.delete(call.caller) };
    },
    dynamodb: createProxy(dynamo.port),
    states: createStepFunctionsStub(startRun),
    cloudformation: createCloudFormationMock({ [options.name]: { outputs: OUTPUTS } }),
    sns({ body }) {
      publishedMessages.push(Object.fromEntries(new URLSearchParams(String(body))));
      return { body: "<PublishResponse><PublishResult></PublishResult></PublishResponse>" };
    },
  };
  const recordCalls = (handler) => (call) => {
    recordedCalls.push(...listRequiredPermissions(call).map((permission) => ({ caller: call.caller, permission })));
    return handler(call);
  };
  const gateway = await startGateway({
    ...Object.fromEntries(Object.entries(services).map(([name, handler]) => [name, recordCalls(handler)])),
    unsigned({ body }) {
      customResourceResponses.push(JSON.parse(body));
      return {};
    },
  });
  const lambdas = startLambdas(nodePath, functions, gateway.createEnvironment);

  return {
    objects: await minio.createBucket(OUTPUTS.bucket),
    table: dynamo.table,
    environment: gateway.createEnvironment("command"),
    grants: Object.fromEntries(policies.map(([caller, { PolicyDocument }]) => [caller, listGrants(PolicyDocument)])),
    recordedCalls,
    publishedMessages,
    /** The body of each caller's next S3 object stalls, and the caller is removed from the set. */
    callersToStall,
    logs: lambdas.logs,
    invoke: lambdas.invoke,
    restart: lambdas.restart,
    startRun,
    /** Calls the custom resource as CloudFormation would, and returns its response. */
    async install(RequestType) {
      const [ResourceProperties] = listResources("Custom::BurstlineDefaults");
      await lambdas.invoke("install", { RequestType, ResourceProperties, ResponseURL: gateway.url });
      return customResourceResponses.pop();
    },
    async stop() {
      await lambdas.stop();
      gateway.close();
      dynamo.stop();
      await minio.stop();
    },
  };
}
