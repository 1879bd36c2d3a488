// Runs the CDK's command-line tool in a child process.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import type { AwsTarget } from "./aws-target.ts";

/** Runs `cdk ARGS` on a cloud assembly. The assembly is the working directory, so the user's cdk.json is not read. */
export async function runCdk(
  target: AwsTarget,
  assemblyDirectory: string,
  args: string[],
  signal: AbortSignal,
): Promise<void> {
  const cdkPath = createRequire(import.meta.url).resolve("aws-cdk/bin/cdk");
  const child = spawn(
    process.execPath,
    [cdkPath, ...args, "--app", assemblyDirectory, "--no-notices", "--no-lookups"],
    {
      cwd: assemblyDirectory,
      signal,
      stdio: ["inherit", process.stderr, process.stderr],
      env: {
        ...process.env,
        ...target.cdkEnvironment,
        CDK_DISABLE_CLI_TELEMETRY: "true",
        CDK_DISABLE_VERSION_CHECK: "true",
      },
    },
  );
  const [exitCode] = await once(child, "exit");
  if (exitCode !== 0) throw new Error(`\`cdk ${args[0]}\` failed: see its messages above`);
}
