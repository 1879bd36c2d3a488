// Options that several commands share.
import { type Command, InvalidArgumentError, Option } from "commander";
import { DEFAULT_STORE } from "../src/backends/backend.ts";

export const OUTPUT_FORMATS = ["table", "jsonl", "csv"] as const;
export type OutputFormat = (typeof OUTPUT_FORMATS)[number];

function parseDate(text: string): string {
  const time = /^\d{4}-\d\d-\d\d$/.test(text) ? Date.parse(text) : Number.NaN;
  if (!Number.isNaN(time) && new Date(time).toISOString().startsWith(text)) return text;
  throw new InvalidArgumentError("Expected a valid date as YYYY-MM-DD, such as 2024-05-14.");
}

export function createIntegerParser(min: number, max = Number.MAX_SAFE_INTEGER): (text: string) => number {
  const range = max === Number.MAX_SAFE_INTEGER ? `of ${min} or more` : `from ${min} to ${max}`;
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Expected an integer ${range}.`);
  };
}

/** The argument parser of a repeatable option. */
export const appendValue = (value: string, previous: string[] = []): string[] => [...previous, value];

/** The `train` and `evaluate` commands, to which each model adds a subcommand. */
export type ModelCommands = Record<"train" | "evaluate", Command>;

export function addFormatOption(command: Command, formats: readonly string[] = OUTPUT_FORMATS): Command {
  return command.addOption(new Option("--format <format>", "how to print").choices(formats).default(formats[0]));
}

/** Adds the inclusive bounds --from and --to, and --date, which sets both. */
export function addDateOptions(command: Command): Command {
  return command
    .addOption(new Option("--date <date>", "one day, as YYYY-MM-DD").argParser(parseDate).conflicts(["from", "to"]))
    .option("--from <date>", "the first day", parseDate)
    .option("--to <date>", "the last day", parseDate)
    .hook("preAction", () => {
      const { date, from, to } = command.opts();
      if (from > to) command.error(`error: --from ${from} is later than --to ${to}`);
      if (date) command.setOptionValue("from", date).setOptionValue("to", date);
    });
}

/** Adds --store and --stack. */
export function addTargetOptions(command: Command): Command {
  return command
    .option("--store <dir>", `a local store (default: ${DEFAULT_STORE})`)
    .addOption(new Option("--stack <name>", "a deployed stack").conflicts("store"));
}
