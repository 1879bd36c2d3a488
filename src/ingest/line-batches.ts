import { InputError } from "../core/errors.ts";
import { decodeText } from "./containers/encoding.ts";

const MAX_LINE_LENGTH = 2 ** 22;

/** Yields the complete lines of each chunk, so interactive input is handled line by line and a file in batches. */
export async function* readLineBatches(chunks: AsyncIterable<Buffer>): AsyncGenerator<string[]> {
  let partialLine = "";
  let lineCount = 0;
  for await (const text of decodeText(chunks)) {
    const lines = text.split("\n");
    lines[0] = partialLine + lines[0];
    if (lines[0].length > MAX_LINE_LENGTH)
      throw new InputError(`Line ${lineCount + 1} is longer than ${MAX_LINE_LENGTH} characters`);
    partialLine = lines.pop() ?? "";
    lineCount += lines.length;
    if (lines.length > 0) yield lines.map((line) => (line.endsWith("\r") ? line.slice(0, -1) : line));
  }
  if (partialLine !== "") yield [partialLine];
}
