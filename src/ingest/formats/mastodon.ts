// Mastodon's formats: statuses and streaming events.
import { convertHtmlToText } from "../fields/text.ts";
import { type Account, Deletion, type ParsedRecord, SkippedRecord } from "../records.ts";
import { isObject, type Json, type JsonFormat } from "./format.ts";

const DIRECT_MESSAGE = new SkippedRecord("direct message");
const OTHER_EVENT = new SkippedRecord("Mastodon event that is not a post");

const getUser = ({ account }: Json) => account?.acct ?? account?.username ?? account?.id;

const URL_HOST = /^https?:\/\/([^/?#]+)/;

/** `acct` omits the host for accounts on the server that was queried, and other servers' files include it. */
function readAccount({ account }: Json): Account | undefined {
  const host = typeof account?.url === "string" ? URL_HOST.exec(account.url)?.[1] : undefined;
  const handle = account?.acct ?? account?.username;
  if (host === undefined || typeof handle !== "string") return undefined;
  return { id: undefined, handle, address: `${account.username ?? handle.split("@")[0]}@${host.toLowerCase()}` };
}

function getText({ spoiler_text: warning, content }: Json): unknown {
  if (typeof content !== "string") return content;
  return warning && typeof warning === "string"
    ? `${warning}\n\n${convertHtmlToText(content).trim()}`
    : convertHtmlToText(content);
}

function readStatus(status: Json): ParsedRecord {
  if (status.visibility === "direct") return DIRECT_MESSAGE;
  const boosted = isObject(status.reblog) && status.reblog.id !== undefined ? status.reblog : undefined;
  return {
    id: status.id ?? status.uri,
    time: status.created_at,
    // Some servers give a boost the address of the boosted status.
    idAliases: [status.url, status.uri].filter((address) => address !== boosted?.url && address !== boosted?.uri),
    user: getUser(status),
    account: readAccount(status),
    text: getText(boosted ?? status),
    // A boost has no page of its own.
    url: (boosted ?? status).url,
    revision: Date.parse((boosted ?? status).edited_at) || 0,
    original: boosted && { id: boosted.id, user: getUser(boosted), account: readAccount(boosted) },
    isUtc: true,
  };
}

export const mastodonStatusFormat: JsonFormat = {
  name: "Mastodon",
  matches: (status) => isObject(status.account) && status.content !== undefined && status.created_at !== undefined,
  read: readStatus,
};

/** A message of the streaming API, whose payload is JSON within a string. */
export const mastodonEventFormat: JsonFormat = {
  name: mastodonStatusFormat.name,
  matches: (message) => typeof message.event === "string" && typeof message.payload === "string",
  read({ event, payload }) {
    if (event === "delete") return new Deletion("post", payload);
    return event === "update" || event === "status.update" ? readStatus(JSON.parse(payload)) : OTHER_EVENT;
  },
};
