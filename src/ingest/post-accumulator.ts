// Collects the posts and erasures that parsed records yield, and counts the records that are skipped.
import type { Erasure, Post } from "../core/posts/post.ts";
import type { FileReport } from "../storage/runs/input-files.ts";
import { type DateOrderEvidence, recordAmbiguousDate } from "./fields/date-order.ts";
import { parsePostId } from "./fields/identifiers.ts";
import { normalisePost } from "./fields/post.ts";
import { AmbiguousDate, type TimeReader } from "./fields/time.ts";
import { VALIDATION_SAMPLE_SIZE } from "./limits.ts";
import type { RecordSink } from "./parsers/record-parser.ts";
import {
  BLANK_LINE,
  Deletion,
  InvalidRecord,
  type ParsedRecord,
  PROFILE_TIMEZONE,
  type RawPost,
  SkippedRecord,
} from "./records.ts";

const MAX_REPORTED_PROBLEMS = 10;

/** Running counts for one file or stream. The property names are serialised in ingest checkpoints. */
export interface ParseStatistics extends Omit<FileReport, "name" | "error"> {
  /** The number of invalid records. */
  faults: number;
  /** The number of valid records, including skipped ones but not blank lines. */
  sound: number;
}

export const createParseStatistics = (): ParseStatistics => ({
  posts: 0,
  deletions: 0,
  skipped: {},
  problems: [],
  faults: 0,
  sound: 0,
});

function countSkippedRecord(statistics: ParseStatistics, skippedRecord: SkippedRecord, line: number): void {
  statistics.skipped[skippedRecord.reason] = (statistics.skipped[skippedRecord.reason] ?? 0) + 1;
  if (skippedRecord instanceof InvalidRecord) {
    if (statistics.faults++ < MAX_REPORTED_PROBLEMS) statistics.problems.push({ line, reason: skippedRecord.reason });
  } else if (skippedRecord !== BLANK_LINE) statistics.sound++;
}

/** Returns an error message with the most frequent reason if invalid records outnumber valid ones. */
export function describeExcessErrors(statistics: ParseStatistics): string | undefined {
  const { faults: invalidCount, sound: validCount, problems, skipped } = statistics;
  if (invalidCount <= validCount) return undefined;
  const { line, reason } = problems.reduce((a, b) => (skipped[b.reason] > skipped[a.reason] ? b : a));
  const hint = reason.startsWith("no field")
    ? "; expected id, created_at, user and text, or name others with --columns"
    : "";
  return `${invalidCount} of ${invalidCount + validCount} records are unreadable (line ${line}: ${reason})${hint}`;
}

const DELETION_WITHOUT_ID = new InvalidRecord("deletion notice with no id");

export interface ParsedBatch {
  posts: Post[];
  erasures: Erasure[];
}

/** Normalises records into posts and erasures, and holds them until `drain` is called. */
export class PostAccumulator implements RecordSink {
  posts: Post[] = [];
  erasures: Erasure[] = [];
  /** Set when one of the first VALIDATION_SAMPLE_SIZE records has the zone of an author's profile in a zone field. */
  hasProfileTimezones = false;

  constructor(
    private readonly timeReader: TimeReader,
    private readonly statistics: ParseStatistics,
    private readonly dateOrderEvidence: DateOrderEvidence = {},
    private readonly ignoresTimezoneFields = false,
  ) {}

  addRecord(record: ParsedRecord, line: number, format: string): void {
    let skippedRecord: SkippedRecord | undefined;
    if (record instanceof SkippedRecord) skippedRecord = record;
    else if (record instanceof Deletion) skippedRecord = this.addDeletion(record);
    else skippedRecord = this.addPost(record, line);

    if (skippedRecord) countSkippedRecord(this.statistics, skippedRecord, line);
    else {
      this.statistics.sound++;
      this.statistics.format ??= format;
    }
  }

  /** Removes and returns the accumulated posts and erasures, and adds their counts to the statistics. */
  drain(): ParsedBatch {
    const { posts, erasures } = this;
    this.posts = [];
    this.erasures = [];
    this.statistics.posts += posts.length;
    this.statistics.deletions += erasures.length;
    return { posts, erasures };
  }

  private addDeletion(deletion: Deletion): SkippedRecord | undefined {
    const id = parsePostId(deletion.id);
    if (id === "") return DELETION_WITHOUT_ID;
    this.erasures.push(deletion.target === "post" ? { post: id } : { author: id });
    return undefined;
  }

  private addPost(rawPost: RawPost, line: number): SkippedRecord | undefined {
    if (this.ignoresTimezoneFields) rawPost.timezone = undefined;
    if (
      rawPost.timezone === PROFILE_TIMEZONE &&
      this.statistics.sound + this.statistics.faults < VALIDATION_SAMPLE_SIZE
    ) {
      this.hasProfileTimezones = true;
    }
    const post = normalisePost(rawPost, this.timeReader);
    if (post instanceof SkippedRecord) return post;
    if (post instanceof AmbiguousDate) recordAmbiguousDate(this.dateOrderEvidence, post, line);
    else this.posts.push(post);
    return undefined;
  }
}
