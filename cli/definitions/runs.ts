// Definitions of the commands that add posts and start runs: demo, run, ingest, reprocess and collect.
import { type Command, InvalidArgumentError, Option } from "commander";
import type { ReadOptions } from "../../src/core/posts/read-options.ts";
import { addDateOptions, addFormatOption, addTargetOptions, appendValue, OUTPUT_FORMATS } from "../options.ts";

function parseColumns(text: string, previous: ReadOptions["columns"]): ReadOptions["columns"] {
  const pairs = text.split(/,\s*(?=\w+\s*=)/).map((pair) => /^\s*(id|time|user|text)\s*=(.+)$/i.exec(pair));
  if (pairs.includes(null))
    throw new InvalidArgumentError("Expected one or more of time=NAME,text=NAME,id=NAME,user=NAME.");
  return { ...previous, ...Object.fromEntries(pairs.map((pair) => [pair?.[1].toLowerCase(), pair?.[2].trim()])) };
}

function addInputOptions(command: Command): Command {
  return addTargetOptions(command)
    .argument("[input...]", "files or folders of posts, gzipped or not; - is standard input")
    .optionsGroup("Settings, which the store remembers:")
    .addOption(new Option("--preset <name>", "the method; paper is as published").choices(["default", "paper"]))
    .option("--lang <languages>", "whose stop words are dropped, such as nl or en,fr (at first: en)", appendValue)
    .option("--timezone <zone>", "where days begin and end, such as Europe/Paris (at first: UTC)")
    .optionsGroup("For files that need them:")
    .option("--encoding <name>", "the text encoding, such as windows-1252")
    .addOption(new Option("--date-order <order>", "how to read 01/02/24").choices(["dmy", "mdy", "ymd"]))
    .option("--columns <names>", "unusual columns: time=NAME,text=NAME,id=NAME,user=NAME", parseColumns);
}

export function registerRunCommands(program: Command): void {
  addFormatOption(program.command("demo"), [...OUTPUT_FORMATS, "markdown"])
    .description("run the workflow on a synthetic sample, and show its events")
    .option("--store <dir>", "a local store for the sample alone", ".burstline-demo")
    .addOption(new Option("--stack <name>", "a deployed stack that has no posts").conflicts("store"))
    .action(async (options) => (await import("../commands/demo.ts")).runDemoCommand(options));

  addInputOptions(program.command("run"))
    .description("store posts, and find the events of every day that they touch")
    .addHelpText("after", "\nExample:\n  burstline run posts/ --lang nl --timezone Europe/Amsterdam")
    .action(async (inputs, options) => (await import("../commands/run.ts")).runRunCommand(inputs, options));

  addInputOptions(program.command("ingest"))
    .description("only store posts")
    .action(async (inputs, options) =>
      (await import("../commands/run.ts")).runRunCommand(inputs, options, { ingestOnly: true }),
    );

  addTargetOptions(addDateOptions(program.command("reprocess")))
    .description("find the events of stored days again")
    .addOption(
      new Option("--resume", "only the days that are waiting or have failed").conflicts(["date", "from", "to"]),
    )
    .addHelpText("after", "\nExample:\n  burstline reprocess --from 2024-05-01 --to 2024-05-14")
    .action(async (options) => (await import("../commands/run.ts")).runReprocessCommand(options));
}

const UNIT_MS = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

function parseDuration(text: string): number {
  const match = /^(\d{1,4}(?:\.\d+)?)([smhd])$/.exec(text);
  if (!match) throw new InvalidArgumentError("Expected a duration, such as 30s, 10m, 6h or 1d.");
  return Math.round(Number(match[1]) * UNIT_MS[match[2] as keyof typeof UNIT_MS]);
}

export function registerCollectCommand(program: Command): void {
  const collect = program.command("collect").description("follow a live stream of posts into a store");
  addTargetOptions(collect.command("bluesky"))
    .summary("follow Bluesky's Jetstream")
    .description(
      "Stores Bluesky's public posts as they appear, until Ctrl-C, and honours deletions. " +
        "It goes on from where it last stopped.",
    )
    .option("--lang <languages>", "which posts to keep, such as nl, en,fr or all (default: the store's)", appendValue)
    .option("--timezone <zone>", "where a new store's days begin and end (default: UTC)")
    .option("--back <duration>", "start this long ago, such as 12h; servers keep about a day", parseDuration)
    .option("--for <duration>", "stop after this long, such as 10m", parseDuration)
    .option("--until-live", "stop on catching up with the present, as a scheduled job should")
    .option("--endpoint <url>", "a Jetstream server, repeatable (default: Bluesky's four public servers)", appendValue)
    .addHelpText("after", "\nExample:\n  burstline collect bluesky --lang nl --back 24h")
    .action(async (options) => (await import("../commands/collect.ts")).runCollectCommand(options));
}
