import { useEffect, useRef } from "react";
import { answer, api, withAttempt } from "@/api/client";
import { runJob } from "@/api/jobs";
import { useIsCatchingUp } from "@/api/live/socket";
import { rereadSoon } from "@/api/queries";
import type { Attempt } from "@/api/types";
import { prefetchReading, useReading } from "@/api/useReading";
import { useRunner } from "@/features/runners/useRunners";

const CHANGES = "/api/attempts/{attempt}/changes";
const SETTLE_MS = 300;

const lastChanges = ({ id, ticket, stat }: Attempt) => ({
  queryKey: ["ticket", ticket, "changes", id],
  read: () => answer(api.GET(CHANGES, withAttempt(id))),
  stored: stat.files > 0,
});

export const prefetchChanges = (attempt: Attempt) => prefetchReading(lastChanges(attempt));

export function useChanges(attempt: Attempt) {
  const key = attempt.ticket;
  const online = useRunner(attempt.runner)?.online;
  const ending =
    attempt.state !== "active" || attempt.status === "merging" || attempt.status === "abandoning";
  const readable =
    online &&
    attempt.worktree_state === "present" &&
    !ending &&
    !attempt.in_checkout &&
    !attempt.joins;
  useChangesFollow(key, attempt.status);
  return useReading({
    ...lastChanges(attempt),
    tooEarly: useIsCatchingUp(key),
    ask: readable ? () => runJob(api.POST(CHANGES, withAttempt(attempt.id))) : undefined,
  });
}

/** The runner also reads unasked, as at a turn's end, and for whoever else has the ticket open. */
export function useLatestReading(
  { reading, refreshing, reload }: ReturnType<typeof useChanges>,
  latest: string | null | undefined,
): void {
  const shown = reading?.version;
  useEffect(() => {
    if (latest && shown && latest !== shown && !refreshing) void reload();
  }, [latest, shown, refreshing, reload]);
}

/** Has the changes read again soon after `sign` changes. A steady stream does not put that off. */
export function useChangesFollow(key: string, sign: unknown): void {
  const seen = useRef(sign);
  useEffect(() => {
    if (seen.current === sign) return;
    seen.current = sign;
    rereadChanges(key, SETTLE_MS);
  }, [key, sign]);
}

export const rereadChanges = (key: string, afterMs: number) =>
  rereadSoon(["ticket", key, "changes"], afterMs);
