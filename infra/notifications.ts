// The alarms and the nightly digest, each with its SNS topic.
import { Duration, Stack } from "aws-cdk-lib";
import {
  Alarm,
  type AlarmProps,
  ComparisonOperator,
  type IMetric,
  MathExpression,
  Metric,
  TreatMissingData,
} from "aws-cdk-lib/aws-cloudwatch";
import { SnsAction } from "aws-cdk-lib/aws-cloudwatch-actions";
import { PolicyStatement, ServicePrincipal } from "aws-cdk-lib/aws-iam";
import { Alias } from "aws-cdk-lib/aws-kms";
import type { Function as Lambda } from "aws-cdk-lib/aws-lambda";
import { Topic } from "aws-cdk-lib/aws-sns";
import { EmailSubscription } from "aws-cdk-lib/aws-sns-subscriptions";
import type { IStateMachine } from "aws-cdk-lib/aws-stepfunctions";
import { Construct } from "constructs";
import type { StreamOptions } from "../src/backends/aws/stream-options.ts";
import { METRICS_NAMESPACE, type MetricName } from "../src/workflow/metrics.ts";

/** A 25-hour day at the end of daylight saving time, plus 2 hours for the run. */
const MAX_HOURS_BETWEEN_NIGHTLY_RUNS = 27;

export class Alarms extends Construct {
  readonly topic: Topic;
  private readonly streamName: string;

  constructor(scope: Construct, id: string, { name, alarmEmail }: StreamOptions) {
    super(scope, id);
    this.streamName = name;
    // Not encrypted: alarm messages contain no stream data, and CloudWatch cannot use the AWS managed key for SNS.
    this.topic = new Topic(this, "Topic", { enforceSSL: true });
    // `enforceSSL` replaces the default topic policy, which allowed CloudWatch to publish.
    this.topic.addToResourcePolicy(
      new PolicyStatement({
        principals: [new ServicePrincipal("cloudwatch.amazonaws.com")],
        actions: ["sns:Publish"],
        resources: [this.topic.topicArn],
        conditions: { StringEquals: { "aws:SourceAccount": Stack.of(this).account } },
      }),
    );
    if (alarmEmail) this.topic.addSubscription(new EmailSubscription(alarmEmail));
  }

  addRunFailureAlarm(runStateMachine: IStateMachine): void {
    const usingMetrics = { failed: runStateMachine.metricFailed(), timedOut: runStateMachine.metricTimedOut() };
    const metric = new MathExpression({ expression: "FILL(failed, 0) + FILL(timedOut, 0)", usingMetrics });
    this.addOccurrenceAlarm("RunFailed", metric, "a run failed. `burstline status` says which days, and why.");
  }

  addNightlyRunAlarms(): void {
    this.addOccurrenceAlarm(
      "NoInput",
      this.createMetric("DaysWithoutInput"),
      "the nightly run found no posts for yesterday.",
    );
    this.addAlarm("NightMissed", "no nightly run has ended for more than a day.", {
      metric: this.createMetric("NightlyRuns").with({ period: Duration.hours(1) }),
      comparisonOperator: ComparisonOperator.LESS_THAN_THRESHOLD,
      evaluationPeriods: MAX_HOURS_BETWEEN_NIGHTLY_RUNS,
      treatMissingData: TreatMissingData.BREACHING,
    });
  }

  /** Adds an alarm that fires when `metric` is at least 1 in `evaluationPeriods` consecutive periods. */
  addOccurrenceAlarm(id: string, metric: IMetric, description: string, evaluationPeriods = 1): void {
    this.addAlarm(id, description, { metric, evaluationPeriods, treatMissingData: TreatMissingData.NOT_BREACHING });
  }

  private addAlarm(id: string, description: string, props: Omit<AlarmProps, "threshold">): void {
    const alarmDescription = `Burstline ${this.streamName}: ${description}`;
    new Alarm(this, id, { ...props, threshold: 1, alarmDescription }).addAlarmAction(new SnsAction(this.topic));
  }

  private createMetric(metricName: MetricName): Metric {
    const dimensionsMap = { service: this.streamName };
    return new Metric({ namespace: METRICS_NAMESPACE, metricName, dimensionsMap, statistic: "Sum" });
  }
}

/** Creates the topic to which `finish` publishes the nightly digest, and subscribes `addresses` to it. */
export function createDigestTopic(scope: Construct, finish: Lambda, addresses: string[]): Topic {
  const masterKey = Alias.fromAliasName(scope, "SnsKey", "alias/aws/sns");
  const topic = new Topic(scope, "Digest", { masterKey, enforceSSL: true });
  for (const address of new Set(addresses)) topic.addSubscription(new EmailSubscription(address));
  finish.addToRolePolicy(new PolicyStatement({ actions: ["sns:Publish"], resources: [topic.topicArn] }));
  finish.addEnvironment("DIGEST_TOPIC_ARN", topic.topicArn);
  return topic;
}
