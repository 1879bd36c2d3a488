// The definition of a route, and the request parameters that several routes share.
import { z } from "zod";
import { MAX_SEARCHED_DAYS } from "../queries/days.ts";
import type { RunnableStore } from "../queries/runs.ts";
import { dateSchema } from "./schemas.ts";

export interface ApiServices extends RunnableStore {
  /** Called before each request. A local store uses it to pick up changes by other processes, including killed ones. */
  refresh?(): Promise<void>;
}

type Shape = Record<string, z.ZodType>;
type EmptyShape = Record<never, never>;
type Parsed<S extends Shape> = z.output<z.ZodObject<S>>;

export interface Route<Params extends Shape = Shape, Query extends Shape = Shape, Body = unknown, Result = unknown> {
  /** On AWS each method has its own IAM policy: get reads, put writes labels, and post starts runs. */
  method: "get" | "put" | "post";
  path: string;
  summary: string;
  params?: Params;
  query?: Query;
  body?: z.ZodType<Body>;
  returns: z.ZodType<Result>;
  handle(input: Parsed<Params> & Parsed<Query> & { body: Body }, services: ApiServices): Promise<NoInfer<Result>>;
}

/** Type-checks `handle` against the route's schemas, which also give its validation and its OpenAPI description. */
export const defineRoute = <
  Result,
  Params extends Shape = EmptyShape,
  Query extends Shape = EmptyShape,
  Body = undefined,
>(
  route: Route<Params, Query, Body, Result>,
) => route as unknown as Route;

const MAX_TEXT_LENGTH = 300;
const MAX_CURSOR_LENGTH = 400;
const MAX_HISTORY_DAYS = 366;

export const textSchema = z.string().trim().max(MAX_TEXT_LENGTH);

export const orderSchema = z.enum(["asc", "desc"]).default("desc").describe("By date; desc is the newest first");

export function createLimitSchema(defaultLimit: number, maxLimit: number) {
  const message = `expected a whole number from 1 to ${maxLimit}`;
  return z.coerce.number(message).int(message).min(1, message).max(maxLimit, message).default(defaultLimit);
}

export const createPageParameters = (defaultLimit: number, maxLimit: number) => ({
  limit: createLimitSchema(defaultLimit, maxLimit).describe("The maximum number of items in a page"),
  cursor: z.string().max(MAX_CURSOR_LENGTH).optional().describe("The `next` of the previous page"),
});

export const dateRangeParameters = {
  from: dateSchema.optional().describe("The first day"),
  to: dateSchema.optional().describe("The last day"),
};

/** For responses with one entry for each day, where `limit` counts days. */
export const historyParameters = {
  ...dateRangeParameters,
  ...createPageParameters(MAX_SEARCHED_DAYS, MAX_HISTORY_DAYS),
};
