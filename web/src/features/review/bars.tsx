import { useMutation } from "@tanstack/react-query";
import { CircleCheck, History, TriangleAlert } from "lucide-react";
import type { Attempt, Schemas } from "@/api/types";
import type { Checkpoint } from "@/features/changes/range";
import { Visible } from "@/features/changes/Visible";
import { Age } from "@/ui/Age";
import { Button } from "@/ui/Button";
import { showFailure } from "@/ui/toasts";
import { rewind, update } from "./operations";
import { useActions } from "./useReview";

interface UnfinishedProps {
  attempt: Attempt;
  unfinished: Schemas["Unfinished-Output"];
}

/** A merge or a rebase that has stopped at conflicts, with each way on. */
export function UnfinishedBar({ attempt, unfinished }: UnfinishedProps) {
  const { kind, conflicts, generated } = unfinished;
  const unresolved = unfinished.unresolved.filter((path) => !generated.includes(path));
  const mayUpdate = useActions(attempt).includes("update");
  const step = useMutation({
    mutationFn: (way: "continue" | "abort" | "agent") =>
      way === "agent" ? update(attempt, kind, true) : update(attempt, way),
  });
  const button = (way: "continue" | "abort" | "agent", name: string, usual = false) => (
    <Button
      small
      variant={usual ? "primary" : "secondary"}
      disabled={step.isPending || (way === "continue" && unresolved.length > 0)}
      onClick={() => step.mutate(way)}
    >
      {name}
    </Button>
  );
  const what = kind === "rebase" ? `rebase onto ${attempt.base}` : `merge of ${attempt.base}`;
  return (
    <section
      aria-label="Conflicts"
      className="flex shrink-0 flex-col gap-1.5 border-b bg-amber-wash px-3 py-2"
    >
      <h3 className="font-medium">
        The {what} {unresolved.length ? "has stopped at conflicts" : "is not finished"}
      </h3>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls by keyboard */}
      <ul tabIndex={0} className="max-h-24 overflow-y-auto text-xs empty:hidden">
        {conflicts.map((path) => {
          const isLeft = unresolved.includes(path);
          return (
            <li key={path} className="flex items-center gap-1.5">
              {isLeft ? (
                <TriangleAlert className="text-amber" />
              ) : (
                <CircleCheck className="text-green" />
              )}
              <span className="truncate font-mono">
                <Visible text={path} />
              </span>
              <span className="shrink-0 text-muted">
                {isLeft
                  ? "has markers"
                  : generated.includes(path)
                    ? "is made again"
                    : "has no markers"}
              </span>
            </li>
          );
        })}
      </ul>
      {mayUpdate && (
        <div className="flex flex-wrap gap-1.5">
          {conflicts.length > 0 && button("agent", "Hand to the agent", unresolved.length > 0)}
          {button("continue", "Continue", unresolved.length === 0)}
          {button("abort", "Abort")}
        </div>
      )}
    </section>
  );
}

interface CheckpointProps {
  attempt: Attempt;
  checkpoint: Checkpoint;
  onDone: () => void;
}

export function CheckpointBar({ attempt, checkpoint, onDone }: CheckpointProps) {
  const mayRewind = useActions(attempt).includes("rewind");
  const back = useMutation({
    mutationFn: (number: number) => rewind(attempt, number),
    onSuccess: onDone,
    onError: showFailure,
  });
  const button = (name: string, number: number) => (
    <Button
      small
      icon={History}
      title="Puts the worktree's files and commits back. What they are now is kept as a checkpoint."
      busy={back.isPending && back.variables === number}
      disabled={back.isPending}
      onClick={() => back.mutate(number)}
    >
      {name}
    </Button>
  );
  return (
    <div className="flex shrink-0 flex-wrap items-center gap-1.5 border-b px-3 py-1.5 text-muted text-xs">
      <p className="flex min-w-0 flex-1 basis-40 gap-2">
        <Age at={checkpoint.taken_at} />
        <span className="truncate">{checkpoint.about}</span>
      </p>
      {(mayRewind || back.isPending) && (
        <>
          {button("Rewind to before", checkpoint.number - 1)}
          {button("Rewind to after", checkpoint.number)}
        </>
      )}
    </div>
  );
}
