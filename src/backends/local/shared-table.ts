// Shares a store's table between processes. LevelDB allows one process per directory, so the first to acquire the lock
// becomes the leader and serves the table to the others. When the leader exits, one of them takes over.
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../../core/errors.ts";
import { getDirectoryId } from "../../storage/objects/local-files.ts";
import type { NoticeListener } from "../backend.ts";
import type { StoreLayout } from "./layout.ts";
import {
  COMPACT_COMMAND,
  checkCommandResponse,
  createTableClient,
  type LeaderRecord,
  postRequest,
  SYNC_COMMAND,
  sendTableOperation,
  type TableAddress,
} from "./table-client.ts";
import type { TableListener } from "./table-listener.ts";

const WRITE_TARGET_PATTERN = /\.(PutItem|BatchWriteItem)$/;
const ELECTION_TIMEOUT_MS = 30_000;
const ELECTION_RETRY_INTERVAL_MS = 20;
const PROBE_TIMEOUT_MS = 2_000;
const MAX_SEND_ATTEMPTS = 20;

/** Returns the address in the leader record, if the record has the expected `directoryId` and its process responds. */
async function findLeader(
  layout: StoreLayout,
  getExpectedId: () => string | undefined,
): Promise<TableAddress | undefined> {
  try {
    const record: LeaderRecord = JSON.parse(readFileSync(layout.leaderRecord, "utf8"));
    if (record.directoryId !== getExpectedId()) return undefined;
    await sendTableOperation(record, "DescribeTable", {}, AbortSignal.timeout(PROBE_TIMEOUT_MS));
    return record;
  } catch {
    // The record is missing, or is a stale one from a process that crashed.
    return undefined;
  }
}

export async function openSharedTable(layout: StoreLayout, onNotice?: NoticeListener) {
  let server: TableListener | undefined;
  let isClosed = false;

  async function findOrBecomeLeader(): Promise<TableAddress> {
    for (
      const deadline = Date.now() + ELECTION_TIMEOUT_MS;
      Date.now() < deadline;
      await sleep(ELECTION_RETRY_INTERVAL_MS)
    ) {
      if (isClosed) throw new Error("The store has been closed");
      const leader = server?.address ?? (await findLeader(layout, () => getDirectoryId(layout.lock)));
      if (leader) return leader;
      server = await (await import("./table-leader.ts")).tryToBecomeLeader(layout, onNotice);
      if (server) return server.address;
      // A leader with no `directoryId` is release 0.1.0. It writes labels to the table, where they are no longer read.
      if (await findLeader(layout, () => undefined)) {
        throw new InputError(`An earlier release of Burstline holds ${layout.lock}. Stop that command, and try again.`);
      }
    }
    throw new Error(
      `Another process holds ${layout.lock} and did not respond within ${ELECTION_TIMEOUT_MS / 1000} s. Resume or stop any suspended burstline command.`,
    );
  }

  let leaderAddress = findOrBecomeLeader();
  await leaderAddress;

  async function sendToLeader(target: string, body: string | Uint8Array) {
    for (let attempt = 0; attempt < MAX_SEND_ATTEMPTS; attempt++) {
      const attemptedAddress = leaderAddress;
      const response = await attemptedAddress.then((address) => postRequest(address, target, body)).catch(() => {});
      if (response && response.statusCode !== 403) return response;
      if (leaderAddress === attemptedAddress) leaderAddress = findOrBecomeLeader();
      await leaderAddress;
    }
    throw new Error(`${target} failed on the local table: the connection was lost in ${MAX_SEND_ATTEMPTS} attempts`);
  }

  const runCommand = async (command: string) => checkCommandResponse(command, await sendToLeader(command, ""));

  return {
    table: createTableClient(async (target, body) => {
      const response = await sendToLeader(target, body);
      // Callers delete objects once a write has succeeded, so the write must be durable before it returns.
      if (response.statusCode === 200 && WRITE_TARGET_PATTERN.test(target)) await runCommand(SYNC_COMMAND);
      return response;
    }),
    /** Rewrites the database's files without the items that have been deleted. */
    compact: () => runCommand(COMPACT_COMMAND),
    async close() {
      isClosed = true;
      await leaderAddress.catch(() => {});
      await server?.close();
    },
  };
}
