import { useQuery } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { answer, api, withAttempt } from "@/api/client";
import { runJob } from "@/api/jobs";
import { useIsCatchingUp } from "@/api/live/socket";
import { rereadSoon } from "@/api/queries";
import type { Attempt, Changes } from "@/api/types";
import { heldReading, prefetchReading, useReading } from "@/api/useReading";
import { reviewQuery } from "@/features/review/useReview";
import { useRunner } from "@/features/runners/useRunners";

const CHANGES = "/api/attempts/{attempt}/changes";
const SETTLE_MS = 300;
/** For five minutes after it is asked, the runner tells what each step and each turn has changed. */
const TOLD_UNASKED_MS = 4 * 60_000;
const OF_TURNS: Attempt["status"][] = ["working", "needs_you", "review"];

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
  useOnChange(attempt.status, (before) => {
    if (OF_TURNS.includes(before) && OF_TURNS.includes(attempt.status)) afterStep(attempt);
    else rereadChanges(key, SETTLE_MS);
  });
  const changes = useReading({
    ...lastChanges(attempt),
    tooEarly: useIsCatchingUp(key),
    ask: readable ? () => runJob(api.POST(CHANGES, withAttempt(attempt.id))) : undefined,
  });
  useLatestReading(attempt, changes);
  return changes;
}

/** The runner also reads unasked, as after a step, and for whoever else has the ticket open. */
function useLatestReading(
  attempt: Attempt,
  { reading, refreshing, reload }: ReturnType<typeof useReading<Changes>>,
): void {
  const latest = useQuery({ ...reviewQuery(attempt), enabled: !!reading }).data?.read;
  // As a query, it happens once for all the parts of the page that show the changes.
  useQuery({
    queryKey: ["newer changes", attempt.id, reading?.version, latest],
    queryFn: () => reload().then(() => true),
    enabled: !!reading && !!latest && latest !== reading.version && !refreshing,
    gcTime: 0,
  });
}

/** Keeps the changes and the open files current as the agent takes its steps. */
export function useChangesFollow(attempt: Attempt, lastStep: number | undefined): void {
  useOnChange(lastStep, () => afterStep(attempt));
}

function afterStep(attempt: Attempt): void {
  const { reading, askedAt } = heldReading<Changes>(lastChanges(attempt).queryKey);
  // How far a conflict is resolved is no part of a version, so a page would not hear of it.
  if (Date.now() - askedAt < TOLD_UNASKED_MS && !reading?.unfinished) {
    rereadSoon(["ticket", attempt.ticket, "changes", "file"], SETTLE_MS);
  } else {
    rereadChanges(attempt.ticket, SETTLE_MS);
  }
}

function useOnChange<T>(value: T, act: (before: T) => void): void {
  const seen = useRef(value);
  useEffect(() => {
    const before = seen.current;
    seen.current = value;
    if (before !== value) act(before);
  });
}

export const rereadChanges = (key: string, afterMs: number) =>
  rereadSoon(["ticket", key, "changes"], afterMs);
