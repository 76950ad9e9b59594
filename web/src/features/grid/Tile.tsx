import clsx from "clsx";
import { EyeOff, MessageSquare } from "lucide-react";
import { memo, useEffect, useRef, useState } from "react";
import { Link } from "wouter";
import { sessions } from "@/api/live/records";
import { useRecord } from "@/api/live/replica";
import { lookOf, StatusLabel } from "@/features/attempts/status";
import { Composer } from "@/features/conversation/Composer";
import { Conversation } from "@/features/conversation/Conversation";
import { RequestCard } from "@/features/inbox/RequestCard";
import { isPm } from "@/features/pm/usePm";
import { useAgentLabel, useRunner } from "@/features/runners/useRunners";
import { Terminal } from "@/features/terminal/Terminal";
import { IconButton } from "@/ui/Button";
import { LinesChanged } from "@/ui/LinesChanged";
import type { LiveAttempt } from "./useLiveAttempts";

/** Each terminal takes a socket, and each conversation a page of history. */
function useIsInSight() {
  const element = useRef<HTMLElement>(null);
  const [inSight, setInSight] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver((seen) => setInSight(!!seen.at(-1)?.isIntersecting));
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  return [element, inSight] as const;
}

interface Props {
  live: LiveAttempt;
  /** While it has the grid's focus, the grid's version. */
  focusedAt?: number;
  onUse: (attempt: string) => void;
  onClose?: (ticket: string) => void;
}

export const Tile = memo(function Tile({ live, focusedAt, onUse, onClose }: Props) {
  const { attempt, title, actions } = live;
  const session = useRecord(sessions, attempt.session) ?? live.session;
  const [element, inSight] = useIsInSight();
  const [writing, setWriting] = useState(false);
  const agent = useAgentLabel(attempt.runner, attempt.agent);
  const stalled = useRunner(attempt.runner)?.online === false;
  const requests = live.inbox.filter(({ kind }) => kind !== "review");
  const look = lookOf(attempt, !!session.state.silent_since);
  const mayWrite = actions.includes("send");
  useEffect(() => {
    if (!writing) return;
    element.current?.querySelector<HTMLElement>("fieldset textarea")?.focus();
    element.current?.scrollIntoView({ block: "nearest" });
  }, [writing, element]);
  useEffect(() => {
    if (focusedAt) element.current?.scrollIntoView({ block: "nearest" });
  }, [focusedAt, element]);
  return (
    <article
      aria-current={focusedAt ? true : undefined}
      ref={element}
      onFocusCapture={() => onUse(attempt.id)}
      onPointerDownCapture={() => onUse(attempt.id)}
      aria-label={`${attempt.ticket} ${title}`}
      className={clsx(
        "long-list-row flex min-h-0 min-w-0 flex-col overflow-hidden rounded-xl border bg-surface shadow-card",
        attempt.status === "needs_you" && "border-signal",
        focusedAt && "ring-2 ring-accent",
      )}
    >
      <div className="flex shrink-0 items-center gap-2 border-b py-1.5 pr-2 pl-4.5">
        <div className="min-w-0 flex-1">
          <h2 className="truncate font-medium">
            <Link href={`/t/${attempt.ticket}`} className="rounded-sm hover:underline">
              <span className="mr-1 font-normal text-muted">{attempt.ticket}</span> {title}
            </Link>
          </h2>
          <p className="flex items-center gap-3 text-muted text-xs">
            <StatusLabel
              status={look === "review" && isPm(attempt.ticket) ? "at_rest" : look}
              stalled={stalled}
            />
            <span className="truncate">{agent}</span>
            {attempt.joins && <span className="shrink-0">in {attempt.joins}</span>}
            {attempt.stat.files > 0 && <LinesChanged {...attempt.stat} />}
          </p>
        </div>
        {mayWrite && (
          <IconButton
            label="Write to the agent"
            icon={MessageSquare}
            aria-expanded={writing}
            onClick={() => setWriting(!writing)}
          />
        )}
        {onClose && (
          <IconButton
            label="Hide this tile"
            icon={EyeOff}
            onClick={() => onClose(attempt.ticket)}
          />
        )}
      </div>
      <div className="flex min-h-0 flex-1 flex-col">
        {inSight &&
          (session.state.mode === "terminal" ? (
            <Terminal session={session} runner={attempt.runner} />
          ) : (
            <Conversation attempt={attempt} session={session} stalled={stalled} />
          ))}
      </div>
      {requests.length > 0 && (
        <div className="flex max-h-3/5 min-h-0 flex-col gap-2 overflow-y-auto px-3 pt-1 pb-3">
          {requests.map((item) => (
            <RequestCard key={item.id} item={item} />
          ))}
        </div>
      )}
      {writing && mayWrite && (
        <Composer ticket={{ key: attempt.ticket, actions }} attempt={attempt} session={session} />
      )}
    </article>
  );
});
