// Routes for one event or story, and for posts.
import { z } from "zod";
import { taggedPostSchema } from "../../core/event.ts";
import { storySummarySchema } from "../../core/stories/summary.ts";
import { readEvent, readStory } from "../../queries/events.ts";
import { countPosts, listEventPosts, listPosts } from "../../queries/posts.ts";
import { dailyPostCountSchema, listedPostSchema } from "../../queries/schemas.ts";
import { DEFAULT_STORY_COUNT, listStories } from "../../queries/stories.ts";
import { createPageParameters, dateRangeParameters, defineRoute, textSchema } from "../route.ts";
import { createPageSchema, dateSchema, namedEventSchema, storySchema } from "../schemas.ts";

const postFilterParameters = {
  date: dateSchema.optional().describe("One day, in place of from and to"),
  ...dateRangeParameters,
  query: z
    .string()
    .optional()
    .describe('Words that must all occur, "a phrase", OR, -word, parentheses, #tag and @handle'),
  author: textSchema.optional().describe("Only the posts of this handle or account id"),
  event: textSchema.optional().describe("Only the posts of this event"),
  story: textSchema.optional().describe("Only the posts of this story's events"),
};

export const eventRoutes = [
  defineRoute({
    method: "get",
    path: "/events/{id}",
    summary: "One event, with its timeline",
    params: { id: textSchema },
    returns: namedEventSchema,
    handle: ({ id }, store) => readEvent(store, id),
  }),
  defineRoute({
    method: "get",
    path: "/events/{id}/posts",
    summary: "All of an event's posts: the tagged ones, headline first, and then the others by time",
    params: { id: textSchema },
    query: {
      tagged: z
        .enum(["true"], "expected true; leave it out for every post")
        .optional()
        .describe("Only the tagged posts"),
      ...createPageParameters(50, 1000),
    },
    returns: createPageSchema(taggedPostSchema),
    handle: ({ id, tagged, ...options }, store) => listEventPosts(store, id, { ...options, tagged: tagged === "true" }),
  }),
  defineRoute({
    method: "get",
    path: "/posts",
    summary: "Every stored post once, oldest first, with its events",
    query: { ...postFilterParameters, ...createPageParameters(100, 1000) },
    returns: createPageSchema(listedPostSchema),
    handle: ({ date, from = date, to = date, ...options }, store) => listPosts(store, { ...options, from, to }),
  }),
  defineRoute({
    method: "get",
    path: "/posts/counts",
    summary: "The number of posts that pass the filters on each stored day, oldest first",
    query: { ...postFilterParameters, ...createPageParameters(92, 92) },
    returns: createPageSchema(dailyPostCountSchema),
    handle: ({ date, from = date, to = date, ...options }, store) => countPosts(store, { ...options, from, to }),
  }),
  defineRoute({
    method: "get",
    path: "/stories",
    summary: "The stories that have a significant event in the range, those with most posts first",
    query: { ...dateRangeParameters, ...createPageParameters(DEFAULT_STORY_COUNT, 50) },
    returns: createPageSchema(storySummarySchema),
    handle: (options, store) => listStories(store, options),
  }),
  defineRoute({
    method: "get",
    path: "/stories/{id}",
    summary: "One story's events across days, oldest first",
    params: { id: textSchema },
    query: createPageParameters(50, 100),
    returns: storySchema,
    handle: ({ id, ...options }, store) => readStory(store, id, options),
  }),
];
