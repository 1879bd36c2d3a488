// Labelling outside the dashboard: builds the rows of a sheet to fill in, and resolves completed rows to labels.
import pMap from "p-map";
import { InputError } from "../core/errors.ts";
import type { Event } from "../core/event.ts";
import type { Label } from "../core/significance/labels.ts";
import type { LabelRow } from "../ingest/label-file.ts";
import { findEvent, readEventPosts, retryOnMissingObject } from "../storage/days/day-reader.ts";
import type { Store } from "../storage/store.ts";
import { buildEventLabel } from "./labels.ts";

const MAX_SAMPLE_POSTS = 4;
const READ_CONCURRENCY = 8;

/** An event with sample post texts. It omits the score, which would bias the labeller. */
export type SheetRow = Pick<Event, "id" | "date" | "terms" | "postCount"> & { verdict: null; posts: string[] };

export function readSheetRows(store: Store, events: Event[]): Promise<SheetRow[]> {
  const readRow = ({ id, date, terms, postCount }: Event) =>
    retryOnMissingObject(async () => {
      const ref = await findEvent(store, id);
      const posts = ref ? await readEventPosts(store, ref) : [];
      const texts = posts.slice(0, MAX_SAMPLE_POSTS).map(({ text }) => text);
      return { id, verdict: null, date, terms, postCount, posts: texts };
    });
  return pMap(events, readRow, { concurrency: READ_CONCURRENCY });
}

/** @throws InputError if a row has the id of no published event. */
export async function resolveLabelRows(store: Store, rows: LabelRow[]) {
  const resolveRow = async (row: Exclude<LabelRow, { salienceLabel: unknown }>): Promise<Label> => {
    if ("label" in row) return row.label;
    const { location, id, labeller, verdict } = row;
    const label = await buildEventLabel(store, id, { labeller, verdict });
    if (label) return label;
    throw new InputError(`${location}: there is no event ${id}. An id can change when its day is detected again.`);
  };
  const significanceRows = rows.flatMap((row) => ("salienceLabel" in row ? [] : row));
  return {
    significanceLabels: await pMap(significanceRows, resolveRow, { concurrency: READ_CONCURRENCY }),
    salienceLabels: rows.flatMap((row) => ("salienceLabel" in row ? row.salienceLabel : [])),
  };
}
