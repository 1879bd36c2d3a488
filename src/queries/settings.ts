import { isDemoStore, readSettings } from "../storage/settings.ts";
import type { Store } from "../storage/store.ts";

/** Returns the stream's settings, with `synthetic` set if its posts are the demo's. */
export async function readStreamSettings({ objects }: Store) {
  const [settings, synthetic] = await Promise.all([readSettings(objects), isDemoStore(objects)]);
  return { ...settings, synthetic };
}
