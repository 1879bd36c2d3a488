import type { Settings } from "../core/settings.ts";
import { DEPLOYED_SETTINGS_KEY } from "../storage/keys.ts";
import { migrateStore } from "../storage/migrations.ts";
import { installDefaultModel } from "../storage/models/registry.ts";
import { settingsCodec } from "../storage/settings.ts";
import type { Store } from "../storage/store.ts";

/** Prepares a stack's store on each deployment: migrates it, and stores the bundled model and the deployed settings. */
export async function installStream(settings: Partial<Settings>, store: Store): Promise<void> {
  // The other migrations can exceed this function's timeout, so the Erase stage runs them.
  await migrateStore(store, { onlyRequiredForReads: true });
  await installDefaultModel(store.objects);
  await settingsCodec.write(store.objects, DEPLOYED_SETTINGS_KEY, settings);
}
