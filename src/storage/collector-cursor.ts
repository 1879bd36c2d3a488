// The position from which the Bluesky collector resumes.
import { createJsonCodec } from "./codecs/json.ts";
import { COLLECTOR_CURSOR_KEY } from "./keys.ts";
import type { ObjectStore } from "./objects/object-store.ts";

export interface Cursor {
  /** Microseconds since 1970, by the server's clock. Every event received up to this time is stored. */
  time: number;
  /** The maximum observed delay of an out-of-order event, in microseconds. */
  lateness: number;
  /** The events stored just before `time`. The server resends them on resumption, and they are then skipped. */
  recent: [hash: number, time: number][];
}

const cursorCodec = createJsonCodec<Cursor>("collector-cursor", 1);

export const findCursor = (objects: ObjectStore) => cursorCodec.find(objects, COLLECTOR_CURSOR_KEY);

export const saveCursor = (objects: ObjectStore, cursor: Cursor) =>
  cursorCodec.write(objects, COLLECTOR_CURSOR_KEY, cursor);
