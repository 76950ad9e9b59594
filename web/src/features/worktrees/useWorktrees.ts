import { useQuery } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { answer, api } from "@/api/client";
import { runJob } from "@/api/jobs";
import { EVERY_TICKET } from "@/api/live/records";
import { reread, rereadSoon } from "@/api/queries";
import type { Schemas } from "@/api/types";
import { readAll } from "@/api/usePages";
import { useRunners } from "@/features/runners/useRunners";
import { useWatch } from "@/features/tickets/useTicket";

export type Worktree = Schemas["WorktreeView"];

const FRESH_SECONDS = 120;
const SIZES_EVERY_MS = 500;
const queryKey = ["ticket", EVERY_TICKET, "detail", "worktrees"];
const of = ({ attempt }: Worktree) => ({ params: { path: { attempt: attempt.id } } });
const thenReread = <T>(job: Promise<T>) => job.finally(() => reread(queryKey));

export const clean = (worktree: Worktree) =>
  thenReread(runJob(api.POST("/api/worktrees/{attempt}/clean", of(worktree))));

export const remove = (worktree: Worktree) =>
  thenReread(runJob(api.DELETE("/api/worktrees/{attempt}", of(worktree))));

/** All of them. Those whose size is old are measured again, one after the other. */
export function useWorktrees() {
  useWatch(EVERY_TICKET);
  const read = useQuery({
    queryKey,
    queryFn: () =>
      readAll((after) => answer(api.GET("/api/worktrees", { params: { query: { after } } }))),
    staleTime: 0,
  });
  const runners = useRunners();
  const asked = useRef({ ids: new Set<string>(), last: Promise.resolve() as Promise<unknown> });
  useEffect(() => {
    for (const worktree of read.data ?? []) {
      const { attempt, size, actions } = worktree;
      const isOld = !size || Date.now() / 1000 - size.measured_at > FRESH_SECONDS;
      const isOnline = runners?.some(({ id, online }) => id === attempt.runner && online);
      if (!isOld || !isOnline || !actions.includes("measure") || asked.current.ids.has(attempt.id))
        continue;
      asked.current.ids.add(attempt.id);
      // Nobody has asked for this, and a row without a size says so.
      asked.current.last = asked.current.last
        .then(() => runJob(api.POST("/api/worktrees/{attempt}/measure", of(worktree))))
        .finally(() => rereadSoon(queryKey, SIZES_EVERY_MS))
        .catch(() => null);
    }
  });
  return read;
}
