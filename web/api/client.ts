// The HTTP client for the API, and its TanStack Query helpers.
import { type InfiniteData, QueryClient, useInfiniteQuery } from "@tanstack/preact-query";
import type { Page, Problem } from "../../src/api/schemas.ts";

export const queryClient = new QueryClient({
  // `networkMode: "always"`: the server is on loopback, so it is reachable even when the browser reports being offline.
  defaultOptions: {
    queries: { staleTime: 60_000, retry: false, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
});

type QueryParameters = Record<string, string | number | undefined>;

/** A template tag that percent-encodes the values in an API path. Paths are relative to the page, like its assets. */
export const apiPath = (parts: TemplateStringsArray, ...values: string[]): string =>
  String.raw(parts, ...values.map(encodeURIComponent));

class HttpError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export const isNotFound = (error: Error | null): boolean => error instanceof HttpError && error.status === 404;

async function fetchJson<T>(url: string, init: RequestInit): Promise<T> {
  const response = await fetch(url, init).catch((cause) => {
    throw new Error("The server does not answer. Is “burstline serve” still running?", { cause });
  });
  if (response.ok) return response.json();
  const problem: Partial<Problem> = await response.json().catch(() => ({}));
  throw new HttpError(response.status, problem.message ?? `The server answered with status ${response.status}.`);
}

export function getJson<T>(route: string, parameters: QueryParameters = {}, signal?: AbortSignal): Promise<T> {
  const entries = Object.entries(parameters).flatMap(([name, value]) =>
    value === undefined ? [] : [[name, `${value}`]],
  );
  return fetchJson(`${route}?${new URLSearchParams(entries)}`, { signal });
}

export const sendJson = <T>(method: "PUT" | "POST", route: string, body: object): Promise<T> =>
  fetchJson(route, { method, headers: { "content-type": "application/json" }, body: JSON.stringify(body) });

export const createQueryOptions = <T>(route: string, parameters: QueryParameters = {}) => ({
  queryKey: [route, parameters],
  queryFn: ({ signal }: { signal: AbortSignal }) => getJson<T>(route, parameters, signal),
});

export async function getAllItems<Item>(route: string, parameters: QueryParameters, cursor?: string): Promise<Item[]> {
  const { items, next } = await getJson<Page<Item>>(route, { ...parameters, cursor });
  return next ? [...items, ...(await getAllItems<Item>(route, parameters, next))] : items;
}

/** Skips empty pages: the API searches a bounded number of days for each, so an empty page can have a `next`. */
async function getNonEmptyPage<Item>(route: string, parameters: QueryParameters, cursor?: string): Promise<Page<Item>> {
  const page = await getJson<Page<Item>>(route, { ...parameters, cursor });
  return page.items.length === 0 && page.next ? getNonEmptyPage(route, parameters, page.next) : page;
}

const joinPages = <Item>({ pages }: InfiniteData<Page<Item>>) => pages.flatMap(({ items }) => items);

/** Queries a paginated route. `data` holds the items of all pages so far, and `fetchNextPage` appends one. */
export function usePagedList<Item>(route: string, parameters: QueryParameters, refetchInterval?: number) {
  return useInfiniteQuery({
    queryKey: [route, parameters, "pages"],
    queryFn: ({ pageParam }) => getNonEmptyPage<Item>(route, parameters, pageParam),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ next }) => next ?? undefined,
    select: joinPages<Item>,
    refetchInterval,
  });
}
