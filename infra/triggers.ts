// The schedules and the EventBridge rule that start work. Each schedule is created together with its alarms.
import { Duration, Stack, TimeZone } from "aws-cdk-lib";
import { EventField, Match, Rule, RuleTargetInput } from "aws-cdk-lib/aws-events";
import { LambdaFunction } from "aws-cdk-lib/aws-events-targets";
import { Role, ServicePrincipal } from "aws-cdk-lib/aws-iam";
import type { IFunction, Function as Lambda } from "aws-cdk-lib/aws-lambda";
import { Schedule, ScheduleExpression, ScheduleTargetInput } from "aws-cdk-lib/aws-scheduler";
import { LambdaInvoke, StepFunctionsStartExecution } from "aws-cdk-lib/aws-scheduler-targets";
import type { IStateMachine } from "aws-cdk-lib/aws-stepfunctions";
import type { Construct } from "constructs";
import type { StreamOptions } from "../src/backends/aws/stream-options.ts";
import { RUN_FAILED } from "../src/backends/manifest.ts";
import type { RunRequest } from "../src/storage/runs/request.ts";
import { acknowledgeNagRules } from "./common.ts";
import type { Alarms } from "./notifications.ts";

const COLLECT_INTERVAL = Duration.minutes(15);

export function scheduleNightlyRun(
  scope: Construct,
  runStateMachine: IStateMachine,
  alarms: Alarms,
  options: StreamOptions,
) {
  const [hour, minute] = options.schedule.split(":").map((part) => String(Number(part)));
  const request: RunRequest = { nightly: true };
  alarms.addNightlyRunAlarms();
  return new Schedule(scope, "Nightly", {
    schedule: ScheduleExpression.cron({ hour, minute, timeZone: TimeZone.of(options.timezone) }),
    target: new StepFunctionsStartExecution(runStateMachine, { input: ScheduleTargetInput.fromObject(request) }),
  });
}

export function scheduleCollector(scope: Construct, collect: Lambda, alarms: Alarms, options: StreamOptions) {
  // No retries: the next scheduled invocation resumes from the stored cursor, and a retry would overlap it.
  collect.configureAsyncInvoke({ retryAttempts: 0, maxEventAge: Duration.minutes(1) });
  const errors = collect.metricErrors({ period: COLLECT_INTERVAL });
  alarms.addOccurrenceAlarm("CollectorFailing", errors, "the collector has been failing for an hour.", 4);
  const assumedBy = new ServicePrincipal("scheduler.amazonaws.com", {
    conditions: { StringEquals: { "aws:SourceAccount": Stack.of(scope).account } },
  });
  const role = new Role(scope, "CollectRole", { assumedBy });
  acknowledgeNagRules(role, { IAM5: "The wildcard stands for the versions of the collector." });
  const input = ScheduleTargetInput.fromObject({ endpoints: options.collectEndpoints });
  return new Schedule(scope, "Collect", {
    schedule: ScheduleExpression.rate(COLLECT_INTERVAL),
    target: new LambdaInvoke(collect, { input, retryAttempts: 0, role }),
  });
}

/** Invokes `finish` for executions that never reach the Finish state: aborted, timed out, or failed uncaught. */
export function createStoppedRunRule(scope: Construct, runStateMachine: IStateMachine, finish: IFunction): Rule {
  const input = {
    run: EventField.fromPath("$.detail.name"),
    error: { Cause: `Step Functions ended the execution as ${EventField.fromPath("$.detail.status")}` },
  };
  return new Rule(scope, "StoppedRuns", {
    eventPattern: {
      source: ["aws.states"],
      detailType: ["Step Functions Execution Status Change"],
      detail: {
        stateMachineArn: [runStateMachine.stateMachineArn],
        $or: [{ status: ["ABORTED", "TIMED_OUT"] }, { status: ["FAILED"], error: Match.anythingBut(RUN_FAILED) }],
      },
    },
    targets: [new LambdaFunction(finish, { event: RuleTargetInput.fromObject(input) })],
  });
}
