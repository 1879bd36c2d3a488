// Summarises a story from its events in a range of days.
import { z } from "zod";
import { toEntityKey } from "../entities/entity-key.ts";
import { type Event, eventSchema } from "../event.ts";

const MAX_ENTITY_COUNT = 5;
const MAX_TURN_COUNT = 7;

const storyEventSchema = eventSchema.pick({
  id: true,
  date: true,
  rank: true,
  significant: true,
  title: true,
  terms: true,
  postCount: true,
  headline: true,
});

export const storySummarySchema = z.object({
  id: z.string(),
  title: z.string().describe("The title of its largest significant event"),
  from: z.string().describe("The date of its first event in the range"),
  to: z.string().describe("The date of its last event in the range"),
  eventCount: z.int(),
  postCount: z.int().describe("The sum over its events in the range"),
  entities: eventSchema.shape.entities.describe("Their salience is the mean over its events, weighted by posts"),
  events: z.array(storyEventSchema).describe("Oldest first"),
  turns: z.array(storyEventSchema).describe("The leading event of its first day and of its largest days, oldest first"),
});

export type StorySummary = z.infer<typeof storySummarySchema>;

const compareImportance = (a: Event, b: Event) =>
  Number(b.significant) - Number(a.significant) || b.postCount - a.postCount;

function mergeEntities(events: Event[], postCount: number): Event["entities"] {
  const entities = new Map<string, Event["entities"][number]>();
  for (const event of events) {
    for (const { name, salience, link } of event.entities) {
      const merged = entities.get(toEntityKey(name)) ?? { name, salience: 0, link };
      merged.salience += (salience * event.postCount) / postCount;
      merged.link ??= link;
      entities.set(toEntityKey(name), merged);
    }
  }
  return [...entities.values()]
    .sort((a, b) => b.salience - a.salience)
    .slice(0, MAX_ENTITY_COUNT)
    .map((entity) => ({ ...entity, salience: Number(entity.salience.toFixed(3)) }));
}

/** `events` are by date and then by rank, and at least one is significant. */
export function summariseStory(id: string, events: Event[]): StorySummary {
  const byImportance = events.toSorted(compareImportance);
  const postCount = events.reduce((sum, event) => sum + event.postCount, 0);
  const dailyLeads = events.filter(({ significant, date }, index) => significant && events[index - 1]?.date !== date);
  const turns = new Set([dailyLeads[0], ...dailyLeads.slice(1).sort(compareImportance)].slice(0, MAX_TURN_COUNT));
  return {
    id,
    title: byImportance[0].title,
    from: events[0].date,
    to: events[events.length - 1].date,
    eventCount: events.length,
    postCount,
    entities: mergeEntities(byImportance, postCount),
    events: events.map((event) => storyEventSchema.parse(event)),
    turns: events.filter((event) => turns.has(event)).map((event) => storyEventSchema.parse(event)),
  };
}
