// A process claims the key prefix of each of its runs and uploads with an empty file under visits/. A prefix that no
// live process claims was left by a killed one, and can be deleted without affecting work in progress.
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { computeFingerprint } from "../../core/fingerprint.ts";
import { createOwnedName, isOwnerAlive, syncPath } from "../../storage/objects/local-files.ts";
import type { Store } from "../../storage/store.ts";
import { deleteAbandonedObjects, interruptAbandonedRuns } from "../../workflow/clean-up.ts";

const CLAIM_SEPARATOR = "@";

function listClaimFiles(directory: string): string[] {
  return existsSync(directory) ? readdirSync(directory).filter((name) => /^\d+\./.test(name)) : [];
}

export function listLiveClaims(directory: string): string[] {
  return listClaimFiles(directory).filter((name) => isOwnerAlive(directory, name));
}

/** Whether one of the claims covers a key prefix. A file written by release 0.1.0 has no prefix, and covers all. */
export function isPrefixClaimed(claims: string[], prefix: string): boolean {
  const hash = computeFingerprint(prefix);
  return claims.some((name) => (name.split(CLAIM_SEPARATOR)[1] ?? hash) === hash);
}

/** The claims of one open backend. */
export class Session {
  private readonly claimsByPrefix = new Map<string, string>();

  constructor(private readonly directory: string) {}

  /** Call it before the first write under `prefix`, which is `work/RUN/` or `uploads/ID/`. */
  async claimPrefix(prefix: string): Promise<void> {
    if (this.claimsByPrefix.has(prefix)) return;
    mkdirSync(this.directory, { recursive: true });
    const name = createOwnedName(this.directory) + CLAIM_SEPARATOR + computeFingerprint(prefix);
    writeFileSync(join(this.directory, name), "");
    this.claimsByPrefix.set(prefix, name);
    // After a power failure, this file is the only evidence that a run record must be marked as interrupted.
    await syncPath(this.directory);
  }

  /** Whether any process, this one included, has a run or an upload in progress. */
  hasLiveClaims(): boolean {
    return listLiveClaims(this.directory).length > 0;
  }

  /** Releases `prefixes` (by default, all claims of this session), and cleans up after them and killed processes. */
  async releaseClaims(store: Store, prefixes = [...this.claimsByPrefix.keys()]): Promise<void> {
    const released = prefixes.flatMap((prefix) => this.claimsByPrefix.get(prefix) ?? []);
    for (const prefix of prefixes) this.claimsByPrefix.delete(prefix);
    const listActiveClaims = () => listLiveClaims(this.directory).filter((name) => !released.includes(name));
    const isInUse = (prefix: string) => isPrefixClaimed(listActiveClaims(), prefix);
    const allClaims = listClaimFiles(this.directory);
    const activeClaims = listActiveClaims();
    const staleClaims = allClaims.filter((name) => !activeClaims.includes(name));
    if (staleClaims.length === 0 && activeClaims.length > 0) return;

    const hadObjects = await deleteAbandonedObjects(store.objects, isInUse);
    if (hadObjects || staleClaims.length > 0) await interruptAbandonedRuns(store.table, isInUse);
    for (const name of staleClaims) rmSync(join(this.directory, name), { force: true });
  }
}
