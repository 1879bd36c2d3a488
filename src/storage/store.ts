import type { ObjectStore } from "./objects/object-store.ts";
import type { Table } from "./table/table.ts";

/** The object store and the table that hold one stream's data. */
export interface Store {
  objects: ObjectStore;
  table: Table;
}
