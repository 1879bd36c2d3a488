// Formats a day's top events as Markdown, for the commands, the nightly email and the dashboard.

import { formatWarmUpNote } from "../bursts/warm-up-note.ts";
import type { DetectionResult, Event } from "../event.ts";
import { buildPostUrl } from "../posts/links.ts";
import { parseIdDate } from "./ids.ts";

export const DIGEST_EVENT_COUNT = 10;

const MAX_ENTITY_COUNT = 4;
const WORD_JOINER = "\u2060";

const MARKDOWN_SYNTAX = /[\\`*_[\]<>|~]|&(?=#?\w+;)|^[#+-]|(?<=^\d+)(?:\)|\.(?= |$))/g;

/**
 * The separators by which clients detect links. No list of schemes or top-level domains is used, since each client
 * has its own. None matches before "(", where its brackets would form a Markdown link.
 */
const LINK_SEPARATOR = new RegExp(
  [
    // A dot before a possible top-level domain, in any script. Format characters are ignored in host names.
    /(?<=[^ .])\.(?=(?:\p{Cf}*[\p{L}\p{M}]){2})/u,
    // The full-width equivalents of a dot. They end sentences in CJK text, so they match only within ASCII.
    /(?<=[a-z\d])[。．｡](?=[a-z]{2})/u,
    /(?<=www)\.(?=[^ .(])/u,
    // The last dot of an IPv4 address.
    /(?<=\d\.\d{1,3}\.\d{1,3})\.(?=\d)/u,
    // The delimiter after a URI scheme.
    /(?<=[a-z][\d+.-]{0,32}):(?:\/\/)?(?=[^ ("'“‘])/u,
    // The second slash of a URL without a scheme.
    /(?<=\/)\/(?=[^ (/])/u,
    // The at sign of an email address.
    /(?<=[\p{L}\p{N}])@(?=[^ (])|(?<=[^ ])@(?=[^ (@]*\.[^ ])/u,
  ]
    .map(({ source }) => source)
    .join("|"),
  "giu",
);

/**
 * Makes `text` inert in Markdown, mail and chat: one line, with no markup, links or mentions. HTTP URLs are removed.
 * Other links are defanged visibly, as `example[.]com`, because a client may ignore an invisible character.
 */
export function escapeText(text: string): string {
  return (
    text
      .replace(/https?:\/\/\S+/gi, "")
      .replace(/[\s\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, " ")
      .trim()
      .replace(MARKDOWN_SYNTAX, "\\$&")
      .replace(LINK_SEPARATOR, "[$&]")
      // Breaks @mentions, and UNC paths such as \\host\share.
      .replace(/@(?!\])|\\\\/g, `$&${WORD_JOINER}`)
  );
}

export const formatCount = (count: number, noun: string) =>
  `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;

export const formatEntities = ({ entities }: Pick<Event, "entities">) =>
  entities
    .slice(0, MAX_ENTITY_COUNT)
    .map(({ name }) => escapeText(name))
    .join(", ");

/** It does not use `headline.url`, which can come from an input file. */
export function formatOriginalLink({ headline }: Pick<Event, "headline">): string {
  const url = buildPostUrl({ ...headline, time: Date.parse(headline.createdAt) });
  return url ? `[Original post](${url})` : "";
}

function formatEntry(event: Event): string {
  const details = [
    formatEntities(event),
    formatCount(event.postCount, "post"),
    event.isContinuing ? `running since ${parseIdDate(event.storyId)}` : "new",
    formatOriginalLink(event),
  ];
  const listMarker = `${event.rank}. `;
  const lines = [
    `**${escapeText(event.title)}**`,
    `> ${escapeText(event.headline.text)}`,
    "",
    details.filter(Boolean).join(" · "),
  ];
  return (
    listMarker + lines.map((line, index) => (index && line ? " ".repeat(listMarker.length) + line : line)).join("\n")
  );
}

export function formatDigest(day: { date: string } & Omit<DetectionResult, "candidates">, events: Event[]): string {
  const volume = formatCount(day.postCount, "post") + (day.coverage === "full" ? "" : ` (a ${day.coverage} day)`);
  const entries = events.map(formatEntry);
  if (day.daysLacking) entries.unshift(formatWarmUpNote(day));
  if (entries.length === 0) entries.push("A quiet day: no significant events.");
  return `${[`## What happened on ${day.date}`, `From ${volume}.`, ...entries].join("\n\n")}\n`;
}
