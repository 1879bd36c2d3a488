// The status command: an overview of a store's days, runs and failures.

import type { Backend, Target } from "../../src/backends/backend.ts";
import { countDaysBetween, type DateRange, formatDateRange } from "../../src/core/dates.ts";
import { toDayView } from "../../src/queries/days.ts";
import type { Day } from "../../src/queries/schemas.ts";
import { listRuns, type Run } from "../../src/storage/runs/run-records.ts";
import { isDemoStore } from "../../src/storage/settings.ts";
import { type AssessedDay, computeDayStatuses, type StoreStatus } from "../../src/storage/store-status.ts";
import { withTargetBackend } from "../backend.ts";
import type { OutputFormat } from "../options.ts";
import { formatCount, formatDollars, renderBar } from "../output/format.ts";
import { type Listing, printListing } from "../output/listing.ts";
import { describeRejectedFiles } from "../output/run-summary.ts";
import { formatStoreNotes } from "../output/store-notes.ts";
import { type Column, renderTable, renderText } from "../output/table.ts";
import { printToStderr, printToStdout, writeToStdout } from "../output/terminal.ts";

const MAX_DAYS_SHOWN = 14;
const MAX_RUNS_SHOWN = 5;

/** Extends the API's states with "waiting" (posts but no result) and "outdated" (a result that is not current). */
type DayStatus = Omit<Day, "state"> & { state: Day["state"] | "waiting" | "outdated" };

function getDayStatus({ day, record = { date: day.date }, freshness }: AssessedDay): DayStatus {
  const view = toDayView(record);
  const postCount = record.published ? view.postCount : day.storedPosts;
  if (view.state === "failed" || freshness === "current") return { ...view, postCount };
  return { ...view, postCount, state: record.published ? "outdated" : "waiting" };
}

function createDayListing(days: DayStatus[]): Listing<DayStatus> {
  const maxPostCount = Math.max(0, ...days.map(({ postCount }) => postCount));
  return {
    columns: [
      { title: "Date", cell: ({ date }) => date },
      { title: "Posts", cell: ({ postCount }) => postCount },
      { title: "", cell: ({ postCount }) => renderBar(postCount, maxPostCount), minScreenWidth: 80 },
      { title: "Events", cell: (day) => (day.coverage ? day.eventCount : ""), align: "right", minScreenWidth: 60 },
      { title: "Significant", cell: (day) => (day.coverage ? day.significantCount : ""), align: "right" },
      {
        title: "State",
        cell: ({ state, coverage }) => (coverage && coverage !== "full" ? `${state}, ${coverage}` : state),
      },
    ],
    fields: {
      date: ({ date }) => date,
      state: ({ state }) => state,
      coverage: ({ coverage }) => coverage ?? "",
      postCount: ({ postCount }) => postCount,
      eventCount: ({ eventCount }) => eventCount,
      significantCount: ({ significantCount }) => significantCount,
      error: ({ error }) => error ?? "",
    },
  };
}

function describeRun({ request: { from, to, nightly }, input, erasedPosts, days }: Run): string {
  const parts = [
    nightly && "nightly",
    from && to && formatDateRange(from, to),
    input && `${formatCount(input.posts, "post")} read`,
    erasedPosts && `${formatCount(erasedPosts, "post")} erased`,
    days?.published.length && `${formatCount(days.published.length, "day")} processed`,
    days?.failed.length && `${formatCount(days.failed.length, "day")} failed`,
  ];
  return parts.filter(Boolean).join(", ");
}

const RUN_COLUMNS: Column<Run>[] = [
  { title: "Run started (UTC)", cell: ({ startedAt }) => startedAt.slice(0, 16).replace("T", " ") },
  { title: "State", cell: ({ state }) => state },
  { title: "Work", cell: describeRun },
  {
    title: "AWS cost",
    cell: ({ usage }) => (usage ? formatDollars(usage.costUsd) : ""),
    align: "right",
    minScreenWidth: 80,
  },
];

type StatusOptions = Target & DateRange & { format: OutputFormat; all?: boolean };

function formatSummary(days: DayStatus[], { settings }: StoreStatus): string[] {
  const settingsLine = `Preset ${settings.preset}, language ${settings.languages.join(", ")}, time zone ${settings.timezone}.`;
  if (days.length === 0) return ["No posts yet.", settingsLine];
  const [from, to] = [days[0].date, days[days.length - 1].date];
  const missingDayCount = countDaysBetween(from, to) + 1 - days.length;
  const totalPostCount = days.reduce((total, { postCount }) => total + postCount, 0);
  const gaps =
    missingDayCount > 0
      ? `; ${formatCount(missingDayCount, "day")} in between ${missingDayCount === 1 ? "has" : "have"} none`
      : "";
  return [
    `${formatCount(totalPostCount, "post")} in ${formatCount(days.length, "day")}, ${formatDateRange(from, to)}${gaps}.`,
    settingsLine,
  ];
}

const listFailures = (days: DayStatus[], runs: Run[]): string[] => [
  ...days.flatMap(({ date, error }) => (error ? `${date}: ${error}` : [])),
  ...runs.flatMap((run) =>
    [...describeRejectedFiles(run), run.error ?? []].flat().map((cause) => `Run ${run.id}: ${cause}`),
  ),
];

async function printOverview(
  backend: Backend,
  status: StoreStatus,
  requestedDays: DayStatus[],
  { all, from, to }: StatusOptions,
) {
  const [allRuns, isDemo] = await Promise.all([listRuns(backend.table), isDemoStore(backend.objects)]);
  const runs = all ? allRuns : allRuns.slice(0, MAX_RUNS_SHOWN);
  const days = status.days.map(getDayStatus);
  const shownDays = all || from || to ? requestedDays : requestedDays.slice(-MAX_DAYS_SHOWN);
  const failures = listFailures(days, runs);
  const title = backend.description + (isDemo ? " (the demo's synthetic posts)" : "");
  const sections = [
    renderText([{ text: title, style: "bold" }, ...formatSummary(days, status)]),
    renderTable(createDayListing(shownDays).columns, shownDays) +
      (shownDays.length < requestedDays.length
        ? renderText({ text: "Add --all for the earlier days.", style: "dim" })
        : ""),
    renderTable(RUN_COLUMNS, runs),
    failures.length > 0 && renderText([{ text: "Failures", style: "bold" }, ...failures]),
  ];
  await writeToStdout(sections.filter(Boolean).join("\n"));
}

export function runStatusCommand(options: StatusOptions): Promise<void> {
  const { from = "", to = "~", format } = options;
  return withTargetBackend(options, async (backend) => {
    const status = await computeDayStatuses(backend);
    const requestedDays = status.days.map(getDayStatus).filter(({ date }) => date >= from && date <= to);
    const notes = formatStoreNotes(status, options);
    if (format === "table") {
      await printOverview(backend, status, requestedDays, options);
      // Notes are not wrapped, so that the commands in them can be copied.
      for (const note of notes) await printToStdout(`\n${note}`);
    } else {
      await printListing(format, createDayListing(requestedDays), requestedDays);
      for (const note of notes) printToStderr(note);
    }
  });
}
