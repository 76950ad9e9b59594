import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { answer, api, hasCode, withKey } from "@/api/client";
import { runJob } from "@/api/jobs";
import { reread } from "@/api/queries";
import type { Attempt } from "@/api/types";
import { useMayUse } from "@/features/runners/NotYours";
import { useRunner } from "@/features/runners/useRunners";

const UNASKABLE = ["runner_offline", "runner_silent", "no_worktree"];

/** Its worktree is going or gone, and asking would only be refused. */
export const isOver = ({ state, status }: Attempt) =>
  state !== "active" || status === "merging" || status === "abandoning";

/** A fresh answer or, if the runner cannot be asked, its last one, marked as outdated. */
async function freshOrLast<T>(ask: () => Promise<unknown>, read: () => Promise<T>) {
  try {
    await ask();
  } catch (error) {
    if (!UNASKABLE.some((code) => hasCode(error, code))) throw error;
    return { ...(await read().catch(() => Promise.reject(error))), outdated: true };
  }
  return { ...(await read()), outdated: false };
}

function useAsking(attempt: Attempt, ...what: string[]) {
  const online = useRunner(attempt.runner)?.online;
  return {
    queryKey: ["ticket", attempt.ticket, ...what, attempt.id, attempt.worktree_state, online],
    enabled: useMayUse(attempt.runner) && attempt.worktree_state !== "none",
  };
}

/** The worktree's paths. Nothing is asked until they are `wanted`. */
export function useFiles(attempt: Attempt, wanted = true) {
  const { queryKey, enabled } = useAsking(attempt, "files");
  const key = withKey(attempt.ticket);
  return useQuery({
    queryKey,
    queryFn: () =>
      freshOrLast(
        () => runJob(api.POST("/api/tickets/{key}/files", key)),
        () => answer(api.GET("/api/tickets/{key}/files", key)),
      ),
    enabled: enabled && wanted && !isOver(attempt),
  });
}

/** Has the paths listed again when the number of changed files does, as at the end of a turn. */
export function useFilesFollow({ ticket, stat: { files } }: Attempt): void {
  // biome-ignore lint/correctness/useExhaustiveDependencies: `files` is the sign
  useEffect(() => () => reread(["ticket", ticket, "files"]), [ticket, files]);
}

/** Under the key of the changes, so it is read again whenever they are. */
export function useFile(attempt: Attempt, path: string) {
  const { params } = withKey(attempt.ticket);
  return useQuery({
    ...useAsking(attempt, "changes", "file", path),
    queryFn: () =>
      freshOrLast(
        () => runJob(api.POST("/api/tickets/{key}/file", { params, body: { path } })),
        () =>
          answer(api.GET("/api/tickets/{key}/file", { params: { ...params, query: { path } } })),
      ),
    staleTime: 0,
  });
}
