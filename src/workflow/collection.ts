import { Logger } from "@aws-lambda-powertools/logger";
import { collectBluesky } from "../ingest/collector/collect.ts";
import { readSettings } from "../storage/settings.ts";
import type { Services } from "./task.ts";

/**
 * Replays Bluesky's Jetstream from the saved cursor, and returns once it has caught up. A scheduled replay costs far
 * less Lambda time than a live connection.
 */
export async function collectPosts(
  { languages, endpoints }: { languages?: string[]; endpoints: string[] },
  { objects, isTimeToYield }: Services,
) {
  const settings = await readSettings(objects);
  return collectBluesky({
    objects,
    endpoints,
    timezone: settings.timezone,
    languages: languages ?? settings.languages,
    untilLive: true,
    shouldStop: isTimeToYield,
    warn: (message) => new Logger().warn(message),
  });
}
