// File system helpers for local stores: fsync, and temporary file names that identify their owning process.
import { randomUUID } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { open } from "node:fs/promises";

const OWNED_NAME = /^(\d+)\.(\d*)\.(\d+-\d+)\./;

/** Identifies a directory on this machine. It survives a rename or a bind mount, and differs in a copy. */
export function getDirectoryId(directory: string): string {
  const { dev, ino } = statSync(directory, { bigint: true });
  return `${dev}-${ino}`;
}

/** Fields 3 and 22 of Linux's /proc/PID/stat. Both are empty on other systems. */
function readProcessStatus(pid: number | "self"): { state: string; startTime: string } {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return { state: fields[0], startTime: fields[19] };
  } catch {
    return { state: "", startTime: "" };
  }
}

function hasProcess(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

let ownStartTime: string | undefined;

/** A unique file name that binds a file in `directory` to this process: `PID.START_TIME.DIRECTORY_ID.UUID`. */
export function createOwnedName(directory: string): string {
  ownStartTime ??= readProcessStatus("self").startTime;
  return [process.pid, ownStartTime, getDirectoryId(directory), randomUUID()].join(".");
}

/**
 * Whether the process that named a file in `directory` can still use it. False for a zombie, for a process id that was
 * reused after a reboot or in a container, and in a copy of the directory. Release 0.1.0 wrote only `PID.UUID`.
 */
export function isOwnerAlive(directory: string, name: string): boolean {
  const pid = Number.parseInt(name, 10);
  const { state, startTime } = readProcessStatus(pid);
  if (!hasProcess(pid) || state === "Z") return false;
  const [, , ownerStartTime, directoryId] = OWNED_NAME.exec(name) ?? [];
  if (directoryId === undefined) return pid !== process.pid;
  return directoryId === getDirectoryId(directory) && (startTime === "" || startTime === ownerStartTime);
}

/** Flushes a file's content, or a directory's entries, to the disk. */
export async function syncPath(path: string): Promise<void> {
  // Windows cannot flush a read-only handle or a directory.
  if (process.platform === "win32") return;
  const handle = await open(path, "r");
  await handle.sync().finally(() => handle.close());
}
