/** Invalid usage or input. The message names the cause and is shown to the user verbatim. */
export class InputError extends Error {
  override name = "InputError";
}

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
