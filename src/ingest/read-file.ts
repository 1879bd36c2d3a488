// Reads one input file into posts: decompress, decode, detect the layout, parse and validate. Resumable at any record.
import { InputError } from "../core/errors.ts";
import type { ReadOptions } from "../core/posts/read-options.ts";
import type { FileReport } from "../storage/runs/input-files.ts";
import { type Chunks, decompressChunks } from "./containers/decompress.ts";
import { decodeText, EncodingValidator } from "./containers/encoding.ts";
import { rejectUnsupportedFileType } from "./containers/file-type.ts";
import { CorruptInputError } from "./errors.ts";
import { type DateOrderEvidence, inferDateOrder } from "./fields/date-order.ts";
import { derivePostId, isLongNumber, mayBeRounded } from "./fields/identifiers.ts";
import { type DateOrder, TimeReader } from "./fields/time.ts";
import { MAX_RECORD_LENGTH, VALIDATION_SAMPLE_SIZE } from "./limits.ts";
import { detectLayout, type FileLayout, HEAD_LENGTH } from "./parsers/detect-layout.ts";
import { createJsonDocumentParser, createJsonLinesParser } from "./parsers/json.ts";
import { JsonRecordReader } from "./parsers/json-records.ts";
import { findWrappedListStart } from "./parsers/json-scanner.ts";
import { countLines, type ParserState, type RecordParser } from "./parsers/record-parser.ts";
import { createTableParser } from "./parsers/table.ts";
import {
  createParseStatistics,
  describeExcessErrors,
  type ParsedBatch,
  type ParseStatistics,
  PostAccumulator,
} from "./post-accumulator.ts";

/** Reading stops once a file's invalid records outnumber its valid ones by this many. */
const MAX_EXCESS_INVALID_RECORDS = 10_000;

/** The state needed to resume a file in another task. The property names are serialised in ingest checkpoints. */
export interface FileProgress extends ParserState {
  /** The number of decoded characters that have been parsed. */
  offset: number;
  /** Undefined until the layout has been detected. */
  arrangement?: FileLayout;
  tally: ParseStatistics;
  /** Whether the first VALIDATION_SAMPLE_SIZE records passed validation. */
  hasPassedTrial?: boolean;
  /** Whether every long numeric id in that sample appears rounded. If so, such ids are replaced by derived ones. */
  hasRoundedIds?: boolean;
  dateOrder?: DateOrder;
  ignoresTimezoneFields?: boolean;
  /**
   * Once this is non-empty, posts are discarded: the pass only infers the date order, and the file is then read again.
   */
  openDates: DateOrderEvidence;
}

const createFileProgress = (dateOrder?: DateOrder, ignoresTimezoneFields?: boolean): FileProgress => ({
  offset: 0,
  line: 1,
  tally: createParseStatistics(),
  dateOrder,
  ignoresTimezoneFields,
  openDates: {},
});

/** Parses a file's text, which is supplied in chunks from its start even when resuming, and updates `progress`. */
class FileReader {
  private readonly accumulator: PostAccumulator;
  private readonly encodingValidator: EncodingValidator | undefined;
  private parser: RecordParser | undefined;
  private remainingSkipLength: number;
  private pendingText = "";
  private minParseLength: number;

  constructor(
    private readonly progress: FileProgress,
    timezone: string,
    private readonly options: ReadOptions,
  ) {
    const timeReader = new TimeReader(timezone, progress.dateOrder, options.dateOrder !== undefined);
    this.accumulator = new PostAccumulator(
      timeReader,
      progress.tally,
      progress.openDates,
      progress.ignoresTimezoneFields,
    );
    this.encodingValidator =
      options.encoding === undefined && progress.offset === 0 ? new EncodingValidator() : undefined;
    this.remainingSkipLength = progress.offset;
    this.minParseLength = progress.arrangement ? 0 : HEAD_LENGTH;
  }

  get hasAmbiguousDates(): boolean {
    return Object.keys(this.progress.openDates).length > 0;
  }

  /**
   * When true, no post has been drained, and the file must be read again with `ignoresTimezoneFields`: a column of
   * profile zones also holds values such as America/Chicago, which earlier records may have been converted with.
   */
  get hasProfileTimezones(): boolean {
    return this.accumulator.hasProfileTimezones;
  }

  appendText(text: string): void {
    this.pendingText += text.slice(this.remainingSkipLength);
    this.remainingSkipLength = Math.max(0, this.remainingSkipLength - text.length);
    if (this.pendingText.length >= this.minParseLength) this.parsePendingText(false);
  }

  /** Parses the complete records in `pendingText`. An unterminated final record is parsed only if `isLast`. */
  parsePendingText(isLast: boolean): void {
    const { progress } = this;
    this.parser ??= this.createParser();
    // JSON is UTF-8 by definition, so one undecodable line is only corruption. Excel's plain CSV is never UTF-8.
    const maxInvalidLines = typeof progress.arrangement === "string" ? 1 : 0;
    this.encodingValidator?.validate(this.pendingText, progress.line, maxInvalidLines);
    this.consumeText(this.parser.parse(this.pendingText, isLast));
    if (this.pendingText.length > MAX_RECORD_LENGTH && this.enterWrapper())
      this.consumeText(this.parser.parse(this.pendingText, isLast));
    if (this.pendingText.length > MAX_RECORD_LENGTH) {
      throw new InputError(`the record on line ${progress.line} is over ${MAX_RECORD_LENGTH / 2 ** 20} MB long`);
    }
    const { tally } = progress;
    if (tally.faults - tally.sound > MAX_EXCESS_INVALID_RECORDS) {
      throw new CorruptInputError(`${describeExcessErrors(tally)}, so reading stopped at line ${progress.line}`);
    }
    // Wait until the pending text has doubled, so that the total time spent rescanning a long record is linear.
    this.minParseLength = Math.min(2 * this.pendingText.length, MAX_RECORD_LENGTH + 1);
  }

