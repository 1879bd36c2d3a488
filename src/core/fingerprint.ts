import { createHash } from "node:crypto";

/** Returns the first 16 hexadecimal digits of the SHA-256 of `value`: of its bytes, or else of its JSON. */
export function computeFingerprint(value: unknown): string {
  const data = value instanceof Uint8Array ? value : JSON.stringify(value);
  return createHash("sha256").update(data).digest("hex").slice(0, 16);
}
