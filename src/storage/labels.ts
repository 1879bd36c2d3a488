// The repositories of significance labels and salience labels.
import pMap from "p-map";
import type { DateRange } from "../core/dates.ts";
import type { SalienceLabel } from "../core/entities/salience-label.ts";
import { computeFingerprint } from "../core/fingerprint.ts";
import type { Label } from "../core/significance/labels.ts";
import { createJsonCodec } from "./codecs/json.ts";
import { LABELS_PREFIX } from "./keys.ts";
import type { ObjectStore } from "./objects/object-store.ts";
import { readDocuments, updateDocument } from "./revisions.ts";

const WRITE_CONCURRENCY = 8;

interface DatedLabel {
  date: string;
  labelledAt: string;
}

const getMonth = (date: string) => date.slice(0, 7);

/** Labels of one date for which `getIdentity` returns equal values replace each other. */
function createLabelRepository<L extends DatedLabel>(kind: string, getIdentity: (label: L) => unknown) {
  const prefix = `${LABELS_PREFIX}${kind}/`;
  const codec = createJsonCodec<Record<string, L>>(`${kind}-labels`, 1);

  async function writeLabels(objects: ObjectStore, labels: L[], shouldReplace: (stored: L, label: L) => boolean) {
    const writeMonth = (month: string) =>
      updateDocument(objects, codec, prefix + month, (current) => {
        const labelsById = new Map(Object.entries(current ?? {}));
        for (const label of labels.filter(({ date }) => getMonth(date) === month)) {
          const id = `${label.date}#${computeFingerprint(getIdentity(label))}`;
          const stored = labelsById.get(id);
          if (!stored || shouldReplace(stored, label)) labelsById.set(id, label);
        }
        return Object.fromEntries([...labelsById].sort(([a], [b]) => (a < b ? -1 : 1)));
      });
    await pMap(new Set(labels.map(({ date }) => getMonth(date))), writeMonth, { concurrency: WRITE_CONCURRENCY });
  }

  return {
    /** Each label replaces the stored one of the same identity. */
    saveLabels: (objects: ObjectStore, labels: L[]) => writeLabels(objects, labels, () => true),

    /** As `saveLabels`, but keeps a stored label whose `labelledAt` is the same or later. */
    mergeLabels: (objects: ObjectStore, labels: L[]) =>
      writeLabels(objects, labels, (stored, label) => Date.parse(label.labelledAt) > Date.parse(stored.labelledAt)),

    /** In date order, both ends included. */
    async listLabels(objects: ObjectStore, { from = "0000-01-01", to = "9999-12-31" }: DateRange = {}): Promise<L[]> {
      const isInRange = (key: string) => {
        const month = key.slice(prefix.length);
        return /^\d{4}-\d\d$/.test(month) && month >= getMonth(from) && month <= getMonth(to);
      };
      const months = await readDocuments(objects, codec, prefix, isInRange);
      return months.flatMap((labels) => Object.values(labels)).filter(({ date }) => date >= from && date <= to);
    },
  };
}

/** A label replaces the same labeller's earlier label for the same set of posts. */
export const { saveLabels, mergeLabels, listLabels } = createLabelRepository<Label>("significance", (label) => [
  label.labeller,
  label.postIds.toSorted(),
]);

/** A label replaces the same labeller's earlier label for the same post. */
export const {
  saveLabels: saveSalienceLabels,
  mergeLabels: mergeSalienceLabels,
  listLabels: listSalienceLabels,
} = createLabelRepository<SalienceLabel>("salience", ({ postId, labeller }) => [postId, labeller]);
