import { pMapIterable } from "p-map";
import type { Target } from "../../src/backends/backend.ts";
import { formatWarmUpNote } from "../../src/core/bursts/warm-up-note.ts";
import type { DateRange } from "../../src/core/dates.ts";
import type { Event } from "../../src/core/event.ts";
import { DIGEST_EVENT_COUNT, formatDigest } from "../../src/core/events/digest.ts";
import { readListedDay } from "../../src/queries/days.ts";
import { type EventSelection, readSelectedEvents } from "../../src/queries/events.ts";
import type { DayRecord, PublishedDay } from "../../src/storage/days/day-records.ts";
import type { Store } from "../../src/storage/store.ts";
import { withTargetBackend } from "../backend.ts";
import type { OutputFormat } from "../options.ts";
import { EVENT_LISTING } from "../output/event-listing.ts";
import { formatCount, formatInteger } from "../output/format.ts";
import { openListing } from "../output/listing.ts";
import { printToStderr, sanitiseLines, writeToStdout } from "../output/terminal.ts";
import { resolveRequestedDays } from "../requested-days.ts";

const DAY_READ_CONCURRENCY = 8;

export type EventOptions = Target & DateRange & EventSelection & { format: OutputFormat | "markdown" };
type DayPrinter = (day: PublishedDay, events: Event[]) => Promise<void>;

function formatHeading(day: PublishedDay, shownCount: number): string {
  const volume = formatCount(day.postCount, "post") + (day.coverage === "full" ? "" : ` (a ${day.coverage} day)`);
  const { significantCount, eventCount } = day;
  const eventSummary = `${formatCount(significantCount, "significant event")}${eventCount > significantCount ? ` of ${formatInteger(eventCount)}` : ""}`;
  const notes = [shownCount < significantCount && `the top ${shownCount}`, day.daysLacking > 0 && "provisional"].filter(
    Boolean,
  );
  return [day.date, volume, eventSummary, ...notes].join(" · ");
}

async function createDayPrinter(format: EventOptions["format"]): Promise<DayPrinter> {
  let sectionCount = 0;
  const writeSection = (text: string) => writeToStdout(sectionCount++ === 0 ? text : `\n${text}`);
  if (format === "markdown") return (day, events) => writeSection(sanitiseLines(formatDigest(day, events)));
  if (format !== "table") {
    const print = await openListing(format, EVENT_LISTING);
    return (_, events) => print(events);
  }
  const { renderTable, renderText } = await import("../output/table.ts");
  return (day, events) => {
    const heading = renderText({ text: formatHeading(day, events.length), style: "bold" });
    return writeSection(events.length > 0 ? `${heading}\n${renderTable(EVENT_LISTING.columns, events)}` : heading);
  };
}

export async function printEvents(store: Store, options: EventOptions): Promise<void> {
  const { all, top = all ? undefined : DIGEST_EVENT_COUNT } = options;
  const [records, print] = await Promise.all([
    resolveRequestedDays(store.table, options),
    createDayPrinter(options.format),
  ]);
  const readDay = (record: DayRecord) =>
    readListedDay(store, record, (day) => readSelectedEvents(store, day, { all, top }));
  let shownCount = 0;
  for await (const result of pMapIterable(records, readDay, { concurrency: DAY_READ_CONCURRENCY })) {
    if (result) await print(result.day, result.value);
    shownCount += result?.value.length ?? 0;
  }
  const lastDay = records.at(-1)?.published;
  const lastWarmUpDay = records.findLast(({ published }) => published?.daysLacking)?.published;
  // A digest includes the note.
  if (lastWarmUpDay && options.format !== "markdown") printToStderr(formatWarmUpNote(lastWarmUpDay));
  if (shownCount === 0 && lastDay?.eventCount) printToStderr("No event is significant. Add --all to see the others.");
  else if (shownCount === 0 && lastDay?.daysLacking === 0)
    printToStderr("No group of words burst among several authors. One account cannot make an event.");
}

export const runEventsCommand = (options: EventOptions): Promise<void> =>
  withTargetBackend(options, (store) => printEvents(store, options));
