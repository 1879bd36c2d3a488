// The deploy command: synthesises the stack, bootstraps the CDK if necessary, and runs `cdk deploy`.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline/promises";
import { type AwsTarget, resolveAwsTarget } from "../../src/backends/aws/aws-target.ts";
import { runCdk } from "../../src/backends/aws/cdk-cli.ts";
import { type DeployFlags, getDeployedOptions, parseDeployFlags } from "../../src/backends/aws/deploy-options.ts";
import { describeStack, isCreateIncomplete, readStreamOutputs } from "../../src/backends/aws/describe-stack.ts";
import { parseStreamOptions, type StreamOptions } from "../../src/backends/aws/stream-options.ts";
import { InputError } from "../../src/core/errors.ts";
import { runInterruptibly } from "../interrupt.ts";
import { printToStderr, printToStdout } from "../output/terminal.ts";

/** Writes the cloud assembly to `outputDirectory`, and returns the template's path. */
async function synthesiseStack(options: StreamOptions, outputDirectory: string): Promise<string> {
  const [{ App }, { addStreamStack }] = await Promise.all([import("aws-cdk-lib"), import("../../infra/stream.ts")]);
  const app = new App({ outdir: resolve(outputDirectory) });
  const { artifactId } = addStreamStack(app, options);
  return app.synth().getStackArtifact(artifactId).templateFullPath;
}

async function requireConfirmation(question: string): Promise<void> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`${question} [y/N] `).finally(() => terminal.close());
  if (!/^y(es)?$/i.test(answer.trim())) throw new InputError("Nothing was deployed.");
}

/** The CDK uploads a stack's code through a bucket and roles that it sets up once in each account and region. */
async function ensureBootstrapped(target: AwsTarget, assemblyDirectory: string, isApproved: boolean): Promise<void> {
  const toolkit = await describeStack(target, "CDKToolkit");
  if (toolkit && !isCreateIncomplete(toolkit)) return;
  if (!isApproved)
    await requireConfirmation(
      "The CDK is not set up in this account and region. Add its CDKToolkit stack, which has an administrator role?",
    );
  await runInterruptibly((signal) => runCdk(target, assemblyDirectory, ["bootstrap"], signal));
}

async function printOutputs(target: AwsTarget, name: string): Promise<void> {
  const outputs = await readStreamOutputs(target, name);
  await printToStdout(JSON.stringify(outputs, null, 2));
  printToStderr(`Put files under s3://${outputs.bucket}/incoming/, or try \`burstline run FILE --stack ${name}\`.`);
}

export async function runDeployCommand(name: string, flags: DeployFlags): Promise<void> {
  const flagOptions = { name, ...parseDeployFlags(flags) };
  // Validate the flags before the first request to AWS.
  const standaloneOptions = parseStreamOptions(flagOptions);
  if (flags.synth !== undefined) return printToStdout(await synthesiseStack(standaloneOptions, flags.synth));
  const { yes: isApproved = false } = flags;
  if (!isApproved && !process.stdin.isTTY)
    throw new InputError("Cannot prompt for approval: standard input is not a terminal. Add --yes.");

  const target = await resolveAwsTarget();
  const options = parseStreamOptions({ ...getDeployedOptions(await describeStack(target, name)), ...flagOptions });
  printToStderr(`Deploying stack ${name} to ${target.description}.`);
  if (!options.alarmEmail) printToStderr("Nobody will be told of a failed run: --alarm-email is not set.");
  const assemblyDirectory = mkdtempSync(join(tmpdir(), "burstline-deploy-"));
  try {
    await synthesiseStack(options, assemblyDirectory);
    if (flags.bootstrap) await ensureBootstrapped(target, assemblyDirectory, isApproved);
    const args = ["deploy", name, "--require-approval", isApproved ? "never" : "broadening"];
    await runInterruptibly((signal) => runCdk(target, assemblyDirectory, args, signal));
  } finally {
    rmSync(assemblyDirectory, { recursive: true, force: true });
  }
  await printOutputs(target, name);
}
