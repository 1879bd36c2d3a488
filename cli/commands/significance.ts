// The `train significance` and `evaluate significance` commands.
import type { Target } from "../../src/backends/backend.ts";
import type { DateRange } from "../../src/core/dates.ts";
import { InputError } from "../../src/core/errors.ts";
import { adaptClassifier } from "../../src/core/significance/adapt.ts";
import {
  crossValidate,
  FEATURE_SETS,
  FOLD_COUNT,
  predictExamples,
  selectFeatureSet,
} from "../../src/core/significance/cross-validation.ts";
import { buildExamples, LABEL_SETS, type LabelSet } from "../../src/core/significance/labels.ts";
import { computeMetrics, type Metrics } from "../../src/core/significance/metrics.ts";
import { type Example, excludeDoubtfulExamples, trainClassifier } from "../../src/core/significance/train.ts";
import { readLabelledEvents } from "../../src/queries/labels.ts";
import { saveModel } from "../../src/storage/models/registry.ts";
import { encodeTrainedClassifier, readClassifier } from "../../src/storage/models/significance.ts";
import { readSettings } from "../../src/storage/settings.ts";
import { withTargetBackend } from "../backend.ts";
import type { OutputFormat } from "../options.ts";
import { formatCommand, formatCount } from "../output/format.ts";
import { type Listing, printListing } from "../output/listing.ts";
import { ProgressLine, printToStderr, printToStdout } from "../output/terminal.ts";
import { printOutdatedNote } from "./models.ts";

const MIN_EXAMPLES_PER_CLASS = 5;

/** Closes the store before training starts, since training blocks the event loop that serves the shared table. */
function readTrainingData(options: Target & DateRange) {
  return withTargetBackend(options, async (store) => {
    const { preset } = await readSettings(store.objects);
    const { events, unmatched } = await readLabelledEvents(store, options);
    if (unmatched > 0)
      printToStderr(`Left out, but kept: ${formatCount(unmatched, "label")} whose posts are in no such event now.`);
    return { events, preset, bundledClassifier: await readClassifier(store.objects, null, preset) };
  });
}

/**
 * Returns a description of the class counts.
 * @throws InputError if either class has fewer than MIN_EXAMPLES_PER_CLASS examples.
 */
function requireEnoughExamples(examples: Example[], labelSet: LabelSet, target: Target): string {
  const significant = examples.filter((example) => example.significant).length;
  const insignificant = excludeDoubtfulExamples(examples).length - significant;
  const description = `${significant} significant and ${insignificant} insignificant events (${labelSet})`;
  if (Math.min(significant, insignificant) >= MIN_EXAMPLES_PER_CLASS) return description;
  throw new InputError(
    `The labels give ${description}, and it takes at least ${MIN_EXAMPLES_PER_CLASS} of each. ` +
      `Find more with: ${formatCommand(target, "label next")}`,
  );
}

export async function runTrainSignificanceCommand(options: Target & DateRange & { labels: LabelSet; start: string }) {
  const { events, preset, bundledClassifier } = await readTrainingData(options);
  const examples = buildExamples(events, options.labels);
  const description = requireEnoughExamples(examples, options.labels, options);
  printToStderr(`Tuning Winnow on ${description}.`);
  const { classifier, share } =
    options.start === "shipped"
      ? adaptClassifier(bundledClassifier, examples)
      : { classifier: trainClassifier(examples), share: 1 };
  const note = `${description}, ${preset} preset${share < 1 ? `, ${100 * (1 - share)}% the shipped model` : ""}`;
  await withTargetBackend(options, async (store) => {
    const version = await saveModel(store.objects, "significance", encodeTrainedClassifier(classifier, preset), note);
    const { alpha, beta, threshold, separator, rounds } = classifier.setting;
    await printToStdout(`Significance model ${version} is now in use: ${note}.`);
    await printToStdout(`Winnow: α ${alpha}, β ${beta}, θ ${threshold}, separator ${separator}, ${rounds} rounds.`);
    await printOutdatedNote(store, options);
  });
}

type MetricsRow = { features: string } & Record<LabelSet, Metrics>;

const METRIC_COLUMNS = LABEL_SETS.flatMap((labelSet) =>
  (["precision", "recall", "f1"] as const).map((name) => ({
    labelSet,
    name,
    getValue: (row: MetricsRow) => row[labelSet][name],
  })),
);

/** The layout of Table 1 in the event detection paper. */
const METRICS_LISTING: Listing<MetricsRow> = {
  columns: [
    { title: "Features", cell: ({ features }) => features },
    ...METRIC_COLUMNS.map(({ labelSet, name, getValue }) => ({
      title: `${labelSet === "strict" ? "Strict" : "Lax"} ${name === "f1" ? "F1" : name}`,
      cell: (row: MetricsRow) => getValue(row).toFixed(2),
      align: "right" as const,
    })),
  ],
  fields: {
    features: ({ features }) => features,
    ...Object.fromEntries(METRIC_COLUMNS.map(({ labelSet, name, getValue }) => [`${labelSet}_${name}`, getValue])),
  },
};

export async function runEvaluateSignificanceCommand(
  options: Target & DateRange & { format: OutputFormat },
): Promise<void> {
  const { events, bundledClassifier } = await readTrainingData(options);
  const [strict, lax] = LABEL_SETS.map((labelSet) => buildExamples(events, labelSet));
  const description = requireEnoughExamples(lax, "lax", options);
  const dayCount = new Set(events.map(({ date }) => date)).size;
  if (dayCount < 2) throw new InputError("All labels are from one day. A fold never splits a day, so label another.");
  const areSetsEqual = strict.every(({ significant }, index) => significant === lax[index].significant);

  const progress = new ProgressLine();
  const foldCount = Math.min(dayCount, FOLD_COUNT);
  const modelCount = foldCount * FEATURE_SETS.length * (areSetsEqual ? 1 : 2);
  let trainedCount = 0;
  const evaluateExamples = (examples: typeof lax) =>
    computeMetrics(
      excludeDoubtfulExamples(
        crossValidate(examples, () => progress.update(`Trained ${++trainedCount} of ${modelCount} models`)),
      ),
    );
  const rows = FEATURE_SETS.map((features): MetricsRow => {
    const laxMetrics = evaluateExamples(selectFeatureSet(features, lax));
    return {
      features,
      strict: areSetsEqual ? laxMetrics : evaluateExamples(selectFeatureSet(features, strict)),
      lax: laxMetrics,
    };
  });
  progress.clear();
  await printListing(options.format, METRICS_LISTING, rows);
  const formatBundledF1 = (examples: Example[]) =>
    computeMetrics(excludeDoubtfulExamples(predictExamples(bundledClassifier, examples))).f1.toFixed(2);
  printToStderr(
    `${description}, in ${foldCount} folds. The shipped model's F1: ${formatBundledF1(strict)} strict, ${formatBundledF1(lax)} lax.`,
  );
}
