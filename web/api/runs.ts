// Hooks that list, poll and start runs.
import { useMutation, useQuery } from "@tanstack/preact-query";
import { useEffect } from "preact/hooks";
import type { RunView, StartRunBody } from "../../src/api/schemas.ts";
import { links, navigate } from "../lib/links.ts";
import { apiPath, createQueryOptions, queryClient, sendJson, usePagedList } from "./client.ts";

const RUN_POLL_INTERVAL_MS = 1000;
const RUN_LIST_POLL_INTERVAL_MS = 5000;

export const useRuns = () => usePagedList<RunView>("runs", { limit: 20 }, RUN_LIST_POLL_INTERVAL_MS);

/** Polls a run until it ends. */
export function useRun(id: string) {
  const run = useQuery({
    ...createQueryOptions<RunView>(apiPath`runs/${id}`),
    refetchInterval: ({ state }) => state.data?.state === "running" && RUN_POLL_INTERVAL_MS,
  });
  const isRunning = run.data?.state === "running";
  // Invalidate all queries when the run ends or the view unmounts, because the run may have changed any day.
  useEffect(() => (isRunning ? () => void queryClient.invalidateQueries() : undefined), [isRunning]);
  return run;
}

/** Starts a run and opens its page. */
export const useStartRun = () =>
  useMutation({
    mutationFn: (body: StartRunBody) => sendJson<RunView>("POST", "runs", body),
    onSuccess(run) {
      queryClient.setQueryData(createQueryOptions(apiPath`runs/${run.id}`).queryKey, run);
      navigate(links.run(run.id));
    },
  });
