// Builds the workflow's states and their retry policies, using only the subset of Amazon States Language that the
// local interpreter supports.
import { Duration } from "aws-cdk-lib";
import * as sfn from "aws-cdk-lib/aws-stepfunctions";
import { LambdaInvoke, StepFunctionsStartExecution } from "aws-cdk-lib/aws-stepfunctions-tasks";
import { Construct } from "constructs";
import type { Functions } from "./functions.ts";
import type { FunctionName } from "./needs.ts";

/** Maps each field of a payload to the JSONPath of its value. */
type FieldPaths = Record<string, string>;
type OutputOptions = Pick<sfn.TaskStateBaseProps, "resultPath" | "outputPath">;

const toParameters = (paths: FieldPaths) =>
  Object.fromEntries(Object.entries(paths).map(([name, path]) => [`${name}.$`, path]));
const toStateName = (name: string) => name.replace(/(?:^|-)(.)/g, (_, letter) => letter.toUpperCase());

/** Selects the fields `names` of the state's input, under the same names. */
export const selectFields = (...names: string[]): FieldPaths =>
  Object.fromEntries(names.map((name) => [name, `$.${name}`]));

/** Deterministic errors, which are not retried. */
const PERMANENT_ERROR_RETRY: sfn.RetryProps = {
  errors: ["InputError", "FormatError", "ItemTooLargeError", "ZodError"],
  maxAttempts: 0,
};
/** The Lambda concurrency quota is shared by the whole account, so throttling can last long and gets many retries. */
const THROTTLING_RETRY: sfn.RetryProps = {
  errors: ["Lambda.TooManyRequestsException"],
  interval: Duration.seconds(2),
  maxDelay: Duration.minutes(2),
  maxAttempts: 20,
  jitterStrategy: sfn.JitterType.FULL,
};
/**
 * StartExecution failed. The integration names errors after the Java SDK's exception classes, and throttling has no
 * class of its own, so it is reported as the base class, AWSStepFunctionsException. So is a denied permission, hence
 * the lower `maxAttempts`. A child that started and failed is States.TaskFailed, and has already retried its tasks.
 */
const CHILD_START_RETRY: sfn.RetryProps = {
  ...THROTTLING_RETRY,
  errors: [
    "StepFunctions.AWSStepFunctionsException",
    "StepFunctions.SdkClientException",
    "StepFunctions.ExecutionLimitExceededException",
    // The API's error codes, in case the integration reports those instead.
    "StepFunctions.ExecutionLimitExceeded",
    "StepFunctions.ThrottlingException",
  ],
  maxAttempts: 8,
};
const DEFAULT_RETRY: sfn.RetryProps = {
  errors: [sfn.Errors.ALL],
  interval: Duration.seconds(2),
  backoffRate: 3,
  maxAttempts: 3,
  jitterStrategy: sfn.JitterType.FULL,
};

/** Creates the states of one state machine, and is their construct scope. */
export class StateFactory extends Construct {
  constructor(
    scope: Construct,
    id: string,
    private readonly functions: Functions,
  ) {
    super(scope, id);
  }

  /** Invokes function `name` with `payload`, or with the whole input. Its result is discarded unless `resultPath` is set. */
  createTask(
    name: FunctionName,
    { id = toStateName(name), payload, ...outputOptions }: { id?: string; payload?: FieldPaths } & OutputOptions = {},
  ) {
    const state = new LambdaInvoke(this, id, {
      lambdaFunction: this.functions.getOrCreate(name),
      payload: payload && sfn.TaskInput.fromObject(toParameters(payload)),
      payloadResponseOnly: true,
      retryOnServiceExceptions: false,
      resultPath: sfn.JsonPath.DISCARD,
      ...outputOptions,
    });
    for (const policy of [PERMANENT_ERROR_RETRY, THROTTLING_RETRY, DEFAULT_RETRY]) state.addRetry(policy);
    return state;
  }

  /**
   * Invokes function `name` until it returns `more: false`. Each invocation receives the `cursorField` of the previous
   * result, and the first receives `initialCursor`.
   */
  createLoop(name: FunctionName, payload: FieldPaths, cursorField: string, initialCursor: string | number | null) {
    const id = toStateName(name);
    const initialise = new sfn.Pass(this, `Begin${id}`, {
      result: sfn.Result.fromObject({ [cursorField]: initialCursor }),
      resultPath: "$.progress",
    });
    const task = this.createTask(name, {
      payload: { ...payload, [cursorField]: `$.progress.${cursorField}` },
      resultPath: "$.progress",
    });
    const choice = new sfn.Choice(this, `MoreTo${id}`).when(sfn.Condition.booleanEquals("$.progress.more", true), task);
    initialise.next(task).next(choice);
    return {
      task,
      chain: sfn.Chain.custom(initialise, choice.afterwards({ includeOtherwise: true }).endStates, choice),
    };
  }

  /** Runs `body` for each element of the array at `items`. Its input is `item`, in which `$item` is the element. */
  createMap(
    id: string,
    { items, item, maxConcurrency }: { items: string; item: FieldPaths; maxConcurrency: number },
    body: sfn.IChainable,
  ) {
    const paths = Object.entries(item).map(([name, path]) => [name, path.replace("$item", "$$$$.Map.Item.Value")]);
    return new sfn.Map(this, id, {
      itemsPath: items,
      itemSelector: toParameters(Object.fromEntries(paths)),
      maxConcurrency,
      resultPath: sfn.JsonPath.DISCARD,
    }).itemProcessor(body);
  }

  /** Processes one day in a child execution, whose events do not count towards the parent's history limit. */
  createChildExecution(id: string, stateMachine: sfn.IStateMachine) {
    return new StepFunctionsStartExecution(this, id, {
      stateMachine,
      integrationPattern: sfn.IntegrationPattern.RUN_JOB,
      input: sfn.TaskInput.fromJsonPathAt("$"),
      resultPath: sfn.JsonPath.DISCARD,
      // A Map collects all of its iterations' outputs in one payload of at most 256 KiB, so output only the date.
      outputPath: "$.date",
    }).addRetry(CHILD_START_RETRY);
  }

  /** Catches and records a failure of `task` for one batch or date, so that the Map's other iterations continue. */
  addFailureHandler<Task extends sfn.TaskStateBase>(task: Task, itemField: "batch" | "date"): Task {
    const recordFailure = this.createTask("record-failure", {
      id: `${task.id}Failed`,
      payload: selectFields("run", itemField, "error"),
      outputPath: `$.${itemField}`,
    });
    task.addCatch(recordFailure, { resultPath: "$.error" });
    return task;
  }
}
