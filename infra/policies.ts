// IAM statements for the functions, and the policy for operators.
import { Stack } from "aws-cdk-lib";
import { ManagedPolicy, PolicyStatement } from "aws-cdk-lib/aws-iam";
import type { IStateMachine } from "aws-cdk-lib/aws-stepfunctions";
import type { Construct } from "constructs";
import { acknowledgeNagRules } from "./common.ts";
import { type FunctionSpec, TABLE_ACTIONS } from "./needs.ts";
import type { Storage } from "./storage.ts";

/** Builds the statements that allow the key prefixes and table actions in `access`. */
export function buildStorageStatements(
  { bucket, table }: Storage,
  access: Pick<FunctionSpec, "read" | "write" | "delete" | "table">,
): PolicyStatement[] {
  const toObjectArns = (prefixes: string[] = []) => prefixes.map((prefix) => bucket.arnForObjects(`${prefix}*`));
  return [
    // Without s3:ListBucket, S3 answers a read of a missing key with 403 rather than 404.
    { actions: ["s3:ListBucket"], resources: [bucket.bucketArn] },
    { actions: ["s3:GetObject"], resources: toObjectArns(access.read) },
    { actions: ["s3:PutObject"], resources: toObjectArns(access.write) },
    { actions: ["s3:DeleteObject"], resources: toObjectArns(access.delete) },
    { actions: (access.table ?? []).map((action) => `dynamodb:${action}`), resources: [table.tableArn] },
  ]
    .filter(({ actions, resources }) => actions.length > 0 && resources.length > 0)
    .map((statement) => new PolicyStatement(statement));
}

/** Allows reading this stack's outputs, from which `--stack` resolves the stream's resources. */
export const buildDescribeStackStatement = (scope: Construct) =>
  new PolicyStatement({ actions: ["cloudformation:DescribeStacks"], resources: [Stack.of(scope).stackId] });

/** Creates the policy for commands run with `--stack`, which access the bucket, table and state machine directly. */
export function createOperatorPolicy(
  scope: Construct,
  streamName: string,
  storage: Storage,
  runStateMachine: IStateMachine,
) {
  const allPrefixes = [""];
  const policy = new ManagedPolicy(scope, "Operate", {
    description: `Burstline ${streamName}: use every command with --stack`,
    statements: [
      ...buildStorageStatements(storage, {
        read: allPrefixes,
        write: allPrefixes,
        delete: allPrefixes,
        table: [...TABLE_ACTIONS],
      }),
      new PolicyStatement({ actions: ["s3:AbortMultipartUpload"], resources: [storage.bucket.arnForObjects("*")] }),
      buildDescribeStackStatement(scope),
    ],
  });
  runStateMachine.grantStartExecution(policy);
  runStateMachine.grantExecution(policy, "states:DescribeExecution");
  acknowledgeNagRules(policy, { IAM5: "The commands work on all of this stream's objects and executions." });
  return policy;
}
