import { isatty } from "node:tty";
import type { Target } from "../../src/backends/backend.ts";
import { InputError } from "../../src/core/errors.ts";
import { buildIndex, type PageReader, saveIndex } from "../../src/wikipedia/builder/build-index.ts";
import { SpillFileManager } from "../../src/wikipedia/builder/spill-file.ts";
import { readDump } from "../../src/wikipedia/dump/reader.ts";
import { withTargetBackend } from "../backend.ts";
import { formatCommand, formatCount } from "../output/format.ts";
import { ProgressLine, printToStderr, printToStdout } from "../output/terminal.ts";

export async function runWikiBuildCommand(dump: string, target: Target): Promise<void> {
  if (dump === "-" && isatty(0)) throw new InputError("Pipe a dump into standard input, or give its file");
  // Open the store first, so that an invalid target fails before the dump is read, which can take hours.
  await withTargetBackend(target, async () => {}, { create: true });

  const progress = new ProgressLine();
  const readPages: PageReader = (onPage) => {
    let pageCount = 0;
    readDump(dump, (page, site) => {
      onPage(page, site);
      if (++pageCount % 100 === 0) progress.update(`Read ${formatCount(pageCount, "page")}`);
    });
    progress.clear();
    printToStderr(`Read ${formatCount(pageCount, "page")}. Following redirects and writing the index.`);
  };
  const spillFiles = new SpillFileManager();
  try {
    const index = buildIndex(readPages, spillFiles);
    const version = await withTargetBackend(target, ({ objects }) => saveIndex(objects, index));
    const { articles, redirects, links, names, isExcerpt } = index.counts;
    await printToStdout(
      `Version ${version} of the Wikipedia index, from ${new URL(index.site.articleBase).host}: ` +
        `${formatCount(articles, "article")}, ${formatCount(redirects, "redirect")}, ${formatCount(links, "link")}, ${formatCount(names, "name")}.`,
    );
    if (isExcerpt)
      printToStderr("This is only part of a wiki, so few names will be linked, and some to pages that do not exist.");
    printToStderr(
      `New runs use it. For days already detected: ${formatCommand(target, "reprocess --from DATE --to DATE")}`,
    );
  } finally {
    progress.clear();
    spillFiles.close();
  }
}
