// The `train linking` and `evaluate linking` commands.
import type { Target } from "../../src/backends/backend.ts";
import { InputError } from "../../src/core/errors.ts";
import { evaluateOnLinks, evaluateOnPosts, type LinkMetrics } from "../../src/core/linking/evaluation.ts";
import {
  buildExampleFromCandidateTitles,
  hasGoldCandidate,
  type LabelledMention,
} from "../../src/core/linking/query.ts";
import { trainLinker } from "../../src/core/linking/training.ts";
import { buildNameKey } from "../../src/core/text/word-hashes.ts";
import { readActiveModelVersion } from "../../src/storage/models/registry.ts";
import type { ObjectStore } from "../../src/storage/objects/object-store.ts";
import { openWikiIndex } from "../../src/wikipedia/index/wiki-index.ts";
import { readDashboardLinks, readLabelledLinks } from "../../src/wikipedia/labelled-mentions.ts";
import { buildExamplesFromIndex, readDumpLinks, saveLinker } from "../../src/wikipedia/training.ts";
import { withTargetBackend } from "../backend.ts";
import { formatCommand, formatCount, formatInteger } from "../output/format.ts";
import { type Column, printTable } from "../output/table.ts";
import { printJsonLines, printToStderr, printToStdout } from "../output/terminal.ts";

const FOLD_COUNT = 10;

const readMentionFiles = async (files: string[]) => (await Promise.all(files.map(readLabelledLinks))).flat();

async function openActiveIndex(objects: ObjectStore, target: Target) {
  const version = await readActiveModelVersion(objects, "wiki");
  if (version !== null) return openWikiIndex(objects, version);
  throw new InputError(`There is no Wikipedia index. Make one with: ${formatCommand(target, "wiki build DUMP")}`);
}

export async function runTrainLinkingCommand(files: string[], target: Target): Promise<void> {
  const fileMentions = await readMentionFiles(files);
  await withTargetBackend(target, async (backend) => {
    const index = await openActiveIndex(backend.objects, target);
    const posts = await buildExamplesFromIndex(index, [...fileMentions, ...(await readDashboardLinks(backend))]);
    const links = await readDumpLinks(backend.objects, index);
    const version = await saveLinker(backend.objects, index.manifest, trainLinker(links, posts), posts.length);
    await printToStdout(
      `Version ${version} of the Wikipedia index has a linker trained on ${formatCount(links.length, "link")} of the dump ` +
        `and ${formatCount(posts.length, "labelled mention")}, ${formatInteger(posts.length - fileMentions.length)} from the dashboard.`,
    );
    const unreachableCount = posts.filter((post) => post.gold !== null && !hasGoldCandidate(post)).length;
    if (unreachableCount > 0)
      printToStderr(
        `For ${formatCount(unreachableCount, "mention")} the index does not offer the labelled article, so it cannot be chosen.`,
      );
  });
}

function evaluateWithIndex(mentions: LabelledMention[], target: Target) {
  return withTargetBackend(target, async ({ objects }) => {
    const index = await openActiveIndex(objects, target);
    const links = await readDumpLinks(objects, index);
    if (mentions.length === 0) return evaluateOnLinks(links, FOLD_COUNT);
    return evaluateOnPosts(await buildExamplesFromIndex(index, mentions), links, FOLD_COUNT);
  });
}

const createMetricColumn = (title: string, field: keyof LinkMetrics): Column<LinkMetrics> => ({
  title,
  cell: (metrics) => metrics[field].toFixed(3),
  align: "right",
});

export async function runEvaluateLinkingCommand(files: string[], { format, ...target }: Target & { format: string }) {
  const mentions = await readMentionFiles(files);
  const withCandidatesCount = mentions.filter(({ candidateTitles }) => candidateTitles).length;
  if (withCandidatesCount > 0 && withCandidatesCount < mentions.length) {
    throw new InputError(
      `Only ${formatInteger(withCandidatesCount)} of ${formatCount(mentions.length, "mention")} list "candidates". Give them for all or none.`,
    );
  }
  if (withCandidatesCount > 0 && new Set(mentions.map(({ mention }) => buildNameKey(mention))).size < FOLD_COUNT) {
    throw new InputError(`Cross-validation needs at least ${FOLD_COUNT} different mentions`);
  }
  const result =
    withCandidatesCount > 0
      ? evaluateOnPosts(mentions.map(buildExampleFromCandidateTitles), [], FOLD_COUNT)
      : await evaluateWithIndex(mentions, target);
  if (format === "jsonl") return printJsonLines([result]);

  const subject =
    files.length > 0
      ? formatCount(result.mentions, "mention")
      : `${formatCount(result.mentions, "link")} held out of the dump`;
  await printToStdout(
    `${subject}, in folds by ${files.length > 0 ? "mention" : "page"}. ${formatInteger(result.withArticle)} have an article, ` +
      `${formatInteger(result.withCandidates)} have candidates, and ${formatInteger(result.reachable)} have their article among them.\n`,
  );
  await printTable<LinkMetrics & { method: string }>(
    [
      { title: "Method", cell: ({ method }) => method },
      { title: "Linked", cell: ({ linked }) => linked },
      { title: "Right", cell: ({ right }) => right },
      createMetricColumn("Precision", "precision"),
      createMetricColumn("Recall", "recall"),
      createMetricColumn("F", "f"),
      createMetricColumn("F with candidates", "fWithCandidates"),
    ],
    [
      { method: withCandidatesCount > 0 ? "First candidate" : "Most common target", ...result.baseline },
      { method: "Tweet Linker", ...result.linker },
    ],
  );
}
