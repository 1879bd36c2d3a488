import type { Target } from "../../src/backends/backend.ts";
import { formatWarmUpNote } from "../../src/core/bursts/warm-up-note.ts";
import type { DateRange } from "../../src/core/dates.ts";
import { listBursts, readListedDay } from "../../src/queries/days.ts";
import type { DayBurst } from "../../src/queries/schemas.ts";
import { withTargetBackend } from "../backend.ts";
import type { OutputFormat } from "../options.ts";
import { type Listing, printPages } from "../output/listing.ts";
import { printToStderr } from "../output/terminal.ts";
import { resolveRequestedDays } from "../requested-days.ts";

const BURST_LISTING: Listing<DayBurst> = {
  columns: [
    { title: "Date", cell: ({ date }) => date },
    { title: "Term", cell: ({ term }) => term },
    { title: "Posts", cell: ({ count }) => count },
    { title: "Observed", cell: ({ observed }) => observed ?? "", align: "right" },
    { title: "Expected", cell: ({ expected }) => expected.toFixed(1), align: "right" },
  ],
  fields: {
    date: ({ date }) => date,
    term: ({ term }) => term,
    count: ({ count }) => count,
    expected: ({ expected }) => expected,
    observed: ({ observed }) => observed ?? "",
  },
};

export function runBurstsCommand(options: Target & DateRange & { format: OutputFormat; top?: number }): Promise<void> {
  return withTargetBackend(options, async (store) => {
    const records = await resolveRequestedDays(store.table, options);
    async function* readBurstsByDay() {
      for (const record of records) {
        yield (await readListedDay(store, record, (day) => listBursts(store, day)))?.value.slice(0, options.top) ?? [];
      }
    }
    const rowCount = await printPages(options.format, BURST_LISTING, readBurstsByDay());
    const lastDay = records.at(-1)?.published;
    if (lastDay?.daysLacking) printToStderr(formatWarmUpNote(lastDay));
    else if (lastDay && rowCount === 0) printToStderr("No term was bursty.");
  });
}
