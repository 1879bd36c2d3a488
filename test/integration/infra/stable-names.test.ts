// Names that deployed stacks depend on. The logical ids are those of release 0.1.0: CloudFormation replaces a resource
// whose logical id changes, so a new id for the bucket or the table means an empty one. Add names; never change one.
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { createTaskReporter } from "../../../functions/runtime/telemetry.ts";
import { listStates } from "../../../src/backends/local/interpreter.ts";
import { RUN_FAILED, readManifest } from "../../../src/backends/manifest.ts";
import { InputError } from "../../../src/core/errors.ts";
import { FormatError } from "../../../src/storage/codecs/format.ts";
import { ItemTooLargeError } from "../../../src/storage/table/dynamo-table.ts";
import { METRICS_NAMESPACE } from "../../../src/workflow/metrics.ts";
import { synthesiseStack } from "../../support/synthesise.ts";

const { template, listResources } = synthesiseStack();
const { machines } = readManifest();

test.each([
  ["AWS::S3::Bucket", ["StreamStorageBucketD801B72B"]],
  ["AWS::DynamoDB::Table", ["StreamStorageTableB0D23402"]],
  [
    "AWS::StepFunctions::StateMachine",
    ["StreamWorkflowCount294C32B3", "StreamWorkflowDetect217255C5", "StreamWorkflowRange26094BD3"],
  ],
  ["AWS::ApiGatewayV2::Api", ["StreamApiHttp8548A381"]],
  ["AWS::SNS::Topic", ["StreamAlarmsTopicA8C1FCC7", "StreamDigest2F629C4B"]],
  [
    "AWS::IAM::ManagedPolicy",
    ["StreamApilabel700C7748", "StreamApiread64278E52", "StreamApistartRunsCF15212E", "StreamOperate45B6CF4F"],
  ],
  ["AWS::Logs::LogGroup", ["StreamApiAccessLogs1FB948EE", "StreamFunctionsLogsFF82A0BF"]],
  [
    "AWS::CloudWatch::Alarm",
    [
      "StreamAlarmsCollectorFailing441835B6",
      "StreamAlarmsNightMissed5E087B7B",
      "StreamAlarmsNoInput7D5E843D",
      "StreamAlarmsRunFailed75BCFE1E",
    ],
  ],
  ["AWS::Scheduler::Schedule", ["StreamCollect68E78241", "StreamNightly2B6E3FCF"]],
  ["Custom::BurstlineDefaults", ["StreamDefaultsE81B3FF0"]],
])("the logical ids of %s are unchanged", (type, expected) => {
  expect(listResources(type).map(({ id }) => id)).toEqual(expect.arrayContaining(expected));
});

test("each function keeps its logical id and handler", () => {
  expect(
    Object.fromEntries(listResources("AWS::Lambda::Function").map(({ id, Handler }) => [id, Handler])),
  ).toMatchObject({
    StreamFunctionsapiBA7218B7: "functions/api.handler",
    StreamFunctionsclusterFB2E3A87: "functions/cluster.handler",
    StreamFunctionscollectB5C4F7F5: "functions/collect.handler",
    StreamFunctionscounttermsDACDBCD2: "functions/count-terms.handler",
    StreamFunctionserase16FCAFF5: "functions/erase.handler",
    StreamFunctionsfinishE979243F: "functions/finish.handler",
    StreamFunctionsingestA00ED253: "functions/ingest.handler",
    StreamFunctionsinstall9DFF2371: "functions/install.handler",
    StreamFunctionsmarkbursts844CC1B2: "functions/mark-bursts.handler",
    StreamFunctionsmergecounts36668E2F: "functions/merge-counts.handler",
    StreamFunctionsplan1323979B: "functions/plan.handler",
    StreamFunctionspublish32C46B56: "functions/publish.handler",
    StreamFunctionsrecordfailure28463C52: "functions/record-failure.handler",
    StreamFunctionsscore997A0607: "functions/score.handler",
    StreamFunctionssimilarityE8F62B27: "functions/similarity.handler",
    StreamFunctionsstartA2B8EB66: "functions/start.handler",
    StreamFunctionstagentitiesE614BA19: "functions/tag-entities.handler",
    StreamFunctionstagpostsFD58933E: "functions/tag-posts.handler",
  });
});

test("the description and outputs by which commands identify a stack are unchanged", () => {
  expect(template.Description).toBe("Burstline: each day's events in a stream of posts");
  expect(template.Outputs).toHaveProperty("DeployOptions");
  expect(Object.values(template.Outputs).map(({ Description }) => Description)).toEqual(
    expect.arrayContaining([
      "Burstline bucket",
      "Burstline table",
      "Burstline workflow",
      "Burstline API",
      "Burstline briefing topic",
      "Burstline policy to read",
      "Burstline policy to label",
      "Burstline policy to start runs",
      "Burstline policy to use the commands",
    ]),
  );
});

test("the alarms read the same custom metrics", () => {
  const alarms = listResources("AWS::CloudWatch::Alarm").filter(({ Namespace }) => Namespace === METRICS_NAMESPACE);
  const Dimensions = [{ Name: "service", Value: "news" }];
  expect(alarms).toMatchObject([
    { Namespace: "Burstline", MetricName: "DaysWithoutInput", Dimensions },
    { Namespace: "Burstline", MetricName: "NightlyRuns", Dimensions },
  ]);
});

test("the functions publish the same metrics", () => {
  const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  createTaskReporter(
    "news",
    "finish",
  )({ input: {}, durationMs: 1, output: { nightly: true, posts: 7, daysWithoutInput: 0 } });
  const lines = write.mock.calls.map(([line]) => JSON.parse(line));
  write.mockRestore();
  expect(lines.at(-1)).toMatchObject({
    _aws: { CloudWatchMetrics: [{ Namespace: "Burstline", Dimensions: [["service"]] }] },
    NightlyRuns: 1,
    PostsIngested: 7,
    DaysWithoutInput: 0,
  });
});

test("the state machines and the error of a failed run keep their names", () => {
  expect(Object.keys(machines).sort()).toEqual(["Count", "Detect", "Range"]);
  expect(RUN_FAILED).toBe("Burstline.RunFailed");
});

test("the retry policies match the same error names, which are those of the thrown errors", () => {
  const permanentErrors = ["InputError", "FormatError", "ItemTooLargeError", "ZodError"];
  const thrownErrors = [
    new InputError(""),
    new FormatError(""),
    new ItemTooLargeError(""),
    z.never().safeParse(0).error,
  ];
  expect(thrownErrors.map(({ name }) => name)).toEqual(permanentErrors);

  const functionPolicy = [
    { ErrorEquals: permanentErrors, MaxAttempts: 0 },
    { ErrorEquals: ["Lambda.TooManyRequestsException"], MaxAttempts: 20 },
    { ErrorEquals: ["States.ALL"], MaxAttempts: 3 },
  ];
  const childStartErrors = [
    "StepFunctions.AWSStepFunctionsException",
    "StepFunctions.SdkClientException",
    "StepFunctions.ExecutionLimitExceededException",
    "StepFunctions.ExecutionLimitExceeded",
    "StepFunctions.ThrottlingException",
  ];
  const tasks = Object.values(machines)
    .flatMap(listStates)
    .filter(([, { Type }]) => Type === "Task");
  expect(tasks.map(([name]) => name)).toEqual(expect.arrayContaining(["Count", "Detect", "MarkBursts"]));
  for (const [name, { Retry }] of tasks) {
    expect(Retry, name).toMatchObject(
      name in machines ? [{ ErrorEquals: childStartErrors, MaxAttempts: 8 }] : functionPolicy,
    );
  }
});
