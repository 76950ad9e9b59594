import { keepPreviousData, useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { GitFork, Play } from "lucide-react";
import { memo, useState } from "react";
import { Link } from "wouter";
import { answer, api } from "@/api/client";
import type { Project, Schemas } from "@/api/types";
import { lookOfWork, StatusLabel } from "@/features/attempts/status";
import { useRunner } from "@/features/runners/useRunners";
import { StageIcon, stageName } from "@/features/tickets/stages";
import { formatCount, plural } from "@/lib/format";
import { Button } from "@/ui/Button";
import { showDialog } from "@/ui/Dialog";
import { Empty, Unread } from "@/ui/feedback";
import { type Filter, isNarrowed } from "./address";
import { canStart } from "./BoardCard";
import { layOut, type Spot } from "./layers";
import { StartManyDialog } from "./StartManyDialog";

const [WIDTH, HEIGHT, GAP_X, GAP_Y] = [224, 72, 64, 24];

const cornerOf = ({ column, row }: Spot) => ({
  left: column * (WIDTH + GAP_X),
  top: row * (HEIGHT + GAP_Y),
});

/** One that skips a column runs between the rows, and not behind their cards. */
function curve(from: Spot, to: Spot): string {
  const [a, b] = [cornerOf(from), cornerOf(to)];
  const [x1, y1, x2, y2] = [a.left + WIDTH, a.top + HEIGHT / 2, b.left, b.top + HEIGHT / 2];
  const bend = (x: number, y: number, toY: number) =>
    `C${x + GAP_X / 2} ${y} ${x + GAP_X / 2} ${toY} ${x + GAP_X - 8} ${toY}h8`;
  const lane = b.top + HEIGHT + (GAP_Y / 4) * (1 + (to.column % 3));
  const skip = `${bend(x1, y1, lane)}H${x2 - GAP_X}${bend(x2 - GAP_X, lane, y2)}`;
  return `M${x1} ${y1}${to.column - from.column > 1 ? skip : bend(x1, y1, y2)}`;
}

export function Graph({ project, filter }: { project: Project; filter: Filter }) {
  const params = { path: { key: project.key }, query: filter };
  const read = useQuery({
    queryKey: ["cards", "graph", params],
    queryFn: () => answer(api.GET("/api/projects/{key}/graph", { params })),
    placeholderData: keepPreviousData,
  });
  const [pointed, point] = useState<string>();
  if (!read.data) return <Unread what="the graph" read={read} />;
  const { nodes, left_out } = read.data;
  if (nodes.length === 0) {
    return (
      <Empty
        icon={GitFork}
        title={`No ${isNarrowed(filter) ? "such" : "open"} ticket waits for another`}
      >
        On a ticket's page, say what blocks it or give it parts. The order of the work shows here.
      </Empty>
    );
  }
  const spots = layOut(nodes.map(({ card, after }) => ({ key: card.key, after })));
  const corners = [...spots.values()].map(cornerOf);
  const size = {
    width: Math.max(...corners.map(({ left }) => left)) + WIDTH,
    height: Math.max(...corners.map(({ top }) => top)) + HEIGHT + GAP_Y,
  };
  const ready = nodes.filter(({ card, is_ready }) => is_ready && canStart(card, project));
  const cardOf = new Map(nodes.map(({ card }) => [card.key, card]));
  return (
    <>
      <div className="flex min-h-11 shrink-0 items-center gap-3 border-y py-1.5 pr-3 pl-4.5">
        <p className="flex-1 text-muted">
          {plural(nodes.length, "ticket")}
          <span className="max-md:hidden">, each to the right of what it waits for</span>.{" "}
          {left_out > 0 && `${formatCount(left_out)} more are left out; a filter finds them.`}
        </p>
        {ready.length > 0 && (
          <Button
            icon={Play}
            onClick={() => showDialog(<StartManyDialog cards={ready.map(({ card }) => card)} />)}
          >
            Start {formatCount(ready.length)} unblocked
          </Button>
        )}
      </div>
      <div className="min-h-0 flex-1 overflow-auto bg-sunken">
        <div className="relative box-content border-18 border-transparent" style={size}>
          <svg aria-hidden {...size} className="absolute fill-none">
            <marker id="arrow" viewBox="0 0 6 6" refX={6} refY={3} markerWidth={5} markerHeight={5}>
              <path d="M0 0 6 3 0 6Z" className="fill-faint" />
            </marker>
            {nodes.flatMap(({ card: { key }, after }) =>
              after.map((other) => {
                const [from, to] = [spots.get(other), spots.get(key)];
                const isLit = pointed === key || pointed === other;
                return (
                  <path
                    key={`${other} ${key}`}
                    d={from && to && curve(from, to)}
                    markerEnd="url(#arrow)"
                    strokeWidth={1.25}
                    strokeDasharray={cardOf.get(other)?.parent === key ? "4 3" : undefined}
                    className={isLit ? "stroke-accent-ink" : "stroke-faint/60"}
                  />
                );
              }),
            )}
          </svg>
          <ul aria-label="Dependency graph">
            {nodes.map((node) => (
              <li
                key={node.card.key}
                className="absolute"
                style={{
                  ...cornerOf(spots.get(node.card.key) as Spot),
                  width: WIDTH,
                  height: HEIGHT,
                }}
                onPointerEnter={() => point(node.card.key)}
                onPointerLeave={() => point(undefined)}
              >
                <Node {...node} />
              </li>
            ))}
          </ul>
        </div>
      </div>
    </>
  );
}

const Node = memo(function Node({ card, after, is_ready }: Schemas["GraphNode"]) {
  const { key, title, stage, shelf, work } = card;
  const isAway = useRunner(work?.runner ?? "")?.online === false;
  return (
    <Link
      href={`/t/${key}`}
      className={clsx(
        "flex size-full flex-col gap-0.5 rounded-lg border bg-raised px-2.5 py-1.5 shadow-card",
        is_ready ? "border-accent-ink/60" : "hover:border-line-strong",
      )}
    >
      <span className="flex items-center gap-1.5 text-faint text-xs">
        <StageIcon stage={stage} /> <span className="flex-1">{key}</span>{" "}
        {work?.holds_ticket ? (
          <StatusLabel status={lookOfWork(work)} stalled={isAway} />
        ) : is_ready ? (
          <span className="font-medium text-accent-ink">Unblocked</span>
        ) : (
          <span className="first-letter:uppercase">{shelf ?? stageName(stage)}</span>
        )}
      </span>{" "}
      <span
        className={clsx(
          "line-clamp-2 wrap-anywhere",
          stage === "done" ? "text-faint" : "font-medium",
        )}
      >
        {title}
      </span>
      {after.length > 0 && <span className="sr-only">, after {after.join(", ")}</span>}
    </Link>
  );
});