  /**
   * Returns the posts and erasures that can be stored, or undefined while the validation sample is incomplete. Throws
   * an InputError if most records of the sample are invalid.
   */
  drainValidated(isEndOfFile: boolean): ParsedBatch | undefined {
    const { progress } = this;
    if (!progress.hasPassedTrial) {
      if (!isEndOfFile && progress.tally.sound + progress.tally.faults < VALIDATION_SAMPLE_SIZE) return undefined;
      const reason = describeExcessErrors(progress.tally);
      if (reason) throw new InputError(reason);
      progress.hasPassedTrial = true;
      const longIds = this.accumulator.posts.filter(({ id }) => isLongNumber(id));
      progress.hasRoundedIds = longIds.length > 1 && longIds.every(({ id }) => mayBeRounded(id));
    }
    if (this.hasAmbiguousDates) this.accumulator.posts = [];
    const batch = this.accumulator.drain();
    if (progress.hasRoundedIds) {
      for (const post of batch.posts) if (isLongNumber(post.id)) post.id = derivePostId(post, post.id);
    }
    return batch;
  }

  private consumeText(length: number): void {
    this.progress.offset += length;
    this.pendingText = this.pendingText.slice(length);
  }

  /** If `pendingText` starts with a wrapper object, advances to the first item of its list and returns true. */
  private enterWrapper(): boolean {
    const { progress } = this;
    if (typeof progress.arrangement !== "string" || progress.wrapper) return false;
    const start = findWrappedListStart(this.pendingText.slice(0, HEAD_LENGTH));
    if (start === undefined) return false;
    progress.line += countLines(this.pendingText, 0, start);
    progress.arrangement = "document";
    progress.wrapper = "list";
    this.consumeText(start);
    this.parser = this.createParser();
    return true;
  }

  private createParser(): RecordParser {
    const { progress, accumulator, options } = this;
    if (!progress.arrangement) {
      const { layout, start } = detectLayout(this.pendingText.slice(0, HEAD_LENGTH), options.columns);
      progress.arrangement = layout;
      progress.line += countLines(this.pendingText, 0, start, typeof layout === "string" ? "\n" : layout.newline);
      this.consumeText(start);
    }
    if (typeof progress.arrangement !== "string")
      return createTableParser(progress, progress.arrangement, accumulator, options.columns);
    const createJsonParser = progress.arrangement === "lines" ? createJsonLinesParser : createJsonDocumentParser;
    return createJsonParser(progress, new JsonRecordReader(accumulator, options.columns), accumulator);
  }
}

export interface ReadContext {
  /** Returns the file's bytes from its start. Called once for each pass over the file. */
  open(): Promise<Chunks>;
  timezone: string;
  options: ReadOptions;
  store(batch: ParsedBatch): Promise<void>;
  isTimeToYield(): boolean;
}

export type ReadResult = { report: Omit<FileReport, "name"> } | { progress: FileProgress };

/** Feeds `reader` and stores its posts until the file ends, is found to be corrupt, or it is time to yield. */
async function feedReader(context: ReadContext, reader: FileReader, progress: FileProgress) {
  const startOffset = progress.offset;
  const status: { isPaused?: boolean; corruption?: string } = {};
  const bytes = decompressChunks(await context.open(), (reason) => {
    status.corruption = reason;
  });
  try {
    for await (const text of decodeText(rejectUnsupportedFileType(bytes), context.options.encoding)) {
      reader.appendText(text);
      if (reader.hasProfileTimezones) return {};
      const batch = reader.drainValidated(false);
      if (!batch) continue;
      await context.store(batch);
      if (progress.offset > startOffset && context.isTimeToYield()) return { isPaused: true };
    }
    reader.parsePendingText(status.corruption === undefined);
  } catch (error) {
    // The readable part of a corrupt gzip file can be too short for layout detection; report the corruption instead.
    if (!(error instanceof (status.corruption ? InputError : CorruptInputError))) throw error;
    status.corruption ??= error.message;
  }
  return status;
}

function buildReport({ tally }: FileProgress, error?: string): ReadResult {
  const { faults, sound, ...report } = tally;
  if (error !== undefined) return { report: { ...report, error } };
  return { report: faults + sound > 0 ? report : { ...report, skipped: { "file with no records": 1 } } };
}

/**
 * Reads one file in any supported format, starting at `progress`. Returns the file's report, or the progress to resume
 * from if `isTimeToYield` returned true. An InputError becomes the report's `error`; other errors are thrown.
 */
export async function readFile(
  context: ReadContext,
  progress = createFileProgress(context.options.dateOrder),
): Promise<ReadResult> {
  try {
    const reader = new FileReader(progress, context.timezone, context.options);
    const { isPaused, corruption } = await feedReader(context, reader, progress);
    if (isPaused) return { progress };
    if (reader.hasProfileTimezones) return await readFile(context, createFileProgress(progress.dateOrder, true));
    const batch = reader.drainValidated(true) as ParsedBatch;
    if (reader.hasAmbiguousDates) {
      const dateOrder = inferDateOrder(progress.openDates);
      return await readFile(context, createFileProgress(dateOrder, progress.ignoresTimezoneFields));
    }
    await context.store(batch);
    return buildReport(progress, corruption ?? describeExcessErrors(progress.tally));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return buildReport(progress, error.message);
  }
}
