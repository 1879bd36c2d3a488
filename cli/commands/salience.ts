// The `train salience` and `evaluate salience` commands.
import type { Backend, Target } from "../../src/backends/backend.ts";
import {
  CrossValidator,
  computeTaggingMetrics,
  FEATURE_SETS,
  type TaggingMetrics,
} from "../../src/core/entities/evaluation.ts";
import { buildSalienceExample, type LabelledPost, trainSalience } from "../../src/core/entities/training.ts";
import { InputError } from "../../src/core/errors.ts";
import { readLabelledFiles, readStoredLabelledPosts } from "../../src/ingest/labelled-posts.ts";
import {
  encodeTrainedSalience,
  loadRecognisers,
  readBundledSalienceModel,
} from "../../src/storage/models/entity-tagger.ts";
import { saveModel } from "../../src/storage/models/registry.ts";
import { withOptionalStore, withTargetBackend } from "../backend.ts";
import { formatCommand, formatCount } from "../output/format.ts";
import { printTable } from "../output/table.ts";
import { ProgressLine, printJsonLines, printToStderr, printToStdout } from "../output/terminal.ts";
import { loadActiveTagger } from "./tag.ts";

interface TrainOptions extends Target {
  start: "shipped" | "scratch";
}

interface EvaluateOptions extends TrainOptions {
  format: "table" | "jsonl";
  byFeature?: boolean;
  asIs?: boolean;
}

const loadInitialModel = async ({ start }: TrainOptions) =>
  start === "shipped" ? readBundledSalienceModel() : undefined;

async function readDashboardLabels({ objects }: Backend): Promise<LabelledPost[]> {
  const { posts, missingPostCount } = await readStoredLabelledPosts(objects);
  if (missingPostCount > 0) {
    printToStderr(`Left out ${formatCount(missingPostCount, "label")} whose post is no longer in the store.`);
  }
  return posts;
}

function requireLabels(posts: LabelledPost[]): LabelledPost[] {
  if (posts.some(({ sne }) => sne.includes("B-SNE"))) return posts;
  throw new InputError(
    posts.length > 0
      ? "None of the labelled posts has a salient entity."
      : "There are no labelled posts. Name a labelled file, or label posts in the dashboard.",
  );
}

export async function runTrainSalienceCommand(files: string[], options: TrainOptions): Promise<void> {
  const filePosts = await readLabelledFiles(files);
  async function trainAndSave(backend: Backend): Promise<void> {
    const posts = requireLabels([...filePosts, ...(await readDashboardLabels(backend))]);
    const recognisers = await loadRecognisers();
    const examples = posts.map((post) => buildSalienceExample(post, recognisers));
    const model = trainSalience(examples, await loadInitialModel(options));
    const note = `${formatCount(posts.length, "labelled post")}, from ${options.start === "shipped" ? "the shipped model" : "scratch"}`;
    const version = await saveModel(backend.objects, "salience", encodeTrainedSalience(model), note);
    await printToStdout(`Salience model ${version} is now in use: ${note}.`);
    printToStderr(
      `Days already detected keep their entities until \`${formatCommand(options, "reprocess --from DATE --to DATE")}\`.`,
    );
  }
  await withTargetBackend(options, trainAndSave, { create: filePosts.length > 0 });
}

type MetricsRow = { model: string } & TaggingMetrics;

async function crossValidate(posts: LabelledPost[], options: EvaluateOptions): Promise<MetricsRow[]> {
  const progress = new ProgressLine();
  let modelCount = 0;
  const validator = new CrossValidator(posts, await loadRecognisers(), () =>
    progress.update(`Training model ${++modelCount}`),
  );
  const rows = [{ model: "tagger", ...validator.evaluateTagger(await loadInitialModel(options)) }];
  for (const [name, types] of options.byFeature ? Object.entries(FEATURE_SETS) : []) {
    rows.push({ model: `CRF, ${name} features`, ...validator.evaluateFeatureTypes(types) });
  }
  progress.clear();
  return rows;
}

async function evaluateActiveTagger(posts: LabelledPost[], target: Target): Promise<MetricsRow[]> {
  const tagger = await withOptionalStore(target, loadActiveTagger);
  return [
    {
      model: "in use",
      ...computeTaggingMetrics(posts.map((post) => ({ expected: post.sne, predicted: tagger.predictSneTags(post) }))),
    },
  ];
}

export async function runEvaluateSalienceCommand(files: string[], options: EvaluateOptions): Promise<void> {
  const posts = requireLabels(
    await (files.length > 0 ? readLabelledFiles(files) : withTargetBackend(options, readDashboardLabels)),
  );
  const rows = await (options.asIs ? evaluateActiveTagger : crossValidate)(posts, options);
  printToStderr(
    `${formatCount(posts.length, "labelled post")}${options.asIs ? "" : ", each tagged by a model trained without its fold"}.`,
  );
  if (options.asIs || options.start === "shipped")
    printToStderr("The scores are too high if the model already knew these posts.");
  await (options.format === "jsonl" ? printJsonLines(rows) : printMetricsTable(rows));
}

async function printMetricsTable(rows: MetricsRow[]): Promise<void> {
  const lines = rows.flatMap(({ model, ...metricsByUnit }) =>
    Object.entries(metricsByUnit).map(([unit, metrics], index) => ({
      model: index === 0 ? model : "",
      unit,
      ...metrics,
    })),
  );
  const metricColumns = [
    ["Precision", "precision"],
    ["Recall", "recall"],
    ["F", "f"],
  ] as const;
  await printTable<(typeof lines)[number]>(
    [
      { title: "Model", cell: ({ model }) => model },
      { title: "Tag", cell: ({ unit }) => (unit === "span" ? "whole span" : unit) },
      ...metricColumns.map(([title, name]) => ({
        title,
        cell: (line: (typeof lines)[number]) => line[name].toFixed(3),
        align: "right" as const,
      })),
    ],
    lines,
  );
}
