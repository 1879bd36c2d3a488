// Runs the synthesised state machines on aws-local-stepfunctions, and adds the Step Functions behaviour that it lacks.
import { ExecutionError, StateMachine, type StateMachineDefinition } from "aws-local-stepfunctions";
import { getErrorMessage } from "../../core/errors.ts";
import type { Definition, MachineName, Manifest } from "../manifest.ts";

/** Invokes a handler in `functions/` by name. Retry and Catch match the `name` of an error that it throws. */
export type InvokeFunction = (name: string, payload: unknown) => Promise<unknown>;

export type ExecutionResult = { output: unknown } | { error: { Error: string; Cause: string } };

export interface ExecutionOptions {
  machines: Manifest["machines"];
  invoke: InvokeFunction;
  /** Overrides the retry intervals of the definitions. */
  retryWaitMs: number;
  signal?: AbortSignal;
  /** Called for each state entered, including those of child executions. */
  onState?: (name: string) => void;
}

const MAX_PAYLOAD_BYTES = 256 * 1024;

// The interpreter uses Promise.withResolvers, which Node 20 lacks.
(Promise as { withResolvers?: unknown }).withResolvers ??= () => {
  const resolvers = {};
  return Object.assign(resolvers, {
    promise: new Promise((resolve, reject) => Object.assign(resolvers, { resolve, reject })),
  });
};

/** The interpreter reads `name` as a failure's Error, and `message` as its Cause. */
const createStateError = (name: string, cause: string, isRetryable = true) =>
  Object.assign(new Error(cause), { name, isRetryable });

/** Copies `payload` through JSON and enforces the size limit, as Step Functions does between states. */
function copyPayload(payload: unknown, state: string) {
  const json = JSON.stringify(payload ?? null);
  if (Buffer.byteLength(json) <= MAX_PAYLOAD_BYTES) return JSON.parse(json);
  throw createStateError("States.DataLimitExceeded", `A payload of ${state} is over 256 KiB`, false);
}

/** Lists the states of a definition by name, including those nested in Map and Parallel states. */
export function listStates({ States }: Definition): [string, Definition["States"][string]][] {
  return Object.entries(States).flatMap(([name, state]) => {
    const nested = state.ItemProcessor ? [state.ItemProcessor] : (state.Branches ?? []);
    return [[name, state], ...nested.flatMap(listStates)];
  });
}

const getResourceName = (arn: string) => arn.slice(arn.lastIndexOf(":") + 1);

async function callFunction(arn: string, payload: unknown, { invoke }: ExecutionOptions) {
  try {
    return await invoke(getResourceName(arn), payload);
  } catch (error) {
    const errorType = (error as Error).name;
    throw createStateError(errorType, JSON.stringify({ errorType, errorMessage: getErrorMessage(error) }));
  }
}

async function executeChild(request: unknown, parentName: string, options: ExecutionOptions) {
  const { StateMachineArn, Input } = request as { StateMachineArn: string; Input: unknown };
  const childResult = await executeStateMachine(
    getResourceName(StateMachineArn) as MachineName,
    parentName,
    Input,
    options,
  );
  if ("output" in childResult) return { Status: "SUCCEEDED", Output: childResult.output };
  throw createStateError("States.TaskFailed", JSON.stringify({ Status: "FAILED", ...childResult.error }));
}

/** Runs one execution to its end, and waits until all of its tasks have settled. */
export async function executeStateMachine(
  machine: MachineName,
  name: string,
  input: unknown,
  options: ExecutionOptions,
): Promise<ExecutionResult> {
  const definition = structuredClone(options.machines[machine]);
  const tasks = listStates(definition).filter(([, { Type }]) => Type === "Task");
  // A task's default timeout is that of its execution in Step Functions, but 60 seconds in the interpreter.
  for (const [, task] of tasks) task.TimeoutSeconds ??= definition.TimeoutSeconds;
  const pendingCalls = new Set<Promise<unknown>>();
  let hasEnded = false;

  const createTaskHandler = (state: string, resource: string) => async (payload: unknown) => {
    // The interpreter keeps running a Map's queued items after one has failed.
    if (hasEnded || options.signal?.aborted) throw createStateError("States.Aborted", "The execution has ended", false);
    const request = copyPayload(payload, state);
    const call = resource.endsWith(":states:startExecution.sync:2")
      ? executeChild(request, name, options)
      : callFunction(resource, request, options);
    pendingCalls.add(call);
    return copyPayload(await call.finally(() => pendingCalls.delete(call)), state);
  };

  const { result, eventLogs } = new StateMachine(definition as StateMachineDefinition, {
    validationOptions: { noValidate: true },
  }).run(copyPayload(input, machine), {
    context: { Execution: { Name: name } },
    overrides: {
      taskResourceLocalHandlers: Object.fromEntries(
        tasks.map(([state, { Resource = "" }]) => [state, createTaskHandler(state, Resource)]),
      ),
      retryIntervalOverrides: Object.fromEntries(tasks.map(([state]) => [state, options.retryWaitMs])),
    },
  });
  const eventsConsumed = (async () => {
    for await (const event of eventLogs) if (event.type === "StateEntered") options.onState?.(event.state.name);
  })();

  try {
    return { output: await result };
  } catch (thrown) {
    const error = (thrown instanceof ExecutionError ? thrown.cause : thrown) as Error;
    return { error: { Error: error.name, Cause: error.message } };
  } finally {
    hasEnded = true;
    await Promise.allSettled([...pendingCalls, eventsConsumed]);
  }
}
