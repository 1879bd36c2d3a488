// Definitions of the commands for entity tagging and Wikipedia linking.
import { type Command, Option } from "commander";
import { addFormatOption, addTargetOptions, type ModelCommands } from "../options.ts";

const TAG_HELP = `
It writes a line for each line that it reads: the salient entities, best first, between tabs.
With --format jsonl it reads {"text": "…"} or {"tokens": ["…"]}, and writes the tokens, their tags and every
candidate entity. It needs no store; with one, it uses that store's salience model and Wikipedia index.

Example:
  echo "Storm Ida closes the port of Rotterdam" | burstline tag`;

const SALIENCE_LABELS_HELP = `
A labelled file is JSON Lines, with a post on each line in either form:
  {"text": "Ada Okoye wins in Lagos", "salient": ["Ada Okoye"]}
  {"tokens": ["Ada", "Okoye", "wins"], "sne": ["B-SNE", "I-SNE", "O-SNE"]}`;

const createStartOption = (defaultValue: string) =>
  new Option("--start <model>", "adjust the shipped model, or learn from these labels alone")
    .choices(["shipped", "scratch"])
    .default(defaultValue);

export function registerEntityCommands(program: Command, { train, evaluate }: ModelCommands): void {
  addTargetOptions(addFormatOption(program.command("tag"), ["text", "jsonl"]))
    .description("find the salient entities of each line of standard input")
    .addHelpText("after", TAG_HELP)
    .action(async (options) => (await import("../commands/tag.ts")).runTagCommand(options));

  addTargetOptions(train.command("salience"))
    .summary("teach the entity tagger which entities matter")
    .description("Trains on the dashboard's labels and any labelled files, and makes the result the store's model.")
    .argument("[files...]", "labelled posts")
    .addOption(createStartOption("shipped"))
    .addHelpText("after", SALIENCE_LABELS_HELP)
    .action(async (files, options) =>
      (await import("../commands/salience.ts")).runTrainSalienceCommand(files, options),
    );

  addTargetOptions(addFormatOption(evaluate.command("salience"), ["table", "jsonl"]))
    .summary("score the entity tagger")
    .description(
      "Cross-validates the tagger on labelled files or, with none, on the dashboard's labels. " +
        'Posts with the same "fold" are held out together; without that field there are ten folds.',
    )
    .argument("[files...]", "labelled posts")
    .addOption(createStartOption("scratch"))
    .option("--by-feature", "also score each type of feature alone")
    .addOption(new Option("--as-is", "score the model in use, with no training").conflicts(["start", "byFeature"]))
    .addHelpText("after", SALIENCE_LABELS_HELP)
    .action(async (files, options) =>
      (await import("../commands/salience.ts")).runEvaluateSalienceCommand(files, options),
    );
}

const LINKING_LABELS_HELP = `
A labelled file is JSON Lines. "gold" is a title or an address, or null for no article:
  {"text": "Kiwis win the toss", "mention": "Kiwis", "gold": "New Zealand national cricket team"}`;

export function registerWikiCommands(program: Command, { train, evaluate }: ModelCommands): void {
  addTargetOptions(program.command("wiki").description("link entities to Wikipedia").command("build"))
    .summary("index a Wikipedia dump")
    .description(
      "Indexes a pages-articles dump in any language, and trains the linker on its links. " +
        "Later runs link entities with it, and use it to score events.",
    )
    .argument("<dump>", "an XML dump, plain or bzip2; - for standard input")
    .addHelpText(
      "after",
      "\nExamples:\n  burstline wiki build nlwiki-latest-pages-articles.xml.bz2\n" +
        "  lbzip2 -dc enwiki-latest-pages-articles.xml.bz2 | burstline wiki build -",
    )
    .action(async (dump, target) => (await import("../commands/wiki.ts")).runWikiBuildCommand(dump, target));

  addTargetOptions(train.command("linking"))
    .summary("teach the Wikipedia linker from labelled posts")
    .description("Trains the linker again, on the dump's links, the dashboard's labels and any labelled files.")
    .argument("[files...]", "labelled mentions")
    .addHelpText("after", LINKING_LABELS_HELP)
    .action(async (files, target) => (await import("../commands/linking.ts")).runTrainLinkingCommand(files, target));

  addFormatOption(addTargetOptions(evaluate.command("linking")), ["table", "jsonl"])
    .summary("compare the Wikipedia linker with the most common target")
    .description(
      "Cross-validates the linker on links held out of the dump or, with files, on their mentions. " +
        'Files that list each mention\'s "candidates" need no index.',
    )
    .argument("[files...]", "labelled mentions")
    .addHelpText("after", LINKING_LABELS_HELP)
    .action(async (files, flags) => (await import("../commands/linking.ts")).runEvaluateLinkingCommand(files, flags));
}
