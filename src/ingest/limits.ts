// Size limits on input files. docs/input-formats.md lists them for users.

/** Characters in one line, or in one object of a JSON document. A full page of API results is under a million. */
export const MAX_RECORD_LENGTH = 32 * 2 ** 20;
export const MAX_NESTING_DEPTH = 100;
/** Nesting depth is checked only in records of at least this many characters; shorter ones are cheap at any depth. */
export const NESTING_CHECK_MIN_LENGTH = 2 ** 20;
export const MAX_TEXT_LENGTH = 100_000;
export const MAX_NAME_LENGTH = 512;
/** A longer address is not stored beside its post. */
export const MAX_URL_LENGTH = 2000;
export const MAX_LINKS_PER_POST = 8;
/** X allows five edits of a tweet. */
export const MAX_ID_ALIASES = 32;

/**
 * No post of a file is stored until this many records (all, in a shorter file) are parsed and at least half are valid.
 */
export const VALIDATION_SAMPLE_SIZE = 1000;

/** A resumed task decompresses the file again up to its saved offset, which must take much less than its timeout. */
export const MAX_FILE_BYTES = 20e9;
export const MAX_EXPANDED_BYTES = 50e9;
/** Posts compress by a factor of about 5 to 30; gzip's maximum is 1,032. */
export const MAX_COMPRESSION_RATIO = 500;
export const EXPANSION_CHECK_MIN_BYTES = 64 * 2 ** 20;
