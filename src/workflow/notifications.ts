import { addDays } from "../core/dates.ts";
import { DIGEST_EVENT_COUNT, formatDigest } from "../core/events/digest.ts";
import { getLocalDay } from "../core/local-time.ts";
import { readEvents, retryOnMissingObject } from "../storage/days/day-reader.ts";
import { readDayRecord } from "../storage/days/day-records.ts";
import type { Run } from "../storage/runs/run-records.ts";
import { readSettings } from "../storage/settings.ts";
import type { Store } from "../storage/store.ts";

/** `hadInput` tells whether the day before a nightly run had posts. `mail` is its digest, if this run published it. */
export async function buildNightlyDigest(store: Store, run: Run) {
  const { timezone } = await readSettings(store.objects);
  const yesterday = addDays(getLocalDay(Date.parse(run.startedAt), timezone).date, -1);
  return retryOnMissingObject(async () => {
    const record = await readDayRecord(store.table, yesterday);
    const day = run.days?.published.includes(yesterday) ? record?.published : undefined;
    const events = day ? await readEvents(store, day, 1, Math.min(DIGEST_EVENT_COUNT, day.significantCount)) : [];
    const mail = day && { subject: `Burstline: ${yesterday}`, body: formatDigest(day, events) };
    return { hadInput: record !== undefined, mail };
  });
}
