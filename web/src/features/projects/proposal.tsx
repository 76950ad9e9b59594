import { answer, api, withKey } from "@/api/client";
import { runJob } from "@/api/jobs";
import { useJob } from "@/api/useJob";
import { useInboxItem } from "@/features/inbox/useInbox";
import { Button } from "@/ui/Button";
import { Dialog, dialogCloser, dialogWatcher, showDialog } from "@/ui/Dialog";
import { Loading, Outcome } from "@/ui/feedback";
import { showToast } from "@/ui/toasts";

/** Shows the project.toml that the runner proposes or finds. False if there is nothing to ask. */
export async function offerProjectFile(key: string, runner: string | null = null) {
  const isUndisturbed = dialogWatcher();
  const request = { params: { ...withKey(key).params, query: { runner } } };
  const { subject } = await runJob(api.POST("/api/projects/{key}/proposal", request));
  // It is in the Inbox too, so it need not push another dialog away.
  if (subject && isUndisturbed()) showDialog(<ProposalDialog id={subject} />);
  return subject !== null;
}

export function ProposeButton({ project }: { project: string }) {
  const offer = useJob(async () => {
    if (await offerProjectFile(project)) return;
    showToast({ tone: "done", text: "There is nothing new to propose or trust." });
  });
  return (
    <div className="flex flex-col items-start gap-1.5 text-xs">
      <h3 className="font-medium text-muted">Worktrees</h3>
      <p className="text-faint">
        <code>.towline/project.toml</code> lists files to copy, setup, dev servers and tests.
      </p>
      <Button small busy={offer.isPending} onClick={() => offer.mutate()}>
        Propose or trust it
      </Button>
      <Outcome of={offer} />
    </div>
  );
}

function ProposalDialog({ id }: { id: string }) {
  const item = useInboxItem(id);
  const choice = item?.choices.find((one) => one.id === "trust");
  const agree = useJob(async () => {
    const close = dialogCloser();
    const request = { params: { path: { item: id } }, body: { choice: "trust" } };
    await answer(api.POST("/api/inbox/{item}/answer", request));
    close();
  });
  return (
    <Dialog
      title={item?.title ?? "Set up its worktrees"}
      description="These commands will run on your machine, as you. You can also decide later, in the Inbox."
      actions={
        // Not the form's submit button: a stray Enter must not trust anything.
        choice && (
          <Button variant="primary" busy={agree.isPending} onClick={() => agree.mutate()}>
            {choice.label}
          </Button>
        )
      }
    >
      {item ? (
        <pre className="whitespace-pre-wrap rounded-md border bg-sunken px-2.5 py-2 text-xs wrap-anywhere">
          {item.detail}
        </pre>
      ) : (
        <Loading />
      )}
      <Outcome of={agree} />
    </Dialog>
  );
}
