import type { Target } from "../../src/backends/backend.ts";
import type { TaggedText } from "../../src/core/entities/tagger.ts";
import { MAX_TEXT_LENGTH } from "../../src/core/entities/tokenise.ts";
import { InputError } from "../../src/core/errors.ts";
import { readLineBatches } from "../../src/ingest/line-batches.ts";
import { loadTagger } from "../../src/storage/models/entity-tagger.ts";
import { readActiveModelVersion } from "../../src/storage/models/registry.ts";
import type { ObjectStore } from "../../src/storage/objects/object-store.ts";
import { withOptionalStore } from "../backend.ts";
import { formatCount, formatInteger } from "../output/format.ts";
import { printJsonLines, printToStderr, sanitiseText, writeToStdout } from "../output/terminal.ts";

const MAX_ERRORS_SHOWN = 10;

interface TagRequest {
  post: string | string[];
  id?: string;
  error?: string;
}

function parseRequest(line: string): TagRequest {
  if (line.trim() === "") return { post: "" };
  let fields: Record<string, unknown>;
  try {
    fields = JSON.parse(line.trim()) ?? {};
  } catch {
    return { post: "", error: "not JSON" };
  }
  const id = typeof fields.id === "string" ? fields.id : undefined;
  const { text, tokens } = fields;
  if (Array.isArray(tokens) && tokens.every((token) => typeof token === "string")) return { post: tokens, id };
  if (typeof text === "string" && (tokens === undefined || tokens === null)) return { post: text, id };
  return { post: "", id, error: 'expected {"text": "…"} or {"tokens": ["…"]}' };
}

function enforceLengthLimit(request: TagRequest): TagRequest {
  const { length } = typeof request.post === "string" ? request.post : request.post.join(" ");
  if (length <= MAX_TEXT_LENGTH) return request;
  return { ...request, post: "", error: `the text is longer than ${formatInteger(MAX_TEXT_LENGTH)} characters` };
}

function formatSalientEntities({ entities }: TaggedText): string {
  const ranked = entities.filter(({ salient }) => salient).sort((a, b) => b.salience - a.salience);
  const cells = ranked.map(({ name, salience, link }) => `${name} (${salience.toFixed(2)})${link ? ` ${link}` : ""}`);
  return `${cells.map(sanitiseText).join("\t")}\n`;
}

export async function loadActiveTagger(objects?: ObjectStore) {
  return loadTagger(objects, objects ? await readActiveModelVersion(objects, "salience") : null);
}

async function openActiveLinker(objects?: ObjectStore) {
  const version = objects ? await readActiveModelVersion(objects, "wiki") : null;
  if (!objects || version === null) return undefined;
  return (await import("../../src/wikipedia/linker.ts")).openLinker(objects, version);
}

/** An invalid line produces an empty result, so that output lines stay aligned with input lines. */
export function runTagCommand({ format, ...target }: Target & { format: "text" | "jsonl" }): Promise<void> {
  return withOptionalStore(target, async (objects) => {
    const [tagger, linker] = await Promise.all([loadActiveTagger(objects), openActiveLinker(objects)]);
    if (process.stdin.isTTY) printToStderr("Type a text on each line. Ctrl-D ends.");
    let [lineNumber, failureCount] = [0, 0];
    for await (const lines of readLineBatches(process.stdin)) {
      const requests = lines.map((line) =>
        enforceLengthLimit(format === "jsonl" ? parseRequest(line) : { post: line }),
      );
      for (const { error } of requests) {
        lineNumber++;
        if (error && ++failureCount <= MAX_ERRORS_SHOWN) printToStderr(`Line ${lineNumber}: ${error}`);
      }
      const tagged = requests.map(({ post }) => tagger.tagTokens(post));
      await linker?.linkMentions(tagged);
      if (format === "text") await writeToStdout(tagged.map(formatSalientEntities).join(""));
      else {
        const results = tagged.map(({ tokens, sne, entities }, index) => {
          const { id, error } = requests[index];
          return { id, tokens, sne, entities, error };
        });
        await printJsonLines(results);
      }
    }
    if (failureCount > 0) throw new InputError(`${formatCount(failureCount, "line")} could not be tagged`);
  });
}
