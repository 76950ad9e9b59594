import { BadgeCheck, MessagesSquare, History as Past, Sparkle, Undo2 } from "lucide-react";
import type { Attempt } from "@/api/types";
import { usePeople } from "@/features/team/useTeam";
import { plural } from "@/lib/format";
import { Age } from "@/ui/Age";
import { Button } from "@/ui/Button";
import { showDialog } from "@/ui/Dialog";
import { Chip } from "./Chip";
import { History } from "./History";
import { revert } from "./operations";
import { TestResults } from "./TestResults";
import { type Review, useActions, useReview } from "./useReview";

interface Props {
  attempt: Attempt;
  /** When the changes were read, if they may have changed since. */
  readAt: number | undefined;
  onShowNew: (() => void) | undefined;
}

/** What is known of the changes beside their lines. With nothing to tell, it takes no room. */
export function Standing({ attempt, readAt, onShowNew }: Props) {
  const { data: review, error, refetch } = useReview(attempt);
  const actions = useActions(attempt);
  const { items = [], next } = review?.submissions ?? {};
  const openHistory = () => showDialog(<History attempt={attempt} />);
  const hasNews = review?.reviewed && review.reviewed !== review.read && attempt.state === "active";
  return (
    <div className="flex max-h-28 shrink-0 flex-wrap items-center gap-1.5 overflow-y-auto border-b px-2.5 py-1.5 empty:hidden">
      {hasNews && onShowNew && (
        <Chip onClick={onShowNew}>
          <Sparkle className="text-violet" /> Show what is new
        </Chip>
      )}
      {review?.approvals.map((approval) => (
        <Approval key={approval.by} approval={approval} read={review.read} onOpen={openHistory} />
      ))}
      {items.some(({ summary, comments }) => summary || comments.length > 0) && (
        <Chip onClick={openHistory}>
          <MessagesSquare className="text-muted" />
          {next ? `Over ${items.length} reviews` : plural(items.length, "review")}
        </Chip>
      )}
      <TestResults attemptId={attempt.id} />
      {error && !review && (
        <Chip title={error.message} onClick={refetch}>
          <span className="text-red">The comments could not be loaded. Try again</span>
        </Chip>
      )}
      {actions.includes("revert") && (
        <Button small icon={Undo2} onClick={() => revert(attempt)}>
          Revert
        </Button>
      )}
      {attempt.reverted_as && (
        <Chip>
          <Undo2 className="text-muted" /> Reverted as {attempt.reverted_as.slice(0, 10)}
        </Chip>
      )}
      {readAt && attempt.state === "active" && (
        <span className="ml-auto whitespace-nowrap text-faint text-xs">
          Last read <Age at={readAt} />
        </span>
      )}
    </div>
  );
}

interface ApprovalProps {
  approval: Review["approvals"][number];
  read: string | null;
  onOpen: () => void;
}

function Approval({ approval: { by, version, head }, read, onOpen }: ApprovalProps) {
  const name = usePeople().nameOf(by);
  const holds = version === read;
  return (
    <Chip title={`At commit ${head.slice(0, 10)}`} onClick={onOpen}>
      {holds ? <BadgeCheck className="text-green" /> : <Past className="text-amber" />}
      <span className="truncate">
        {holds ? `Approved by ${name}` : `Changed since ${name} approved`}
      </span>
    </Chip>
  );
}
