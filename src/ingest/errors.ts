import { InputError } from "../core/errors.ts";

/** The file is corrupt from this point on. The records before it are valid and are stored. */
export class CorruptInputError extends InputError {
  override name = "DamageError";
}

/** The object could not be opened. It is not marked as ingested, since it can become readable with the same tag. */
export class InaccessibleFileError extends InputError {
  override name = "InaccessibleFileError";
}
