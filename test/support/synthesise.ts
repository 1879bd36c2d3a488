import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { App } from "aws-cdk-lib";
import { addStreamStack } from "../../infra/stream.ts";

export const ALL_OPTIONS = {
  name: "news",
  languages: ["nl", "en"],
  timezone: "Europe/Amsterdam",
  schedule: "05:30",
  retentionDays: 400,
  alarmEmail: "ops@example.org",
  digestEmails: ["desk@example.org"],
  collect: "bluesky",
};

// The CDK's template validation is slow. The test of `deploy --synth` runs it.
process.env.CDK_VALIDATION = "false";

export function synthesiseStack(options = ALL_OPTIONS) {
  const outdir = mkdtempSync(join(tmpdir(), "burstline-test-"));
  try {
    const app = new App({ outdir, treeMetadata: false, context: { "aws:cdk:disable-asset-staging": true } });
    const stack = addStreamStack(app, options);
    const { template } = app.synth().getStackByName(options.name);
    const listResources = (type) =>
      Object.entries(template.Resources)
        .filter(([, { Type }]) => Type === type)
        .map(([id, { Properties, ...resource }]) => ({ id, ...resource, ...Properties }));
    return { stack, template, listResources };
  } finally {
    rmSync(outdir, { recursive: true });
  }
}
