// Formats that belong to no platform: Burstline's plain format, and any object with recognised property names.
import type { ReadOptions } from "../../core/posts/read-options.ts";
import { type Columns, findColumns } from "../fields/columns.ts";
import { isUrlOfPost } from "../fields/identifiers.ts";
import { readRow } from "../fields/row.ts";
import { InvalidRecord } from "../records.ts";
import { isObject, type Json, type JsonFormat } from "./format.ts";

export const plainFormat: JsonFormat = {
  name: "plain posts",
  matches: (post) =>
    typeof post.user === "string" &&
    post.id !== undefined &&
    post.created_at !== undefined &&
    post.text !== undefined &&
    post.full_text === undefined &&
    post.extended_tweet === undefined &&
    post.note_tweet === undefined &&
    post.retweeted_status === undefined,
  read(post) {
    const userId = post.user_id ?? post.author_id;
    const handle = post.screen_name ?? post.handle ?? post.username;
    const account = (userId ?? handle) === undefined ? undefined : { id: userId ?? post.user, handle };
    const url = post.permalink ?? (isUrlOfPost(post.url, post.id) ? post.url : undefined);
    return { id: post.id, time: post.created_at, user: post.user, account, text: post.text, url };
  },
};

const MAX_FLATTEN_DEPTH = 4;
const MAX_CACHED_SHAPES = 256;

function flattenObject(record: Json, prefix: string, depth: number, names: string[], values: unknown[]): void {
  for (const name in record) {
    const value = record[name];
    if (!isObject(value)) {
      names.push(prefix + name);
      values.push(value);
    } else if (depth < MAX_FLATTEN_DEPTH && !Array.isArray(value))
      flattenObject(value, `${prefix + name}.`, depth + 1, names, values);
  }
}

/** The fallback format. Flattens an object into a row with columns named `text`, `user.name` and so on. */
export function createNamedFieldsFormat(columnOverrides: ReadOptions["columns"]): JsonFormat {
  const columnsByShape = new Map<string, Columns | string>();
  return {
    name: "JSON with named fields",
    matches: () => true,
    read(record) {
      const names: string[] = [];
      const values: unknown[] = [];
      flattenObject(record, "", 1, names, values);
      const shape = names.join("\n");
      let columns = columnsByShape.get(shape);
      if (columns === undefined) {
        // The `user` and `id` fields named by --columns are optional in an individual record.
        const missingNames = [columnOverrides?.user, columnOverrides?.id].filter(
          (name) => name !== undefined && !names.includes(name),
        );
        columns = findColumns([...names, ...(missingNames as string[])], columnOverrides);
        if (columnsByShape.size === MAX_CACHED_SHAPES) columnsByShape.clear();
        columnsByShape.set(shape, columns);
      }
      return typeof columns === "string" ? new InvalidRecord(columns) : readRow(values, columns);
    },
  };
}
