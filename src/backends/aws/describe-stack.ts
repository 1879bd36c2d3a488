// Looks up a CloudFormation stack and the outputs of the stream in it.
import { CloudFormationClient, DescribeStacksCommand, type Stack } from "@aws-sdk/client-cloudformation";
import { getErrorMessage, InputError } from "../../core/errors.ts";
import type { AwsTarget } from "./aws-target.ts";
import { OUTPUT_DESCRIPTIONS, STACK_DESCRIPTION, type StreamOutputs } from "./stack-outputs.ts";

/** The statuses of a stack whose creation failed or was never approved. The CDK can deploy such a stack again. */
const INCOMPLETE_CREATE_STATUSES = ["REVIEW_IN_PROGRESS", "CREATE_FAILED", "ROLLBACK_COMPLETE", "ROLLBACK_FAILED"];

export const isCreateIncomplete = ({ StackStatus }: Stack): boolean =>
  INCOMPLETE_CREATE_STATUSES.includes(StackStatus ?? "");

/** Identifies a stack of `burstline deploy` by its description, because it has no outputs until it is created. */
export const isBurstlineStack = ({ Description }: Stack): boolean => Description === STACK_DESCRIPTION;

/** Undefined when the account has no such stack in the region. */
export async function describeStack(target: AwsTarget, name: string): Promise<Stack | undefined> {
  const client = new CloudFormationClient(target.clientConfig);
  try {
    return (await client.send(new DescribeStacksCommand({ StackName: name }))).Stacks?.[0];
  } catch (error) {
    const { name: errorName } = error as Error;
    if (errorName === "ValidationError") return undefined;
    if (errorName !== "CredentialsProviderError") throw error;
    throw new InputError(`No usable AWS credentials (${getErrorMessage(error)}). Sign in, or set AWS_PROFILE.`);
  } finally {
    client.destroy();
  }
}

function parseStreamOutputs(stack: Stack): StreamOutputs {
  const entries = Object.entries(OUTPUT_DESCRIPTIONS).map(([name, description]) => {
    const matches = (stack.Outputs ?? []).filter(({ Description }) => Description === description);
    if (matches.length === 1) return [name, matches[0].OutputValue];
    throw new InputError(
      matches.length === 0
        ? `The stack ${stack.StackName} (${stack.StackStatus}) holds no Burstline stream`
        : `The stack ${stack.StackName} holds ${matches.length} streams. Commands need each in a stack of its own.`,
    );
  });
  return Object.fromEntries(entries);
}

export async function readStreamOutputs(target: AwsTarget, name: string): Promise<StreamOutputs> {
  // With an empty name, DescribeStacks would list every stack.
  const stack = name === "" ? undefined : await describeStack(target, name);
  if (!stack) {
    throw new InputError(
      `There is no stack "${name}" in ${target.description}. Check AWS_PROFILE and AWS_REGION, or create it with \`burstline deploy\`.`,
    );
  }
  if (isBurstlineStack(stack) && isCreateIncomplete(stack)) {
    throw new InputError(
      `The first deployment of stack ${name} did not complete (${stack.StackStatus}). Run \`burstline deploy ${name}\` again.`,
    );
  }
  return parseStreamOutputs(stack);
}
