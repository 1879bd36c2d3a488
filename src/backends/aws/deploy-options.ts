// Computes a deployment's stream options from the flags of `burstline deploy` and the stack's previous options.
import type { Stack } from "@aws-sdk/client-cloudformation";
import { InputError } from "../../core/errors.ts";
import { isBurstlineStack, isCreateIncomplete } from "./describe-stack.ts";
import { OPTIONS_OUTPUT } from "./stack-outputs.ts";

type StringFlag =
  | "lang"
  | "timezone"
  | "preset"
  | "schedule"
  | "retentionDays"
  | "alarmEmail"
  | "digestEmail"
  | "collect"
  | "concurrency";

export interface DeployFlags extends Partial<Record<StringFlag, string>> {
  collectEndpoint?: string[];
  yes?: boolean;
  bootstrap: boolean;
  synth?: string;
}

const keepText = (text: string) => text;
const parseOptional = (text: string) => (text === "none" ? undefined : text);
const parseList = (text: string) =>
  parseOptional(text)
    ?.split(/[\s,;]+/)
    .filter(Boolean);
/** Returns other text unchanged, so that the schema rejects it. */
const parseInteger = (text: string) => (/^\d+$/.test(text) ? Number(text) : text);

/** For each flag, the name of its stream option and the parser of its value. */
const FLAG_PARSERS: Record<StringFlag, [string, (text: string) => unknown]> = {
  lang: ["languages", (text) => [text]],
  timezone: ["timezone", keepText],
  preset: ["preset", keepText],
  schedule: ["schedule", keepText],
  retentionDays: ["retentionDays", parseInteger],
  alarmEmail: ["alarmEmail", parseOptional],
  digestEmail: ["digestEmails", parseList],
  collect: ["collect", parseOptional],
  concurrency: ["concurrency", parseInteger],
};

/** Returns only the options that `flags` sets. An option cleared with `none` is present with the value undefined. */
export function parseDeployFlags(flags: DeployFlags): Record<string, unknown> {
  const entries = Object.entries(FLAG_PARSERS).flatMap(([flag, [option, parse]]) => {
    const text = flags[flag as StringFlag];
    return text === undefined ? [] : [[option, parse(text)]];
  });
  return { ...getCollectorOptions(flags), ...Object.fromEntries(entries) };
}

/** `--collect-endpoint URL` implies `--collect bluesky`. `none` in either flag clears the endpoints. */
function getCollectorOptions({ collect, collectEndpoint }: DeployFlags): Record<string, unknown> {
  if (collectEndpoint && collectEndpoint.join() !== "none")
    return { collect: "bluesky", collectEndpoints: collectEndpoint };
  return collectEndpoint || collect === "none" ? { collectEndpoints: undefined } : {};
}

/** A first deployment that failed or was never approved leaves a stack with no resources. */
const EMPTY_STACK_STATUSES = ["ROLLBACK_COMPLETE", "REVIEW_IN_PROGRESS"];

/**
 * Returns the options of the stack's last deployment.
 * @throws InputError if the stack cannot be updated, or was not created by `burstline deploy`: deploying over it would
 * delete its resources.
 */
export function getDeployedOptions(stack: Stack | undefined): object {
  if (!stack || EMPTY_STACK_STATUSES.includes(stack.StackStatus ?? "")) return {};
  const savedOptions = stack.Outputs?.find(({ OutputKey }) => OutputKey === OPTIONS_OUTPUT)?.OutputValue;
  if (savedOptions) return JSON.parse(savedOptions);
  const subject = `The stack ${stack.StackName} (${stack.StackStatus})`;
  if (!isBurstlineStack(stack)) {
    throw new InputError(`${subject} is not one that \`burstline deploy\` has made. Choose another name.`);
  }
  if (isCreateIncomplete(stack)) return {};
  throw new InputError(
    stack.StackStatus?.endsWith("_IN_PROGRESS")
      ? `${subject} has an operation in progress. Deploy again when it has ended.`
      : `${subject} cannot be updated in this status. Complete its rollback or deletion in CloudFormation, then deploy again.`,
  );
}
