import { useQuery } from "@tanstack/react-query";
import { FolderGit2, Plus } from "lucide-react";
import { memo, useMemo } from "react";
import { Link } from "wouter";
import { answer, api } from "@/api/client";
import { cards, tallies } from "@/api/live/records";
import { useRecord } from "@/api/live/replica";
import type { Card, Project, Schemas, Stage } from "@/api/types";
import { BoardCard } from "@/features/board/BoardCard";
import { columnOf } from "@/features/board/columns";
import { AddProjectDialog } from "@/features/projects/AddProject";
import { ProjectMark } from "@/features/projects/ProjectMark";
import { hasRepository, useProjects } from "@/features/projects/useProjects";
import { useMayAct } from "@/features/team/useTeam";
import { shownCards } from "@/features/tickets/changes";
import { STAGES, StageIcon, stageName } from "@/features/tickets/stages";
import { formatCount } from "@/lib/format";
import { useStore } from "@/lib/store";
import { Button } from "@/ui/Button";
import { showDialog } from "@/ui/Dialog";
import { Empty, Unread } from "@/ui/feedback";
import { PageHeader } from "@/ui/PageHeader";
import { useFirstThenAll } from "@/ui/useFirstThenAll";

const MOST_CARDS = 9;

/** Once read, live updates keep the counts and the cards true. */
async function readOverview(): Promise<true> {
  let after: string | null = null;
  do {
    const merge = cards.beginRead();
    const page: Schemas["Page_Summary_"] = await answer(
      api.GET("/api/overview", { params: { query: { after } } }),
    );
    for (const { tally, in_progress } of page.items) {
      tallies.put(tally);
      const isWhole = in_progress.length === tally.counts.in_progress;
      merge(
        in_progress,
        (c) => isWhole && c.project === tally.project && c.stage === "in_progress" && !c.shelf,
      );
    }
    after = page.next;
  } while (after);
  return true;
}

export function OverviewPage() {
  const read = useQuery({ queryKey: ["board", "all projects"], queryFn: readOverview });
  const projects = useProjects();
  const drawn = useFirstThenAll(read.data ? projects.all.length : 0);
  const all = useStore(shownCards);
  const inProgress = useMemo(() => all.filter(({ stage }) => stage === "in_progress"), [all]);
  const add = useMayAct() && (
    <Button icon={Plus} onClick={() => showDialog(<AddProjectDialog />)}>
      New project
    </Button>
  );
  return (
    <>
      <PageHeader title="Overview" actions={add} />
      {!read.data || !projects.read.data ? (
        <Unread what="the overview" read={read.data ? projects.read : read} />
      ) : projects.all.length === 0 ? (
        <Empty icon={FolderGit2} title="No projects yet" />
      ) : (
        <div className="flex flex-1 flex-col gap-2 overflow-y-auto p-2">
          {projects.all.slice(0, drawn).map((project) => (
            <Summary key={project.key} project={project} shown={foremost(inProgress, project)} />
          ))}
        </div>
      )}
    </>
  );
}

const foremost = (all: Card[], { key }: Project) =>
  columnOf(all, key, "in_progress", "end")
    .sort((a, b) => Number(b.work?.status === "needs_you") - Number(a.work?.status === "needs_you"))
    .slice(0, MOST_CARDS);

interface Props {
  project: Project;
  shown: Card[];
}

const isSame = (a: Props, b: Props) =>
  a.project === b.project &&
  a.shown.length === b.shown.length &&
  a.shown.every((card, index) => card === b.shown[index]);

const Summary = memo(function Summary({ project, shown }: Props) {
  const { key, name } = project;
  const counts = useRecord(tallies, key)?.counts ?? {};
  const countOf = (stage: Stage) => counts[stage] ?? 0;
  const stages = STAGES.filter((stage) => countOf(stage) > 0);
  return (
    <section
      aria-label={name}
      className="long-list-row shrink-0 rounded-lg bg-sunken p-2 [--usual-height:11rem]"
    >
      <div className="flex min-h-8 flex-wrap items-center gap-x-4 pl-1.5">
        <h2 className="flex min-w-40 flex-1 items-center gap-2">
          <Link
            href={`/p/${key}`}
            className="flex min-w-0 items-center gap-2 rounded-sm py-1 font-medium text-md hover:underline"
          >
            <ProjectMark projectKey={key} /> <span className="truncate">{name}</span>
          </Link>
          {!hasRepository(project) && (
            <span className="shrink-0 text-faint text-xs">No repository</span>
          )}
        </h2>
        <div className="-ml-1.5 flex flex-wrap text-muted text-xs">
          {stages.map((stage) => (
            <Link
              key={stage}
              href={`/p/${key}?view=list&stage=${stage}`}
              className="flex h-7 items-center gap-1.5 rounded-md px-2 hover:bg-active hover:text-ink"
            >
              <StageIcon stage={stage} /> {stageName(stage)}{" "}
              <span className="font-medium text-ink tabular-nums">
                {formatCount(countOf(stage))}
              </span>
            </Link>
          ))}
          {stages.length === 0 && <span className="px-2">No tickets yet</span>}
        </div>
      </div>
      <div className="mt-1.5 grid grid-cols-[repeat(auto-fill,minmax(18rem,1fr))] gap-1.5 empty:hidden">
        {shown.map((card) => (
          <BoardCard key={card.key} card={card} apart />
        ))}
      </div>
    </section>
  );
}, isSame);
