import type { Backend, Target } from "../../src/backends/backend.ts";
import { InputError } from "../../src/core/errors.ts";
import type { Settings } from "../../src/core/settings.ts";
import { type CollectorSummary, collectBluesky } from "../../src/ingest/collector/collect.ts";
import { DEFAULT_ENDPOINTS, parseEndpoint } from "../../src/ingest/collector/endpoints.ts";
import type { ObjectStore } from "../../src/storage/objects/object-store.ts";
import { listSegments } from "../../src/storage/posts/segments.ts";
import { changeSettings, readSettings } from "../../src/storage/settings.ts";
import { withTargetBackend } from "../backend.ts";
import { runInterruptibly } from "../interrupt.ts";
import { formatCommand, formatCount, formatInteger } from "../output/format.ts";
import { printToStderr } from "../output/terminal.ts";
import { parseSettingOptions } from "../setting-options.ts";

interface CollectOptions extends Target {
  lang?: string[];
  timezone?: string;
  back?: number;
  for?: number;
  untilLive?: boolean;
  endpoint?: string[];
}

/** Applies `requestedSettings` only to a store with no posts, since a change would outdate existing days. */
async function resolveSettings(objects: ObjectStore, requestedSettings: Partial<Settings>): Promise<Settings> {
  const shouldApply = Object.keys(requestedSettings).length > 0 && (await listSegments(objects)).length === 0;
  const settings = await (shouldApply ? changeSettings(objects, requestedSettings) : readSettings(objects));
  if (requestedSettings.timezone !== undefined && requestedSettings.timezone !== settings.timezone) {
    throw new InputError(`The store's days are in ${settings.timezone}. To change that, use burstline settings.`);
  }
  return settings;
}

const formatSummary = ({ posts, deletions, upTo }: CollectorSummary): string =>
  `Stored ${formatCount(posts, "post")} and ${formatCount(deletions, "deletion notice")}` +
  `${upTo ? `, up to ${upTo.slice(0, 19)}Z` : ""}.`;

export async function runCollectCommand(options: CollectOptions): Promise<void> {
  const { endpoint: endpoints = DEFAULT_ENDPOINTS, lang, back, untilLive = false } = options;
  const isAllLanguages = lang?.join().toLowerCase() === "all";
  const requestedSettings = parseSettingOptions({
    timezone: options.timezone,
    lang: isAllLanguages ? undefined : lang,
  });
  const [{ host }] = endpoints.map(parseEndpoint);

  const action = async ({ objects }: Backend, signal: AbortSignal) => {
    const settings = await resolveSettings(objects, requestedSettings);
    const languages = isAllLanguages ? [] : (requestedSettings.languages ?? settings.languages);
    printToStderr(`Collecting posts in ${languages.join(", ") || "every language"} from ${host}. Ctrl-C stops.`);
    const deadline = Date.now() + (options.for ?? Infinity);
    let lastMessage = formatSummary({ posts: 0, deletions: 0, skipped: {}, upTo: null });
    const { skipped, posts, deletions } = await collectBluesky({
      objects,
      endpoints,
      languages,
      untilLive,
      timezone: settings.timezone,
      since: back === undefined ? undefined : Date.now() - back,
      shouldStop: () => signal.aborted || Date.now() >= deadline,
      warn: printToStderr,
      onSaved(summary) {
        if (formatSummary(summary) !== lastMessage) printToStderr(formatSummary(summary));
        lastMessage = formatSummary(summary);
      },
    });
    for (const [reason, count] of Object.entries(skipped))
      printToStderr(`  skipped ${formatInteger(count)} × ${reason}`);
    if (posts + deletions === 0) printToStderr("Nothing new arrived.");
    else printToStderr(`To find the events: ${formatCommand(options, "reprocess --resume")}`);
  };
  await runInterruptibly((signal) =>
    withTargetBackend(options, (backend) => action(backend, signal), { create: true }),
  );
}
