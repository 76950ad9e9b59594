import type { Ticket } from "@/api/types";
import { isPm } from "@/features/pm/usePm";
import { Waiting } from "@/ui/feedback";
import { RequestCard } from "./RequestCard";

interface Props {
  ticket: Ticket;
  /** Whether the same pane shows the conflicts already, with each way on. */
  showsConflicts?: boolean;
}

/** What a ticket is waiting for. Its page is itself the answer to a review, or a PM's news. */
export function Requests({ ticket, showsConflicts }: Props) {
  const answered = isPm(ticket.key) ? "notice" : "review";
  const items = ticket.inbox.filter(
    ({ kind }) => kind !== answered && !(showsConflicts && kind === "conflict"),
  );
  const asksTrust = items.some((item) => item.kind === "trust");
  const { attempt } = ticket;
  const mayWait = attempt && ["queued", "merging", "updating"].includes(attempt.status);
  const waitingFor = ticket.waiting_for || (mayWait && !asksTrust && attempt.detail);
  if (items.length === 0 && !waitingFor) return null;
  return (
    <div className="mx-auto flex max-h-[45dvh] w-full max-w-220 shrink-0 flex-col gap-2 overflow-y-auto px-3 pt-1 pb-2">
      {waitingFor && <Waiting text={waitingFor} />}
      {items.map((item) => (
        <RequestCard key={item.id} item={item} explained={attempt?.state !== "active"} />
      ))}
    </div>
  );
}
