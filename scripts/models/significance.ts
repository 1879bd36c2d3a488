// Trains the bundled significance model. It runs the built workflow, so run `npm run build` first.

import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Command } from "commander";
import { getBundledModelPath } from "../../src/bundled-models.ts";
import type { Classifier } from "../../src/core/significance/classifier.ts";
import {
  crossValidate,
  FEATURE_SETS,
  predictExamples,
  selectFeatureSet,
} from "../../src/core/significance/cross-validation.ts";
import { buildExamples } from "../../src/core/significance/labels.ts";
import { computeMetrics, type Prediction } from "../../src/core/significance/metrics.ts";
import { rankCandidates } from "../../src/core/significance/ranker.ts";
import { type Example, excludeDoubtfulExamples } from "../../src/core/significance/train.ts";
import { significanceModelCodec } from "../../src/storage/models/significance.ts";
import { detectWithoutAuthors, loadLabelledEvents, type StreamEvent } from "./labelled-streams.ts";
import { buildExample, type LabelledEvent, trainDefaultModel, trainEnsemble } from "./significance-training.ts";

/** The only dense stream. It is also held out by day, so that its model has seen a stream of its kind. */
const DENSE_STREAM = "timelines";
const DAY_FOLD_COUNT = 3;

interface Options {
  heldOut?: string;
  withoutAuthors?: string[];
  folds?: boolean;
}

const selectLabelled = <E extends LabelledEvent>(events: E[]) => events.filter(({ labels }) => labels.length > 0);

function printMetrics(title: string, predictions: (Example & Prediction)[]): void {
  const figures = Object.entries(computeMetrics(excludeDoubtfulExamples(predictions))).map(
    ([name, value]) => `${name} ${value.toFixed(3)}`,
  );
  const withDoubtful = `f1 with doubtful as insignificant ${computeMetrics(predictions).f1.toFixed(3)}`;
  console.log(`${title.padEnd(24)}${[...figures, withDoubtful].join("  ")}`);
}

/** Writes each day's events in the order of `rankDay`, as JSON lines. */
function writeRanking(path: string, events: StreamEvent[], rankDay: (day: StreamEvent[]) => StreamEvent[]) {
  const lines = [...new Set(events.map(({ date }) => date))].flatMap((date) =>
    rankDay(events.filter((event) => event.date === date)).map(
      ({ id, terms, postCount, title, headline }, index) =>
        `${JSON.stringify({ id, date, rank: index + 1, terms, postCount, title, headline })}\n`,
    ),
  );
  return writeFile(path, lines.join(""));
}

/** Writes a copy of the bundled model file in which `classifier` is the default preset's. */
async function writeModel(path: string, classifier: Classifier): Promise<void> {
  const bundled = significanceModelCodec.decode(await readFile(getBundledModelPath("significance.json")));
  await writeFile(path, significanceModelCodec.encode({ ...bundled, default: classifier }));
}

const rankSignificant = (classifier: Classifier, day: StreamEvent[]) =>
  rankCandidates(classifier, day).filter(({ significant }) => significant);

/** Prints each stream's metrics under a model trained on the other streams. With `heldOut`, writes its rankings. */
async function evaluateHeldOutStreams(directory: string, events: (StreamEvent & LabelledEvent)[], options: Options) {
  const { heldOut: outputDirectory, withoutAuthors = [] } = options;
  const allPredictions: (Example & Prediction)[] = [];
  for (const stream of new Set(events.map((event) => event.stream))) {
    const streamEvents = events.filter((event) => event.stream === stream);
    const classifier = trainDefaultModel(events.filter((event) => event.stream !== stream));
    const predictions = predictExamples(classifier, selectLabelled(streamEvents).map(buildExample));
    printMetrics(`${stream}, held out`, predictions);
    allPredictions.push(...predictions);
    if (!outputDirectory) continue;
    const prefix = join(outputDirectory, stream);
    await writeModel(`${prefix}.model.json`, classifier);
    const rankDay = (day: StreamEvent[]) => rankSignificant(classifier, day);
    await writeRanking(`${prefix}.jsonl`, streamEvents, rankDay);
    await writeRanking(`${prefix}.df.jsonl`, streamEvents, (day) => day.sort((a, b) => b.features.DF - a.features.DF));
    if (withoutAuthors.includes(stream)) {
      await writeRanking(`${prefix}.no-authors.jsonl`, await detectWithoutAuthors(directory, stream), rankDay);
    }
  }
  printMetrics("all, held out", allPredictions);
}

/** Ranks each day of `DENSE_STREAM` by a model trained on the other folds of its days, and on the other streams. */
async function writeDayFoldRanking(events: (StreamEvent & LabelledEvent)[], outputDirectory: string) {
  const getFold = (date: string) => Number(date.slice(8)) % DAY_FOLD_COUNT;
  const classifiers = Array.from({ length: DAY_FOLD_COUNT }, (_, fold) =>
    trainDefaultModel(events.filter(({ stream, date }) => stream !== DENSE_STREAM || getFold(date) !== fold)),
  );
  for (const [fold, classifier] of classifiers.entries()) {
    await writeModel(join(outputDirectory, `${DENSE_STREAM}.fold-${fold}.model.json`), classifier);
  }
  await writeRanking(
    join(outputDirectory, `${DENSE_STREAM}.day-folds.jsonl`),
    events.filter(({ stream }) => stream === DENSE_STREAM),
    (day) => rankSignificant(classifiers[getFold(day[0].date)], day),
  );
}

async function main(dataDirectory: string, options: Options): Promise<void> {
  const directory = existsSync(join(dataDirectory, "streams")) ? join(dataDirectory, "streams") : dataDirectory;
  const events = await loadLabelledEvents(directory, "default");
  const paperEvents = (await loadLabelledEvents(directory, "paper")).map((event) => ({
    ...event,
    labels: event.labels.map(({ verdict }) => ({ labeller: "model", verdict })),
  }));
  const model = { default: trainDefaultModel(events), paper: trainEnsemble(buildExamples(paperEvents, "lax")) };
  await writeFile(getBundledModelPath("significance.json"), significanceModelCodec.encode(model));
  const examples = selectLabelled(events).map((event) => ({ ...buildExample(event), date: event.date }));
  const positiveCount = examples.filter(({ significant }) => significant).length;
  console.log(`models/significance.json: ${examples.length} events, ${positiveCount} of them significant`);

  if (options.heldOut) {
    await mkdir(options.heldOut, { recursive: true });
    await writeDayFoldRanking(events, options.heldOut);
  }
  await evaluateHeldOutStreams(directory, events, options);
  for (const featureSet of options.folds ? FEATURE_SETS : [])
    printMetrics(`${featureSet}, ten folds`, crossValidate(selectFeatureSet(featureSet, examples)));
}

await new Command("npm run models:significance --")
  .argument("<streams>", "the directory with a subdirectory for each stream, or its parent")
  .option("--held-out <dir>", "write a model that was not trained on each stream, and its ranking of the stream")
  .option("--without-authors <streams...>", "with --held-out, also write these streams' events with no author ids")
  .option("--folds", "cross-validate on the labelled events")
  .action(main)
  .parseAsync();
