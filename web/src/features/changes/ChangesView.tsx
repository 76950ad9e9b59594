import clsx from "clsx";
import { useMemo, useState } from "react";
import type { Attempt, FileChange } from "@/api/types";
import { useAttempt } from "@/features/attempts/useAttempt";
import { CheckpointBar, UnfinishedBar } from "@/features/review/bars";
import { ReviewButton } from "@/features/review/ReviewDialog";
import { Standing } from "@/features/review/Standing";
import { useNotes } from "@/features/review/useNotes";
import { useReview } from "@/features/review/useReview";
import { useViewed } from "@/features/review/useViewed";
import { useMayAct } from "@/features/team/useTeam";
import { formatCount } from "@/lib/format";
import { Problem, Unread } from "@/ui/feedback";
import { useShortcut } from "@/ui/keys";
import { Diff } from "./Diff";
import { type Desk, DeskContext } from "./desk";
import { Files } from "./files";
import { NoChanges } from "./NoChanges";
import { type Range, RangeMenu, useRangeDiff } from "./range";
import { Toolbar } from "./Toolbar";
import { useChanges } from "./useChanges";
import { type Pane, usePane } from "./usePane";

/** An attempt's changes and their review. It fills a flex container. */
export function ChangesView({ attemptId }: { attemptId: string }) {
  const { read, attempt } = useAttempt(attemptId);
  if (!attempt) return <Unread what="the changes" read={read} />;
  return <Changes key={attempt.id} attempt={attempt} />;
}

function Changes({ attempt }: { attempt: Attempt }) {
  const pane = usePane();
  const changes = useChanges(attempt);
  const { reading } = changes;
  const review = useReview(attempt).data;
  const [range, setRange] = useState<Range>("all");
  const ranged = useRangeDiff(attempt, range, reading, review?.reviewed);
  const diff = range === "all" ? reading : ranged.data;
  const desk = useDeskOf(attempt, diff, pane.split);
  const notes = useNotes(attempt, review, desk.about.version);
  const unlisted = diff ? diff.stat.files - diff.files.length : 0;

  const body = () => {
    if (desk.listed.length > 0) {
      const { tree, toggleTree, hasKeys } = pane;
      const key = typeof range === "string" ? range : range.number;
      return (
        <Diff key={key} notes={notes} tree={tree} onCloseTree={toggleTree} hasKeys={hasKeys} />
      );
    }
    if (!diff && range !== "all") return <Unread what="those changes" read={ranged} />;
    if (!diff && (changes.error || changes.refreshing || attempt.stat.files > 0)) {
      return <Unread what="the changes" read={changes} />;
    }
    return <NoChanges attempt={attempt} range={range} outdated={changes.outdated} />;
  };

  return (
    <section
      aria-label="Changes"
      className={clsx("flex min-h-0 min-w-0 flex-1 flex-col", pane.isFull && "fills-window")}
      {...pane.frame}
    >
      <DeskContext value={desk}>
        {pane.hasKeys && (
          <Keys
            pane={pane}
            toggleNew={() => setRange(range === "all" && review?.reviewed ? "new" : "all")}
          />
        )}
        <Toolbar
          attempt={attempt}
          diff={diff}
          rangeMenu={
            <RangeMenu
              attempt={attempt}
              range={range}
              hasReviewed={!!review?.reviewed}
              onChange={setRange}
            />
          }
          pane={pane}
          onRefresh={changes.refetch}
        >
          {desk.mayReview && diff && (
            <ReviewButton attempt={attempt} version={diff.version} hasKeys={pane.hasKeys} />
          )}
        </Toolbar>
        <Standing
          attempt={attempt}
          readAt={changes.outdated ? reading?.read_at : undefined}
          onShowNew={range === "all" ? () => setRange("new") : undefined}
        />
        {reading?.unfinished && attempt.state === "active" && (
          <UnfinishedBar attempt={attempt} unfinished={reading.unfinished} />
        )}
        {typeof range !== "string" && (
          <CheckpointBar attempt={attempt} checkpoint={range} onDone={() => setRange("all")} />
        )}
        {reading && changes.error && (
          <div className="border-b p-2">
            <Problem text={changes.error.message} />
          </div>
        )}
        {unlisted > 0 && (
          <p role="status" className="border-b bg-amber-wash px-3 py-1.5 text-amber text-xs">
            Only the first {formatCount(desk.listed.length)} files are listed. Another{" "}
            {formatCount(unlisted)} are changed, and count in the totals.
          </p>
        )}
        {body()}
      </DeskContext>
    </section>
  );
}

type Shown = { version: string; since: string | null; files: FileChange[] } | undefined;

function useDeskOf({ id, ticket, state }: Attempt, diff: Shown, split: boolean): Desk {
  const [files] = useState(() => new Files());
  const attempt = useMemo(() => ({ id, ticket }), [id, ticket]);
  const { viewed, setViewed } = useViewed(attempt);
  const mayReview = useMayAct() && state === "active";
  const { version = "", since = null, files: read } = diff ?? {};
  const merged = state === "merged";
  const listed = useMemo(
    // The last reading is from before the merge, which committed whatever was left.
    () => (merged ? read?.map((file) => ({ ...file, uncommitted: false })) : read) ?? [],
    [read, merged],
  );
  return useMemo(() => {
    const mark: Desk["mark"] = (file, marks, isViewed) => {
      files.change([file], () => ({ open: undefined }));
      setViewed(file.path, marks, isViewed);
    };
    const about = { attempt: attempt.id, version, since };
    return { attempt, about, listed, files, split, mayReview, viewed, mark };
  }, [attempt, version, since, listed, files, split, mayReview, viewed, setViewed]);
}

function Keys({ pane, toggleNew }: { pane: Pane; toggleNew: () => void }) {
  useShortcut("s", () => pane.toggleSplit?.(), "Diff in one column or two");
  useShortcut("z", pane.toggleFull, "Fill the window with the diff");
  useShortcut("Escape", () => pane.isFull && pane.toggleFull());
  useShortcut("f", pane.toggleTree, "Show or hide the file tree");
  useShortcut("w", toggleNew, "What is new since my review");
  return null;
}
