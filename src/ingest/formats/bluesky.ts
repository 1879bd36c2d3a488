// Bluesky's formats: post views from search and feeds, and Jetstream events.
import { DAY_MS, HOUR_MS } from "../../core/dates.ts";
import { Deletion, InvalidRecord, type ParsedRecord, type RawPost, SkippedRecord } from "../records.ts";
import { isObject, type Json, type JsonFormat, toObjectArray } from "./format.ts";

/** Bluesky received no post before this, so an earlier `receivedTime` is invalid. */
const NETWORK_START_MS = Date.UTC(2022, 0);

/** The text has only a shortened form of a link, and none at all of a link card's address. */
function listLinks({ facets, embed }: Json): unknown[] | undefined {
  if (!facets && !embed) return undefined;
  const features = toObjectArray(facets).flatMap((facet) => toObjectArray(facet.features));
  return [...features.map(({ uri }) => uri), (embed?.media ?? embed)?.external?.uri];
}

/**
 * The author's app sets `createdAt`. If that is over an hour after `receivedTime`, uses `receivedTime`, as Bluesky
 * does.
 */
function readPostRecord(uri: unknown, did: unknown, record: Json, receivedTime: number): RawPost {
  const isCreatedAtPlausible =
    receivedTime < NETWORK_START_MS ||
    Date.parse(record.createdAt) <= receivedTime + HOUR_MS ||
    Number.isNaN(receivedTime);
  return {
    id: uri,
    time: isCreatedAtPlausible ? record.createdAt : receivedTime,
    user: did,
    text: record.text,
    links: listLinks(record),
    isUtc: true,
  };
}

const UNAVAILABLE = new SkippedRecord("post that is blocked or gone");

function readView(view: Json): ParsedRecord {
  if (!isObject(view.record)) return UNAVAILABLE;
  // Python's atproto package writes the same fields in snake case.
  const record = { ...view.record, createdAt: view.record.createdAt ?? view.record.created_at };
  const receivedTime = Date.parse(view.indexedAt ?? view.indexed_at);
  const rawPost = readPostRecord(view.uri, view.author?.did ?? view.author?.handle, record, receivedTime);
  rawPost.account = { id: view.author?.did, handle: view.author?.handle };
  return rawPost;
}

const isView = (view: Json): boolean =>
  typeof view?.uri === "string" &&
  view.uri.startsWith("at://") &&
  (isObject(view.record) || view.notFound || view.blocked);

/** The items of search results and feeds. A feed item wraps the view in `post`. */
export const blueskyPostViewFormat: JsonFormat = {
  name: "Bluesky post views",
  matches: (record) => isView(record.post ?? record),
  read: (record) => readView(record.post ?? record),
};

export const POST_COLLECTION = "app.bsky.feed.post";

/** Older posts are skipped: they are imported tweets, which were not posted on Bluesky on the date that they carry. */
const MAX_BACKDATING_MS = 7 * DAY_MS;

const BACKDATED = new SkippedRecord("post backdated by more than a week");
const ACCOUNT_EVENT = new SkippedRecord("account or identity event");
const OTHER_RECORD = new SkippedRecord("like, follow or other record");
const INCOMPLETE_COMMIT = new InvalidRecord("incomplete Jetstream commit");

export const jetstreamFormat: JsonFormat = {
  name: "Bluesky Jetstream",
  matches: (event) => typeof event.did === "string" && (event.time_us !== undefined || isObject(event.commit)),
  read({ did, time_us, commit, account }) {
    // Erasure is irreversible, so it is not applied to deactivated, suspended or taken-down accounts, which can return.
    if (!isObject(commit)) return account?.status === "deleted" ? new Deletion("author", did) : ACCOUNT_EVENT;
    if (commit.collection !== POST_COLLECTION) return OTHER_RECORD;
    if (typeof commit.rkey !== "string") return INCOMPLETE_COMMIT;
    const uri = `at://${did}/${POST_COLLECTION}/${commit.rkey}`;
    if (commit.operation === "delete") return new Deletion("post", uri);
    if (!isObject(commit.record)) return INCOMPLETE_COMMIT;
    const receivedTime = Number(time_us) / 1000;
    if (Date.parse(commit.record.createdAt) < receivedTime - MAX_BACKDATING_MS) return BACKDATED;
    const rawPost = readPostRecord(uri, did, commit.record, receivedTime);
    if (commit.operation === "update") rawPost.revision = receivedTime || 1;
    return rawPost;
  },
};
