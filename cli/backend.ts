// Opens the backend that a command's --store or --stack option names.
import { existsSync } from "node:fs";
import { type Backend, DEFAULT_STORE, type OpenOptions, type Target } from "../src/backends/backend.ts";
import { getStoreLayout } from "../src/backends/local/layout.ts";
import { withBackend } from "../src/backends/open-backend.ts";
import type { ObjectStore } from "../src/storage/objects/object-store.ts";
import { printToStderr } from "./output/terminal.ts";

/** `withBackend`, with the backend's notices printed to standard error. */
export function withTargetBackend<T>(
  target: Target,
  action: (backend: Backend) => Promise<T>,
  options?: OpenOptions,
): Promise<T> {
  return withBackend(target, action, { ...options, onNotice: printToStderr });
}

/** Calls `action` without an object store if `target` is empty and the default store does not exist. */
export function withOptionalStore<T>(target: Target, action: (objects?: ObjectStore) => Promise<T>): Promise<T> {
  const hasTarget = target.store !== undefined || target.stack !== undefined;
  if (!hasTarget && !existsSync(getStoreLayout(DEFAULT_STORE).objects)) return action();
  return withTargetBackend(target, ({ objects }) => action(objects));
}
