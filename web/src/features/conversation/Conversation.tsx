import { Undo2 } from "lucide-react";
import { useDeferredValue, useMemo } from "react";
import { transcriptOf } from "@/api/live/records";
import type { Attempt, Session } from "@/api/types";
import { useJob } from "@/api/useJob";
import {
  isInATurn,
  lookOf,
  StatusIcon,
  statusName,
  withResumption,
} from "@/features/attempts/status";
import { useChangesFollow } from "@/features/changes/useChanges";
import { isPm } from "@/features/pm/usePm";
import { useMayUse } from "@/features/runners/NotYours";
import { useStore } from "@/lib/store";
import { Button } from "@/ui/Button";
import { Unread } from "@/ui/feedback";
import { Markdown } from "@/ui/Markdown";
import { Sentence } from "@/ui/Sentence";
import { StickToBottom } from "@/ui/StickToBottom";
import { showFailure } from "@/ui/toasts";
import { Bubble } from "./Message";
import { outboxOf } from "./outbox";
import { Run } from "./StepRow";
import { runsOf, type Step, stepsOf } from "./steps";
import { useTranscript } from "./useTranscript";

interface Props {
  attempt: Attempt;
  session: Session;
  stalled: boolean;
}

export function Conversation({ attempt, session, stalled }: Props) {
  const { read, entries, earlier } = useTranscript(session);
  const runs = useMemo(() => runsOf(stepsOf(entries)), [entries]);
  useChangesFollow(attempt, entries.findLast((entry) => entry.kind === "result")?.number);
  if (!read.data) return <Unread what="the conversation" read={read} />;

  const working = attempt.status === "working" && !stalled;
  const turnStart = entries.findLast((entry) => entry.kind === "user")?.number ?? 0;
  // A plan that awaits approval is on its request's card.
  const asksPlan = session.state.requests.some(({ kind }) => kind === "plan");
  const plan = !asksPlan && entries.findLast((entry) => entry.kind === "plan");
  const isCurrent = ({ entry, result }: Step) =>
    entry === plan || (entry.kind === "tool" && working && !result && entry.number > turnStart);
  return (
    <StickToBottom label="Conversation" first={entries[0]?.number}>
      <div className="mx-auto flex w-full max-w-220 flex-col gap-3 px-4.5 py-4">
        {earlier && (
          <Button
            small
            className="self-center"
            busy={earlier.isPending}
            onClick={() => earlier.mutate()}
          >
            Show earlier
          </Button>
        )}
        {runs.map((steps) => (
          <Run key={steps[0].entry.number} steps={steps} isCurrent={isCurrent} />
        ))}
        {isInATurn(attempt.status) && <Draft session={session.id} />}
        <Activity attempt={attempt} session={session} stalled={stalled} />
        <Queue attempt={attempt} session={session} />
      </div>
    </StickToBottom>
  );
}

function Draft({ session }: { session: string }) {
  const draft = useStore(transcriptOf(session).draft);
  const settled = useDeferredValue(draft);
  if (!draft) return null;
  return (
    <div aria-busy>
      <Markdown text={settled?.entry === draft.entry ? settled.text : draft.text} />
    </div>
  );
}

function Activity({ attempt, session, stalled }: Props) {
  const { status, detail } = attempt;
  const look = lookOf(attempt, !!session.state.silent_since);
  // A PM has nothing to review, and starts at a message.
  if (isPm(attempt.ticket) && (status === "review" || status === "stopped")) return null;
  // A wait, a request or a problem has a card of its own, which says the same.
  const hasCard = ["queued", "needs_you", "review", "working", "interrupted"].includes(status);
  const said = hasCard ? "" : withResumption(detail, session.state.resumes_at);
  return (
    <p className="flex gap-2 text-faint">
      <span className="mt-0.75">
        <StatusIcon status={look} stalled={stalled} />
      </span>
      <Sentence text={said ? `${statusName(look)}: ${said}` : statusName(look)} />
    </p>
  );
}

/** The messages that the agent has not been given yet. */
function Queue({ attempt, session }: Omit<Props, "stalled">) {
  const takeBack = useJob(outboxOf(attempt.ticket).takeBack);
  const mayUse = useMayUse(attempt.runner);
  return session.state.queued_messages.map((line, index) => (
    // biome-ignore lint/suspicious/noArrayIndexKey: two queued messages may be the same
    <div key={index} className="ml-8 flex flex-col items-end gap-0.5">
      <Bubble waiting text={line} />
      <span className="flex items-center gap-1 text-faint text-xs">
        {isInATurn(attempt.status) ? "Queued for the end of this turn" : "Queued"}
        {mayUse && (
          <Button
            small
            variant="ghost"
            icon={Undo2}
            disabled={takeBack.isPending}
            onClick={() => takeBack.mutate(line, { onError: showFailure })}
          >
            Take back
          </Button>
        )}
      </span>
    </div>
  ));
}
