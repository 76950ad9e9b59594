import { BrushCleaning, FolderGit2, Trash2 } from "lucide-react";
import { memo } from "react";
import { Link } from "wouter";
import type { Runner } from "@/api/types";
import { useJob } from "@/api/useJob";
import { lookOf, StatusLabel } from "@/features/attempts/status";
import { useRunner, useRunners } from "@/features/runners/useRunners";
import { OpenInEditor } from "@/features/worktrees/OpenInEditor";
import { clean, remove, useWorktrees, type Worktree } from "@/features/worktrees/useWorktrees";
import { WarmRow } from "@/features/worktrees/WarmRow";
import { formatAge, formatSize, plural } from "@/lib/format";
import { Button, IconButton } from "@/ui/Button";
import { confirmFirst } from "@/ui/confirm";
import { Empty, Unread } from "@/ui/feedback";
import { LinesChanged } from "@/ui/LinesChanged";
import { PageHeader } from "@/ui/PageHeader";
import { Rows, Section } from "@/ui/rows";
import { Sentence } from "@/ui/Sentence";
import { showFailure, showToast } from "@/ui/toasts";
import { useFirstThenAll } from "@/ui/useFirstThenAll";

const total = (worktrees: Worktree[], part: "bytes" | "build_bytes") =>
  worktrees.reduce((sum, { size }) => sum + (size?.[part] ?? 0), 0);
const isCleanable = ({ actions, size }: Worktree) =>
  actions.includes("clean") && !!size?.build_bytes;

export function WorktreesPage() {
  const read = useWorktrees();
  const warming = useRunners()?.filter(({ online, warm }) => online && warm.length > 0) ?? [];
  const inUse = read.data?.map(({ attempt }) => attempt.runner) ?? [];
  const runners = [...new Set([...inUse, ...warming.map(({ id }) => id)])];
  return (
    <>
      <PageHeader title="Worktrees" />
      {!read.data ? (
        <Unread what="the worktrees" read={read} />
      ) : runners.length === 0 ? (
        <Empty icon={FolderGit2} title="No worktrees">
          A ticket gets one when it starts. It goes when the ticket is merged or abandoned.
        </Empty>
      ) : (
        <div className="flex-1 overflow-y-auto">
          <div className="mx-auto flex max-w-240 flex-col gap-8 p-4.5 lg:p-10">
            {runners.map((id) => (
              <Machine
                key={id}
                id={id}
                worktrees={read.data.filter((w) => w.attempt.runner === id)}
              />
            ))}
            <p className="text-faint text-xs">
              Clean deletes build output that git ignores, such as node_modules, and setup runs
              again before the agent does. Delete saves the work first, and Restore brings it back.
            </p>
          </div>
        </div>
      )}
    </>
  );
}

/** One that is refused does not keep the others from being cleaned. */
function useCleaning(worktrees: Worktree[]) {
  return useJob(async () => {
    const cleaned: Worktree[] = [];
    for (const worktree of worktrees) {
      await clean(worktree).then(
        () => cleaned.push(worktree),
        (error) => showFailure(new Error(`${worktree.attempt.ticket}: ${error.message}`)),
      );
    }
    if (cleaned.length > 0)
      showToast({ tone: "done", text: `Freed ${formatSize(total(cleaned, "build_bytes"))}.` });
  });
}

function Machine({ id, worktrees }: { id: string; worktrees: Worktree[] }) {
  const runner = useRunner(id);
  const cleanable = runner?.online ? worktrees.filter(isCleanable) : [];
  const cleaning = useCleaning(cleanable);
  const drawn = useFirstThenAll(worktrees.length);
  const used = total(worktrees, "bytes");
  const about = [
    worktrees.length > 0 && plural(worktrees.length, "worktree"),
    used > 0 && formatSize(used),
    runner && !runner.online && "offline",
  ];
  return (
    <Section
      title={runner?.name ?? "A runner"}
      about={about.filter(Boolean).join(" · ")}
      actions={
        cleanable.length > 1 && (
          <Button icon={BrushCleaning} busy={cleaning.isPending} onClick={() => cleaning.mutate()}>
            Clean all ({formatSize(total(cleanable, "build_bytes"))})
          </Button>
        )
      }
    >
      <Rows>
        {worktrees.slice(0, drawn).map((worktree) => (
          <WorktreeRow key={worktree.attempt.id} worktree={worktree} runner={runner} />
        ))}
        {runner?.online && runner.warm.map((warm) => <WarmRow key={warm.project} warm={warm} />)}
      </Rows>
    </Section>
  );
}

interface RowProps {
  worktree: Worktree;
  runner?: Runner;
}

const WorktreeRow = memo(function WorktreeRow({ worktree, runner }: RowProps) {
  const { attempt, title, size, actions } = worktree;
  const cleaning = useCleaning([worktree]);
  const ending = attempt.state === "active" ? "Its agent stops, and the attempt ends. " : "";
  const confirmDeletion = () =>
    confirmFirst({
      title: `Delete the worktree of ${attempt.ticket}?`,
      description: `${ending}The work is saved first, committed or not, and Restore brings it back.`,
      verb: "Delete",
      run: () => remove(worktree),
    });
  return (
    <li className="long-list-row flex flex-wrap items-center gap-x-4 gap-y-1.5 px-3.5 py-2.5">
      <div className="flex min-w-0 flex-1 basis-full flex-col md:basis-56 gap-0.5">
        <Link
          href={`/t/${attempt.ticket}`}
          className="truncate rounded-sm font-medium hover:underline"
        >
          <span className="mr-1 font-normal text-muted">{attempt.ticket}</span> {title}
        </Link>
        <p className="flex items-center gap-3 text-muted text-xs">
          <StatusLabel status={lookOf(attempt)} stalled={!runner?.online} />
          {attempt.stat.files > 0 && <LinesChanged {...attempt.stat} />}
          <span className="truncate font-mono text-2xs" title={attempt.worktree ?? undefined}>
            {attempt.branch}
          </span>
        </p>
        {attempt.state !== "active" && attempt.problem && (
          <p className="text-amber text-xs">
            <Sentence text={`It was not removed. ${attempt.problem.message}`} />
          </p>
        )}
      </div>
      <p
        className="tabular-nums max-md:flex-1 md:w-24 md:text-right"
        title={size ? `Measured ${formatAge(Date.now() / 1000 - size.measured_at)}` : undefined}
      >
        {size ? formatSize(size.bytes) : <span className="text-muted text-xs">Not measured</span>}
      </p>
      <div className="flex items-center justify-end gap-1 md:w-48">
        {runner?.online && isCleanable(worktree) && (
          <Button
            small
            icon={BrushCleaning}
            busy={cleaning.isPending}
            onClick={() => cleaning.mutate()}
          >
            Clean {formatSize(size?.build_bytes ?? 0)}
          </Button>
        )}
        <OpenInEditor attempt={attempt} />
        {actions.includes("delete") && (
          <IconButton label="Delete" icon={Trash2} onClick={confirmDeletion} />
        )}
      </div>
    </li>
  );
});
