import { Trash2 } from "lucide-react";
import { answer, api, withAttempt } from "@/api/client";
import { finished } from "@/api/jobs";
import { reread } from "@/api/queries";
import type { Attempt } from "@/api/types";
import { useJob } from "@/api/useJob";
import { draftOf } from "@/features/team/useTeam";
import { plural } from "@/lib/format";
import { useStore } from "@/lib/store";
import { Button, IconButton } from "@/ui/Button";
import { Dialog, dialogCloser, showDialog } from "@/ui/Dialog";
import { Outcome, Waiting } from "@/ui/feedback";
import { TextArea } from "@/ui/fields";
import { Kbd, SUBMIT_CHORD, useShortcut } from "@/ui/keys";
import { showFailure, showToast } from "@/ui/toasts";
import { describePlace } from "./places";
import { deleteDraft, dropComment, saveAllTyped, typedFor, useUnsaved } from "./unsaved";
import {
  editDrafts,
  type LineComment,
  reviewKey,
  useActions,
  useReview,
  type Verdict,
} from "./useReview";

interface Props {
  attempt: Attempt;
  /** That of the changes on the screen. */
  version: string;
}

export function ReviewButton({ attempt, version, hasKeys }: Props & { hasKeys: boolean }) {
  const drafts = useReview(attempt).data?.drafts.length;
  // The version is that of this moment, so nothing that comes in behind the dialog is approved.
  const open = () => showDialog(<ReviewDialog attempt={attempt} version={version} />);
  return (
    <Button small variant={drafts ? "primary" : "secondary"} onClick={open}>
      {hasKeys && <Key onPress={open} />}
      Review{!!drafts && ` (${drafts})`}
    </Button>
  );
}

function Key({ onPress }: { onPress: () => void }) {
  useShortcut("r", onPress, "Finish the review");
  return null;
}

const DONE: Record<Verdict, string> = {
  approve: "Approved",
  request_changes: "Sent your review to the agent on",
  comment: "Noted your review of",
};

function ReviewDialog({ attempt, version }: Props) {
  const review = useReview(attempt).data;
  const typed = draftOf(`${attempt.id}.summary`);
  const summary = useStore(typed);
  const drafts = review?.drafts ?? [];
  const comments = [...drafts, ...useUnsaved(attempt)]
    .map((comment) => ({ ...comment, text: typedFor(comment.id).get().trim() || comment.text }))
    .filter(({ text }) => text);

  const submit = useJob(async (verdict: Verdict) => {
    const close = dialogCloser();
    await saveAllTyped(attempt, drafts);
    const request = { ...withAttempt(attempt.id), body: { version, verdict, summary } };
    const { job } = await answer(api.POST("/api/attempts/{attempt}/reviews", request));
    typed.set("");
    editDrafts(attempt, () => []);
    reread(reviewKey(attempt));
    close();
    const waits = job?.waiting_for;
    if (waits) showToast({ tone: "waiting", text: `${attempt.ticket}: ${waits}` });
    else showToast({ tone: "done", text: `${DONE[verdict]} ${attempt.ticket}` });
    if (job) finished(job).catch(showFailure);
  });
  const remove = (comment: LineComment) => {
    if (drafts.some(({ id }) => id === comment.id))
      deleteDraft(attempt, comment).catch(showFailure);
    else dropComment(attempt, comment.id);
  };
  const hasWords = comments.length > 0 || !!summary.trim();
  const isCurrent = review?.read === version;
  const maySend = useActions(attempt).includes("send");
  const usual: Verdict = comments.length > 0 && maySend ? "request_changes" : "approve";
  const button = (verdict: Verdict, name: string, enabled: boolean) => (
    <Button
      type={verdict === usual ? "submit" : "button"}
      variant={verdict === usual ? "primary" : "secondary"}
      busy={submit.isPending && submit.variables === verdict}
      disabled={!enabled || submit.isPending}
      onClick={() => submit.mutate(verdict)}
    >
      {name} {verdict === usual && !(usual === "approve" && hasWords) && <Kbd>{SUBMIT_CHORD}</Kbd>}
    </Button>
  );

  return (
    <Dialog
      title={`Review ${attempt.ticket}`}
      description="An approval is of exactly what you have read. If that changes, Merge asks first."
      onSubmitChord={() => {
        // Words with no comments may go with any verdict, so a chord must not pick one.
        const allowed = usual === "approve" ? isCurrent && !hasWords : true;
        if (allowed && !submit.isPending) submit.mutate(usual);
      }}
      actions={
        <>
          {button("comment", hasWords ? "Only comment" : "Mark as read", true)}
          {button("approve", "Approve", isCurrent)}
          {maySend && button("request_changes", "Send to the agent", hasWords)}
        </>
      }
    >
      <TextArea
        label="Summary"
        placeholder="Optional"
        className="min-h-20!"
        value={summary}
        onChange={(event) => typed.set(event.target.value)}
      />
      {comments.length > 0 && <Comments comments={comments} onDelete={remove} />}
      {review && !isCurrent && (
        <Waiting text="What you have open is not the latest version, so it cannot be approved." />
      )}
      <Outcome of={submit} />
    </Dialog>
  );
}

interface CommentsProps {
  comments: LineComment[];
  onDelete: (comment: LineComment) => void;
}

/** It has those too whose files have left the diff. */
function Comments({ comments, onDelete }: CommentsProps) {
  return (
    <div className="flex flex-col gap-1.5">
      <h3 className="font-medium text-muted text-xs">
        {plural(comments.length, "comment")}, in one message
      </h3>
      <ul className="max-h-52 divide-y overflow-y-auto rounded-md border">
        {comments.map((comment) => (
          <li key={comment.id} className="flex items-start gap-2 py-1.5 pr-1.5 pl-2.5">
            <div className="min-w-0 flex-1">
              <p className="truncate text-faint text-xs">
                {comment.path}, {describePlace(comment)}
              </p>
              <p className="line-clamp-2 wrap-anywhere">{comment.text}</p>
            </div>
            <IconButton
              small
              label="Delete the comment"
              icon={Trash2}
              onClick={() => onDelete(comment)}
            />
          </li>
        ))}
      </ul>
    </div>
  );
}
