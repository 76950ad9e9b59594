import { Square, SquareTerminal, X } from "lucide-react";
import type { ReactNode } from "react";
import { api, withKey } from "@/api/client";
import { runJob } from "@/api/jobs";
import { sessions } from "@/api/live/records";
import { reread } from "@/api/queries";
import type { Attempt, Session, Ticket } from "@/api/types";
import { useJob } from "@/api/useJob";
import { useMayUse } from "@/features/runners/NotYours";
import { useStore } from "@/lib/store";
import { Button, IconButton } from "@/ui/Button";
import { showFailure } from "@/ui/toasts";
import { Terminal } from "./Terminal";

const ENDINGS: Partial<Record<Session["state"]["status"], string>> = {
  exited: "It has ended.",
  stopped: "It was stopped.",
};

/** The shells and runs beside the ticket's agent, kept live. */
export function useSides(ticket: Ticket): Session[] {
  const known = useStore(sessions);
  return ticket.sides.map((side) => known.find(({ id }) => id === side.id) ?? side);
}

const isRunning = ({ state: { status } }: Session) => status === "starting" || status === "working";

type OnOpen = (session: string) => void;

/** It has no `open` while the user cannot have a shell there. */
export function useNewShell(attempt: Attempt) {
  const opening = useJob(async (onOpen: OnOpen) => {
    const job = await runJob(api.POST("/api/tickets/{key}/shells", withKey(attempt.ticket)));
    reread(["ticket", attempt.ticket, "detail"]);
    if (job.subject) onOpen(job.subject);
  });
  const hasWorktree = attempt.state === "active" && attempt.worktree_state === "present";
  const open = (onOpen: OnOpen) => opening.mutate(onOpen, { onError: showFailure });
  return { open: useMayUse(attempt.runner) && hasWorktree ? open : null, busy: opening.isPending };
}

export function NewShell(props: { shell: ReturnType<typeof useNewShell>; onOpen: OnOpen }) {
  const { open, busy } = props.shell;
  if (!open) return null;
  return (
    <IconButton
      label="Open a shell"
      icon={SquareTerminal}
      busy={busy}
      onClick={() => open(props.onOpen)}
    />
  );
}

interface PanelProps {
  attempt: Attempt;
  side: Session;
  /** More for the bar above the terminal. */
  children?: ReactNode;
}

export function SidePanel({ attempt, side, children }: PanelProps) {
  const mayUse = useMayUse(attempt.runner);
  const path = { params: { path: { session: side.id } } };
  const stop = useJob(() => runJob(api.POST("/api/sessions/{session}/stop", path)));
  const close = useJob(() => runJob(api.DELETE("/api/sessions/{session}", path)));
  const { status, detail } = side.state;
  const where = side.purpose === "shell" ? attempt.worktree : "Running";
  return (
    <>
      <div className="flex h-9 shrink-0 items-center gap-1.5 border-b bg-sunken pr-2 pl-4.5 text-xs max-md:h-11 max-md:pl-3">
        <p
          role="status"
          className={`min-w-0 flex-1 truncate ${status === "failed" ? "text-red" : "text-faint"}`}
        >
          {detail || (isRunning(side) ? where : ENDINGS[status])}
        </p>
        {children}
        {mayUse && isRunning(side) && side.purpose !== "shell" && (
          <Button
            small
            variant="ghost"
            icon={Square}
            busy={stop.isPending}
            onClick={() => stop.mutate(undefined, { onError: showFailure })}
          >
            Stop
          </Button>
        )}
        {mayUse && (
          <Button
            small
            variant="ghost"
            icon={X}
            aria-label={`Close ${side.title}`}
            busy={close.isPending}
            onClick={() => close.mutate(undefined, { onError: showFailure })}
          >
            Close
          </Button>
        )}
      </div>
      <Terminal session={side} runner={attempt.runner} />
    </>
  );
}
