// Definitions of the commands that read results: events, stories, posts, serve, entity, term, story and bursts, and
// of `evaluate events`.
import type { Command } from "commander";
import { addDateOptions, addFormatOption, addTargetOptions, createIntegerParser, OUTPUT_FORMATS } from "../options.ts";

const DEFAULT_PORT = 8130;

export function registerResultCommands(program: Command): void {
  const addListingCommand = (name: string) => addTargetOptions(addFormatOption(addDateOptions(program.command(name))));

  addTargetOptions(addFormatOption(addDateOptions(program.command("events")), [...OUTPUT_FORMATS, "markdown"]))
    .description("list the significant events of a day (default: the newest)")
    .option("--top <n>", "at most this many a day (default: 10)", createIntegerParser(1))
    .option("--all", "every event, significant or not")
    .addHelpText("after", "\nExample:\n  burstline events --from 2024-05-08 --to 2024-05-14 --format csv > week.csv")
    .action(async (options) => (await import("../commands/events.ts")).runEventsCommand(options));

  addTargetOptions(addFormatOption(addDateOptions(program.command("stories")), [...OUTPUT_FORMATS, "markdown"]))
    .description("list the largest stories of a range (default: all days)")
    .option("--top <n>", "at most this many (default: 10)", createIntegerParser(1))
    .addHelpText(
      "after",
      "\nExample:\n  burstline stories --from 2024-05-01 --to 2024-05-31 --format markdown > may.md",
    )
    .action(async (options) => (await import("../commands/stories.ts")).runStoriesCommand(options));

  addListingCommand("posts")
    .description("list stored posts, oldest first, each with its events (default: all days)")
    .option("--query <text>", 'words that must all occur, "a phrase", OR, -word, parentheses, #tag and @handle')
    .option("--author <name>", "only the posts of this handle or account id")
    .option("--event <id>", "only the posts of this event")
    .option("--story <id>", "only the posts of this story's events")
    .option("--count", "the number of posts on each day, and not the posts")
    .addHelpText(
      "after",
      `
Examples:
  burstline posts --date 2024-05-14 --format jsonl > day.jsonl
  burstline posts --query '"harbour bridge" (closed OR reopens) -tram' --count`,
    )
    .action(async (options) => (await import("../commands/posts.ts")).runPostsCommand(options));

  addTargetOptions(program.command("serve"))
    .description("serve the dashboard and the API on 127.0.0.1")
    .option("--port <n>", "0 takes any free one", createIntegerParser(0, 65_535), DEFAULT_PORT)
    .action(async (options) => (await import("../commands/serve.ts")).runServeCommand(options));

  addListingCommand("entity")
    .description("list the events or posts in which an entity is salient")
    .argument("<name...>", "in any case, with or without accents")
    .option("--posts", "its tagged posts, and not its events")
    .addHelpText("after", "\nExample:\n  burstline entity Ada Lovelace --posts --from 2024-05-01 --to 2024-05-14")
    .action(async (words, options) =>
      (await import("../commands/entity.ts")).runEntityCommand(words.join(" "), options),
    );

  addListingCommand("term")
    .description("show a term's daily counts, bursts and events")
    .argument("<term...>", "a word, a phrase or a query; quote one that starts with #")
    .action(async (words, options) => (await import("../commands/term.ts")).runTermCommand(words.join(" "), options));

  addTargetOptions(addFormatOption(program.command("story")))
    .description("follow one story across days")
    .argument("<id>", "the id of the story, or of any event in it")
    .action(async (id, options) => (await import("../commands/story.ts")).runStoryCommand(id, options));

  addListingCommand("bursts")
    .description("list the bursty terms of a day (default: the newest)")
    .option("--top <n>", "at most this many a day (default: all)", createIntegerParser(1))
    .action(async (options) => (await import("../commands/bursts.ts")).runBurstsCommand(options));
}

const ANSWER_KEY_HELP = `
The key is JSON Lines of one of these kinds. A pattern is a regular expression, matched in any case.
  {"date": "2024-05-14", "name": "The bridge reopens", "pattern": "bridge.*reopen", "importance": 3}
  {"from": "2024-05-12", "to": "2024-05-14", "name": "The storm", "pattern": "odessa"}
  {"time": "2024-05-14T19:42:00Z", "name": "The first goal", "pattern": "goal|1-0"}`;

export function registerEventEvaluation(evaluate: Command): void {
  addTargetOptions(addFormatOption(evaluate.command("events"), ["table", "jsonl"]))
    .description("score the store's events against your own known events, stories or moments")
    .argument("<key>", "the answer key")
    .option("--top <n>", "entries of a day that count (default: 20, or 10 for stories)", createIntegerParser(1))
    .option("--details", "also show the result for each line of the key")
    .addHelpText("after", ANSWER_KEY_HELP)
    .action(async (key, options) =>
      (await import("../commands/evaluate-events.ts")).runEvaluateEventsCommand(key, options),
    );
}
