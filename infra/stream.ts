// The construct that `burstline/cdk` exports, and the stack that `burstline deploy` wraps it in.
import { type App, CfnOutput, Stack } from "aws-cdk-lib";
import type { IHttpApi } from "aws-cdk-lib/aws-apigatewayv2";
import type { ITable } from "aws-cdk-lib/aws-dynamodb";
import type { IManagedPolicy } from "aws-cdk-lib/aws-iam";
import type { IBucket } from "aws-cdk-lib/aws-s3";
import type { ITopic } from "aws-cdk-lib/aws-sns";
import type { IStateMachine } from "aws-cdk-lib/aws-stepfunctions";
import { Construct } from "constructs";
import {
  OPTIONS_OUTPUT,
  OUTPUT_DESCRIPTIONS,
  STACK_DESCRIPTION,
  type StreamOutputs,
} from "../src/backends/aws/stack-outputs.ts";
import { parseStreamOptions } from "../src/backends/aws/stream-options.ts";
import { Api } from "./api.ts";
import { Functions, installDefaults } from "./functions.ts";
import { Alarms, createDigestTopic } from "./notifications.ts";
import { createOperatorPolicy } from "./policies.ts";
import { Storage } from "./storage.ts";
import { createStoppedRunRule, scheduleCollector, scheduleNightlyRun } from "./triggers.ts";
import { Workflow } from "./workflow.ts";

/** The options of a {@link BurstlineStream}. Its constructor validates them, so none can be an unresolved CDK token. */
export interface BurstlineStreamProps {
  /** Names the stream in logs, metrics and alarms. Give each stream in an account its own. */
  name: string;
  /** @default "default" */
  preset?: "default" | "paper";
  /** Languages whose stop words are dropped. @default ["en"] */
  languages?: string[];
  /** The IANA time zone of the stream's days and of its schedule. @default "UTC" */
  timezone?: string;
  /** The local time of the nightly run, or "off". @default "04:00" */
  schedule?: string;
  /** Days after which the nightly run removes a day; 0 keeps all. @default 0 */
  retentionDays?: number;
  /** The email address subscribed to the alarm topic. */
  alarmEmail?: string;
  /** The email addresses subscribed to the nightly digest. */
  digestEmails?: string[];
  /** The live source from which to collect posts every 15 minutes. @default none */
  collect?: "bluesky";
  /** The ws:// or wss:// URLs of the Jetstream servers to rotate among. @default Bluesky's public servers */
  collectEndpoints?: string[];
  /** The number of concurrent Lambda executions that a run and the API share. @default 10, a new account's quota */
  concurrency?: number;
}

/**
 * One stream of posts: its storage, workflow, schedule, API and alarms.
 *
 * @example
 * import { BurstlineStream } from "burstline/cdk";
 *
 * const news = new BurstlineStream(stack, "News", { name: "news", languages: ["nl"], timezone: "Europe/Amsterdam" });
 * news.bucket.grantPut(feedRole, "incoming/*");
 * analysts.addManagedPolicy(news.policies.read);
 */
export class BurstlineStream extends Construct {
  /** Holds the posts and results. The nightly run ingests new objects under `incoming/`. */
  readonly bucket: IBucket;
  /** Holds the day, event and run records. */
  readonly table: ITable;
  /** The state machine that executes a run. Its construct id is `Range`. */
  readonly workflow: IStateMachine;
  /** The HTTP API. Every route requires IAM authorisation. */
  readonly api: IHttpApi;
  /** `read`, `label` and `startRuns` are for callers of the API; `operate` is for commands run with `--stack`. */
  readonly policies: Record<"read" | "label" | "startRuns" | "operate", IManagedPolicy>;
  /** Receives the CloudWatch alarms' notifications. */
  readonly alarmTopic: ITopic;
  /** Receives the nightly digest. */
  readonly digestTopic: ITopic;

  /**
   * @param scope The parent construct.
   * @param id The construct id. Changing it replaces the bucket and the table with empty ones.
   * @param props The stream's options.
   * @throws If an option is invalid, before any resource is created.
   */
  constructor(scope: Construct, id: string, props: BurstlineStreamProps) {
    super(scope, id);
    const options = parseStreamOptions(props);
    const streamName = options.name;

    const storage = new Storage(this, "Storage");
    const functions = new Functions(this, "Functions", { streamName, storage });
    const { runStateMachine } = new Workflow(this, "Workflow", { functions, concurrency: options.concurrency });
    const api = new Api(this, "Api", { streamName, handler: functions.getOrCreate("api"), runStateMachine });
    const defaults = installDefaults(this, functions, options);
    createStoppedRunRule(this, runStateMachine, functions.getOrCreate("finish"));

    const alarms = new Alarms(this, "Alarms", options);
    alarms.addRunFailureAlarm(runStateMachine);
    if (options.schedule !== "off")
      scheduleNightlyRun(this, runStateMachine, alarms, options).node.addDependency(defaults);
    if (options.collect)
      scheduleCollector(this, functions.getOrCreate("collect"), alarms, options).node.addDependency(defaults);

    this.bucket = storage.bucket;
    this.table = storage.table;
    this.workflow = runStateMachine;
    this.api = api.httpApi;
    this.policies = { ...api.policies, operate: createOperatorPolicy(this, streamName, storage, runStateMachine) };
    this.alarmTopic = alarms.topic;
    this.digestTopic = createDigestTopic(this, functions.getOrCreate("finish"), options.digestEmails);

    this.addOutputs({
      bucket: this.bucket.bucketName,
      table: this.table.tableName,
      workflow: runStateMachine.stateMachineArn,
      api: this.api.apiEndpoint,
      digest: this.digestTopic.topicArn,
      read: this.policies.read.managedPolicyArn,
      label: this.policies.label.managedPolicyArn,
      startRuns: this.policies.startRuns.managedPolicyArn,
      operate: this.policies.operate.managedPolicyArn,
    });
  }

  private addOutputs(values: StreamOutputs): void {
    for (const [name, description] of Object.entries(OUTPUT_DESCRIPTIONS)) {
      new CfnOutput(this, name, { description, value: values[name as keyof StreamOutputs] });
    }
  }
}

/** Adds a stack named `props.name` that holds one stream. It makes no context lookups, so it synthesises offline. */
export function addStreamStack(app: App, props: BurstlineStreamProps): Stack {
  const options = parseStreamOptions(props);
  const stack = new Stack(app, options.name, {
    description: STACK_DESCRIPTION,
    analyticsReporting: false,
  });
  new BurstlineStream(stack, "Stream", options);
  new CfnOutput(stack, OPTIONS_OUTPUT, { value: JSON.stringify(options) });
  return stack;
}
