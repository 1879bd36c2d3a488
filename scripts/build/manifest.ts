// Synthesises the stack, and extracts the state machines, table schema and function limits for the local runtime.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { App, CfnElement } from "aws-cdk-lib";
import { addStreamStack } from "../../infra/stream.ts";
import type { Manifest } from "../../src/backends/manifest.ts";

type Reference = { Ref: string } | { "Fn::GetAtt": [string, string] };

export function synthesiseManifest(): Manifest {
  // The CDK's own checks of the template take longer than synthesis. The tests and `deploy` run them.
  process.env.CDK_VALIDATION = "false";
  const outdir = mkdtempSync(join(tmpdir(), "burstline-synth-"));
  try {
    const app = new App({ outdir, treeMetadata: false, context: { "aws:cdk:disable-asset-staging": true } });
    const stack = addStreamStack(app, { name: "local" });
    const { Resources } = app.synth().getStackByName("local").template;

    const resources = stack.node
      .findAll()
      .filter(CfnElement.isCfnElement)
      .map((element) => ({ id: stack.getLogicalId(element), name: element.node.scope?.node.id }))
      .map((resource) => ({ ...resource, ...Resources[resource.id] }));
    const filterByType = (type: string) => resources.filter(({ Type }) => Type === type);
    const mapByName = (type: string, convert: (properties: (typeof Resources)[string]) => unknown) =>
      Object.fromEntries(filterByType(type).map(({ name, Properties }) => [name, convert(Properties)]));

    const resolveReference = (part: string | Reference) => {
      if (typeof part === "string") return part;
      const target = "Ref" in part ? part.Ref : part["Fn::GetAtt"][0];
      if (target === "AWS::Partition") return "aws";
      const { Type, name } = resources.find(({ id }) => id === target);
      const [service, kind] = Type === "AWS::Lambda::Function" ? ["lambda", "function"] : ["states", "stateMachine"];
      return `arn:aws:${service}:us-east-1:123456789012:${kind}:${name}`;
    };

    const { KeySchema, AttributeDefinitions, BillingMode } = filterByType("AWS::DynamoDB::Table")[0].Properties;
    return {
      machines: mapByName("AWS::StepFunctions::StateMachine", ({ DefinitionString }) =>
        JSON.parse(DefinitionString["Fn::Join"][1].map(resolveReference).join("")),
      ) as Manifest["machines"],
      table: { KeySchema, AttributeDefinitions, BillingMode },
      functions: mapByName("AWS::Lambda::Function", ({ MemorySize, Timeout }) => ({
        memoryMb: MemorySize,
        timeoutSeconds: Timeout,
      })),
    };
  } finally {
    rmSync(outdir, { recursive: true });
  }
}
