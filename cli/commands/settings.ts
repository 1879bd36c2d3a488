import type { Backend, Target } from "../../src/backends/backend.ts";
import { applyMuteEdits, type MuteEdits } from "../../src/core/setting-changes.ts";
import type { Settings } from "../../src/core/settings.ts";
import type { ObjectStore } from "../../src/storage/objects/object-store.ts";
import { changeSettings, readSettings } from "../../src/storage/settings.ts";
import { computeDayStatuses } from "../../src/storage/store-status.ts";
import { withTargetBackend } from "../backend.ts";
import { formatOutdatedNote } from "../output/store-notes.ts";
import { type Column, printTable } from "../output/table.ts";
import { printJsonLines, printToStderr } from "../output/terminal.ts";
import {
  describeSettingChanges,
  formatSettingValue,
  getSettingDescription,
  getSettingFlag,
  parseSettingOptions,
  SETTING_NAMES,
  type SettingOptions,
} from "../setting-options.ts";

type SettingsCommandOptions = Target & SettingOptions & MuteEdits & { format: "table" | "jsonl" };

const createColumns = (settings: Settings): Column<keyof Settings>[] => [
  { title: "Setting", cell: getSettingFlag },
  { title: "Value", cell: (name) => formatSettingValue(settings[name]) },
  { title: "Meaning", cell: getSettingDescription, minScreenWidth: 70 },
];

/** Returns the new settings and a description of this command's own changes, without those of concurrent commands. */
async function applyChanges(objects: ObjectStore, requestedSettings: Partial<Settings>, muteEdits: MuteEdits) {
  let descriptions: string[] | undefined;
  const after = await changeSettings(objects, (current) => {
    const changes = { ...requestedSettings, ...applyMuteEdits(current, muteEdits, descriptions !== undefined) };
    const differences = describeSettingChanges(current, { ...current, ...changes });
    if (!descriptions || differences.length > 0) descriptions = differences;
    return changes;
  });
  return { after, descriptions };
}

export async function runSettingsCommand(options: SettingsCommandOptions): Promise<void> {
  const requestedSettings = parseSettingOptions(options);
  // A store can be configured before it has posts.
  const create = Object.keys(requestedSettings).length > 0 || Boolean(options.muteTerm ?? options.muteAuthor);
  const isChanging = create || Boolean(options.unmuteTerm ?? options.unmuteAuthor);
  const action = async (backend: Backend) => {
    const { after, descriptions = [] } = isChanging
      ? await applyChanges(backend.objects, requestedSettings, options)
      : { after: await readSettings(backend.objects) };
    await (options.format === "jsonl" ? printJsonLines([after]) : printTable(createColumns(after), SETTING_NAMES));
    for (const change of descriptions) printToStderr(`Changed ${change}.`);
    const note = formatOutdatedNote(await computeDayStatuses(backend), options);
    if (note || isChanging) printToStderr(note ?? "Nothing needs to be reprocessed.");
  };
  await withTargetBackend(options, action, { create });
}
