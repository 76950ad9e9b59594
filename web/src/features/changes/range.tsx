import { useQuery } from "@tanstack/react-query";
import { Check, ChevronDown, Ellipsis } from "lucide-react";
import { answer, api } from "@/api/client";
import type { Changes, Schemas } from "@/api/types";
import { usePages } from "@/api/usePages";
import { reviewKey, type Subject } from "@/features/review/useReview";
import { Button } from "@/ui/Button";
import { LinesChanged } from "@/ui/LinesChanged";
import { Menu, MenuGroup, MenuItem } from "@/ui/Menu";
import { askForDiff, type Diff } from "./questions";

export type Checkpoint = Schemas["CheckpointView"];

/** All the changes, those since the user's last review, or those that led to a checkpoint. */
export type Range = "all" | "new" | Checkpoint;

function nameOf(range: Range): string {
  if (range === "all") return "All changes";
  if (range === "new") return "Since my last review";
  const names = {
    start: "The start",
    turn: `Turn ${range.turn}`,
    edits: "Edits between turns",
    rewind: "A rewind",
  };
  return names[range.cause];
}

const NO_STAT = { files: 0, added: 0, removed: 0 };

export function useRangeDiff(
  attempt: Subject,
  range: Range,
  reading: Changes | undefined,
  reviewed: string | null | undefined,
) {
  const own = {
    version: reading?.version ?? "",
    since: range === "new" ? (reviewed ?? null) : null,
  };
  const { version, since } = typeof range === "string" ? own : range;
  return useQuery<Diff>({
    queryKey: ["diff", attempt.id, since, version],
    queryFn: () =>
      version === since
        ? { version, since, stat: NO_STAT, files: [] }
        : askForDiff({ attempt: attempt.id, version, since }),
    enabled: range !== "all" && !!version,
    staleTime: "static",
    // While the agent works on, what was new a moment ago stays in view.
    placeholderData: (last) => (range === "new" && last?.since === since ? last : undefined),
  });
}

export function readCheckpoints(attempt: string, after: string | null = null) {
  const params = { path: { attempt }, query: { after } };
  return answer(api.GET("/api/attempts/{attempt}/checkpoints", { params }));
}

interface Props {
  attempt: Subject;
  range: Range;
  hasReviewed: boolean;
  onChange: (range: Range) => void;
}

export function RangeMenu(props: Props) {
  const trigger = (
    <Button
      small
      variant="ghost"
      className="shrink! min-w-0 text-ink!"
      title="Which changes to show"
    >
      <span className="truncate text-sm">{nameOf(props.range)}</span>
      <ChevronDown className="text-faint" />
    </Button>
  );
  return (
    <Menu align="start" trigger={trigger}>
      <Ranges {...props} />
    </Menu>
  );
}

function Ranges({ attempt, range, hasReviewed, onChange }: Props) {
  const { read, items } = usePages([...reviewKey(attempt), "checkpoints"], (after) =>
    readCheckpoints(attempt.id, after),
  );
  const idOf = (one: Range) => (typeof one === "string" ? one : one.number);
  const item = (one: Range) => (
    <MenuItem
      key={idOf(one)}
      icon={<Check className={idOf(one) === idOf(range) ? "" : "invisible"} />}
      onSelect={() => onChange(one)}
    >
      {nameOf(one)}
      {typeof one !== "string" && (
        <>
          <span className="mx-2">
            <LinesChanged {...one.stat} />
          </span>
          <span className="text-muted text-xs">{one.about}</span>
        </>
      )}
    </MenuItem>
  );
  const steps = items?.filter(({ cause }) => cause !== "start");
  const lack = read.error?.message ?? (steps ? "No turn has ended yet" : "Reading the checkpoints");
  return (
    <>
      <MenuGroup>
        {item("all")}
        {hasReviewed && item("new")}
      </MenuGroup>
      <MenuGroup label={steps?.length ? "Checkpoints" : lack}>
        {steps?.map(item)}
        {read.hasNextPage && (
          <MenuItem icon={<Ellipsis />} staysOpen onSelect={read.fetchNextPage}>
            Earlier ones
          </MenuItem>
        )}
      </MenuGroup>
    </>
  );
}
