// The interface between the workflow's tasks and their host: their inputs, and the services that they can use.
// Inputs and outputs contain keys and counts, never data.
import { z } from "zod";
import type { Store } from "../storage/store.ts";

const indexSchema = z.number().int().nonnegative();

/** `run` is the name of the run state machine's execution. */
export const runInputSchema = z.object({ run: z.string().regex(/^[\w-]{1,80}$/) });
export const planInputSchema = runInputSchema.extend({ generation: z.string() });
export const dayInputSchema = planInputSchema.extend({ date: z.iso.date() });
export const shardInputSchema = dayInputSchema.extend({ shard: indexSchema });

export type RunInput = z.infer<typeof runInputSchema>;
export type PlanInput = z.infer<typeof planInputSchema>;
export type DayInput = z.infer<typeof dayInputSchema>;
export type ShardInput = z.infer<typeof shardInputSchema>;

/** The integers from 0 to `count` - 1: the items of a Map state over shards or batches. */
export const listIndices = (count: number): number[] => Array.from({ length: count }, (_, index) => index);

export interface Mailer {
  send(subject: string, body: string): Promise<void>;
}

/** The dependencies that are injected into each task. */
export interface Services extends Store {
  /** Absent when the stream has no subscribers. */
  mailer?: Mailer;
  /** Returns true when a long task should save its position and return, well before the Lambda timeout. */
  isTimeToYield(): boolean;
}

/** The services that outlive one invocation. */
export type Resources = Omit<Services, "isTimeToYield">;

export type TaskOutcome = { input: unknown; durationMs: number } & ({ output: unknown } | { error: unknown });

/** The environment in which a handler runs: Lambda or the local backend. */
export interface Host {
  /** The function's name in `functions/`. */
  name: string;
  resources: Resources;
  /** Writes logs and metrics. */
  report?(outcome: TaskOutcome): void;
}

export interface LambdaContext {
  memoryLimitInMB: string;
  getRemainingTimeInMillis(): number;
  /** Passed by the local backend. On Lambda, the host is built from environment variables. */
  host?: Host;
}

export type Handler<Output = unknown> = (input: unknown, context: LambdaContext) => Promise<Output>;
