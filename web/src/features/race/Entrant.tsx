import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useReducer } from "react";
import { Link } from "wouter";
import { sessions } from "@/api/live/records";
import { useRecord } from "@/api/live/replica";
import type { Attempt } from "@/api/types";
import { ActionButton } from "@/features/attempts/ActionButton";
import { lookOf, StatusLabel } from "@/features/attempts/status";
import { TicketMenu } from "@/features/attempts/TicketMenu";
import { ChangesView } from "@/features/changes/ChangesView";
import { Requests } from "@/features/inbox/Requests";
import { useAgentLabel } from "@/features/runners/useRunners";
import { ticketQuery } from "@/features/tickets/useTicket";
import { formatCompact, formatCost, formatDuration } from "@/lib/format";
import { buttonClass } from "@/ui/Button";
import { Unread } from "@/ui/feedback";
import { LinesChanged } from "@/ui/LinesChanged";

/** One attempt of a race, as a column that lines up with the others. */
export function Entrant({ attemptKey: key }: { attemptKey: string }) {
  const read = useQuery(ticketQuery(key));
  const { data: ticket } = read;
  const attempt = ticket?.attempt;
  const state = useRecord(sessions, attempt?.session)?.state;
  const agent = useAgentLabel(attempt?.runner ?? "", attempt?.agent ?? null);
  if (!ticket || !attempt || !state) return <Unread what={key} read={read} />;
  const { usage } = state;
  const tokens = usage.input_tokens + usage.output_tokens;
  return (
    <>
      <div className="flex shrink-0 flex-col gap-2.5 border-b py-3 pr-2.5 pl-4">
        <div className="flex items-center gap-1.5">
          <h2 className="min-w-0 flex-1 truncate font-semibold text-md">
            <span className="mr-2 text-faint">{attempt.number}</span>
            {agent ?? "Agent"}
          </h2>
          <Link href={`/t/${key}`} className={buttonClass({})}>
            Open
          </Link>
          {ticket.actions.includes("keep") && (
            <ActionButton
              action="keep"
              ticketKey={key}
              variant={attempt.status === "review" ? "primary" : "secondary"}
            />
          )}
          <TicketMenu ticket={ticket} active={attempt.state === "active"} />
        </div>
        <p role="status" className="flex gap-2 text-xs">
          <StatusLabel
            status={lookOf(attempt, !!state.silent_since)}
            stalled={!!ticket.waiting_for}
          />
          {state.model && (
            <span className="max-w-48 shrink-0 truncate font-mono text-2xs/4.5">{state.model}</span>
          )}
          <span className="truncate text-muted">
            {attempt.status === "working" ? state.detail : attempt.detail}
          </span>
        </p>
        <dl className="grid grid-cols-4 gap-2 tabular-nums">
          <Figure name="Lines">
            <LinesChanged {...attempt.stat} />
          </Figure>
          <Figure name="Time">
            <TimeWorked attempt={attempt} />
          </Figure>
          <Figure name="Tokens">{tokens ? formatCompact(tokens) : "–"}</Figure>
          <Figure name="Cost">{usage.cost_usd ? formatCost(usage.cost_usd) : "–"}</Figure>
        </dl>
      </div>
      <ChangesView attemptId={attempt.id} />
      <Requests ticket={ticket} />
    </>
  );
}

function Figure({ name, children }: { name: string; children: ReactNode }) {
  return (
    <div>
      <dt className="text-faint text-xs">{name}</dt>
      <dd className="flex h-5 items-center font-medium">{children}</dd>
    </div>
  );
}

function TimeWorked({ attempt: { worked_seconds, working_since } }: { attempt: Attempt }) {
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  useEffect(() => {
    const timer = working_since ? setInterval(redraw, 1000) : undefined;
    return () => clearInterval(timer);
  }, [working_since]);
  const running = working_since ? Math.max(Date.now() / 1000 - working_since, 0) : 0;
  return formatDuration(worked_seconds + running);
}
