// Definitions of the commands that manage a stream: status, erase, settings and deploy.
import { type Command, Option } from "commander";
import { addDateOptions, addFormatOption, addTargetOptions, appendValue } from "../options.ts";

export function registerStoreCommands(program: Command): void {
  addTargetOptions(addFormatOption(addDateOptions(program.command("status"))))
    .description("show days, volumes, runs and failures")
    .addOption(new Option("--all", "every day, and not only the newest").conflicts(["date", "from", "to"]))
    .action(async (options) => (await import("../commands/status.ts")).runStatusCommand(options));

  addTargetOptions(program.command("erase"))
    .description("remove posts from everything stored and served, for good")
    .option("--post <id...>", "posts, with their reposts; a tweet's address will do")
    .option("--author <id...>", "all posts by these authors, as the `user` field names them")
    .action(async (options) => (await import("../commands/erase.ts")).runEraseCommand(options));
}

export async function registerSettingsCommand(program: Command): Promise<void> {
  const command = addTargetOptions(addFormatOption(program.command("settings"), ["table", "jsonl"]))
    .description("show or change the settings")
    .addHelpText("after", "\nExample:\n  burstline settings --mute-term giveaway --mute-author adverts4u")
    .action(async (options) => (await import("../commands/settings.ts")).runSettingsCommand(options));
  // The options are derived from the settings schema, which is slow to load, so add them only if this command is named.
  if (!process.argv.includes(command.name())) return;
  command.optionsGroup("Settings:");
  for (const option of (await import("../setting-options.ts")).createSettingOptions()) command.addOption(option);
}

export function registerDeployCommand(program: Command): void {
  program
    .command("deploy")
    .summary("deploy a stream to AWS, or update it")
    .description(
      "Deploys one stream as a CloudFormation stack, in the account and region that the AWS CLI would use. " +
        "When the stack exists, options that you leave out stay as they are.",
    )
    .argument("<name>", "the stack's name, which --stack then takes")
    .option("--lang <codes>", "languages whose stop words are dropped, such as en,nl (default: en)")
    .option("--timezone <zone>", "the time zone of the days and the schedule (default: UTC)")
    .addOption(new Option("--preset <name>", "the method (default: default)").choices(["default", "paper"]))
    .option("--schedule <time>", "the local time of the nightly run, or off (default: 04:00)")
    .option("--retention-days <days>", "remove days older than this; 0 keeps all (default: 0)")
    .option("--alarm-email <address>", "who receives the alarms, or none")
    .option("--digest-email <addresses>", "who receives each night's briefing, separated by commas, or none")
    .addOption(new Option("--collect <source>", "follow a live source").choices(["bluesky", "none"]))
    .option(
      "--collect-endpoint <url>",
      "a Jetstream server, repeatable; none restores Bluesky's public servers",
      appendValue,
    )
    .option("--concurrency <lambdas>", "concurrent Lambdas to use (default: 10, a new account's quota)")
    .option("--yes", "do not ask before changing the account's permissions")
    .option("--no-bootstrap", "never set up the CDK in the account, even if it has no CDKToolkit stack")
    .option("--synth <dir>", "only write the template and assets there, without contacting AWS")
    .addHelpText(
      "after",
      "\nExample:\n  burstline deploy news --lang nl --timezone Europe/Amsterdam --alarm-email ops@example.org",
    )
    .action(async (name, flags) => (await import("../commands/deploy.ts")).runDeployCommand(name, flags));
}
