// Routes that read and write significance and salience labels.
import { salienceLabelSchema } from "../../core/entities/salience-label.ts";
import { labellerSchema, labelSchema } from "../../core/significance/labels.ts";
import {
  labelEvent,
  labelPost,
  listEventAnnotations,
  listEventsToLabel,
  listPostsToLabel,
  summariseSalienceLabels,
  summariseSignificanceLabels,
} from "../../queries/labels.ts";
import { postToLabelSchema } from "../../queries/schemas.ts";
import { createLimitSchema, dateRangeParameters, defineRoute, textSchema } from "../route.ts";
import * as schemas from "../schemas.ts";

const queueParameters = {
  labeller: labellerSchema.optional().describe("Excludes what this labeller has labelled; by default, what anyone has"),
  ...dateRangeParameters,
  limit: createLimitSchema(20, 100),
};

const toSinglePage = <Item>(items: Item[]) => ({ items, next: null });

export const labelRoutes = [
  defineRoute({
    method: "put",
    path: "/events/{id}/label",
    summary: "Label an event's significance, replacing that labeller's earlier label",
    params: { id: textSchema },
    body: schemas.annotationSchema,
    returns: labelSchema,
    handle: ({ id, body }, store) => labelEvent(store, id, body),
  }),
  defineRoute({
    method: "get",
    path: "/events/{id}/labels",
    summary: "Each labeller's verdict on an event",
    params: { id: textSchema },
    returns: schemas.createPageSchema(schemas.annotationSchema),
    handle: ({ id }, store) => listEventAnnotations(store, id).then(toSinglePage),
  }),
  defineRoute({
    method: "get",
    path: "/labels/significance/queue",
    summary: "The events most worth labelling next",
    query: queueParameters,
    returns: schemas.createPageSchema(schemas.labelledEventSchema),
    handle: ({ limit, ...options }, store) => listEventsToLabel(store, { ...options, count: limit }).then(toSinglePage),
  }),
  defineRoute({
    method: "get",
    path: "/labels/significance",
    summary: "Who has labelled events, and how far they agree",
    query: dateRangeParameters,
    returns: schemas.significanceSummarySchema,
    handle: (range, store) => summariseSignificanceLabels(store, range),
  }),
  defineRoute({
    method: "put",
    path: "/events/{id}/salience",
    summary: "Label the salient entities of one of an event's posts, replacing that labeller's earlier label",
    params: { id: textSchema },
    body: schemas.salienceLabelBodySchema,
    returns: salienceLabelSchema,
    handle: ({ id, body }, store) => labelPost(store, id, body),
  }),
  defineRoute({
    method: "get",
    path: "/labels/salience/queue",
    summary: "The posts most worth labelling next",
    query: queueParameters,
    returns: schemas.createPageSchema(postToLabelSchema),
    handle: (options, store) => listPostsToLabel(store, options).then(toSinglePage),
  }),
  defineRoute({
    method: "get",
    path: "/labels/salience",
    summary: "Who has labelled posts, and how far they agree",
    query: dateRangeParameters,
    returns: schemas.salienceSummarySchema,
    handle: (range, store) => summariseSalienceLabels(store, range),
  }),
];
