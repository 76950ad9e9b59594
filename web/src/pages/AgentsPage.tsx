import clsx from "clsx";
import { Bot, FolderGit2, RotateCcw } from "lucide-react";
import { type CSSProperties, useCallback, useState } from "react";
import { Link, useSearchParams } from "wouter";
import { agentRuns } from "@/features/attempts/status";
import { Tile } from "@/features/grid/Tile";
import { useGrid } from "@/features/grid/useGrid";
import { type LiveAttempt, useLiveAttempts } from "@/features/grid/useLiveAttempts";
import { buttonClass, IconButton } from "@/ui/Button";
import { Empty, Unread } from "@/ui/feedback";
import { PageHeader } from "@/ui/PageHeader";
import { Segments } from "@/ui/Segments";
import { useFirstThenAll } from "@/ui/useFirstThenAll";

const FILTERS = { all: "All", busy: "At work", waiting: "Waiting" };
type Filter = keyof typeof FILTERS;

const PASSES: Record<Filter, (live: LiveAttempt) => boolean> = {
  all: () => true,
  busy: ({ attempt }) => agentRuns(attempt.status),
  waiting: ({ attempt }) => attempt.status === "needs_you" || !agentRuns(attempt.status),
};

export function AgentsPage() {
  const read = useLiveAttempts();
  const [query, setQuery] = useSearchParams();
  const filter = (Object.keys(FILTERS).find((one) => one === query.get("show")) ?? "all") as Filter;
  // An answer changes a status, and must not take the tile from under the user's hands.
  const [inUse, setInUse] = useState<string | null>(null);
  const { grid, isKnown, change } = useGrid();
  const all = isKnown ? read.data : undefined;
  const chosen = grid?.tiles?.flatMap(
    (tile) => all?.find(({ attempt }) => attempt.id === tile.attempt) ?? [],
  );
  const tiles = chosen?.length ? chosen : all;
  const shown = tiles?.filter((live) => PASSES[filter](live) || live.attempt.id === inUse);
  const drawn = useFirstThenAll(shown?.length ?? 0);
  const close = useCallback((ticket: string) => change({ close: [ticket] }), [change]);
  const isArranged = !!(chosen?.length || grid?.columns || grid?.focus);
  const actions = (
    <>
      <Segments
        label="Show"
        options={FILTERS}
        value={filter}
        onChange={(show) => {
          setInUse(null);
          setQuery(show === "all" ? {} : { show }, { replace: true });
        }}
      />
      {isArranged && (
        <IconButton
          label="Show every agent again"
          icon={RotateCcw}
          onClick={() => change({ reset: true })}
        />
      )}
      <Link href="/worktrees" className={buttonClass({ variant: "ghost" })}>
        <FolderGit2 /> <span className="max-md:sr-only">Worktrees</span>
      </Link>
    </>
  );
  return (
    <>
      <PageHeader title="Agents" actions={actions}>
        <h1 className="font-semibold text-md">Agents</h1>
        {all && tiles && tiles.length < all.length && (
          <span className="truncate text-muted max-md:hidden">
            {tiles.length} of {all.length}
          </span>
        )}
      </PageHeader>
      {!shown ? (
        <Unread what="the agents" read={read} />
      ) : shown.length === 0 ? (
        <Empty
          icon={Bot}
          title={filter === "waiting" ? "No agent is waiting" : "No agent is at work"}
        >
          Each ticket that you start shows here, live, until it is merged or abandoned.
        </Empty>
      ) : (
        <div
          style={{ "--columns": grid?.columns } as CSSProperties}
          className={clsx(
            "grid min-h-0 flex-1 auto-rows-[minmax(24rem,1fr)] grid-cols-[repeat(auto-fit,minmax(min(30rem,100%),1fr))] gap-3 overflow-y-auto bg-sunken p-3",
            grid?.columns && "lg:grid-cols-[repeat(var(--columns),minmax(0,1fr))]",
          )}
        >
          {shown.slice(0, drawn).map((live) => (
            <Tile
              key={live.attempt.id}
              live={live}
              focusedAt={grid?.focus?.attempt === live.attempt.id ? grid.version : undefined}
              onUse={setInUse}
              onClose={shown.length > 1 ? close : undefined}
            />
          ))}
        </div>
      )}
    </>
  );
}
