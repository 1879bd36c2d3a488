// The 53-bit non-cryptographic hash of terms, post ids and authors. Stored data depends on every constant here.

const encoder = new TextEncoder();

/** Hashes are integers below this, so that a Float64Array represents them exactly. */
export const HASH_RANGE = 2 ** 53;

export const HASH_SEED_LOW = 0x811c9dc5 | 0;
export const HASH_SEED_HIGH = 0x2f6b1d39;

// The hash has two 32-bit states. Their updates are exported so that a scanner can hash a word while it reads it.
export const updateHashLow = (low: number, byte: number): number => Math.imul(low ^ byte, 0x01000193);
export const updateHashHigh = (high: number, byte: number): number =>
  Math.imul((high << 5) + (high >>> 27) + byte, 0x9e3779b1);

function mixBits(value: number): number {
  const firstRound = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  const secondRound = Math.imul(firstRound ^ (firstRound >>> 13), 0xc2b2ae35);
  return secondRound ^ (secondRound >>> 16);
}

/** Combines the two states into a uniform 53-bit hash. It is never 0, which is reserved for absent values. */
export function finaliseHash(low: number, high: number): number {
  const mixedLow = mixBits(low);
  return (mixBits(high ^ mixedLow) >>> 11) * 2 ** 32 + (mixBits(mixedLow + high) >>> 0) || 1;
}

export function hashBytes(bytes: Uint8Array, start = 0, end = bytes.length): number {
  let low = HASH_SEED_LOW;
  let high = HASH_SEED_HIGH;
  for (let index = start; index < end; index++) {
    low = updateHashLow(low, bytes[index]);
    high = updateHashHigh(high, bytes[index]);
  }
  return finaliseHash(low, high);
}

/** Equals `hashBytes` of the UTF-8 encoding of `text`. */
export function hashText(text: string): number {
  let low = HASH_SEED_LOW;
  let high = HASH_SEED_HIGH;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code > 127) return hashBytes(encoder.encode(text));
    low = updateHashLow(low, code);
    high = updateHashHigh(high, code);
  }
  return finaliseHash(low, high);
}

/** Stored objects and shards divide the range of hashes into this many equal buckets. */
export const BUCKET_COUNT = 256;

export const getHashBucket = (hash: number): number => Math.floor(hash / (HASH_RANGE / BUCKET_COUNT));

/** A hash of two integers below `HASH_RANGE`, in order. */
export const combineHashes = (a: number, b: number): number =>
  finaliseHash(Math.imul(a | 0, 0x01000193) ^ b, Math.imul((a / 2 ** 32) | 0, 0x9e3779b1) ^ (b / 2 ** 32));
