const SIGNALS = ["SIGINT", "SIGTERM"] as const;

/** SIGINT or SIGTERM was received. After cleanup, the process re-raises `signal` to terminate. */
export class Interrupted extends Error {
  override name = "Interrupted";

  constructor(readonly signal: NodeJS.Signals) {
    super("Stopped.");
  }
}

/** Calls `action` with a signal that Ctrl-C aborts with `Interrupted`. A second Ctrl-C terminates immediately. */
export async function runInterruptibly<T>(action: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const removeListeners = () => {
    for (const name of SIGNALS) process.off(name, handleSignal);
  };
  const handleSignal = (signal: NodeJS.Signals) => {
    removeListeners();
    controller.abort(new Interrupted(signal));
  };
  for (const name of SIGNALS) process.on(name, handleSignal);
  try {
    return await action(controller.signal);
  } catch (error) {
    throw controller.signal.reason ?? error;
  } finally {
    removeListeners();
  }
}
