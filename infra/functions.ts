// The Lambda functions, and the custom resource that installs a stream's defaults.
import { CustomResource, Duration, FileSystem } from "aws-cdk-lib";
import { Role, ServicePrincipal } from "aws-cdk-lib/aws-iam";
import { Architecture, Code, Function as Lambda, Runtime } from "aws-cdk-lib/aws-lambda";
import type { LogGroup } from "aws-cdk-lib/aws-logs";
import { Construct } from "constructs";
import type { StreamOptions } from "../src/backends/aws/stream-options.ts";
import { getDistPath } from "../src/backends/manifest.ts";
import { MIGRATION_LIST } from "../src/storage/migrations.ts";
import { DEFAULT_MODEL_FILE } from "../src/storage/models/registry.ts";
import { acknowledgeNagRules, createLogGroup } from "./common.ts";
import { FUNCTION_SPECS, type FunctionName, type FunctionSpec } from "./needs.ts";
import { buildStorageStatements } from "./policies.ts";
import type { Storage } from "./storage.ts";

/** Lambda's limit. */
const MAX_TIMEOUT_SECONDS = 900;

/** Creates each Lambda on first use. They share one asset and one log group, and each has its own role. */
export class Functions extends Construct {
  private readonly logGroup: LogGroup = createLogGroup(this, "Logs");
  private readonly code = Code.fromAsset(getDistPath(), {
    exclude: ["*", "!functions", "!functions/**", "!models", "!models/**"],
  });

  constructor(
    scope: Construct,
    id: string,
    private readonly props: { streamName: string; storage: Storage },
  ) {
    super(scope, id);
    acknowledgeNagRules(this, { L1: "The runtime is pinned, so that a deployment never changes it unasked." });
  }

  getOrCreate(name: FunctionName): Lambda {
    return (this.node.tryFindChild(name) as Lambda | undefined) ?? this.createFunction(name);
  }

  private createFunction(name: FunctionName): Lambda {
    const { streamName, storage } = this.props;
    const spec: FunctionSpec = FUNCTION_SPECS[name];
    // The default role could write to any log group.
    const role = new Role(this, `${name}-role`, { assumedBy: new ServicePrincipal("lambda.amazonaws.com") });
    this.logGroup.grantWrite(role);
    acknowledgeNagRules(role, {
      IAM5: "Each wildcard stands for the objects under one prefix that the function uses.",
    });
    return new Lambda(this, name, {
      description: `Burstline ${streamName}: ${name}`,
      runtime: Runtime.NODEJS_24_X,
      architecture: Architecture.ARM_64,
      code: this.code,
      handler: `functions/${name}.handler`,
      memorySize: spec.memoryMb,
      timeout: Duration.seconds(spec.timeoutSeconds ?? MAX_TIMEOUT_SECONDS),
      logGroup: this.logGroup,
      role,
      initialPolicy: buildStorageStatements(storage, spec),
      environment: {
        FUNCTION_NAME: name,
        STREAM_NAME: streamName,
        BUCKET_NAME: storage.bucket.bucketName,
        TABLE_NAME: storage.table.tableName,
      },
    });
  }
}

/**
 * Adds the custom resource that migrates the store and writes the default model and the settings to the bucket.
 * CloudFormation invokes it again whenever the settings, the model or the list of migrations change.
 */
export function installDefaults(scope: Construct, functions: Functions, options: StreamOptions): CustomResource {
  const { preset, languages, timezone, retentionDays } = options;
  const defaults = new CustomResource(scope, "Defaults", {
    resourceType: "Custom::BurstlineDefaults",
    serviceToken: functions.getOrCreate("install").functionArn,
    serviceTimeout: Duration.minutes(10),
    properties: {
      Settings: JSON.stringify({ preset, languages, timezone, retentionDays }),
      Model: FileSystem.fingerprint(getDistPath("models", DEFAULT_MODEL_FILE)),
      Migrations: MIGRATION_LIST.map(({ name }) => name).join(),
    },
  });
  // Until the API is updated it writes labels in the earlier format, which a finished migration would miss.
  defaults.node.addDependency(functions.getOrCreate("api"));
  return defaults;
}
