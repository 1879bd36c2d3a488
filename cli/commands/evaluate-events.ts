// The `evaluate events` command.
import type { Target } from "../../src/backends/backend.ts";
import { readAnswerKey } from "../../src/ingest/answer-key.ts";
import { evaluateEvents } from "../../src/queries/evaluation.ts";
import { withTargetBackend } from "../backend.ts";
import { formatTruncatedList } from "../output/format.ts";
import { printTable } from "../output/table.ts";
import { printJsonLines, printToStderr, printToStdout } from "../output/terminal.ts";

type Options = Target & { format: "table" | "jsonl"; top?: number; details?: boolean };

export async function runEvaluateEventsCommand(keyPath: string, options: Options): Promise<void> {
  const key = await readAnswerKey(keyPath);
  const { measures, entries, missingDates } = await withTargetBackend(options, (store) =>
    evaluateEvents(store, key, options.top),
  );
  if (missingDates.length > 0) {
    printToStderr(
      `These days have no result, so their known events count as missed: ${formatTruncatedList(missingDates)}.`,
    );
  }
  if (options.format === "jsonl") return printJsonLines([...(options.details ? entries : []), measures]);
  if (options.details) {
    await printTable<(typeof entries)[number]>(
      [
        { title: "Date", cell: ({ date }) => date },
        { title: "Known", cell: ({ name }) => name },
        { title: "Result", cell: ({ result }) => result },
      ],
      entries,
    );
    await printToStdout("");
  }
  await printTable<[string, number | null]>(
    [
      { title: "Measure", cell: ([name]) => name },
      { title: "Value", cell: ([, value]) => String(value), align: "right" },
    ],
    Object.entries(measures).filter(([, value]) => value !== null),
  );
}
