// The subcommands of `label`.
import { readFile } from "node:fs/promises";
import type { Target } from "../../src/backends/backend.ts";
import type { DateRange } from "../../src/core/dates.ts";
import { getErrorMessage, InputError } from "../../src/core/errors.ts";
import { type Agreement, computeAgreement } from "../../src/core/significance/agreement.ts";
import { type LabelRow, parseLabelFile, parseLabelRow } from "../../src/ingest/label-file.ts";
import { readSheetRows, resolveLabelRows, type SheetRow } from "../../src/queries/label-sheets.ts";
import { listEventsToLabel, readLabelledEvents } from "../../src/queries/labels.ts";
import { listLabels, listSalienceLabels, saveLabels, saveSalienceLabels } from "../../src/storage/labels.ts";
import type { Store } from "../../src/storage/store.ts";
import { withTargetBackend } from "../backend.ts";
import type { OutputFormat } from "../options.ts";
import { formatCommand, formatCount } from "../output/format.ts";
import { type Listing, printListing } from "../output/listing.ts";
import { printJsonLines, printToStderr, printToStdout } from "../output/terminal.ts";

type ListOptions = Target & DateRange & { format: OutputFormat };
type LabellerOption = { as?: string };

const SHEET_LISTING: Listing<SheetRow> = {
  columns: [
    {
      title: "Id",
      cell: ({ id, date, postCount }) => [id, { text: `${date}, ${formatCount(postCount, "post")}`, style: "dim" }],
    },
    {
      title: "Event",
      cell: ({ terms, posts }) => [{ text: terms.join(", "), style: "bold" }, ...posts.map((text) => `· ${text}`)],
    },
  ],
  fields: {
    id: ({ id }) => id,
    verdict: () => "",
    date: ({ date }) => date,
    terms: ({ terms }) => terms.join(", "),
    postCount: ({ postCount }) => postCount,
    posts: ({ posts }) => posts.join("\n"),
  },
};

const formatKappa = (kappa: number | null) => kappa?.toFixed(2) ?? "none";

const AGREEMENT_LISTING: Listing<Agreement["pairs"][number]> = {
  columns: [
    { title: "Labellers", cell: ({ labellers }) => labellers.join(" and ") },
    { title: "Events", cell: ({ events }) => events },
    { title: "Agreed", cell: ({ agreed }) => agreed },
    { title: "Kappa", cell: ({ kappa }) => formatKappa(kappa), align: "right" },
  ],
  fields: {
    first: ({ labellers }) => labellers[0],
    second: ({ labellers }) => labellers[1],
    events: ({ events }) => events,
    agreed: ({ agreed }) => agreed,
    kappa: ({ kappa }) => kappa ?? "",
  },
};

export function runLabelNextCommand(options: ListOptions & LabellerOption & { top: number }): Promise<void> {
  return withTargetBackend(options, async (store) => {
    const events = await listEventsToLabel(store, { ...options, count: options.top, labeller: options.as?.trim() });
    await printListing(options.format, SHEET_LISTING, await readSheetRows(store, events));
    if (events.length === 0) printToStderr("There is no event left to label in those days.");
    else if (options.format === "table")
      printToStderr(`To record a verdict: ${formatCommand(options, "label set ID yes|no|? --as NAME")}`);
  });
}

/** Saves no row if any has an unknown event id. */
async function saveLabelRows(store: Store, rows: LabelRow[]): Promise<void> {
  const { significanceLabels, salienceLabels } = await resolveLabelRows(store, rows);
  await saveLabels(store.objects, significanceLabels);
  await saveSalienceLabels(store.objects, salienceLabels);
  await printToStdout(`Recorded ${formatCount(rows.length, "label")}.`);
}

export async function runLabelSetCommand(id: string, verdict: string, options: Target & LabellerOption): Promise<void> {
  const row = parseLabelRow({ id, verdict }, "label set", options.as);
  if (!row) throw new InputError("The verdict is empty; expected significant, insignificant or doubtful.");
  await withTargetBackend(options, (store) => saveLabelRows(store, [row]));
}

export async function runLabelImportCommand(file: string, options: Target & LabellerOption): Promise<void> {
  const bytes = await readFile(file).catch((error) => {
    throw new InputError(`Cannot read ${file}: ${getErrorMessage(error)}`);
  });
  const rows = parseLabelFile(bytes, file, options.as);
  if (rows.length === 0) throw new InputError(`${file} has no verdicts.`);
  await withTargetBackend(options, (store) => saveLabelRows(store, rows));
}

export function runLabelExportCommand(
  options: Target & DateRange & { kind?: "significance" | "salience" },
): Promise<void> {
  return withTargetBackend(options, async ({ objects }) => {
    if (options.kind !== "salience") await printJsonLines(await listLabels(objects, options));
    if (options.kind !== "significance") await printJsonLines(await listSalienceLabels(objects, options));
  });
}

export async function runLabelAgreementCommand(options: ListOptions): Promise<void> {
  const { events } = await withTargetBackend(options, (store) => readLabelledEvents(store, options));
  const { pairs, meanKappa } = computeAgreement(events);
  await printListing(options.format, AGREEMENT_LISTING, pairs);
  const agreement =
    pairs.length > 0 ? `mean kappa ${formatKappa(meanKappa)}` : "no two people have labelled the same one";
  printToStderr(`${formatCount(events.length, "labelled event")}; ${agreement}.`);
}
