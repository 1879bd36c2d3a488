// Finds the input files under a list of paths, and uploads them to a backend's object store for a run to read.
import { accessSync, constants, createReadStream, existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { addAbortSignal } from "node:stream";
import { getSystemErrorMap } from "node:util";
import pMap from "p-map";
import { getErrorMessage, InputError } from "../core/errors.ts";
import { isIgnoredPath } from "../ingest/ignored-paths.ts";
import { buildUploadKey, createUploadsPrefix } from "../storage/keys.ts";
import { deletePrefix, type ObjectStore } from "../storage/objects/object-store.ts";
import { getStoreLayout } from "./local/layout.ts";

export const STANDARD_INPUT = "-";
const UPLOAD_CONCURRENCY = 8;
const CHUNK_BYTES = 2 ** 20;

export interface InputFiles {
  paths: string[];
  /** The entries of the directories that are not post files, such as documentation and media. Excludes hidden files. */
  ignoredPaths: string[];
}

export interface UploadOptions {
  signal: AbortSignal;
  /** Called as the upload of each file starts. */
  onUploadProgress?(index: number, fileCount: number): void;
  /** Called after the last progress report, also if the upload fails. */
  onProgressEnd?(): void;
}

const isStore = (directory: string) =>
  existsSync(getStoreLayout(directory).lock) && existsSync(getStoreLayout(directory).objects);

function statReadablePath(path: string) {
  try {
    accessSync(path, constants.R_OK);
    return statSync(path);
  } catch (error) {
    const cause = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1];
    throw new InputError(`Cannot read ${path}: ${cause ?? getErrorMessage(error)}`);
  }
}

/**
 * Expands `inputPaths` recursively to distinct files, skipping stores.
 * @throws InputError if a path is missing or unreadable, or if there is no file.
 */
export function findInputFiles(inputPaths: string[]): InputFiles {
  const paths = new Set<string>();
  const ignoredPaths: string[] = [];
  // Symbolic links can form cycles.
  const visitedDirectories = new Set<string>();

  function walkDirectory(directory: string, root: string): void {
    if (visitedDirectories.has(realpathSync(directory)) || isStore(directory)) return;
    visitedDirectories.add(realpathSync(directory));
    for (const name of readdirSync(directory).sort()) {
      const path = join(directory, name);
      const isDirectory = statSync(path, { throwIfNoEntry: false })?.isDirectory();
      // A directory is ignored if a post file inside it would be.
      if (isIgnoredPath(relative(root, isDirectory ? join(path, "posts.jsonl") : path))) {
        if (!name.startsWith(".")) ignoredPaths.push(path);
      } else if (statReadablePath(path).isFile()) paths.add(path);
      else if (isDirectory) walkDirectory(path, root);
    }
  }

  for (const path of inputPaths) {
    if (path !== STANDARD_INPUT && statReadablePath(path).isDirectory()) walkDirectory(path, path);
    else paths.add(path);
  }
  if (paths.size === 0) throw new InputError(`There are no files of posts in ${inputPaths.join(", ")}.`);
  return { paths: [...paths], ignoredPaths };
}

/** Uploads the files under a new key prefix, and returns that prefix. A failed upload leaves no objects. */
export async function uploadInputFiles(
  objects: ObjectStore,
  paths: string[],
  { signal, onUploadProgress, onProgressEnd }: UploadOptions,
): Promise<string> {
  const prefix = createUploadsPrefix();
  const uploadFile = async (path: string, index: number) => {
    signal.throwIfAborted();
    onUploadProgress?.(index, paths.length);
    const isPiped = path === STANDARD_INPUT;
    const body = isPiped ? process.stdin : createReadStream(path, { highWaterMark: CHUNK_BYTES });
    await objects.putStream(
      buildUploadKey(prefix, index, isPiped ? "standard input" : path),
      addAbortSignal(signal, body),
    );
  };
  try {
    await pMap(paths, uploadFile, { concurrency: UPLOAD_CONCURRENCY });
    return prefix;
  } catch (error) {
    await deletePrefix(objects, prefix);
    throw error;
  } finally {
    onProgressEnd?.();
  }
}
