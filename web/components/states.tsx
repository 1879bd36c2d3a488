// Loading, empty and error states.
import type { UseInfiniteQueryResult } from "@tanstack/preact-query";
import type { ComponentChildren } from "preact";
import { links } from "../lib/links.ts";
import { PageHeader } from "./page.tsx";

export function EmptyState({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <p class="empty-title">{title}</p>
      {children && <p>{children}</p>}
    </div>
  );
}

export function NotFound({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <>
      <PageHeader title={title} />
      <EmptyState title="There is nothing at this address">{children}</EmptyState>
    </>
  );
}

export function Notice({ tone = "warn", children }: { tone?: "warn" | "bad"; children: ComponentChildren }) {
  return (
    <div class="notice" data-tone={tone} role={tone === "bad" ? "alert" : undefined}>
      {children}
    </div>
  );
}

export function ErrorNotice({ error, retry }: { error: Error; retry?: () => unknown }) {
  return (
    <Notice tone="bad">
      <p>{error.message}</p>
      {retry && (
        <button type="button" onClick={retry}>
          Try again
        </button>
      )}
    </Notice>
  );
}

function Loading() {
  return (
    <div class="loading" role="status" aria-label="Loading">
      <span />
      <span />
      <span />
    </div>
  );
}

interface QueryState<T> {
  data: T | undefined;
  error: Error | null;
  refetch: () => unknown;
}

/** Renders a query's loading state, error or data. If a refetch fails, the earlier data stays below the error. */
export function QueryResult<T>({
  query,
  children,
}: {
  query: QueryState<T>;
  children: (data: T) => ComponentChildren;
}) {
  return (
    <>
      {query.error && <ErrorNotice error={query.error} retry={() => query.refetch()} />}
      {query.data === undefined ? !query.error && <Loading /> : children(query.data)}
    </>
  );
}

export function LoadMoreButton({ query, children }: { query: UseInfiniteQueryResult<unknown>; children: string }) {
  if (!query.hasNextPage) return null;
  return (
    <button type="button" class="more" onClick={() => query.fetchNextPage({ cancelRefetch: false })}>
      {query.isFetchingNextPage ? "Loading…" : children}
    </button>
  );
}

export function NoDays() {
  return (
    <>
      <PageHeader title="Welcome to Burstline" />
      <EmptyState title="No day has been detected yet">
        Give this store posts with <code>burstline run FILE…</code>, or try the synthetic sample with{" "}
        <code>burstline demo</code>. If it has posts already, <a href={links.runs}>catch up on them</a>.
      </EmptyState>
    </>
  );
}
