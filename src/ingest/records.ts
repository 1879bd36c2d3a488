// The format-independent results of parsing one input record.

/** Marks a value as the zone of the author's profile, which does not apply to the record's time. */
export const PROFILE_TIMEZONE = Symbol("profile time zone");

/** An IANA name, a UTC offset in milliseconds, or the error to report if the record's time needs the zone. */
export type RecordTimezone = string | number | InvalidRecord | typeof PROFILE_TIMEZONE;

/** An author's identifiers as the source writes them, from which `Post.userAlias` is chosen. */
export interface Account {
  id: unknown;
  handle: unknown;
  /** Set when `id` comes from a string field of an API, so that it cannot have been rounded. */
  isIdExact?: boolean;
  /** Mastodon's `username@host`. It replaces `id`, which is only unique within one server. */
  address?: string;
}

/** A post's fields as the source writes them, before `normalisePost` validates and converts them. */
export interface RawPost {
  id: unknown;
  time: unknown;
  user: unknown;
  text: unknown;
  revision?: number;
  account?: Account;
  original?: { id: unknown; user: unknown; account?: Account };
  /** May include `id`. */
  idAliases?: unknown[];
  /** The post's own address. */
  url?: unknown;
  /** The full addresses of the post's links. */
  links?: unknown[];
  /** On an edit: the time of the first version, derived from its id. */
  firstTime?: number;
  /** Set when the format defines a time with no offset as UTC. */
  isUtc?: boolean;
  /** The zone that the record states for a time with no offset. It takes precedence over `isUtc`. */
  timezone?: RecordTimezone;
}

/** A notice that a post or an author's account was deleted. */
export class Deletion {
  constructor(
    readonly target: "post" | "author",
    readonly id: unknown,
  ) {}
}

/**
 * A record that yields no post. `reason` is stored in run reports and shown to users, so it never quotes the record.
 */
export class SkippedRecord {
  constructor(readonly reason: string) {}
}

/** A skipped record that is malformed. These count towards rejecting the file. */
export class InvalidRecord extends SkippedRecord {}

export type ParsedRecord = RawPost | Deletion | SkippedRecord;

export const BLANK_LINE = new SkippedRecord("blank or keep-alive line");
