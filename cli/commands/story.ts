import type { Target } from "../../src/backends/backend.ts";
import { InputError } from "../../src/core/errors.ts";
import { listStoryEvents, resolveStoryId } from "../../src/queries/events.ts";
import { iteratePages } from "../../src/queries/pagination.ts";
import { withTargetBackend } from "../backend.ts";
import type { OutputFormat } from "../options.ts";
import { DATED_EVENT_LISTING } from "../output/event-listing.ts";
import { printPages } from "../output/listing.ts";

const PAGE_SIZE = 1000;

export function runStoryCommand(id: string, options: Target & { format: OutputFormat }): Promise<void> {
  return withTargetBackend(options, async (store) => {
    const storyId = await resolveStoryId(store, id);
    const pages = iteratePages((cursor) => listStoryEvents(store, storyId, { limit: PAGE_SIZE, cursor }));
    if ((await printPages(options.format, DATED_EVENT_LISTING, pages)) === 0) {
      throw new InputError(`There is no story or event ${id}. \`burstline events --format csv\` shows both ids.`);
    }
  });
}
