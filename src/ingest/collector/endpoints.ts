// Jetstream endpoints: the defaults, validation, and failover between them.
import { InputError } from "../../core/errors.ts";

/** The public Jetstream instances that Bluesky operates. Cursors are timestamps, so one is valid on all of them. */
export const DEFAULT_ENDPOINTS = [
  "wss://jetstream2.us-east.bsky.network/subscribe",
  "wss://jetstream1.us-east.bsky.network/subscribe",
  "wss://jetstream2.us-west.bsky.network/subscribe",
  "wss://jetstream1.us-west.bsky.network/subscribe",
];

export function parseEndpoint(endpoint: string): URL {
  const url = URL.canParse(endpoint) ? new URL(endpoint) : undefined;
  if (url && /^wss?:$/.test(url.protocol) && !url.hash) return url;
  throw new InputError(`The endpoint must be a ws:// or wss:// URL without a fragment; received "${endpoint}"`);
}

export interface EndpointState {
  readonly url: URL;
  /** Connections that delivered only replayed events since the cursor last advanced. */
  stallCount: number;
  /** The time of this endpoint's first event after the cursor, in microseconds, if a gap precedes it. */
  gapEndTime?: number;
  /** Why its latest connection failed, if one has since the cursor last advanced. */
  failureReason?: string;
}

/** Selects the endpoint of each connection: the same one while the cursor advances, otherwise the next. */
export class EndpointRotation {
  readonly endpoints: EndpointState[];
  current: EndpointState;
  /** Consecutive connections that did not advance the cursor. */
  failureCount = 0;
  /** The `failureCount` at which every endpoint will have been tried since a gap was first found. */
  private gapSearchEndCount = Infinity;

  constructor(endpoints: string[]) {
    this.endpoints = [...new Set(endpoints)].map((endpoint) => ({ url: parseEndpoint(endpoint), stallCount: 0 }));
    this.current = this.endpoints[0];
  }

  recordProgress(): void {
    this.failureCount = 0;
    this.gapSearchEndCount = Infinity;
    for (const endpoint of this.endpoints) {
      Object.assign(endpoint, { stallCount: 0, gapEndTime: undefined, failureReason: undefined });
    }
  }

  /** Selects the next endpoint or, after a complete gap search, the one with the shortest gap. */
  recordFailure(reason: string, hasDelivered: boolean): void {
    const { current, endpoints } = this;
    current.failureReason = reason;
    // It was selected for its shortest gap and then failed, so it is no longer a candidate.
    if (this.isGapSearchComplete) current.gapEndTime = undefined;
    if (hasDelivered && current.gapEndTime === undefined) current.stallCount++;
    this.failureCount++;

    const [shortestGap] = endpoints
      .filter(({ gapEndTime }) => gapEndTime !== undefined)
      .sort((a, b) => Number(a.gapEndTime) - Number(b.gapEndTime));
    const next = endpoints[(endpoints.indexOf(current) + 1) % endpoints.length];
    this.current = shortestGap && this.isGapSearchComplete ? shortestGap : next;
  }

  /** Records a gap after the cursor, and returns whether to accept it: only after every endpoint has been tried. */
  recordGap(gapEndTime: number): boolean {
    this.current.gapEndTime = gapEndTime;
    this.gapSearchEndCount = Math.min(this.gapSearchEndCount, this.failureCount + this.endpoints.length);
    return this.endpoints.length === 1 || this.isGapSearchComplete;
  }

  private get isGapSearchComplete(): boolean {
    return this.failureCount >= this.gapSearchEndCount;
  }

  describeFailures(): string {
    return this.endpoints.map(({ url, failureReason }) => `${url.host}: ${failureReason}`).join("; ");
  }
}
