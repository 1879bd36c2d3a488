// The errors that queries throw, besides InputError. The API maps each to an HTTP status.

/** The requested day, event, post, story or run does not exist. */
export class NotFoundError extends Error {
  override name = "NotFoundError";
}

/** The day that a cursor points into has been republished, so the next page would mix two results. */
export class StaleCursorError extends Error {
  override name = "StaleCursorError";
}
