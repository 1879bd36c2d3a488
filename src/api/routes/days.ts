// Routes under /days.
import { z } from "zod";
import { listDays, readBurstPage, readDay } from "../../queries/days.ts";
import { listDayEvents } from "../../queries/events.ts";
import { burstSchema, daySchema } from "../../queries/schemas.ts";
import { createPageParameters, dateRangeParameters, defineRoute, orderSchema } from "../route.ts";
import { createPageSchema, dateSchema, namedEventSchema } from "../schemas.ts";

export const dayRoutes = [
  defineRoute({
    method: "get",
    path: "/days",
    summary: "Days with their volume, state and number of events",
    query: { ...dateRangeParameters, order: orderSchema, ...createPageParameters(100, 1000) },
    returns: createPageSchema(daySchema),
    handle: (options, store) => listDays(store, options),
  }),
  defineRoute({
    method: "get",
    path: "/days/{date}",
    summary: "One day",
    params: { date: dateSchema },
    returns: daySchema,
    handle: ({ date }, store) => readDay(store, date),
  }),
  defineRoute({
    method: "get",
    path: "/days/{date}/events",
    summary: "A day's events, by rank",
    params: { date: dateSchema },
    query: {
      significant: z
        .enum(["true"], "expected true; leave it out for every event")
        .optional()
        .describe("Leaves out the events that are not significant"),
      ...createPageParameters(50, 200),
    },
    returns: createPageSchema(namedEventSchema),
    handle: ({ date, significant, ...options }, store) => listDayEvents(store, date, { ...options, all: !significant }),
  }),
  defineRoute({
    method: "get",
    path: "/days/{date}/bursts",
    summary: "A day's bursty terms, those furthest above normal first",
    params: { date: dateSchema },
    query: createPageParameters(100, 1000),
    returns: createPageSchema(burstSchema),
    handle: ({ date, ...options }, store) => readBurstPage(store, date, options),
  }),
];
