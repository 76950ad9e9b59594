import { answer, api, withAttempt } from "@/api/client";
import { runJob } from "@/api/jobs";
import { reread } from "@/api/queries";
import { useJob } from "@/api/useJob";
import { usePages } from "@/api/usePages";
import { useMe } from "@/features/team/useTeam";
import { Age } from "@/ui/Age";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Outcome, Unread } from "@/ui/feedback";
import { Markdown } from "@/ui/Markdown";
import { Author } from "./Author";
import { Quote } from "./Notes";
import { describePlace } from "./places";
import {
  reviewKey,
  type Subject,
  type Submission,
  useActions,
  useReview,
  type Verdict,
} from "./useReview";

const DEEDS: Record<Verdict, [deed: string, color: string]> = {
  approve: ["approved", "text-green"],
  request_changes: ["asked for changes", "text-amber"],
  comment: ["commented", "text-muted"],
};

/** Every review of an attempt, the newest first. */
export function History({ attempt }: { attempt: Subject }) {
  const standing = useReview(attempt).data;
  const actions = useActions(attempt);
  const me = useMe().user.id;
  const { read, items } = usePages([...reviewKey(attempt), "history"], (after) => {
    const params = { path: { attempt: attempt.id }, query: { after } };
    return answer(api.GET("/api/attempts/{attempt}/reviews", { params }));
  });
  const withdraw = useJob(async () => {
    await answer(api.DELETE("/api/attempts/{attempt}/approval", withAttempt(attempt.id)));
    reread(reviewKey(attempt));
  });
  return (
    <Dialog title={`Reviews of ${attempt.ticket}`}>
      {!items && <Unread what="the reviews" read={read} />}
      {items?.map((review) => (
        <OneReview
          key={review.id}
          attempt={attempt}
          review={review}
          maySend={actions.includes("send")}
        />
      ))}
      {read.hasNextPage && (
        <Button busy={read.isFetchingNextPage} onClick={() => read.fetchNextPage()}>
          Earlier reviews
        </Button>
      )}
      {standing?.approvals.some(({ by }) => by === me) && (
        <Button className="self-start" busy={withdraw.isPending} onClick={() => withdraw.mutate()}>
          Withdraw my approval
        </Button>
      )}
      <Outcome of={withdraw} />
    </Dialog>
  );
}

function OneReview(props: { attempt: Subject; review: Submission; maySend: boolean }) {
  const { attempt, review, maySend } = props;
  const [deed, color] = DEEDS[review.verdict];
  const params = { path: { attempt: attempt.id, review: review.id } };
  const passOn = useJob((_, onWaiting) =>
    runJob(api.POST("/api/attempts/{attempt}/reviews/{review}/pass-on", { params }), onWaiting),
  );
  const hasWords = review.summary || review.comments.length > 0;
  return (
    <article className="flex flex-col gap-2 rounded-lg border p-3">
      <div className="flex flex-wrap items-center gap-x-2 text-faint text-xs">
        <Author review={review} />
        <span className={color}>{deed}</span>
        <Age at={review.submitted_at} />
        {review.delivered && <span className="ml-auto">The agent has had it</span>}
      </div>
      {review.summary && <Markdown text={review.summary} />}
      {review.comments.map((comment) => (
        <div key={comment.id} className="flex flex-col gap-1 border-t pt-2">
          <p className="text-faint text-xs wrap-anywhere">
            {comment.path}, {describePlace(comment)}
          </p>
          <Quote comment={comment} />
          <Markdown text={comment.text} />
        </div>
      ))}
      {maySend && hasWords && !review.delivered && (
        <Button small className="self-end" busy={passOn.isPending} onClick={() => passOn.mutate()}>
          Send to the agent
        </Button>
      )}
      <Outcome of={passOn} />
    </article>
  );
}
