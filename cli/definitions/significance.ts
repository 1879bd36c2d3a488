// Definitions of the commands for labels, model versions and the significance classifier.
import { Argument, type Command, Option } from "commander";
import {
  addDateOptions,
  addFormatOption,
  addTargetOptions,
  createIntegerParser,
  type ModelCommands,
} from "../options.ts";

const LABEL_HELP = `
An event is significant if the media might discuss it. Labels are kept when days are detected again.

Examples:
  burstline label next --as ada
  burstline label set 20240514-0a1b2c3d4e5 significant --as ada
  burstline label next --as ada --top 200 --format csv > sheet.csv    # fill in the verdict column, then
  burstline label import sheet.csv --as ada`;

const MODELS_HELP = `
Examples:
  burstline models
  burstline models restore significance 2
  burstline models restore significance default`;

const importLabelCommands = () => import("../commands/label.ts");
const importTrainingCommands = () => import("../commands/significance.ts");

function registerLabelSubcommands(label: Command): void {
  addTargetOptions(addFormatOption(addDateOptions(label.command("next", { isDefault: true }))))
    .description("list the events most worth labelling (default: from the newest 30 days)")
    .option("--as <name>", "leave out only what this person has labelled")
    .option("--top <n>", "how many", createIntegerParser(1), 10)
    .action(async (options) => (await importLabelCommands()).runLabelNextCommand(options));

  addTargetOptions(label.command("set"))
    .description("record a verdict on one event")
    .argument("<event>", "the event's id")
    .argument("<verdict>", "significant, insignificant or doubtful (or yes, no, ?)")
    .requiredOption("--as <name>", "who is labelling")
    .action(async (id, verdict, options) => (await importLabelCommands()).runLabelSetCommand(id, verdict, options));

  addTargetOptions(label.command("import"))
    .description("record the verdicts in a sheet with the columns id and verdict, or in a file from label export")
    .argument("<file>", "CSV or JSON Lines")
    .option("--as <name>", "the labeller of the rows that name none")
    .action(async (file, options) => (await importLabelCommands()).runLabelImportCommand(file, options));

  addTargetOptions(addDateOptions(label.command("export")))
    .description("write the significance labels and then the salience labels as JSON Lines, without post text")
    .addOption(new Option("--kind <kind>", "only this kind of label").choices(["significance", "salience"]))
    .action(async (options) => (await importLabelCommands()).runLabelExportCommand(options));

  addTargetOptions(addFormatOption(addDateOptions(label.command("agreement"))))
    .description("show Cohen's kappa for each pair of labellers")
    .action(async (options) => (await importLabelCommands()).runLabelAgreementCommand(options));
}

function registerModelsSubcommands(models: Command): void {
  addTargetOptions(addFormatOption(models.command("list", { isDefault: true })))
    .description("list the versions of each model")
    .action(async (options) => (await import("../commands/models.ts")).runModelsListCommand(options));

  addTargetOptions(models.command("restore"))
    .description("go back to a version, or to the default")
    .addArgument(new Argument("<kind>").choices(["significance", "salience", "wiki"]))
    .argument("<version>", "its number, or default")
    .action(async (kind, version, options) =>
      (await import("../commands/models.ts")).runModelsRestoreCommand(kind, version, options),
    );
}

export function registerSignificanceCommands(program: Command, { train, evaluate }: ModelCommands) {
  registerLabelSubcommands(
    program.command("label").description("say which events are significant").addHelpText("after", LABEL_HELP),
  );
  registerModelsSubcommands(
    program.command("models").description("list or restore trained models").addHelpText("after", MODELS_HELP),
  );

  addTargetOptions(addDateOptions(train.command("significance")))
    .summary("teach Winnow which events matter")
    .description("Tunes and trains Winnow on the store's labelled events, and makes the result the store's model.")
    .addOption(
      new Option("--labels <set>", "significant means so for all of an event's labellers, or for any")
        .choices(["strict", "lax"])
        .default("lax"),
    )
    .addOption(
      new Option("--start <model>", "blend with the shipped model, or learn from these labels alone")
        .choices(["shipped", "scratch"])
        .default("shipped"),
    )
    .action(async (options) => (await importTrainingCommands()).runTrainSignificanceCommand(options));

  addTargetOptions(addFormatOption(addDateOptions(evaluate.command("significance"))))
    .summary("cross-validate Winnow on your labels")
    .description(
      "Scores Winnow on DF, SIM, BST and all features, with strict and lax labels, in ten folds of whole days.",
    )
    .action(async (options) => (await importTrainingCommands()).runEvaluateSignificanceCommand(options));
}
