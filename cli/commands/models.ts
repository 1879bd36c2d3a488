// The subcommands of `models`.
import type { Target } from "../../src/backends/backend.ts";
import { InputError } from "../../src/core/errors.ts";
import { describeSalienceUpgrade } from "../../src/storage/models/entity-tagger.ts";
import {
  activateModel,
  listModels,
  MODEL_KINDS,
  type ModelKind,
  readActiveModelVersion,
} from "../../src/storage/models/registry.ts";
import { describeClassifierUpgrade } from "../../src/storage/models/significance.ts";
import type { ObjectStore } from "../../src/storage/objects/object-store.ts";
import type { Store } from "../../src/storage/store.ts";
import { computeDayStatuses } from "../../src/storage/store-status.ts";
import { withTargetBackend } from "../backend.ts";
import type { OutputFormat } from "../options.ts";
import { formatCommand } from "../output/format.ts";
import { type Listing, printListing } from "../output/listing.ts";
import { formatOutdatedNote } from "../output/store-notes.ts";
import { printToStderr, printToStdout } from "../output/terminal.ts";

interface VersionRow {
  kind: ModelKind;
  version: number | "default";
  active: boolean;
  createdAt: string | null;
  note: string;
}

const VERSION_LISTING: Listing<VersionRow> = {
  columns: [
    { title: "Model", cell: ({ kind }) => kind },
    { title: "Version", cell: ({ version }) => String(version) },
    { title: "In use", cell: ({ active }) => (active ? "yes" : "") },
    { title: "Made", cell: ({ createdAt }) => createdAt?.slice(0, 10) ?? "" },
    { title: "What it is", cell: ({ note }) => note },
  ],
  fields: {
    kind: ({ kind }) => kind,
    version: ({ version }) => version,
    active: ({ active }) => active,
    createdAt: ({ createdAt }) => createdAt ?? "",
    note: ({ note }) => note,
  },
};

const UPGRADE_DESCRIBERS = { significance: describeClassifierUpgrade, salience: describeSalienceUpgrade };

/** Prints a note if the active model was trained on an earlier release's features. */
async function printUpgradeNote(objects: ObjectStore, kind: ModelKind, target: Target): Promise<void> {
  const version = await readActiveModelVersion(objects, kind);
  if (kind === "wiki" || version === null) return;
  const effect = await UPGRADE_DESCRIBERS[kind](objects, version);
  if (!effect) return;
  printToStderr(
    `The features have changed since ${kind} model ${version} was trained: ${effect}. ` +
      `To train it again, reprocess the labelled days and run: ${formatCommand(target, `train ${kind}`)}`,
  );
}

async function listVersionRows(objects: ObjectStore, kind: ModelKind): Promise<VersionRow[]> {
  const [cards, activeVersion] = await Promise.all([listModels(objects, kind), readActiveModelVersion(objects, kind)]);
  const note = kind === "wiki" ? "no index" : "the shipped model";
  return [
    { kind, version: "default", active: activeVersion === null, createdAt: null, note },
    ...cards.map((card) => ({ kind, ...card, active: card.version === activeVersion })),
  ];
}

/** Activating a model does not update published days, so this prints the command that reprocesses them. */
export async function printOutdatedNote(store: Store, target: Target): Promise<void> {
  const note = formatOutdatedNote(await computeDayStatuses(store), target);
  if (note) printToStderr(note);
}

export function runModelsListCommand(options: Target & { format: OutputFormat }): Promise<void> {
  return withTargetBackend(options, async ({ objects }) => {
    const rows = await Promise.all(MODEL_KINDS.map((kind) => listVersionRows(objects, kind)));
    await printListing(options.format, VERSION_LISTING, rows.flat());
    for (const kind of MODEL_KINDS) await printUpgradeNote(objects, kind, options);
  });
}

export async function runModelsRestoreCommand(kind: ModelKind, version: string, target: Target): Promise<void> {
  if (!/^(?:\d{1,9}|default)$/.test(version))
    throw new InputError(`The version must be a number or "default", but is "${version}"`);
  await withTargetBackend(target, async (store) => {
    await activateModel(store.objects, kind, version === "default" ? null : Number(version));
    await printToStdout(
      `The ${kind} model in use is now ${version === "default" ? "the default" : `version ${version}`}.`,
    );
    await printUpgradeNote(store.objects, kind, target);
    await printOutdatedNote(store, target);
  });
}
