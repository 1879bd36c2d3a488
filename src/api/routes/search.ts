// Routes that look up terms and entities by name.
import { listEntityEvents, listEntityPosts, readEntityHistory } from "../../queries/entities.ts";
import { datedPostSchema, searchResultSchema } from "../../queries/schemas.ts";
import { searchTermsAndEntities } from "../../queries/search.ts";
import { readTermHistory } from "../../queries/terms.ts";
import {
  createLimitSchema,
  createPageParameters,
  dateRangeParameters,
  defineRoute,
  historyParameters,
  orderSchema,
  textSchema,
} from "../route.ts";
import { createPageSchema, entityHistorySchema, namedEventSchema, termHistorySchema } from "../schemas.ts";

const entityNameSchema = textSchema.describe("In any case, with or without accents, spaces or #; percent-encoded");

export const searchRoutes = [
  defineRoute({
    method: "get",
    path: "/terms/{term}",
    summary: "A term's daily counts, burst states and events",
    params: { term: textSchema.describe("A word, a phrase or a query, in any case; percent-encoded") },
    query: historyParameters,
    returns: termHistorySchema,
    handle: ({ term, ...options }, store) => readTermHistory(store, term, options),
  }),
  defineRoute({
    method: "get",
    path: "/entities/{name}",
    summary: "How many events and posts have an entity as salient, day by day",
    params: { name: entityNameSchema },
    query: historyParameters,
    returns: entityHistorySchema,
    handle: ({ name, ...options }, store) => readEntityHistory(store, name, options),
  }),
  defineRoute({
    method: "get",
    path: "/entities/{name}/events",
    summary: "The events in which an entity is salient",
    params: { name: entityNameSchema },
    query: { ...dateRangeParameters, order: orderSchema, ...createPageParameters(50, 100) },
    returns: createPageSchema(namedEventSchema),
    handle: ({ name, ...options }, store) => listEntityEvents(store, name, options),
  }),
  defineRoute({
    method: "get",
    path: "/entities/{name}/posts",
    summary: "The tagged posts in which an entity is salient",
    params: { name: entityNameSchema },
    query: { ...dateRangeParameters, order: orderSchema, ...createPageParameters(50, 200) },
    returns: createPageSchema(datedPostSchema),
    handle: ({ name, ...options }, store) => listEntityPosts(store, name, options),
  }),
  defineRoute({
    method: "get",
    path: "/search",
    summary: "The terms and entities of recent events that match some text",
    query: {
      q: textSchema.default("").describe("If empty, the newest day's most prominent are returned"),
      ...dateRangeParameters,
      limit: createLimitSchema(8, 50),
    },
    returns: searchResultSchema,
    handle: ({ q, ...options }, store) => searchTermsAndEntities(store, q, options),
  }),
];
