import { existsSync } from "node:fs";
import { App, Stack } from "aws-cdk-lib";
import { AwsSolutionsChecks } from "cdk-nag";
import { describe, expect, test } from "vitest";
import { BurstlineStream } from "../../../infra/stream.ts";
import { getDistPath } from "../../../src/backends/manifest.ts";
import { ALL_OPTIONS, synthesiseStack } from "../../support/synthesise.ts";

const { stack, template, listResources } = synthesiseStack();
const [bucket] = listResources("AWS::S3::Bucket");
const [table] = listResources("AWS::DynamoDB::Table");

test("cdk-nag finds nothing that has no stated reason", () => {
  expect(new AwsSolutionsChecks().validateScope(stack).violations).toEqual([]);
});

describe("data", () => {
  test("is private, encrypted, and outlives the stack", () => {
    expect(Object.values(bucket.PublicAccessBlockConfiguration)).toEqual([true, true, true, true]);
    expect(JSON.stringify(bucket.BucketEncryption)).toContain("AES256");
    expect(table).toMatchObject({ DeletionPolicy: "RetainExceptOnCreate", UpdateReplacePolicy: "Retain" });
  });

  test("in the bucket is retained by a rollback, which would fail to delete the installer's objects", () => {
    expect(bucket).toMatchObject({ DeletionPolicy: "Retain", UpdateReplacePolicy: "Retain" });
  });

  test("has no old versions or backups in which erased text would stay", () => {
    expect(bucket.VersioningConfiguration).toBeUndefined();
    expect(table.PointInTimeRecoverySpecification).toBeUndefined();
  });

  test("expires only where it can be rebuilt", () => {
    const expiring = bucket.LifecycleConfiguration.Rules.filter((rule) => rule.ExpirationInDays);
    expect(expiring.map((rule) => rule.Prefix).sort()).toEqual(["shards/", "uploads/", "work/"]);
    expect(listResources("AWS::Logs::LogGroup").map((group) => group.RetentionInDays)).toEqual([30, 30]);
  });
});

describe("functions", () => {
  const functions = listResources("AWS::Lambda::Function");

  test("each have a bundle and a role of their own", () => {
    const missing = functions.filter(({ Handler }) => !existsSync(getDistPath(Handler.replace(".handler", ".mjs"))));
    expect(missing.map(({ Handler }) => Handler)).toEqual([]);
    expect(new Set(functions.map(({ Role }) => Role["Fn::GetAtt"][0])).size).toBe(functions.length);
  });

  test("fit a new account's quotas", () => {
    for (const { MemorySize, ReservedConcurrentExecutions } of functions) {
      expect(MemorySize).toBeLessThanOrEqual(3008);
      expect(ReservedConcurrentExecutions).toBeUndefined();
    }
  });

  test("cannot scan, use a wildcard action, or change what is under incoming/", () => {
    const statements = listResources("AWS::IAM::Policy").flatMap((policy) => policy.PolicyDocument.Statement);
    expect(statements.flatMap(({ Action }) => Action).filter((action) => /\*|Scan/.test(action))).toEqual([]);
    const writeStatements = statements.filter(({ Action }) => /PutObject|DeleteObject/.test(Action));
    expect(writeStatements.length).toBeGreaterThan(10);
    expect(JSON.stringify(writeStatements)).not.toMatch(/"\/(incoming\/)?\*"/);
  });
});

