// The only definition of the workflow. The local runtime interprets the state machines synthesised from it.
import { Duration } from "aws-cdk-lib";
import * as sfn from "aws-cdk-lib/aws-stepfunctions";
import { Construct } from "constructs";
import { type MachineName, RUN_FAILED } from "../src/backends/manifest.ts";
import { acknowledgeNagRules } from "./common.ts";
import type { Functions } from "./functions.ts";
import type { FunctionName } from "./needs.ts";
import { StateFactory, selectFields } from "./states.ts";

/** Step Functions' limit for an inline Map. */
const MAX_INLINE_MAP_CONCURRENCY = 40;

/** The `maxConcurrency` of the Maps over each kind of item. */
interface MapConcurrency {
  batches: number;
  days: number;
  shards: number;
}

/** Reserves one of `lambdaConcurrency` for the API. Shard Maps run inside day Maps, so days × shards ≤ the rest. */
function computeMapConcurrency(lambdaConcurrency: number): MapConcurrency {
  const available = lambdaConcurrency - 1;
  const days = Math.floor(Math.sqrt(available));
  return {
    batches: Math.min(available, MAX_INLINE_MAP_CONCURRENCY),
    days,
    shards: Math.min(Math.floor(available / days), MAX_INLINE_MAP_CONCURRENCY),
  };
}

const DAY_PAYLOAD = selectFields("run", "generation", "date");
const SHARD_PAYLOAD = { ...DAY_PAYLOAD, shard: "$item" };

/** Creates a Map that invokes function `name` for each shard in the array at `items`. */
function createShardMap(
  states: StateFactory,
  id: string,
  items: string,
  name: FunctionName,
  { shards }: MapConcurrency,
) {
  return states.createMap(id, { items, item: SHARD_PAYLOAD, maxConcurrency: shards }, states.createTask(name));
}

/** Map(shards) CountTerms → MergeCounts */
function defineCount(states: StateFactory, concurrency: MapConcurrency) {
  const countTerms = createShardMap(states, "EachShard", "$.shards", "count-terms", concurrency);
  return countTerms.next(states.createTask("merge-counts", { payload: DAY_PAYLOAD }));
}

/** MarkBursts → Map(term shards) Similarity → Cluster → Score → Map(post shards) TagPosts → TagEntities */
function defineDetect(states: StateFactory, concurrency: MapConcurrency) {
  return states
    .createTask("mark-bursts", { payload: DAY_PAYLOAD, resultPath: "$.shards" })
    .next(createShardMap(states, "EachTermShard", "$.shards.termShards", "similarity", concurrency))
    .next(states.createTask("cluster", { payload: DAY_PAYLOAD }))
    .next(states.createTask("score", { payload: DAY_PAYLOAD }))
    .next(createShardMap(states, "EachPostShard", "$.shards.postShards", "tag-posts", concurrency))
    .next(states.createTask("tag-entities", { payload: DAY_PAYLOAD }));
}

type ChildStateMachines = Record<"count" | "detect", sfn.IStateMachine>;

/** Start → Map(batches) Ingest → Erase → Plan → Map(days) Count → Map(days) Detect → Publish */
function defineRunSteps(states: StateFactory, concurrency: MapConcurrency, children: ChildStateMachines) {
  const runPayload = selectFields("run");
  const generationPayload = { ...runPayload, generation: "$.plan.generation" };

  const ingest = states.createLoop("ingest", selectFields("run", "batch"), "resume", null);
  states.addFailureHandler(ingest.task, "batch");
  const start = states.createTask("start", { payload: selectFields("run", "request"), resultPath: "$.started" });
  const ingestBatches = states.createMap(
    "EachBatch",
    { items: "$.started.batches", item: { ...runPayload, batch: "$item" }, maxConcurrency: concurrency.batches },
    ingest.chain.next(new sfn.Pass(states, "Ingested", { outputPath: "$.batch" })),
  );
  const erase = states.createLoop("erase", runPayload, "after", "").chain;
  const plan = states.createTask("plan", { payload: runPayload, resultPath: "$.plan" });
  const countDays = states.createMap(
    "EachDayToCount",
    {
      items: "$.plan.count",
      item: { ...generationPayload, date: "$item.date", shards: "$item.shards" },
      maxConcurrency: concurrency.days,
    },
    states.addFailureHandler(states.createChildExecution("Count", children.count), "date"),
  );
  const detectDays = states.createMap(
    "EachDayToDetect",
    { items: "$.plan.detect", item: { ...generationPayload, date: "$item" }, maxConcurrency: concurrency.days },
    states.addFailureHandler(states.createChildExecution("Detect", children.detect), "date"),
  );
  const publish = states.createLoop("publish", generationPayload, "next", 0).chain;
  const published = new sfn.Pass(states, "Published", { outputPath: "$.run" });
  return start
    .next(ingestBatches)
    .next(erase)
    .next(plan)
    .next(countDays)
    .next(detectDays)
    .next(publish)
    .next(published);
}

/** Runs the steps, then Finish whether or not they failed. The execution fails if Finish reports any failure. */
function defineRun(states: StateFactory, concurrency: MapConcurrency, children: ChildStateMachines) {
  const steps = defineRunSteps(states, concurrency, children);
  const checkFailure = new sfn.Choice(states, "AnyFailure")
    .when(
      sfn.Condition.booleanEquals("$.failed", true),
      new sfn.Fail(states, "Failed", { error: RUN_FAILED, cause: "Part of the run failed: see `burstline status`" }),
    )
    .otherwise(new sfn.Succeed(states, "Succeeded"));
  // With no `resultPath`, the result of Finish replaces the state's input.
  const finish = states.createTask("finish", { resultPath: undefined }).next(checkFailure);

  // A Parallel state with one branch and a Catch acts as a try block.
  const trySteps = new sfn.Parallel(states, "Steps", { resultPath: sfn.JsonPath.DISCARD })
    .branch(steps)
    .addCatch(finish, { resultPath: "$.error" });
  return new sfn.Pass(states, "NameRun", { parameters: { "run.$": "$$.Execution.Name", "request.$": "$" } })
    .next(trySteps)
    .next(finish);
}

/** The run state machine (construct id `Range`), and its children `Count` and `Detect`, each started once per day. */
export class Workflow extends Construct {
  readonly runStateMachine: sfn.StateMachine;

  constructor(scope: Construct, id: string, { functions, concurrency }: { functions: Functions; concurrency: number }) {
    super(scope, id);
    const mapConcurrency = computeMapConcurrency(concurrency);
    const createStateMachine = (name: MachineName, define: (states: StateFactory) => sfn.IChainable) =>
      new sfn.StateMachine(this, name, {
        definitionBody: sfn.DefinitionBody.fromChainable(define(new StateFactory(this, `${name}States`, functions))),
        // Must be shorter than the 7 days after which the bucket expires a run's objects under work/.
        timeout: Duration.days(3),
      });
    const children = {
      count: createStateMachine("Count", (states) => defineCount(states, mapConcurrency)),
      detect: createStateMachine("Detect", (states) => defineDetect(states, mapConcurrency)),
    };
    this.runStateMachine = createStateMachine("Range", (states) => defineRun(states, mapConcurrency, children));
    acknowledgeNagRules(this, {
      IAM5: "The wildcards stand for the versions of one function, and the executions of one child.",
      SF1: "Each task writes a log line, and Step Functions keeps every execution's history for 90 days.",
      SF2: "The history already times each state, and traces are billed.",
    });
  }
}
