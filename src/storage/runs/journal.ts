// A run's journal: the entries that its tasks write for later tasks, the progress display and the run report.
import pMap from "p-map";
import { createJsonCodec } from "../codecs/json.ts";
import { buildBatchReportsPrefix, buildJournalPrefix } from "../keys.ts";
import { listKeys, type ObjectStore } from "../objects/object-store.ts";
import { type BatchReport, batchReportCodec } from "./input-files.ts";
import type { RunRequest } from "./request.ts";

export type PublishOutcome = "published" | "superseded" | "failed";

/** The value type of each kind of entry. */
interface JournalEntries {
  request: RunRequest;
  /** The names of the tombstone lists that the run is applying, by pass. */
  erasing: string[];
  /** The number of erased posts, by segment. */
  erased: number;
  /** Other posts with the text of one that was erased, by segment. */
  "same-text": { id: string; createdAt: string }[];
  /** The plan's dates, by generation. A Plan task that ran twice writes two entries. */
  planned: { count: string[]; detect: string[]; continueFrom?: string };
  /** A marker for each detected date. */
  detected: null;
  /** The error message, by date or by batch index. */
  failures: string;
  /** The outcome of each date, by the index of the first date that the Publish task processed. */
  outcomes: Record<string, PublishOutcome>;
}

export const UNKNOWN_CAUSE = "The task stopped without reporting an error";

const READ_CONCURRENCY = 16;

const entryCodec = createJsonCodec<unknown>("journal-entry", 1);

/** Entry names are deterministic, so a task that runs twice overwrites its own entries. */
export class Journal {
  constructor(
    private readonly objects: ObjectStore,
    private readonly run: string,
  ) {}

  write<Kind extends keyof JournalEntries>(kind: Kind, name: string, value: JournalEntries[Kind]): Promise<void> {
    return entryCodec.write(this.objects, buildJournalPrefix(this.run, kind) + name, value);
  }

  async writeOnce<Kind extends keyof JournalEntries>(
    kind: Kind,
    name: string,
    value: JournalEntries[Kind],
  ): Promise<void> {
    await this.objects.create(buildJournalPrefix(this.run, kind) + name, entryCodec.encode(value));
  }

  writeRequest(request: RunRequest): Promise<void> {
    return this.write("request", "given", request);
  }

  async listNames(kind: keyof JournalEntries): Promise<string[]> {
    const prefix = buildJournalPrefix(this.run, kind);
    return (await listKeys(this.objects, prefix)).map((key) => key.slice(prefix.length));
  }

  async read<Kind extends keyof JournalEntries>(kind: Kind): Promise<Map<string, JournalEntries[Kind]>> {
    const readEntry = async (name: string) =>
      [
        name,
        (await entryCodec.read(this.objects, buildJournalPrefix(this.run, kind) + name)) as JournalEntries[Kind],
      ] as const;
    return new Map(await pMap(await this.listNames(kind), readEntry, { concurrency: READ_CONCURRENCY }));
  }

  async readRequest(): Promise<RunRequest> {
    return (await entryCodec.read(this.objects, `${buildJournalPrefix(this.run, "request")}given`)) as RunRequest;
  }

  async readBatchReports(): Promise<BatchReport[]> {
    const keys = await listKeys(this.objects, buildBatchReportsPrefix(this.run));
    return pMap(keys, (key) => batchReportCodec.read(this.objects, key), { concurrency: READ_CONCURRENCY });
  }
}
