import type { Backend, Target } from "../../src/backends/backend.ts";
import { erasePosts, parseErasureRequest } from "../../src/backends/operations.ts";
import { InputError } from "../../src/core/errors.ts";
import type { Run } from "../../src/storage/runs/run-records.ts";
import { computeDayStatuses } from "../../src/storage/store-status.ts";
import { readSamplePost } from "../../src/workflow/erasure/request.ts";
import { formatCount, formatTruncatedList } from "../output/format.ts";
import { listPublishedDates, throwIfRunsFailed } from "../output/run-summary.ts";
import { formatOutdatedNote } from "../output/store-notes.ts";
import { printToStderr, printToStdout, sanitiseText } from "../output/terminal.ts";
import { withWorkflow } from "../workflow.ts";

async function printIdExample({ objects }: Backend): Promise<void> {
  const post = await readSamplePost(objects);
  if (!post) return;
  const author = post.user ? `authors like ${post.user}` : "the newest of them with no author";
  printToStderr(sanitiseText(`This store spells ids like ${post.id}, and ${author}.`));
}

function printSameTextPosts(runs: Run[]): void {
  const posts = runs.flatMap(({ sameTextPosts = [] }) => sameTextPosts);
  if (posts.length === 0) return;
  printToStderr(
    "These other posts have the very same text, and were not erased. To erase them, give --post their ids:",
  );
  for (const { id, createdAt } of posts) printToStderr(`  ${sanitiseText(id)}  ${createdAt}`);
  const unlistedCount = runs.reduce((total, run) => total + (run.sameTextCount ?? 0), 0) - posts.length;
  if (unlistedCount > 0) printToStderr(`  and at least ${formatCount(unlistedCount, "more post")}`);
}

export async function runEraseCommand(options: Target & { post?: string[]; author?: string[] }): Promise<void> {
  const request = parseErasureRequest(options.post, options.author);
  if (request.posts.length + request.authors.length === 0) {
    throw new InputError("Name what to erase with --post ID or --author ID.");
  }

  await withWorkflow(options, async (backend, controls) => {
    const { runs, unrecordedIds } = await erasePosts(backend, request, controls);
    throwIfRunsFailed(runs, options);
    const erasedCount = runs.reduce((total, { erasedPosts = 0 }) => total + erasedPosts, 0);
    const reprocessedDays = formatCount(listPublishedDates(runs).length, "day");
    await printToStdout(
      erasedCount > 0
        ? `Erased ${formatCount(erasedCount, "stored post")}, and redid ${reprocessedDays}.`
        : "No stored post matched.",
    );
    if (erasedCount === 0) await printIdExample(backend);
    printSameTextPosts(runs);
    if (unrecordedIds.length > 0) {
      printToStderr(
        `No stored post has the id ${formatTruncatedList(unrecordedIds)}. Any file could number a row so: a later post with it will be stored.`,
      );
    }
    if (unrecordedIds.length < request.posts.length + request.authors.length) {
      printToStderr("The erasure is remembered: a matching post that arrives later is not stored.");
    }
    printToStderr(
      `Your own files${options.stack ? ", and those under incoming/," : ""} are not rewritten; clean them yourself.`,
    );
    const note = erasedCount > 0 && formatOutdatedNote(await computeDayStatuses(backend), options);
    if (note) printToStderr(`Other days show none of the erased text, but were compared with the old counts. ${note}`);
  });
}