describe("the API", () => {
  test("asks for IAM authorisation on every route, and is throttled", () => {
    const routes = listResources("AWS::ApiGatewayV2::Route");
    expect(routes.map((route) => route.RouteKey)).toContain("POST /runs");
    expect(new Set(routes.map((route) => route.AuthorizationType))).toEqual(new Set(["AWS_IAM"]));
    expect(listResources("AWS::ApiGatewayV2::Stage")[0].DefaultRouteSettings.ThrottlingRateLimit).toBeGreaterThan(0);
  });

  test("has separate policies to read, label and start runs", () => {
    const listRoutes = ({ PolicyDocument }) => JSON.stringify(PolicyDocument).match(/\/\$default\/[^"]+/g);
    expect(listResources("AWS::IAM::ManagedPolicy").map(listRoutes).filter(Boolean)).toEqual([
      ["/$default/GET/*"],
      ["/$default/PUT/*"],
      ["/$default/POST/runs"],
    ]);
  });
});

describe("the nightly run", () => {
  test("starts at the stream's local time", () => {
    expect(listResources("AWS::Scheduler::Schedule")[0]).toMatchObject({
      ScheduleExpression: "cron(30 5 * * ? *)",
      ScheduleExpressionTimezone: "Europe/Amsterdam",
      Target: { Input: '{"nightly":true}' },
    });
  });

  test("has alarms whose topic allows CloudWatch to publish", () => {
    const alarms = listResources("AWS::CloudWatch::Alarm");
    expect(alarms.map(({ id }) => /Alarms(.+).{8}$/.exec(id)[1])).toEqual([
      "RunFailed",
      "NoInput",
      "NightMissed",
      "CollectorFailing",
    ]);
    expect(alarms[2]).toMatchObject({ TreatMissingData: "breaching", ComparisonOperator: "LessThanThreshold" });
    const policy = listResources("AWS::SNS::TopicPolicy").find(
      ({ Topics }) => Topics[0].Ref === alarms[0].AlarmActions[0].Ref,
    );
    expect(policy.PolicyDocument.Statement).toContainEqual(
      expect.objectContaining({ Effect: "Allow", Principal: { Service: "cloudwatch.amazonaws.com" } }),
    );
  });

  test("can be turned off, with its alarms", () => {
    const unscheduled = synthesiseStack({ name: "quiet", schedule: "off" });
    expect(unscheduled.listResources("AWS::Scheduler::Schedule")).toEqual([]);
    expect(unscheduled.listResources("AWS::CloudWatch::Alarm")).toHaveLength(1);
  });
});

test("the collector's schedule passes the configured endpoints, and none by default", () => {
  const getCollectorInput = (list) => JSON.parse(list("AWS::Scheduler::Schedule")[1].Target.Input);
  const endpoints = ["wss://a.example.org", "wss://b.example.org"];
  expect(getCollectorInput(listResources)).toEqual({});
  expect(getCollectorInput(synthesiseStack({ ...ALL_OPTIONS, collectEndpoints: endpoints }).listResources)).toEqual({
    endpoints,
  });
});

test("no resource has a fixed name, so that several streams fit in one account", () => {
  const fixedNames = Object.values(template.Resources).flatMap(({ Type, Properties }) =>
    Object.keys(Properties ?? {}).filter(
      (key) =>
        /^(Bucket|Table|Function|Role|Topic|Alarm|LogGroup|StateMachine|ManagedPolicy|)Name$/.test(key) &&
        typeof Properties[key] === "string" &&
        Type !== "AWS::ApiGatewayV2::Api",
    ),
  );
  expect(fixedNames).toEqual([]);
});

test.each([
  [{ name: "my stream" }, /^name: /],
  [{ timezone: "Amsterdam" }, /^timezone: /],
  [{ languages: ["klingon"] }, /klingon/],
  [{ schedule: "25:00" }, /^schedule: /],
  [{ retentionDays: -1 }, /^retentionDays: /],
  [{ alarmEmail: "ops" }, /^alarmEmail: /],
  [{ collectEndpoints: ["https://example.org"] }, /^collectEndpoints: .*wss:.*example.org/],
  [{ collectEndpoints: [] }, /^collectEndpoints: /],
  [{ collect: undefined, collectEndpoints: ["wss://example.org"] }, /^collectEndpoints: requires collect/],
  [{ timeZone: "UTC" }, /timeZone/],
])("%j is rejected before any resource is created", (invalidOptions, message) => {
  const scope = new Stack(new App());
  expect(() => new BurstlineStream(scope, "Stream", { ...ALL_OPTIONS, ...invalidOptions })).toThrow(message);
  expect(scope.node.findChild("Stream").node.children).toEqual([]);
});
