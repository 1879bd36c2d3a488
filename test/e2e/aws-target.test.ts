// Runs the SDK's clients and the CDK's executable against a loopback gateway that records access keys and regions.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { STACK_DESCRIPTION } from "../../src/backends/aws/stack-outputs.ts";
import { createCloudFormationMock, startGateway } from "../support/aws-gateway.ts";
import { runCli, startServer } from "../support/executable.ts";
import { createTemporaryDirectory } from "../support/posts.ts";

const CONFIG_FILE = `
[default]
region = us-west-2
aws_access_key_id = default-key
aws_secret_access_key = not-a-secret
[profile news]
region = eu-west-1
aws_access_key_id = profile-key
aws_secret_access_key = not-a-secret
`;
const ACCESS_KEYS = { AWS_ACCESS_KEY_ID: "environment-key", AWS_SECRET_ACCESS_KEY: "not-a-secret" };

/** Serves DescribeStacks and an empty bucket, and rejects everything else, so the CDK stops at its first call, to STS. */
async function startRecordingGateway(stacks, variables) {
  const signatures = new Set();
  const record = (respond) => (call) => {
    const [, accessKeyId, region] = /Credential=([^/]+)\/\d+\/([^/]+)/.exec(call.headers.authorization);
    signatures.add(`${call.service} ${accessKeyId} ${region}`);
    return respond(call);
  };
  const reject = record(() => ({ status: 403 }));
  const gateway = await startGateway({
    cloudformation: record(createCloudFormationMock(stacks)),
    // A command lists the store's migrations before it reads the table.
    s3: record(() => ({ body: "<ListBucketResult></ListBucketResult>" })),
    ...Object.fromEntries(["sts", "dynamodb", "execute-api"].map((service) => [service, reject])),
  });
  onTestFinished(gateway.close);
  const directory = createTemporaryDirectory();
  writeFileSync(join(directory, "config"), CONFIG_FILE);
  const env = {
    ...gateway.createEnvironment("command"),
    AWS_REGION: undefined,
    AWS_ACCESS_KEY_ID: undefined,
    AWS_SECRET_ACCESS_KEY: undefined,
    AWS_CONFIG_FILE: join(directory, "config"),
    CDK_HOME: directory,
    CDK_VALIDATION: "false",
    ...variables,
  };
  return { url: gateway.url, env, listSignatures: () => [...signatures].sort() };
}

test.each([
  [{ AWS_PROFILE: "news", AWS_DEFAULT_REGION: "ap-south-1" }, "profile-key ap-south-1"],
  [{ AWS_PROFILE: "news", ...ACCESS_KEYS }, "environment-key eu-west-1"],
  [{ AWS_REGION: "ca-central-1", AWS_DEFAULT_REGION: "ap-south-1" }, "default-key ca-central-1"],
  [
    {
      AWS_DEFAULT_PROFILE: "news",
      AMAZON_REGION: "sa-east-1",
      AMAZON_ACCESS_KEY_ID: "a",
      AMAZON_SECRET_ACCESS_KEY: "b",
    },
    "profile-key eu-west-1",
  ],
])("with %j, deploy, the CDK and the other commands all use %s", async (variables, expected) => {
  const stacks = { CDKToolkit: {} };
  const { url, env, listSignatures } = await startRecordingGateway(stacks, variables);
  const signAll = (...services) => services.map((service) => `${service} ${expected}`);

  const { stderr } = await runCli(["deploy", "news", "--yes"], { env });
  expect(listSignatures(), stderr).toEqual(signAll("cloudformation", "sts"));

  stacks.news = { outputs: { api: url } };
  await runCli(["settings", "--stack", "news"], { env });
  await runCli(["events", "--stack", "news"], { env });
  const server = await startServer(["--stack", "news"], { env });
  await fetch(`${server.url}/api/days`).finally(server.stop);
  expect(listSignatures()).toEqual(signAll("cloudformation", "dynamodb", "execute-api", "s3", "sts"));
});

test.each([
  ["the stream", { CDKToolkit: {}, news: { status: "ROLLBACK_FAILED", description: STACK_DESCRIPTION } }, "deploy"],
  ["CDKToolkit", { CDKToolkit: { status: "ROLLBACK_COMPLETE" } }, "bootstrap"],
])("after a failed first create of %s, deploy has the CDK create it again", async (_, stacks, cdkCommand) => {
  const { env } = await startRecordingGateway(stacks, {});
  const { stderr } = await runCli(["deploy", "news", "--yes"], { env });
  expect(stderr).toContain("Deploying stack news to region us-west-2 with the default credentials");
  expect(stderr).toContain(`\`cdk ${cdkCommand}\` failed`);
});
