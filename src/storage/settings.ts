// A stream's settings: those of the deployment, overridden by the users' changes.
import { z } from "zod";
import { InputError } from "../core/errors.ts";
import { type Settings, settingsSchema } from "../core/settings.ts";
import { isReadable } from "./codecs/format.ts";
import { createJsonCodec } from "./codecs/json.ts";
import { CHOSEN_SETTINGS_KEY, DEMO_FLAG_KEY, DEPLOYED_SETTINGS_KEY } from "./keys.ts";
import type { ObjectStore } from "./objects/object-store.ts";
import { readDocument, updateDocument } from "./revisions.ts";

const demoFlagCodec = createJsonCodec<boolean>("demo-mark", 1);

/** Whether the store holds the demo's generated posts and no others. */
export async function isDemoStore(objects: ObjectStore): Promise<boolean> {
  // A damaged mark counts as absent: the demo then refuses the store, which is the safe side.
  const mark = demoFlagCodec.find(objects, DEMO_FLAG_KEY);
  return (await isReadable(mark)) && (await mark) === true;
}

export const markDemoStore = (objects: ObjectStore, isDemo: boolean): Promise<void> =>
  demoFlagCodec.write(objects, DEMO_FLAG_KEY, isDemo);

export const settingsCodec = createJsonCodec<Partial<Settings>>("settings", 1);

function parseSettings(values: Partial<Settings>): Settings {
  const { data, error } = settingsSchema.safeParse(values);
  if (data) return data;
  throw new InputError(`Invalid settings:\n${z.prettifyError(error)}`);
}

export async function readSettings(objects: ObjectStore): Promise<Settings> {
  const [deployed, chosen] = await Promise.all([
    settingsCodec.find(objects, DEPLOYED_SETTINGS_KEY),
    readDocument(objects, settingsCodec, CHOSEN_SETTINGS_KEY),
  ]);
  return parseSettings({ ...deployed, ...chosen });
}

/**
 * Validates the changes, stores them atomically, and returns the settings that now hold.
 * @param changes A function is given the current settings, and is called again after a concurrent change.
 */
export async function changeSettings(
  objects: ObjectStore,
  changes: Partial<Settings> | ((current: Settings) => Partial<Settings>),
): Promise<Settings> {
  const deployed = await settingsCodec.find(objects, DEPLOYED_SETTINGS_KEY);
  const applyDefaults = (chosen?: Partial<Settings>) => parseSettings({ ...deployed, ...chosen });
  const stored = await updateDocument(objects, settingsCodec, CHOSEN_SETTINGS_KEY, (chosen) => {
    const next = { ...chosen, ...(typeof changes === "function" ? changes(applyDefaults(chosen)) : changes) };
    // Throws before an invalid value is written.
    applyDefaults(next);
    return next;
  });
  return applyDefaults(stored);
}
