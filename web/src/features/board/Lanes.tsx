import { Plus, Workflow } from "lucide-react";
import { useState } from "react";
import type { Stage } from "@/api/types";
import { StageIcon, stageName } from "@/features/tickets/stages";
import { formatCount } from "@/lib/format";
import { Button, IconButton } from "@/ui/Button";
import { Tabs } from "@/ui/Tabs";
import { changeAddress } from "./address";
import { CardList } from "./CardList";
import type { Column } from "./useColumns";

/** The lanes that stay open when they are empty, and what they then say. */
const MAIN_LANES: Partial<Record<Stage, string>> = {
  todo: "Describe a change, and an agent will make it.",
  in_progress: "Started tickets show here, with what their agents are doing.",
  done: "Merged tickets end up here.",
};

const idOf = ({ stage, flowStage }: Column) => (flowStage ? `${stage} ${flowStage}` : stage);
const nameOf = ({ stage, flowStage }: Column) => flowStage || stageName(stage);
const isMain = ({ stage, flowStage }: Column) => stage in MAIN_LANES && flowStage === undefined;

/** Only its workflow moves a card between stages, so a drop on one is a drop on In progress. */
const dropTarget = ({ stage, flowStage }: Column) => ({
  "data-lane": stage,
  "data-whole": flowStage || undefined,
});

const LaneIcon = ({ column: { stage, flowStage } }: { column: Column }) =>
  flowStage ? <Workflow className="text-blue" /> : <StageIcon stage={stage} />;

type FirstStage = "draft" | "ready" | "todo";

export interface LayoutProps {
  columns: Column[];
  /** Whether an empty lane should say what it is for. */
  explains: boolean;
  /** Undefined for a viewer. */
  onCreate: ((stage: FirstStage) => void) | undefined;
}

export function AddTo({ stage, onCreate }: { stage: Stage; onCreate: LayoutProps["onCreate"] }) {
  if (!onCreate || !(stage === "draft" || stage === "ready" || stage === "todo")) return null;
  const label = `Add to ${stageName(stage)}`;
  return <IconButton small label={label} icon={Plus} onClick={() => onCreate(stage)} />;
}

function Cards({ column, explains, onCreate }: LayoutProps & { column: Column }) {
  const { stage } = column;
  const meaning =
    stage === "todo" && !onCreate ? "Nothing is waiting to be started." : MAIN_LANES[stage];
  const empty = (
    <div className="mx-auto flex max-w-56 flex-col items-center gap-3 py-10 text-center text-faint">
      <p className="text-balance">{explains ? meaning : "No tickets"}</p>
      {stage === "todo" && onCreate && (
        <Button small icon={Plus} className="text-ink" onClick={() => onCreate(stage)}>
          Write a ticket
        </Button>
      )}
    </div>
  );
  return <CardList column={column} empty={empty} />;
}

export function Lanes(props: LayoutProps) {
  const isSplit = props.columns.some(({ flowStage }) => flowStage);
  return (
    <div data-lanes className="flex min-h-0 flex-1 gap-2 overflow-x-auto px-2 pb-2">
      {props.columns.map((column) => {
        const { stage, count, older } = column;
        const lane = { "aria-label": nameOf(column), ...dropTarget(column) };
        return isMain(column) || count > older ? (
          <section
            key={idOf(column)}
            {...lane}
            className={`flex flex-1 basis-0 flex-col rounded-lg bg-sunken ${isSplit ? "min-w-56" : "min-w-68"}`}
          >
            <div className="flex h-10 shrink-0 items-center gap-2 pr-2 pl-3.5">
              <LaneIcon column={column} />
              <h2 className="flex flex-1 gap-2 font-medium">
                {nameOf(column)}{" "}
                <span className="font-normal text-faint tabular-nums">{formatCount(count)}</span>
              </h2>
              <AddTo stage={stage} onCreate={props.onCreate} />
            </div>
            <Cards {...props} column={column} />
          </section>
        ) : (
          <section
            key={idOf(column)}
            {...lane}
            className="flex w-9 shrink-0 flex-col items-center gap-2.5 rounded-lg bg-sunken pt-3.25"
          >
            <LaneIcon column={column} />
            <h2 className="text-faint [writing-mode:vertical-rl]">{nameOf(column)}</h2>
            {older > 0 && (
              <button
                type="button"
                className="rounded-md p-1.5 text-faint text-xs [writing-mode:vertical-rl] hover:bg-active hover:text-ink"
                onClick={() => changeAddress({ older: true })}
              >
                Show {formatCount(older)} closed earlier
              </button>
            )}
          </section>
        );
      })}
    </div>
  );
}

/** One lane at a time, for a phone. */
export function LaneTabs(props: LayoutProps) {
  const open = props.columns.filter((column) => isMain(column) || column.count);
  const filled = (stage?: Stage) =>
    open.find((one) => one.count && (!stage || one.stage === stage));
  const fullest = filled("in_progress") ?? filled("todo") ?? filled() ?? open[0];
  const [chosen, choose] = useState(fullest && idOf(fullest));
  const column =
    open.find((one) => idOf(one) === chosen) ??
    (chosen?.startsWith("in_progress") ? fullest : undefined) ??
    filled() ??
    open[0];
  if (!column) return null;
  const tabs = open.map((one) => ({
    id: idOf(one),
    name: nameOf(one),
    count: one.count,
  }));
  return (
    <>
      <Tabs label="Stages" tabs={tabs} selected={idOf(column)} onSelect={choose} />
      <div
        role="tabpanel"
        aria-label={nameOf(column)}
        {...dropTarget(column)}
        className="flex min-h-0 flex-1 flex-col bg-sunken pt-1.5"
      >
        <Cards key={idOf(column)} {...props} column={column} />
      </div>
    </>
  );
}
