import type { Host, Resources } from "../../src/workflow/task.ts";

/** Imports the AWS clients lazily, so that the local backend never loads them. */
export const loadLambdaHost = async (): Promise<Host> => (await import("./aws-host.ts")).host;

export const loadLambdaResources = async (): Promise<Resources> => (await loadLambdaHost()).resources;
