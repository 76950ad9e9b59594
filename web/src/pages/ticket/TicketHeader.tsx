import { ArrowLeft, ChevronRight, Trash2, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Ticket } from "@/api/types";
import { lookOf, StatusLabel } from "@/features/attempts/status";
import { TicketMenu } from "@/features/attempts/TicketMenu";
import { WatchToggle } from "@/features/pm/watches";
import { useProject } from "@/features/projects/useProjects";
import { SessionMark } from "@/features/sessions/SessionMark";
import { useMayAct } from "@/features/team/useTeam";
import { setDeleted } from "@/features/tickets/changes";
import { isClosed, StageIcon, stageName } from "@/features/tickets/stages";
import { ticketOf } from "@/lib/keys";
import { Button } from "@/ui/Button";
import { PageHeader } from "@/ui/PageHeader";

export function TicketState({ ticket, silent }: { ticket: Ticket; silent?: boolean }) {
  const { stage, attempt, waiting_for } = ticket;
  return (
    <span role="status" aria-label="Status" className="flex shrink-0 items-center gap-3 text-xs">
      {ticket.shelf === "deleted" && (
        <span className="flex items-center gap-1.5 font-medium text-red">
          <Trash2 /> Deleted
        </span>
      )}
      {ticket.shelf === "proposed" && <span className="font-medium text-violet">Proposed for</span>}
      {attempt?.state !== "active" && (
        <span className="flex items-center gap-1.5 font-medium text-muted">
          <StageIcon stage={stage} /> {stageName(stage)}
        </span>
      )}
      {attempt && <StatusLabel status={lookOf(attempt, silent)} stalled={!!waiting_for} />}
    </span>
  );
}

export function TicketHeader({ ticket, children }: { ticket: Ticket; children?: ReactNode }) {
  const project = useProject(ticket.project);
  const mayAct = useMayAct();
  const whole = ticketOf(ticket.key);
  const actions = (
    <>
      {children}
      {ticket.shelf === "deleted" && mayAct && (
        <Button icon={Undo2} onClick={() => setDeleted([ticket], false)}>
          Bring back
        </Button>
      )}
      {!isClosed(ticket.stage) && ticket.shelf !== "deleted" && <WatchToggle target={whole} />}
      <TicketMenu
        ticket={ticket}
        play={ticket.attempt?.flow?.play}
        active={ticket.attempt?.state === "active"}
      />
    </>
  );
  return (
    <PageHeader title={`${ticket.key} ${ticket.title}`} actions={actions}>
      {/* A phone has no room for the name, and the ticket's key says whose it is. */}
      <Link
        href={`/p/${ticket.project}`}
        className="truncate rounded-sm text-muted hover:text-ink max-sm:-mx-2 max-sm:shrink-0 max-sm:p-2"
      >
        <ArrowLeft className="sm:hidden" />
        <span className="max-sm:sr-only">{project?.name ?? ticket.project}</span>
      </Link>
      <ChevronRight className="-mx-0.5 size-3 text-faint max-sm:hidden" />
      {whole !== ticket.key && (
        <>
          <Link href={`/t/${whole}`} className="shrink-0 rounded-sm text-muted hover:text-ink">
            {whole}
          </Link>
          <ChevronRight className="-mx-0.5 size-3 text-faint" />
        </>
      )}
      <span className="shrink-0 font-medium">
        {whole === ticket.key ? ticket.key : `Attempt ${ticket.attempt?.number}`}
      </span>
      {ticket.shelf === "session" && <SessionMark ticketKey={whole} />}
    </PageHeader>
  );
}
