// A tagged post file has one JSON line for each post, and a separate index from salient entities to byte ranges. Each
// generation has one file of its events' posts and, if the `tagging` setting is "all", one for each shard.

import { LRUCache } from "lru-cache";
import pMap from "p-map";
import { toEntityKey } from "../../core/entities/entity-key.ts";
import type { TaggedPost } from "../../core/event.ts";
import { buildPostUrl } from "../../core/posts/links.ts";
import { createHashMapCodec } from "../codecs/bucketed.ts";
import { checkFormat, DamagedObjectError, type FormatHeader, parseStoredJson } from "../codecs/format.ts";
import { buildEntityIndexKey } from "../keys.ts";
import { type ByteRange, type ObjectStore, requireObject } from "../objects/object-store.ts";

const FORMAT: FormatHeader = { name: "tagged-posts", version: 1 };
const HEADER_LINE = `${JSON.stringify({ format: FORMAT })}\n`;
const MAX_HEADER_LINE_BYTES = 256;

const entityIndexCodec = createHashMapCodec<ByteRange[]>("post-index", 1);

export class TaggedPostFileWriter {
  private readonly chunks = [Buffer.from(HEADER_LINE)];
  private size = HEADER_LINE.length;
  private readonly rangesByEntity = new Map<string, ByteRange[]>();
  private readonly indexedIds = new Set<string>();

  /** Appends `posts` and returns their byte range. */
  add(posts: TaggedPost[]): ByteRange {
    const start = this.size;
    let lines = "";
    for (const post of posts) {
      const line = `${JSON.stringify(post)}\n`;
      const range: ByteRange = [this.size, this.size + Buffer.byteLength(line)];
      if (!this.indexedIds.has(post.id)) this.indexPost(post, range);
      lines += line;
      this.size = range[1];
    }
    this.chunks.push(Buffer.from(lines));
    return [start, this.size];
  }

  async write(objects: ObjectStore, key: string): Promise<void> {
    await Promise.all([
      objects.put(key, this.chunks),
      entityIndexCodec.write(objects, buildEntityIndexKey(key), this.rangesByEntity),
    ]);
  }

  private indexPost(post: TaggedPost, range: ByteRange): void {
    this.indexedIds.add(post.id);
    for (const { name, salient } of post.entities) {
      if (!salient) continue;
      const key = toEntityKey(name);
      const ranges = this.rangesByEntity.get(key);
      if (!ranges) this.rangesByEntity.set(key, [range]);
      else if (ranges.at(-1) !== range) ranges.push(range);
    }
  }
}

function checkHeaderLine(head: Buffer, key: string): void {
  const headerLine = head.toString("utf8", 0, Math.max(0, head.indexOf("\n")));
  checkFormat(FORMAT, parseStoredJson<{ format: FormatHeader }>(headerLine, key)?.format, key);
}

/** Parses `bytes`, which were read from the byte range [start, end) of the file at `key`. */
function parsePostLines(bytes: Buffer, [start, end]: ByteRange, key: string): TaggedPost[] {
  if (bytes.length < end - start) throw new DamagedObjectError(key);
  const json = `[${bytes.toString().trimEnd().replaceAll("\n", ",")}]`;
  return parseStoredJson<TaggedPost[]>(json, key).map(addMissingUrl);
}

/** The files are immutable, so each header is checked once. */
const checkedKeys = new LRUCache<string, true>({ max: 10_000 });

export async function readPostRange(objects: ObjectStore, key: string, range: ByteRange): Promise<TaggedPost[]> {
  if (range[0] === range[1]) return [];
  if (!checkedKeys.has(key))
    checkHeaderLine(requireObject(await objects.getRange(key, 0, MAX_HEADER_LINE_BYTES), key), key);
  checkedKeys.set(key, true);
  return parsePostLines(requireObject(await objects.getRange(key, ...range), key), range, key);
}

/** Reads a whole file. Returns a function that parses the posts in a byte range or, by default, all of them. */
export async function readTaggedPostFile(objects: ObjectStore, key: string) {
  const bytes = requireObject(await objects.get(key), key);
  checkHeaderLine(bytes, key);
  return (range: ByteRange = [bytes.indexOf("\n") + 1, bytes.length]) =>
    parsePostLines(bytes.subarray(...range), range, key);
}

/** The distinct byte ranges, in file order, of the posts in which any of `aliasKeys` is salient. */
export async function findEntityPosts(objects: ObjectStore, key: string, aliasKeys: string[]): Promise<ByteRange[]> {
  const rangesByAlias = await pMap(aliasKeys, (aliasKey) =>
    entityIndexCodec.lookUp(objects, buildEntityIndexKey(key), aliasKey),
  );
  return [...new Map(rangesByAlias.flatMap((ranges) => ranges ?? []))].sort(([a], [b]) => a - b);
}

/** Release 0.1.0 stored no `url`. */
export function addMissingUrl(post: TaggedPost): TaggedPost {
  return post.url === undefined ? { ...post, url: buildPostUrl({ ...post, time: Date.parse(post.createdAt) }) } : post;
}
