// Locates the build's output in dist/, and reads the synthesised workflow from it without loading the CDK.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type { CreateTableInput } from "@aws-sdk/client-dynamodb";

export type MachineName = "Range" | "Count" | "Detect";

/** The error name of a run state machine execution that reached its last state with failures in the run's report. */
export const RUN_FAILED = "Burstline.RunFailed";

/** The fields of Amazon States Language that the local runtime reads. */
export interface Definition {
  StartAt: string;
  TimeoutSeconds?: number;
  States: Record<
    string,
    { Type: string; TimeoutSeconds?: number; Resource?: string; ItemProcessor?: Definition; Branches?: Definition[] }
  >;
}

/** The parts of the synthesised stack that the local runtime executes, keyed by the last component of their ARNs. */
export interface Manifest {
  machines: Record<MachineName, Definition>;
  table: Pick<CreateTableInput, "KeySchema" | "AttributeDefinitions" | "BillingMode">;
  functions: Record<string, { memoryMb: number; timeoutSeconds: number }>;
}

/** A path under dist/, whether the caller is a source file or a bundle. */
export function getDistPath(...pathSegments: string[]): string {
  return join(dirname(createRequire(import.meta.url).resolve("burstline/package.json")), "dist", ...pathSegments);
}

export const getManifestPath = (): string => getDistPath("workflow.json");
export const readManifest = (): Manifest => JSON.parse(readFileSync(getManifestPath(), "utf8"));
