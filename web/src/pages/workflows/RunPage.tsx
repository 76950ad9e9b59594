import { useMutation, useQuery } from "@tanstack/react-query";
import { Ban, RotateCw } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { answer, api, hasCode } from "@/api/client";
import { reread } from "@/api/queries";
import { RequestCard } from "@/features/inbox/RequestCard";
import { useInboxItem } from "@/features/inbox/useInbox";
import { WatchToggle } from "@/features/pm/watches";
import { useMayAct } from "@/features/team/useTeam";
import { runHref, workflowHref } from "@/features/workflows/addresses";
import { Panel } from "@/features/workflows/editor/Panel";
import { Graph } from "@/features/workflows/graph/Graph";
import { catalogQuery } from "@/features/workflows/queries";
import { StateMark } from "@/features/workflows/runs/StateMark";
import { StepList } from "@/features/workflows/runs/StepList";
import { useRun } from "@/features/workflows/runs/useRun";
import type { Run, Step } from "@/features/workflows/types";
import { formatDuration, plural } from "@/lib/format";
import { Age } from "@/ui/Age";
import { Button } from "@/ui/Button";
import { confirmFirst } from "@/ui/confirm";
import { Unread } from "@/ui/feedback";
import { PageHeader } from "@/ui/PageHeader";
import { showFailure } from "@/ui/toasts";
import { NotFoundPage } from "../NotFoundPage";
import { Crumb } from "./Crumb";

const LINK = "text-accent-ink hover:underline";

function Asked({ item, otherwise }: { item: string; otherwise: ReactNode }) {
  const asked = useInboxItem(item);
  if (!asked) return otherwise;
  return (
    <div className="text-sm">
      <RequestCard item={asked} inRun />
    </div>
  );
}

export function RunPage({ id }: { id: string }) {
  const [read, catalog] = [useRun(id), useQuery(catalogQuery)];
  const [selected, select] = useState<string | null>(null);
  if (hasCode(read.error, "not_found")) return <NotFoundPage what="such run" />;
  if (!read.data || !catalog.data) {
    return (
      <>
        <PageHeader title="Run" />
        <Unread what="the run" read={read.data ? catalog : read} />
      </>
    );
  }
  const { run, steps } = read.data;
  const waitsFor = ({ state, item, detail }: Step) => {
    if (state !== "waiting") return null;
    const why = detail && <p className="text-muted">{detail}</p>;
    return item ? <Asked item={item} otherwise={why} /> : why;
  };
  const shown = { document: run.document, steps, selected, onSelect: select };
  return (
    <>
      <PageHeader title={`${run.title}: ${run.cause}`} actions={<Actions run={run} />}>
        <Crumb href="/workflows">Workflows</Crumb>
        <Crumb narrow href={run.revision ? `${workflowHref(run.workflow)}/runs` : "/definitions"}>
          {run.title}
        </Crumb>
        <h1 className="font-medium">Run</h1>
      </PageHeader>
      <Summary run={run} isAsking={steps.some(({ item }) => item)} />
      <div className="flex min-h-0 flex-1 max-lg:flex-col">
        <Graph {...shown} follows={run.ended_at ? undefined : (run.at[0] ?? steps.at(-1)?.node)} />
        <Panel title={plural(steps.length, "step")}>
          <StepList {...shown} extra={waitsFor} />
        </Panel>
      </div>
    </>
  );
}

function Summary({ run, isAsking }: { run: Run; isAsking: boolean }) {
  const { state, ticket, stage, detail, started_at, ended_at } = run;
  const caller = run.callers.at(-1);
  return (
    <div className="flex shrink-0 flex-col gap-0.5 border-b px-4.5 py-2.5">
      <p className="flex items-center gap-3">
        <span role="status" aria-label="State" className="flex">
          <StateMark state={state === "waiting" && isAsking ? "asking" : state} named />
        </span>
        <span className="truncate font-medium">{run.cause}</span>
      </p>
      <p className="flex flex-wrap gap-x-3 text-faint text-xs">
        {ticket && (
          <Link href={`/t/${ticket}`} className={LINK}>
            {ticket}
          </Link>
        )}
        {caller && (
          <Link href={runHref(caller)} className={LINK}>
            The run that called it
          </Link>
        )}
        {run.revision > 0 && <span>Version {run.revision}</span>}
        <span>
          Began <Age at={started_at} />
        </span>
        {ended_at && <span>Took {formatDuration(ended_at - started_at)}</span>}
        {!ended_at && stage && <span>In {stage}</span>}
        {ended_at && detail && <span className="text-muted wrap-anywhere">{detail}</span>}
      </p>
    </div>
  );
}

function Actions({ run }: { run: Run }) {
  const act = (verb: "cancel" | "retry") =>
    answer(
      api.POST(`/api/workflow-runs/{run}/${verb}`, { params: { path: { run: run.id } } }),
    ).finally(() => reread(["workflow run", run.id]));
  const retry = useMutation({ mutationFn: () => act("retry"), onError: showFailure });
  const cancel = () =>
    confirmFirst({
      title: "Cancel this run?",
      description: "What it waits for is called off. What it has done stays done.",
      verb: "Cancel the run",
      run: () => act("cancel"),
    });
  if (!useMayAct() || run.ended_at || run.state === "cancelled") return null;
  return (
    <>
      <WatchToggle target={run.id} />
      <Button icon={Ban} onClick={cancel}>
        Cancel
      </Button>
      {run.state === "failed" && (
        <Button
          variant="primary"
          icon={RotateCw}
          busy={retry.isPending}
          onClick={() => retry.mutate()}
        >
          Try again
        </Button>
      )}
    </>
  );
}
