// Command-line options for the settings, derived from their schema. A new setting needs code here only if it is a list.
import { Option } from "commander";
import { z } from "zod";
import { normaliseSettings } from "../src/core/setting-changes.ts";
import { DEFAULT_SETTINGS, type Settings, settingsSchema } from "../src/core/settings.ts";
import { appendValue, createIntegerParser } from "./options.ts";

export const SETTING_NAMES = Object.keys(settingsSchema.shape) as (keyof Settings)[];

/** The lists that are edited by entry, and the noun for an entry in their flags. */
const MUTE_LIST_ENTRY_NAMES = { mutedTerms: "term", mutedAuthors: "author" } as const;

const isMuteList = (name: string): name is keyof typeof MUTE_LIST_ENTRY_NAMES => name in MUTE_LIST_ENTRY_NAMES;

export function getSettingFlag(name: keyof Settings): string {
  if (isMuteList(name)) return `--mute-${MUTE_LIST_ENTRY_NAMES[name]}`;
  return name === "languages" ? "--lang" : `--${name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
}

export const getSettingDescription = (name: keyof Settings): string => settingsSchema.shape[name].description ?? "";

function createOptionsForSetting(name: keyof Settings): Option[] {
  if (isMuteList(name)) {
    const placeholder = `<${MUTE_LIST_ENTRY_NAMES[name]}...>`;
    return [
      new Option(`${getSettingFlag(name)} ${placeholder}`, getSettingDescription(name)),
      new Option(`--unmute-${MUTE_LIST_ENTRY_NAMES[name]} ${placeholder}`, `Undoes ${getSettingFlag(name)}`),
    ];
  }
  const schema = settingsSchema.shape[name].unwrap();
  const createOption = (value: string) =>
    new Option(
      `${getSettingFlag(name)} <${value}>`,
      `${getSettingDescription(name)} (at first: ${DEFAULT_SETTINGS[name]})`,
    );
  if (schema instanceof z.ZodEnum) return [createOption("name").choices(schema.options)];
  if (schema instanceof z.ZodArray) return [createOption("list").argParser(appendValue)];
  if (!(schema instanceof z.ZodNumber)) return [createOption("name")];
  const min = schema.safeParse(0).success ? 0 : 1;
  return [createOption("n").argParser(createIntegerParser(min, schema.maxValue ?? undefined))];
}

export const createSettingOptions = (): Option[] => SETTING_NAMES.flatMap(createOptionsForSetting);

export type SettingOptions = Partial<Omit<Settings, "languages">> & { lang?: string[] };

/** Validates and normalises the settings in `options`. Call it first, so that invalid options create no store. */
export function parseSettingOptions({ lang, ...options }: SettingOptions): Partial<Settings> {
  const entries = Object.entries({ ...options, ...(lang && { languages: lang }) });
  return normaliseSettings(Object.fromEntries(entries.filter(([name]) => name in DEFAULT_SETTINGS)));
}

export const formatSettingValue = (value: Settings[keyof Settings]): string => [value].flat().join(", ") || "none";

/** Returns "NAME from OLD to NEW" for each setting that differs. */
export function describeSettingChanges(before: Settings, after: Settings): string[] {
  return (Object.keys(after) as (keyof Settings)[])
    .filter((name) => JSON.stringify(before[name]) !== JSON.stringify(after[name]))
    .map((name) => `${name} from ${formatSettingValue(before[name])} to ${formatSettingValue(after[name])}`);
}
