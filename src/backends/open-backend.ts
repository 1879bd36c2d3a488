// Opens a backend, loading only the implementation that the target needs.
import { type Backend, DEFAULT_STORE, type OpenOptions, type Target } from "./backend.ts";

/** The caller must close the backend. */
export async function openBackend({ store, stack }: Target, options: OpenOptions = {}): Promise<Backend> {
  if (stack !== undefined) return (await import("./aws/stack-backend.ts")).openStackBackend(stack);
  return (await import("./local/local-backend.ts")).openLocalBackend(store ?? DEFAULT_STORE, options);
}

/** Opens the backend, calls `action` with it, and closes it even if `action` throws. */
export async function withBackend<T>(
  target: Target,
  action: (backend: Backend) => Promise<T>,
  options?: OpenOptions,
): Promise<T> {
  const backend = await openBackend(target, options);
  try {
    return await action(backend);
  } finally {
    await backend.close();
  }
}
