// The interface that the local and AWS backends implement. It has only type imports, so `--help` loads no backend.
import type { RunRequest } from "../storage/runs/request.ts";
import type { Store } from "../storage/store.ts";

export const DEFAULT_STORE = ".burstline";

export interface Execution {
  /** The run's id, by which its progress and its report are read from the store. */
  run: string;
  /** Resolves when the execution has ended, with the cause if Step Functions reports that it failed. */
  waitForEnd(): Promise<{ failure?: string }>;
}

/** A stream's store and its workflow, in a local directory or a deployed stack. */
export interface Backend extends Store {
  /** Identifies the backend in messages. */
  description: string;
  start(request: RunRequest): Promise<Execution>;
  close(): Promise<void>;
}

export interface LocalBackend extends Backend {
  /** Reflects other processes' writes and cleans up after killed ones. A long-lived reader calls it per request. */
  refresh(): Promise<void>;
}

export interface OpenOptions {
  /** Creates a local store that does not exist. Without it, a missing store is an InputError. */
  create?: boolean;
  /** Receives messages for the user, such as that a damaged table is being repaired. */
  onNotice?: NoticeListener;
}

export type NoticeListener = (message: string) => void;

/** The `--store` and `--stack` options. */
export interface Target {
  store?: string;
  stack?: string;
}
