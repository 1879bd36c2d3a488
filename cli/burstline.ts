#!/usr/bin/env node
// The executable. Each command's implementation is imported when it runs, so that `--help` starts quickly.
import { Command, CommanderError } from "commander";
import { version } from "../package.json";
import { getErrorMessage, InputError } from "../src/core/errors.ts";
import { registerEntityCommands, registerWikiCommands } from "./definitions/entities.ts";
import { registerDeployCommand, registerSettingsCommand, registerStoreCommands } from "./definitions/management.ts";
import { registerEventEvaluation, registerResultCommands } from "./definitions/results.ts";
import { registerCollectCommand, registerRunCommands } from "./definitions/runs.ts";
import { registerSignificanceCommands } from "./definitions/significance.ts";
import { Interrupted } from "./interrupt.ts";
import { printToStderr, sanitiseLines } from "./output/terminal.ts";

// Set before any command is added, so that each inherits them.
const program = new Command("burstline")
  .description("What happened each day in a stream of short posts: ranked events, and the entities they are about.")
  .version(version)
  .enablePositionalOptions()
  .exitOverride()
  .configureOutput({ outputError: (message, write) => write(sanitiseLines(message)) })
  .showHelpAfterError("Add --help to see the usage.");

registerRunCommands(program.commandsGroup("Find events:"));
registerCollectCommand(program);
registerResultCommands(program.commandsGroup("Read the results:"));
program.commandsGroup("Models:");
const train = program.command("train").description("train a model on your own labels");
const evaluate = program.command("evaluate").description("measure the events or a model against your own labels");
registerEventEvaluation(evaluate);
registerSignificanceCommands(program, { train, evaluate });
registerEntityCommands(program, { train, evaluate });
registerWikiCommands(program, { train, evaluate });
registerStoreCommands(program.commandsGroup("Manage:"));
await registerSettingsCommand(program);
registerDeployCommand(program);
program.helpCommand(true);

// EPIPE means that a consumer such as `head` has closed the pipe, which is not a failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") printToStderr(`error: cannot write the output: ${error.message}`);
  process.exit(error.code === "EPIPE" ? 0 : 1);
});
process.stderr.on("error", () => {});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else if (error instanceof Interrupted) {
    process.kill(process.pid, error.signal);
  } else {
    printToStderr(
      `error: ${process.env.BURSTLINE_DEBUG && error instanceof Error ? error.stack : getErrorMessage(error)}`,
    );
    process.exitCode = error instanceof InputError ? 2 : 1;
  }
}
