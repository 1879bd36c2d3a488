// Writes to standard output and standard error. Posts, file names and error messages are untrusted text, so control
// characters and bidirectional overrides are removed or escaped first.
import { once } from "node:events";

const CONTROL_CHARACTERS = /[\p{Cc}\u2028\u2029]/gu;
const BIDI_CONTROLS = /\p{Bidi_Control}/gu;

/** Returns `text` on one line, without control characters or bidirectional controls. */
export function sanitiseText(text: string): string {
  return text.replace(BIDI_CONTROLS, "").replace(CONTROL_CHARACTERS, " ").replace(/ {2,}/g, " ").trim();
}

/** Like `sanitiseText`, but keeps line breaks and indentation. */
export function sanitiseLines(text: string): string {
  return text
    .replace(BIDI_CONTROLS, "")
    .replaceAll("\r\n", "\n")
    .replace(CONTROL_CHARACTERS, (character) => (character === "\n" ? character : " "));
}

const escapeCharacter = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Serialises to one line of JSON, losslessly: control characters are escaped rather than removed. */
export function stringifySafeJson(value: unknown): string {
  return JSON.stringify(value).replace(CONTROL_CHARACTERS, escapeCharacter).replace(BIDI_CONTROLS, escapeCharacter);
}

/** Writes `text`, which must already be sanitised, and waits for the stream to drain if its buffer is full. */
export async function writeToStdout(text: string): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, "drain");
}

/** Sanitises `text` and writes it with a trailing newline. */
export const printToStdout = (text: string): Promise<void> => writeToStdout(`${sanitiseLines(text)}\n`);

export const printJsonLines = (values: unknown[]): Promise<void> =>
  writeToStdout(values.map((value) => `${stringifySafeJson(value)}\n`).join(""));

/** Sanitises `message` and writes it with a trailing newline. */
export function printToStderr(message: string): void {
  process.stderr.write(`${sanitiseLines(message)}\n`);
}

const LOG_INTERVAL_MS = 10_000;
const REDRAW_INTERVAL_MS = 100;
const CLEAR_LINE = "\r\x1b[K";

/** A progress indicator on standard error: redrawn in place on a terminal, and otherwise logged periodically. */
export class ProgressLine {
  private readonly canRedraw = process.stderr.isTTY && process.env.TERM !== "dumb";
  private lastWriteMs = performance.now();
  private lastText = "";

  /** Throttled, so it can be called for every item. */
  update(text: string): void {
    const now = performance.now();
    if (text === this.lastText || now - this.lastWriteMs < (this.canRedraw ? REDRAW_INTERVAL_MS : LOG_INTERVAL_MS))
      return;
    this.lastText = text;
    this.lastWriteMs = now;
    const line = sanitiseText(text);
    process.stderr.write(this.canRedraw ? CLEAR_LINE + line.slice(0, (process.stderr.columns || 80) - 1) : `${line}\n`);
  }

  /** Erases the line. Call it before printing anything else. */
  clear(): void {
    if (this.canRedraw && this.lastText) process.stderr.write(CLEAR_LINE);
    this.lastText = "";
  }
}
