// The Erase stage: brings the stored posts up to date before a run is planned. Plan then finds the changed days.

import { DAY_MS } from "../core/dates.ts";
import { getLocalDay } from "../core/local-time.ts";
import { listDayRecords } from "../storage/days/day-records.ts";
import { COUNTS_PREFIX, parseKeyDate } from "../storage/keys.ts";
import { migrateStore } from "../storage/migrations.ts";
import { listKeys } from "../storage/objects/object-store.ts";
import { listSegments } from "../storage/posts/segments.ts";
import { Journal } from "../storage/runs/journal.ts";
import { readSettings } from "../storage/settings.ts";
import type { Store } from "../storage/store.ts";
import { removeDay } from "./derived-data.ts";
import { applyErasures } from "./erasure/purge.ts";
import { redactDays } from "./erasure/redaction.ts";
import { reconcileSegments } from "./reconciliation/reconciler.ts";
import type { RunInput, Services } from "./task.ts";

/** Continues from `position`. Returns the next position if it yielded, and undefined once it has finished. */
type Phase = (position: string) => Promise<string | undefined>;

/**
 * Migrates the store, and removes expired, misread and erased posts. While `more` is true, the workflow calls it again
 * with the returned `after`, a cursor of the form `PHASE_INDEX POSITION`. The first call passes "".
 */
export async function runMaintenance({ run, after }: RunInput & { after: string }, services: Services) {
  const { objects, isTimeToYield } = services;
  const journal = new Journal(objects, run);
  const phases: Phase[] = [
    async () => ((await migrateStore(services, { isTimeToYield })) ? undefined : ""),
    async () => {
      if ((await journal.readRequest()).nightly) await expireDays(services, Date.now());
      return undefined;
    },
    async () => ((await reconcileSegments(objects, isTimeToYield)) ? undefined : ""),
    (position) => applyErasures(objects, journal, position, isTimeToYield),
    (position) => redactDays(services, position, isTimeToYield),
  ];
  const [firstPhase, firstPosition = ""] = after.split(" ");
  for (let phase = Number(firstPhase); phase < phases.length; phase++) {
    const nextPosition = await phases[phase](phase === Number(firstPhase) ? firstPosition : "");
    if (nextPosition !== undefined) return { more: true, after: `${phase} ${nextPosition}` };
  }
  return { more: false, after: "" };
}

/** Deletes the days that are older than the `retentionDays` setting, and their posts. */
async function expireDays(store: Store, now: number): Promise<void> {
  const { objects, table } = store;
  const { retentionDays, timezone } = await readSettings(objects);
  if (retentionDays === 0) return;
  const firstKeptDay = getLocalDay(now - retentionDays * DAY_MS, timezone);

  const recordedDates = (await listDayRecords(table, { to: firstKeptDay.date })).map(({ date }) => date);
  const countedDates = (await listKeys(objects, COUNTS_PREFIX)).map(parseKeyDate);
  for (const date of new Set([...recordedDates, ...countedDates])) {
    if (date < firstKeptDay.date) await removeDay(store, date);
  }
  // Delete the posts last: erasure finds a day's derived data through them.
  const expiredSegments = (await listSegments(objects)).filter(({ lastTime }) => lastTime < firstKeptDay.start);
  await objects.delete(expiredSegments.map(({ key }) => key));
}
