// Decodes bytes to text, and rejects a file that is not UTF-8 when no encoding is specified.
import { DecodeStream } from "encoding-sniffer";
import { InputError } from "../../core/errors.ts";

const BOM_BYTES = 3;

/** DecodeStream would silently decode as windows-1252 if the label is unknown. */
function assertEncodingLabel(encoding: string): void {
  try {
    new TextDecoder(encoding);
  } catch {
    throw new InputError(
      `"${encoding}" is not an encoding's name; use one such as windows-1252, utf-16le or shift_jis`,
    );
  }
}

/**
 * Yields the text of each chunk. A byte-order mark overrides `encoding`, and invalid bytes become U+FFFD.
 *
 * Node's TextDecoder is not used because it does not select UTF-16 from a byte-order mark, and on Node 20.20 it decodes
 * windows-1252 as Latin-1.
 */
export async function* decodeText(chunks: AsyncIterable<Buffer>, encoding = "utf-8"): AsyncGenerator<string> {
  assertEncodingLabel(encoding);
  const decoder = new DecodeStream({ userEncoding: encoding, maxBytes: BOM_BYTES });
  // `pipeline` would read ahead, and discard the text that it has buffered if `chunks` throws.
  for await (const chunk of chunks) {
    decoder.write(chunk);
    yield decoder.read() ?? "";
  }
  yield* decoder.end();
}

const countMatches = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;

/**
 * Rejects text in which most non-ASCII characters are U+FFFD, as they are when another encoding is decoded as UTF-8.
 * Strict decoding would also reject UTF-8 files with a few invalid bytes, such as a post truncated within a character.
 */
export class EncodingValidator {
  private isUtf8Confirmed = false;

  /** `text` starts on line `firstLine`. Up to `maxInvalidLines` of its lines may contain U+FFFD in any proportion. */
  validate(text: string, firstLine: number, maxInvalidLines: number): void {
    if (this.isUtf8Confirmed || Buffer.byteLength(text) === text.length) return;
    this.isUtf8Confirmed = countMatches(text, /[\u0080-\ufffc]/g) >= countMatches(text, /\ufffd/g);
    if (this.isUtf8Confirmed || countMatches(text, /\ufffd[^\n]*/g) <= maxInvalidLines) return;
    const line = firstLine + countMatches(text.slice(0, text.indexOf("\ufffd")), /\n/g);
    throw new InputError(
      `line ${line} is not UTF-8; name the encoding, as in --encoding windows-1252, ` +
        "or add --encoding utf-8 to read it as it is",
    );
  }
}
