import validate from "asl-validator";
import { describe, expect, test } from "vitest";
import { listStates } from "../../../src/backends/local/interpreter.ts";
import { readManifest } from "../../../src/backends/manifest.ts";

const { machines, functions } = readManifest();

const FLOW_FIELDS = ["Type", "Next", "End", "ResultPath", "OutputPath"];
/** The fields that the local interpreter supports. It silently ignores or misinterprets the others. */
const SUPPORTED_FIELDS = {
  Task: [...FLOW_FIELDS, "Resource", "Parameters", "Retry", "Catch"],
  Map: [...FLOW_FIELDS, "ItemsPath", "ItemSelector", "ItemProcessor", "MaxConcurrency"],
  Parallel: [...FLOW_FIELDS, "Branches", "Catch"],
  Pass: [...FLOW_FIELDS, "Result", "Parameters"],
  Choice: ["Type", "Choices", "Default"],
  Succeed: ["Type"],
  Fail: ["Type", "Error", "Cause"],
};

const listJsonPaths = (value) => JSON.stringify(value).match(/(?<=:")(\$|States\.\w+\()[^"]*/g) ?? [];

describe.each(Object.entries(machines))("%s", (_, definition) => {
  const states = listStates(definition).map(([, state]) => state);

  test("passes asl-validator", () => {
    expect(validate(structuredClone(definition), { checkArn: true, checkPaths: true }).errors).toEqual([]);
  });

  test("uses only what the local interpreter supports", () => {
    expect(Object.keys(definition).sort()).toEqual(["StartAt", "States", "TimeoutSeconds"]);
    for (const state of states) {
      expect(SUPPORTED_FIELDS[state.Type]).toEqual(expect.arrayContaining(Object.keys(state)));
      expect([state, ...(state.Catch ?? [])].map(({ ResultPath }) => ResultPath)).not.toContain("$");
      if (state.Type === "Map") expect(state.ItemProcessor.ProcessorConfig).toEqual({ Mode: "INLINE" });
    }
    for (const path of listJsonPaths(definition)) {
      expect(path).toMatch(/^(\$(\.\w+)*|\$\$\.Execution\.Name|\$\$\.Map\.Item\.Value(\.\w+)?)$/);
    }
  });

  test("calls functions and children through integrations that the local runtime implements, and retries throttling", () => {
    for (const { Resource, Retry } of states.filter(({ Type }) => Type === "Task")) {
      expect([...Object.keys(functions), "startExecution.sync:2"]).toContain(
        Resource.replace(/.*:(function|states):/, ""),
      );
      expect(Retry.flatMap(({ ErrorEquals }) => ErrorEquals)).toContain(
        Resource.includes(":function:") ? "Lambda.TooManyRequestsException" : "StepFunctions.AWSStepFunctionsException",
      );
    }
  });
});
