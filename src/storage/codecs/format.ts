// The format header that all codecs write, and the errors for objects that cannot be decoded.
import { describeRemedy } from "../keys.ts";

/** Every stored object and item names its format and that format's version. */
export interface FormatHeader {
  name: string;
  version: number;
}

export class FormatError extends Error {
  override name = "FormatError";
}

/** An object that is empty, truncated or not in the format that its key implies. */
export class DamagedObjectError extends FormatError {
  constructor(readonly key: string) {
    super(`The stored object ${key} is damaged. ${describeRemedy(key)}`);
  }
}

/**
 * Throws unless `actual` is the expected format. Each version of a format extends the one before it, so earlier
 * versions are accepted; a change that is no extension needs a migration.
 */
export function checkFormat(expected: FormatHeader, actual: Partial<FormatHeader> | undefined, key: string): void {
  if (actual?.name !== expected.name || !actual.version) throw new DamagedObjectError(key);
  if (actual.version > expected.version) {
    throw new FormatError(
      `${key} holds ${expected.name} in version ${actual.version}, and this Burstline reads version ` +
        `${expected.version}. Use the release that wrote it, or a later one.`,
    );
  }
}

/** Parses JSON that was read from the object at `key`. */
export function parseStoredJson<T>(text: string, key: string): T {
  try {
    return JSON.parse(text);
  } catch {
    throw new DamagedObjectError(key);
  }
}

/** The result of `read`, or undefined if it throws DamagedObjectError. */
export async function ignoreDamage<T>(read: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await read();
  } catch (error) {
    if (error instanceof DamagedObjectError) return undefined;
    throw error;
  }
}

/** Whether `read` resolves to a value. A DamagedObjectError gives false, and other errors are rethrown. */
export const isReadable = async (read: Promise<unknown>): Promise<boolean> =>
  (await ignoreDamage(() => read)) !== undefined;
