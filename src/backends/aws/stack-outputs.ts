/** Commands identify a stack's outputs by description, because output keys depend on the construct's path. */
export const OUTPUT_DESCRIPTIONS = {
  bucket: "Burstline bucket",
  table: "Burstline table",
  workflow: "Burstline workflow",
  api: "Burstline API",
  digest: "Burstline briefing topic",
  read: "Burstline policy to read",
  label: "Burstline policy to label",
  startRuns: "Burstline policy to start runs",
  operate: "Burstline policy to use the commands",
} as const;

/** Identifies a stack made by `burstline deploy`, including one from an earlier release. Do not change it. */
export const STACK_DESCRIPTION = "Burstline: each day's events in a stream of posts";

/** The output in which `burstline deploy` saves its options as JSON. They are the next deployment's defaults. */
export const OPTIONS_OUTPUT = "DeployOptions";

export type StreamOutputs = Record<keyof typeof OUTPUT_DESCRIPTIONS, string>;
